"""Launching on arrays that have an address. What follows from their shapes, strides, dtypes and
devices is checked and worked out once, as a plan, so that a warm call takes microseconds."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from math import prod
from typing import Any

from crocket._bindings.kernel import NativeKernel
from crocket._bindings.library import check, held_warnings
from crocket._bindings.lifetimes import free_retired
from crocket._bindings.ports import SCENE, Port, Shape
from crocket._dispatch.arrays import AddressableArrays
from crocket._dispatch.framework import Framework
from crocket._dispatch.makers import followed_by, makers_for
from crocket._dispatch.operands import batch_shape, conformed, leading_shape, precision_of
from crocket._dispatch.plan import Plan
from crocket._dispatch.scene_state import SceneState
from crocket._dispatch.scene_tables import lock, steady
from crocket._dispatch.strides import buffer_strides
from crocket.native.shortcut import launch

MOST_PLANS = 256

Signature = tuple[object, ...]


def token(value: object) -> object:
    """What stands in a signature for anything but a plain array."""
    return value._key if isinstance(value, SceneState) else type(value)


class EagerFramework(Framework, AddressableArrays):
    @abstractmethod
    def signature(self, values: Sequence[Any]) -> Signature:
        """All that a plan depends on."""

    def is_plain(self, kernel: NativeKernel, values: Sequence[Any], lead: Any) -> bool:
        """Whether the call is a launch and no more."""
        return True

    def probes(self, device: int | None) -> Sequence[Callable[[], object]]:
        """What `is_plain` and `allocator` depend on, other than the values."""
        return ()

    def guard(self, array: Any) -> Callable[[object], bool]:
        """Whether a value can take this array's place in a plain call."""
        kind, signature = type(array), self.signature([array])
        return lambda value: type(value) is kind and self.signature([value]) == signature

    def allocator(self, blueprint: Any, device: int | None) -> Callable[[], Any]:
        return lambda: self.allocate([blueprint], device)[0]

    def run(self, kernel: NativeKernel, values: Sequence[Any], lead: Any) -> Sequence[Any]:
        return self.execute(kernel, *self.planned(kernel, values, lead))

    def table_to_show(self, scene: SceneState, like: Any) -> Any:
        return scene._home(self, like).lend()

    def planned(
        self, kernel: NativeKernel, values: Sequence[Any], lead: Any
    ) -> tuple[Plan, Sequence[Any]]:
        """The plan for these values, and the operands."""
        if (plan := kernel.plans.get(self.signature(values))) is None:
            plan, values = self._plan(kernel, values, lead)
        return plan, plan.operands(values)

    def _plan(
        self, kernel: NativeKernel, values: Sequence[Any], lead: Any
    ) -> tuple[Plan, Sequence[Any]]:
        """Checks the values, and keeps a plan for them. A signature cannot tell a list's shape, so
        the values that it gives back have arrays in place of lists."""
        operands = conformed(self, kernel, values, lead)
        pairs = zip(values, operands, strict=True)
        values = [array if isinstance(value, list | tuple) else value for value, array in pairs]
        if plan := kernel.plans.get(signature := self.signature(values)):
            return plan, values

        batch, precision = batch_shape(kernel, operands), precision_of(self, kernel, operands)
        makers = makers_for(self, kernel, values, operands)
        strides = []
        for place, (port, array) in enumerate(zip(kernel.operands, operands, strict=True)):
            if not self._buffer_strides(port, array, batch):
                shape = array.shape if prod(leading_shape(port, array)) == 1 else batch + port.shape
                copy = partial(self.dense, shape=tuple(shape), is_transposed=port.is_transposed)
                makers[place], array = followed_by(makers.get(place), place, copy), copy(array)
            strides.append(self._buffer_strides(port, array, batch) or ())
        outputs = self.blueprints(kernel, batch, precision)
        plan = Plan(kernel, batch, strides, self.ordinal(operands[0]), precision, outputs, makers)
        plan.is_converting = not all(isinstance(values[p], SceneState | None) for p in makers)
        if len(kernel.plans) >= MOST_PLANS:
            kernel.plans.clear()
        kernel.plans[signature] = plan
        return plan, values

    def blueprints(self, kernel: NativeKernel, batch: Shape, precision: str) -> list[Any]:
        return [
            self.blueprint(batch + port.shape, port.is_transposed, port.dtype or precision)
            for port in kernel.outputs
        ]

    def execute(self, kernel: NativeKernel, plan: Plan, operands: Sequence[Any]) -> Sequence[Any]:
        outputs = self.allocate(plan.outputs, device := plan.device)
        if kernel.has_scene and device is None:
            operands, place = list(operands), kernel.places[SCENE]
            operands[place] = steady(self, operands[place])
        scratch = (self.scratch(plan.scratch_bytes, device),) if plan.scratch_bytes else ()
        stream = 0 if device is None else self.stream(device)
        pointers = (*map(self.address, (*operands, *outputs, *scratch)), stream)
        if plan.needs_preparing:
            self._prepare(kernel, plan, pointers)
        if device is not None and not kernel.lifetime.is_kept and self.is_capturing(device):
            kernel.lifetime.keep()
        if kernel.has_scene and device is not None:
            with lock:  # a derivative's table moves when the Scene changes
                place = kernel.places[SCENE]
                pointers = (
                    *pointers[:place],
                    self.address(operands[place]),
                    *pointers[place + 1 :],
                )
                status = launch(plan.model, plan.offsets, pointers)
        else:
            status = launch(plan.model, plan.offsets, pointers)
        if status or held_warnings:
            check(status)
        return outputs

    def _buffer_strides(self, port: Port, array: Any, batch: Shape) -> Shape | None:
        strides = self.strides(array)
        return None if strides is None else buffer_strides(port, tuple(array.shape), strides, batch)

    def _prepare(self, kernel: NativeKernel, plan: Plan, pointers: Sequence[int]) -> None:
        """A bare launch would make do with what was prepared for another batch size. That is
        right only in a capture, which cannot wait for a tuning."""
        device = plan.device or 0
        kernel.lifetime.keep_if_early()
        kernel.lifetime.waits[device] = partial(self.synchronize, device)
        if plan.kind not in kernel.prepared:
            if self.is_capturing(device):
                return
            free_retired()
            plan.prepare(pointers)
            kernel.prepared.add(plan.kind)
        plan.needs_preparing = False
