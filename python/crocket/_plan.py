"""A launch, less its arrays' addresses and its stream."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from ctypes import c_int, c_size_t, pointer, sizeof
from functools import cache
from math import prod
from typing import TYPE_CHECKING, Any

from crocket import _structs as c
from crocket._library import hold_warning
from crocket._ports import Shape

if TYPE_CHECKING:
    from crocket.kernel import Kernel, Shortcut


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
    """`strides` are the operands'."""

    def __init__(
        self,
        kernel: Kernel,
        batch: Shape,
        strides: Sequence[Shape],
        device: int | None,
        precision: str,
        outputs: Sequence[Any],
    ) -> None:
        count = prod(batch)
        self.count, self.device, self.outputs = c_size_t(count), device, outputs
        # From the values of a call to its operands, unless they are the same.
        self.complete: Callable[[Sequence[Any]], Sequence[Any]] | None = None

        # Every crocket_buffer in turn, as gaps for the addresses and the bytes that follow each.
        self.pieces: list[Any] = []
        for port, pair in zip(kernel._operands, strides, strict=True):
            if port.kind == "table":
                self.pieces += [None, struct.pack("NN", *pair)]
            else:
                self.pieces += [None, b"" if port.is_row_count else struct.pack("NNP", *pair, 0)]
        for port in kernel.outputs:
            self.pieces += [None, struct.pack("NNP", port.width, 1, 0)]
        self.pack = struct.Struct("".join(f"P{len(after)}s" for after in self.pieces[1::2])).pack

        options, at = bytes(run_options(device, precision)), c.RunOptions.stream
        self.around_stream = options[: at.offset], options[at.offset + at.size :]
        self.last_options = 0, options
        self.shortcut: Shortcut | None = None
        self.needs_preparing = device is not None and count > 0
        # Sizes within a power of two are in one range of the tuner.
        self.kind = device, precision, (count - 1).bit_length(), tuple(strides)
