"""Launching on arrays that have an address. What follows from their shapes, strides, dtypes and
devices is checked and worked out once, as a plan, so that a warm call takes microseconds."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from math import prod
from typing import TYPE_CHECKING, Any

from crocket._frameworks import Framework
from crocket._library import check, held_warnings, lib
from crocket._lifetimes import free_retired
from crocket._makers import followed_by, makers_for
from crocket._operands import batch_shape, conformed, leading_shape, precision_of
from crocket._plan import Plan
from crocket._ports import Port, Shape
from crocket._scene_store import lock, steady
from crocket._strides import buffer_strides
from crocket.errors import UnsupportedError
from crocket.scene import Scene

if TYPE_CHECKING:
    import numpy as np

    from crocket.kernel import Kernel

MOST_PLANS = 256

Signature = tuple[object, ...]

_launch = lib.crocket_kernel_launch  # without a prototype, which would take longer than the call


def token(value: object) -> object:
    """What stands in a signature for anything but a plain array."""
    return value._key if isinstance(value, Scene) else type(value)


class EagerFramework(Framework):
    @abstractmethod
    def signature(self, values: Sequence[Any]) -> Signature:
        """All that a plan depends on."""

    @abstractmethod
    def strides(self, array: Any) -> Shape | None:
        """In elements; None if the kernel cannot address them."""

    @abstractmethod
    def dense(self, array: Any, shape: Shape, is_transposed: bool) -> Any:
        """A copy, broadcast to the shape; row-major but for the last two axes if transposed."""

    @abstractmethod
    def blueprint(self, shape: Shape, is_transposed: bool, dtype: str, lead: Any) -> Any:
        """What `allocate` needs. A bool is the first byte of the four that the kernel stores."""

    @abstractmethod
    def allocate(self, blueprints: Sequence[Any], device: int | None) -> list[Any]: ...

    @abstractmethod
    def address(self, array: Any, /) -> int: ...

    @abstractmethod
    def overwrite(self, table: Any, first: int, rows: np.ndarray[Any, Any]) -> None:
        """Changes rows in place, and waits until they have changed."""

    @abstractmethod
    def read_only(self, table: Any) -> Any:
        """A view that refuses changes; or else the table, whose `edit_count` then tells of them."""

    def alias(self, table: Any) -> Any:
        """Another array on the same memory."""
        return table.view()

    def edit_count(self, table: Any) -> int | None:
        return None

    def synchronize(self, device: int) -> None:
        """Waits for all of its streams."""

    def wait_for_device(self, table: Any) -> None:
        """Before a live table changes."""
        if self.is_on_device(table) and (device := self.ordinal(table)) is not None:
            if self.is_capturing(device):
                raise UnsupportedError("Scene.set cannot be captured; call it between replays")
            self.synchronize(device)

    def ordinal(self, array: Any) -> int | None:
        """Of its GPU."""
        return None

    def stream(self, device: int, /) -> int:
        return 0

    def is_capturing(self, device: int) -> bool:
        return False

    def is_plain(self, kernel: Kernel, values: Sequence[Any], lead: Any) -> bool:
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

    def run(self, kernel: Kernel, values: Sequence[Any], lead: Any) -> Sequence[Any]:
        return self.execute(kernel, *self.planned(kernel, values, lead))

    def planned(
        self, kernel: Kernel, values: Sequence[Any], lead: Any
    ) -> tuple[Plan, Sequence[Any]]:
        """The plan for these values, and the operands."""
        if (plan := kernel._plans.get(self.signature(values))) is None:
            plan, values = self._plan(kernel, values, lead)
        return plan, plan.operands(values)

    def _plan(self, kernel: Kernel, values: Sequence[Any], lead: Any) -> tuple[Plan, Sequence[Any]]:
        """Checks the values, and keeps a plan for them. A signature cannot tell a list's shape, so
        the values that it gives back have arrays in place of lists."""
        operands = conformed(self, kernel, values, lead)
        pairs = zip(values, operands, strict=True)
        values = [array if isinstance(value, list | tuple) else value for value, array in pairs]
        if plan := kernel._plans.get(signature := self.signature(values)):
            return plan, values

        batch, precision = batch_shape(kernel, operands), precision_of(self, kernel, operands)
        makers = makers_for(self, kernel, values, operands)
        strides = []
        for place, (port, array) in enumerate(zip(kernel._operands, operands, strict=True)):
            if not self._buffer_strides(port, array, batch):
                shape = array.shape if prod(leading_shape(port, array)) == 1 else batch + port.shape
                copy = partial(self.dense, shape=tuple(shape), is_transposed=port.is_transposed)
                makers[place], array = followed_by(makers.get(place), place, copy), copy(array)
            strides.append(self._buffer_strides(port, array, batch) or ())
        outputs = self.blueprints(kernel, batch, precision, operands[0])
        plan = Plan(kernel, batch, strides, self.ordinal(operands[0]), precision, outputs, makers)
        plan.is_converting = not all(isinstance(values[p], Scene | None) for p in makers)
        if len(kernel._plans) >= MOST_PLANS:
            kernel._plans.clear()
        kernel._plans[signature] = plan
        return plan, values

    def blueprints(self, kernel: Kernel, batch: Shape, precision: str, lead: Any) -> list[Any]:
        return [
            self.blueprint(batch + port.shape, port.is_transposed, port.dtype or precision, lead)
            for port in kernel.outputs
        ]

    def execute(self, kernel: Kernel, plan: Plan, operands: Sequence[Any]) -> Sequence[Any]:
        outputs = self.allocate(plan.outputs, device := plan.device)
        if kernel._has_scene and device is None:
            operands, place = list(operands), kernel._places["scene"]
            operands[place] = steady(self, operands[place])
        buffers = plan.buffers(map(self.address, (*operands, *outputs)))
        options = plan.options_on(0 if device is None else self.stream(device))
        if plan.needs_preparing:
            self._prepare(kernel, plan, options, buffers)
        if device is not None and not kernel._lifetime.is_kept and self.is_capturing(device):
            kernel._lifetime.keep()
        if kernel._has_scene and device is not None:
            with lock:
                status = _launch(kernel._handle, options, plan.count, buffers)
        else:
            status = _launch(kernel._handle, options, plan.count, buffers)
        if status or held_warnings:
            check(status)
        return outputs

    def _buffer_strides(self, port: Port, array: Any, batch: Shape) -> Shape | None:
        strides = self.strides(array)
        return None if strides is None else buffer_strides(port, tuple(array.shape), strides, batch)

    def _prepare(self, kernel: Kernel, plan: Plan, options: bytes, buffers: bytes) -> None:
        """A bare launch would make do with what was prepared for another batch size. That is
        right only in a capture, which cannot wait for a tuning."""
        device = plan.device or 0
        kernel._lifetime.keep_if_early()
        kernel._lifetime.waits[device] = partial(self.synchronize, device)
        if plan.kind not in kernel._prepared:
            if self.is_capturing(device):
                return
            free_retired()
            lib.crocket_kernel_prepare(kernel._handle, options, plan.count, buffers, None)
            kernel._prepared.add(plan.kind)
        plan.needs_preparing = False
