"""A launch, less its arrays' addresses and its stream."""

import struct
from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

from crocket._bindings.kernel import NativeKernel
from crocket._bindings.library import ffi, lib
from crocket._bindings.ports import Shape
from crocket._bindings.structs import run_options
from crocket._dispatch.makers import Maker


def _offset(*path: str | int) -> int:
    return int(ffi.offsetof("launch_arguments", *path))


class Plan:
    """`strides` are the operands', and `outputs` are blueprints."""

    def __init__(
        self,
        kernel: NativeKernel,
        batch: Shape,
        strides: Sequence[Shape],
        device: int | None,
        precision: str,
        outputs: Sequence[Any],
        makers: Mapping[int, Maker],
    ) -> None:
        self.count = count = prod(batch)
        self.device, self.outputs = device, outputs
        # By place: how to get each operand that is not the call's own value.
        self._makers = makers
        self.is_converting = False
        self.needs_preparing = device is not None and count > 0
        # Sizes within a power of two are in one range of the tuner.
        self.kind = device, precision, (count - 1).bit_length(), tuple(strides)

        buffers: list[dict[str, int]] = []
        offsets = []
        output_strides = [(port.width, 1) for port in kernel.outputs]
        for port, pair in zip(
            kernel.operands + kernel.outputs, [*strides, *output_strides], strict=True
        ):
            if not port.is_row_count:
                buffers.append({"problem_stride": pair[0], "element_stride": pair[1]})
            pointer = "rows" if port.is_row_count else "data"
            offsets.append(_offset("buffers", len(buffers) - 1, pointer))
        self.scratch_bytes: int = 0 if device is None else kernel.scratch_bytes(precision, count)
        if self.scratch_bytes:
            offsets.append(_offset("options", "scratch"))
        options = run_options(device, precision, scratch_bytes=self.scratch_bytes)
        arguments = ffi.new("launch_arguments *", [kernel.handle, count, options[0], buffers])

        self.model: bytes = ffi.buffer(arguments)[: _offset("buffers", len(buffers))]
        """The launch_arguments, less the pointers that change."""
        self.offsets = (*offsets, _offset("options", "stream"))
        """Of those pointers: the operands', the outputs', any scratch, and last the stream."""

    def operands(self, values: Sequence[Any]) -> Sequence[Any]:
        operands = list(values)
        for place, maker in self._makers.items():
            operands[place] = maker(values)
        return operands

    def prepare(self, pointers: Sequence[int]) -> None:
        """Compiles and tunes for this launch, or reads the cache."""
        filled = bytearray(self.model.ljust(ffi.sizeof("launch_arguments"), b"\0"))
        for offset, pointer in zip(self.offsets, pointers, strict=True):
            struct.pack_into("P", filled, offset, pointer)
        given = ffi.from_buffer("launch_arguments *", filled)
        options = ffi.addressof(given, "options")
        lib.crocket_kernel_prepare(given.kernel, options, given.batch, given.buffers, ffi.NULL)
