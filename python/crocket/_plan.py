"""A launch, less its arrays' addresses and its stream."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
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
    """`strides` are the operands'. `fixed` has the addresses of those that never move, by place."""

    def __init__(
        self,
        kernel: Kernel,
        batch: Shape,
        strides: Sequence[Shape],
        fixed: Mapping[int, int],
        device: int | None,
        precision: str,
        outputs: Sequence[Any],
    ) -> None:
        count = prod(batch)
        self.count, self.device, self.outputs = c_size_t(count), device, outputs
        self.moving = [place for place in range(len(strides)) if place not in fixed]

        words: list[int | None] = []  # of each crocket_buffer in turn; None is an address to come
        for place, port in enumerate(kernel._operands):
            if port.is_row_count:
                words[-1] = fixed.get(place)
            else:
                words += [fixed.get(place), *strides[place], 0]
        for port in kernel.outputs:
            words += [None, port.width, 1, 0]
        # The odd pieces are for the addresses.
        self.pieces: list[Any] = [b""]
        for word in words:
            if word is None:
                self.pieces += [None, b""]
            else:
                self.pieces[-1] += struct.pack("N", word)
        self.pack = struct.Struct("P".join(f"{len(piece)}s" for piece in self.pieces[::2])).pack

        options, at = bytes(run_options(device, precision)), c.RunOptions.stream
        self.around_stream = options[: at.offset], options[at.offset + at.size :]
        self.last_options = 0, options
        self.shortcut: Shortcut | None = None
        self.needs_preparing = device is not None and count > 0
        # Sizes within a power of two are in one range of the tuner.
        self.kind = device, precision, (count - 1).bit_length(), tuple(strides)
