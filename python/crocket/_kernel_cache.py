"""A robot's kernels, by the keywords that asked for them. Numbers that keep changing neither
compile a kernel each nor fill the memory."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from crocket._ports import Port
from crocket._settings import known_settings
from crocket.kernel import Kernel

# After so many values of an option, the next ones are passed as an input.
FOLDED_VALUES = 4

# Of each algorithm's kernels with numbers among their options, the newest are kept: so many, and
# more while they are small. An operation takes about 700 bytes.
LEAST_KEPT, MOST_OPERATIONS, OPERATIONS_OF_NOTHING = 8, 40_000, 500

# The library takes larger ones or refuses them, but only when they are folded in.
LARGEST_REAL, LARGEST_COUNT = 1e9, 1 << 16


def _numbers_in(value: object) -> tuple[Any, ...]:
    """Empty unless it is a number, or lists of nothing else."""
    if isinstance(value, list | tuple):
        parts = [_numbers_in(item) for item in value]
        return sum(parts, ()) if all(parts) else ()
    return (value,) if isinstance(value, Real) and not isinstance(value, bool) else ()


class KernelCache:
    def __init__(self) -> None:
        self._by_key: dict[Hashable, Kernel] = {}
        self.get = self._by_key.get
        self._numbered: dict[str, dict[Kernel, list[Hashable]]] = {}
        self._folded: dict[tuple[str, str], set[tuple[Any, ...]]] = {}

    def add(self, key: Hashable, kernel: Kernel, options: Mapping[str, Any]) -> None:
        self._by_key[key] = kernel
        if not any(map(_numbers_in, options.values())):
            return
        own = self._numbered.setdefault(kernel._recipe[1], {})
        own.setdefault(kernel, []).append(key)
        operations = 0
        for place, older in enumerate(reversed(list(own))):
            operations += older.operations + OPERATIONS_OF_NOTHING
            if place >= LEAST_KEPT and operations > MOST_OPERATIONS:
                for old_key in own.pop(older, ()):
                    self._by_key.pop(old_key, None)

    def changing(self, algorithm: str, keywords: Mapping[str, Any]) -> list[str]:
        """The options that can be inputs, and have had too many other values."""
        known, names = known_settings(algorithm), []
        for name, value in keywords.items():
            form = known[name].value_name if name in known else None
            if form and b"input" in form and (numbers := _numbers_in(value)):
                seen = self._folded.setdefault((algorithm, name), set())
                if len(seen) < FOLDED_VALUES:
                    seen.add(numbers)
                elif numbers not in seen:
                    names.append(name)
        return names


def as_input(port: Port, value: Any, floating: Collection[int]) -> Any:
    """What means to the port what the value means as an option. None if only folding can tell.
    `floating` are the coordinates of floating joints."""
    numbers = _numbers_in(value)
    kind, largest = (Real, LARGEST_REAL) if port.is_real else (Integral, LARGEST_COUNT)
    if not any(numbers) or not all(0 <= n <= largest and isinstance(n, kind) for n in numbers):
        return None
    if len(numbers) == 1 and port.name in ("armature", "damping"):
        numbers = tuple(0 if i in floating else numbers[0] for i in range(port.width))
    elif len(numbers) == 1 and port.name == "max_move":
        numbers *= port.width
    if len(numbers) != port.width:
        return None
    plain = np.array(numbers, float if port.is_real else int)
    is_uniform = (plain == plain[0]).all()  # and so needs no copy to a device
    return plain[0].item() if is_uniform else plain.reshape(port.shape).tolist()
