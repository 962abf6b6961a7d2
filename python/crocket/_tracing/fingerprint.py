"""Compares plain data by its value, and all else by its identity."""

from collections.abc import Hashable
from types import MethodType
from typing import Any

import numpy as np

_DEEPEST = 5  # which also ends a cycle


def fingerprint(value: Any, depth: int = 0) -> Hashable:
    """Whoever keeps one must keep the value alive, and watch the objects in it for changes."""
    kind: Any = type(value)
    if kind in (str, int, bool, bytes, range, type(None)):
        return kind, value
    if kind is float:
        return kind, value.hex()  # for -0 and NaN
    if (kind is np.ndarray or isinstance(value, np.generic)) and not value.dtype.hasobject:
        return kind, value.shape, value.dtype, value.tobytes()
    if kind is MethodType:  # which is made anew each time that it is named
        return kind, id(value.__func__), id(value.__self__)
    if depth < _DEEPEST and (parts := _parts_of(value)) is not None:
        return kind, *(fingerprint(part, depth + 1) for part in parts)
    return id(value)


def _parts_of(value: Any) -> list[Any] | None:
    """None if it may have more state than these."""
    kind = type(value)
    if kind is slice:
        return [value.start, value.stop, value.step]
    if kind is dict:
        return [*value, *value.values()]
    if kind in (list, set, frozenset) or (isinstance(value, tuple) and not kind.__dictoffset__):
        return [*value]
    if getattr(getattr(kind, "__dataclass_params__", None), "frozen", False):
        state = {name: getattr(value, name, None) for name in kind.__dataclass_fields__}
        return _parts_of(state | getattr(value, "__dict__", {}))
    return None
