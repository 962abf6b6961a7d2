"""A launch, less its arrays' addresses and its stream."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Mapping, Sequence
from ctypes import c_int, c_size_t, pointer, sizeof
from functools import cache
from itertools import accumulate
from math import prod
from typing import TYPE_CHECKING, Any

from crocket import _structs as c
from crocket._library import hold_warning, is_interrupted
from crocket._ports import Shape

if TYPE_CHECKING:
    from crocket._makers import Maker
    from crocket.kernel import Kernel


@cache
def _lasting_ordinal(device: int) -> c_int:
    return c_int(device)


def run_options(device: int | None, precision: str) -> c.RunOptions:
    options = c.RunOptions(sizeof(c.RunOptions), c.CPU, warn=hold_warning)
    options.is_interrupted = is_interrupted
    options.precision = c.F64 if precision == "float64" else c.F32
    if device is not None:
        options.backend, options.device = c.CUDA, pointer(_lasting_ordinal(device))
    return options


class Plan:
    """`strides` are the operands'."""

    def __init__(
        self,
        kernel: Kernel,
        batch: Shape,
        strides: Sequence[Shape],
        device: int | None,
        precision: str,
        outputs: Sequence[Any],
        makers: Mapping[int, Maker],
    ) -> None:
        count = prod(batch)
        self.count, self.device, self.outputs = c_size_t(count), device, outputs
        # By place: how to get each operand that is not the call's own value.
        self._makers = makers
        self.is_converting = False

        # Every crocket_buffer in turn, as gaps for the addresses and the bytes that follow each.
        self._pieces: list[Any] = []
        for port, pair in zip(kernel._operands, strides, strict=True):
            if port.kind == "table":
                self._pieces += [None, struct.pack("NN", *pair)]
            else:
                self._pieces += [None, b"" if port.is_row_count else struct.pack("NNP", *pair, 0)]
        for port in kernel.outputs:
            self._pieces += [None, struct.pack("NNP", port.width, 1, 0)]
        self._pack = struct.Struct("".join(f"P{len(rest)}s" for rest in self._pieces[1::2])).pack

        options, at = bytes(run_options(device, precision)), c.RunOptions.stream
        self._around_stream = options[: at.offset], options[at.offset + at.size :]
        self._last_options = 0, options
        self.needs_preparing = device is not None and count > 0
        # Sizes within a power of two are in one range of the tuner.
        self.kind = device, precision, (count - 1).bit_length(), tuple(strides)

    def operands(self, values: Sequence[Any]) -> Sequence[Any]:
        operands = list(values)
        for place, maker in self._makers.items():
            operands[place] = maker(values)
        return operands

    def buffers(self, addresses: Iterable[int]) -> bytes:
        """From those of the operands and the outputs."""
        pieces = self._pieces.copy()
        pieces[::2] = addresses
        return self._pack(*pieces)

    def offsets(self) -> list[int]:
        """Of those addresses in the buffers."""
        sizes = [struct.calcsize("P") + len(rest) for rest in self._pieces[1::2]]
        return list(accumulate(sizes[:-1], initial=0))

    def options_on(self, stream: int) -> bytes:
        last_stream, options = self._last_options
        if stream != last_stream:
            options = struct.pack("P", stream).join(self._around_stream)
            self._last_options = stream, options
        return options
