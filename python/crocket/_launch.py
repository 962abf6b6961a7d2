"""Launching on arrays that have an address. What follows from their shapes, strides, dtypes and
devices is worked out once, as a plan."""

from __future__ import annotations

import struct
from abc import abstractmethod
from collections.abc import Hashable, Sequence
from ctypes import c_int, pointer, sizeof
from functools import cache
from math import prod
from typing import TYPE_CHECKING, Any

from crocket import _structs as c
from crocket._frameworks import Framework
from crocket._library import check, held_warnings, hold_warning, lib
from crocket._operands import batch_shape, conformed, first_real, leading_shape, with_scene
from crocket._ports import Port, Shape

if TYPE_CHECKING:
    from crocket.kernel import Kernel

MOST_PLANS = 256
LARGEST_PROBLEM_STRIDE, LARGEST_ELEMENT_STRIDE = 2**28, 2**32 - 1

_launch = lib.crocket_kernel_launch


def dense_strides(shape: Shape, innermost: int) -> Shape:
    return tuple(innermost * prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _scale(shape: Shape, strides: Shape, unit_strides: Shape, otherwise: int) -> int | None:
    """The factor from `unit_strides` to `strides`, if there is one."""
    axes = [axis for axis in zip(shape, strides, unit_strides, strict=True) if axis[0] > 1]
    scale = axes[0][1] // axes[0][2] if axes else otherwise
    return scale if scale >= 0 and all(stride == scale * unit for _, stride, unit in axes) else None


def buffer_strides(port: Port, shape: Shape, strides: Shape, batch: Shape) -> Shape | None:
    """The problem stride and the element stride, or None if no such two describe the array."""
    if 0 in shape or 0 in batch:
        return port.width, 1
    split = len(shape) - len(port.shape)
    element = _scale(shape[split:], strides[split:], port.strides, 1)
    if not element or element > LARGEST_ELEMENT_STRIDE:
        return None
    if port.kind == "table":
        return (0, element) if shape[0] == 1 or strides[0] == port.width * element else None
    if prod(batch) == 1:  # so that one problem runs the kernel of a small batch
        return (port.width if port.is_batched and shape[:split] == batch else 0), element
    own = zip(shape[:split], strides[:split], strict=True)
    spread = (0,) * (len(batch) - split) + tuple(step if size > 1 else 0 for size, step in own)
    problem = _scale(batch, spread, dense_strides(batch, 1), 0)
    return None if problem is None or problem > LARGEST_PROBLEM_STRIDE else (problem, element)


@cache
def _lasting_ordinal(device: int) -> c_int:
    return c_int(device)


def run_options(device: int | None, precision: str) -> c.RunOptions:
    options = c.RunOptions(sizeof(c.RunOptions), c.CPU, warn=hold_warning)
    options.precision = c.F64 if precision == "float64" else c.F32
    if device is not None:
        options.backend, options.device = c.CUDA, pointer(_lasting_ordinal(device))
    return options


class Plan:
    """A launch, less its addresses and its stream."""

    def __init__(
        self, kernel: Kernel, batch: Shape, strides: list[Shape], device: int | None, precision: str
    ) -> None:
        self.count, self.device = prod(batch), device
        self.outputs: list[Any] = []
        self.fields: list[int] = []  # those of each crocket_buffer in turn
        self.address_fields: list[int] = []
        for port, pair in zip(kernel._operands, strides, strict=True):
            if port.name.endswith(" rows"):
                self.address_fields.append(len(self.fields) - 1)
            else:
                self.address_fields.append(len(self.fields))
                self.fields += [0, *pair, 0]
        for port in kernel.outputs:
            self.address_fields.append(len(self.fields))
            self.fields += [0, port.width, 1, 0]
        self.pack = struct.Struct("PNNP" * (len(self.fields) // 4)).pack
        options, at = bytes(run_options(device, precision)), c.RunOptions.stream
        self.around_stream = options[: at.offset], options[at.offset + at.size :]
        self.last_options = 0, options
        self.needs_preparing = device is not None and self.count > 0
        # Sizes within a power of two are in one range of the tuner.
        self.kind = device, precision, (self.count - 1).bit_length(), tuple(strides)


class EagerFramework(Framework):
    @abstractmethod
    def signature(self, arrays: Sequence[Any]) -> Hashable:
        """All that a plan depends on. It raises AttributeError for another kind of value."""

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
    def allocate(self, blueprints: Sequence[Any], lead: Any) -> list[Any]: ...

    @abstractmethod
    def addresses(self, arrays: Sequence[Any]) -> list[int]: ...

    def ordinal(self, array: Any) -> int | None:
        """Of its GPU."""
        return None

    def stream(self, device: int) -> int:
        return 0

    def is_capturing(self, device: int) -> bool:
        return False

    def has_precision(self, array: Any) -> bool:
        return bool(array.dtype.char in "fd")

    def run(self, kernel: Kernel, values: Sequence[Any], lead: Any) -> Sequence[Any]:
        return self._execute(kernel, *self.operands(kernel, values, lead))

    def launch(self, kernel: Kernel, operands: Sequence[Any]) -> Sequence[Any]:
        return self._execute(kernel, *self.operands(kernel, operands, operands[0]))

    def operands(
        self, kernel: Kernel, values: Sequence[Any], lead: Any
    ) -> tuple[Plan, Sequence[Any]]:
        """Values that match a plan have been checked before."""
        try:
            ready = values
            if kernel._has_scene and self.has_precision(lead):
                ready = with_scene(self, kernel, values, lead)
            return kernel._plans[self, self.signature(ready)], ready
        except (KeyError, AttributeError):
            pass
        ready = conformed(self, kernel, values, lead)
        if plan := kernel._plans.get((self, self.signature(ready))):
            return plan, ready
        batch = batch_shape(kernel, ready)
        pairs = zip(kernel._operands, ready, strict=True)
        ready = [self._addressable(port, operand, batch) for port, operand in pairs]
        if (plan := kernel._plans.get(key := (self, self.signature(ready)))) is None:
            if len(kernel._plans) >= MOST_PLANS:
                kernel._plans.clear()
            plan = kernel._plans[key] = self._plan(kernel, ready, batch)
        return plan, ready

    def output_blueprints(self, kernel: Kernel, batch: Shape, precision: str, lead: Any) -> Any:
        return [
            self.blueprint(batch + port.shape, port.is_transposed, port.dtype or precision, lead)
            for port in kernel.outputs
        ]

    def _buffer_strides(self, port: Port, array: Any, batch: Shape) -> Shape | None:
        strides = self.strides(array)
        return None if strides is None else buffer_strides(port, tuple(array.shape), strides, batch)

    def _addressable(self, port: Port, array: Any, batch: Shape) -> Any:
        if self._buffer_strides(port, array, batch):
            return array
        is_shared = prod(leading_shape(port, array)) == 1
        shape = tuple(array.shape) if is_shared else batch + port.shape
        return self.dense(array, shape, port.is_transposed)

    def _plan(self, kernel: Kernel, operands: Sequence[Any], batch: Shape) -> Plan:
        pairs = zip(kernel._operands, operands, strict=True)
        strides = [self._buffer_strides(port, operand, batch) or () for port, operand in pairs]
        real, lead = first_real(kernel, operands), operands[0]
        precision = (real is not None and self.dtype(real)) or self.default_precision
        plan = Plan(kernel, batch, strides, self.ordinal(lead), precision)
        plan.outputs = self.output_blueprints(kernel, batch, precision, lead)
        if plan.device is not None:
            kernel._keep()
        return plan

    def _execute(self, kernel: Kernel, plan: Plan, operands: Sequence[Any]) -> Sequence[Any]:
        outputs = self.allocate(plan.outputs, operands[0])
        fields = plan.fields.copy()
        addresses = self.addresses([*operands, *outputs])
        for field, address in zip(plan.address_fields, addresses):  # noqa: B905 (it is quicker)
            fields[field] = address
        buffers = plan.pack(*fields)

        last_stream, options = plan.last_options
        if plan.device is not None and (stream := self.stream(plan.device)) != last_stream:
            options = struct.pack("P", stream).join(plan.around_stream)
            plan.last_options = stream, options
        if plan.needs_preparing:
            self._prepare(kernel, plan, options, buffers)
        if (status := _launch(kernel._handle, options, plan.count, buffers)) or held_warnings:
            check(status)
        return outputs

    def _prepare(self, kernel: Kernel, plan: Plan, options: bytes, buffers: bytes) -> None:
        """A bare launch would make do with what was prepared for another batch size. That is
        right only in a capture, which cannot wait for a tuning."""
        if plan.kind not in kernel._prepared:
            if self.is_capturing(plan.device or 0):
                return
            lib.crocket_kernel_prepare(kernel._handle, options, plan.count, buffers, None)
            kernel._prepared.add(plan.kind)
        plan.needs_preparing = False
