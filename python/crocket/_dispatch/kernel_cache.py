"""A robot's kernels, by the keywords that asked for them. Numbers that keep changing neither
compile a kernel each nor fill the memory."""

from collections.abc import Hashable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from crocket._bindings.kernel import NativeKernel
from crocket._bindings.library import lib
from crocket._bindings.settings import known_settings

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
        self._by_key: dict[Hashable, NativeKernel] = {}
        self.get = self._by_key.get
        self._numbered: dict[str, dict[NativeKernel, list[Hashable]]] = {}
        self._folded: dict[tuple[str, str], set[tuple[Any, ...]]] = {}

    def add(self, key: Hashable, kernel: NativeKernel, options: Mapping[str, Any]) -> None:
        self._by_key[key] = kernel
        if not any(map(_numbers_in, options.values())):
            return
        own = self._numbered.setdefault(kernel.algorithm, {})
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
            if name in known and known[name].may_be_input and (numbers := _numbers_in(value)):
                seen = self._folded.setdefault((algorithm, name), set())
                if len(seen) < FOLDED_VALUES:
                    seen.add(numbers)
                elif numbers not in seen:
                    names.append(name)
        return names


def as_input(kernel: NativeKernel, name: str, value: Any) -> Any:
    """What means to the port `name` what the value means to that option. None if only folding can
    tell."""
    port, numbers = kernel.operands[kernel.places[name]], _numbers_in(value)
    kind, largest = (Real, LARGEST_REAL) if port.is_real else (Integral, LARGEST_COUNT)
    if not any(numbers) or not all(0 <= n <= largest and isinstance(n, kind) for n in numbers):
        return None
    spread = known_settings(kernel.algorithm)[name].kind if len(numbers) == 1 else None
    if spread == lib.CROCKET_VALUE_PER_JOINT:
        floats = (j.freedom >= 0 and not j.first_freedom for j in kernel.model.coordinates())
        numbers = tuple(0 if each else numbers[0] for each in floats)
    elif spread == lib.CROCKET_VALUE_PER_COORDINATE:
        numbers *= port.width
    if len(numbers) != port.width:
        return None
    plain = np.array(numbers, float if port.is_real else int)
    is_uniform = (plain == plain[0]).all()  # and so needs no copy to a device
    return plain[0].item() if is_uniform else plain.reshape(port.shape).tolist()
