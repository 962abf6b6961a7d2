"""Launching on arrays that have an address. What follows from their shapes, strides, dtypes and
devices is checked and worked out once, as a plan, so that a warm call takes microseconds."""

from __future__ import annotations

import struct
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from math import prod
from typing import TYPE_CHECKING, Any

from crocket._frameworks import Framework
from crocket._library import check, held_warnings, lib
from crocket._makers import completed, followed_by, makers_for
from crocket._operands import batch_shape, conformed, leading_shape, precision_of
from crocket._plan import Plan
from crocket._ports import Port, Shape
from crocket._strides import buffer_strides
from crocket.scene import Scene

if TYPE_CHECKING:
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

    def ordinal(self, array: Any) -> int | None:
        """Of its GPU."""
        return None

    def stream(self, device: int, /) -> int:
        return 0

    def is_capturing(self, device: int) -> bool:
        return False

    def run(self, kernel: Kernel, values: Sequence[Any], lead: Any) -> Sequence[Any]:
        if plan := kernel._plans.get(self.signature(values)):
            return self.execute(kernel, plan, values)
        return self.execute(kernel, *self.plan(kernel, values, lead))

    def plan(self, kernel: Kernel, values: Sequence[Any], lead: Any) -> tuple[Plan, Sequence[Any]]:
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
        plan = Plan(kernel, batch, strides, self.ordinal(operands[0]), precision, outputs)
        plan.complete = partial(completed, makers) if makers else None
        if len(kernel._plans) >= MOST_PLANS:
            kernel._plans.clear()
        kernel._plans[signature] = plan
        return plan, values

    def blueprints(self, kernel: Kernel, batch: Shape, precision: str, lead: Any) -> list[Any]:
        return [
            self.blueprint(batch + port.shape, port.is_transposed, port.dtype or precision, lead)
            for port in kernel.outputs
        ]

    def execute(self, kernel: Kernel, plan: Plan, values: Sequence[Any]) -> Sequence[Any]:
        operands = plan.complete(values) if plan.complete else values
        outputs = self.allocate(plan.outputs, device := plan.device)
        pieces = plan.pieces.copy()
        pieces[::2] = map(self.address, (*operands, *outputs))
        buffers = plan.pack(*pieces)

        last_stream, options = plan.last_options
        if device is not None and (stream := self.stream(device)) != last_stream:
            options = struct.pack("P", stream).join(plan.around_stream)
            plan.last_options = stream, options
        if plan.needs_preparing:
            self._prepare(kernel, plan, options, buffers)
        if (status := _launch(kernel._handle, options, plan.count, buffers)) or held_warnings:
            check(status)
        return outputs

    def _buffer_strides(self, port: Port, array: Any, batch: Shape) -> Shape | None:
        strides = self.strides(array)
        return None if strides is None else buffer_strides(port, tuple(array.shape), strides, batch)

    def _prepare(self, kernel: Kernel, plan: Plan, options: bytes, buffers: bytes) -> None:
        """A bare launch would make do with what was prepared for another batch size. That is
        right only in a capture, which cannot wait for a tuning."""
        kernel._keep()
        if plan.kind not in kernel._prepared:
            if self.is_capturing(plan.device or 0):
                return
            lib.crocket_kernel_prepare(kernel._handle, options, plan.count, buffers, None)
            kernel._prepared.add(plan.kind)
        plan.needs_preparing = False
