"""Sorts the arguments of a traced function into the kernel's inputs and what is folded in."""

import inspect
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from crocket._bindings.steps import Kind
from crocket._dispatch.keywords import shape_of
from crocket._dispatch.scene_state import SceneState
from crocket._tracing.fingerprint import fingerprint
from crocket._tracing.record import Input
from crocket.errors import TracingError

# An argument's position after the robot, or its keyword.
Place = int | str

_NUMBERS = {float: Input(Kind.REAL, ()), int: Input(Kind.INT, ())}


class Signature:
    def __init__(
        self, function: Callable[..., Any], ranks: Mapping[str, int], static: Sequence[str]
    ) -> None:
        parameters = list(inspect.signature(function).parameters.values())
        self._positional = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD][1:]
        self._rest = next((p.name for p in parameters if p.kind is p.VAR_POSITIONAL), "argument")
        names = [p.name for p in parameters if p.kind is not p.VAR_KEYWORD]
        if not any(p.kind is p.VAR_KEYWORD for p in parameters):
            for name in {*ranks, *static} - {*names}:
                raise TypeError(f"{name!r} is none of the function's arguments: {', '.join(names)}")
        for name, rank in ranks.items():
            if not isinstance(rank, int) or rank < 0:
                raise ValueError(f"the rank of {name} is a number of axes, not {rank!r}")
        self._ranks, self._static = dict(ranks), frozenset(static)
        self._own_axes = cache(self._find_own_axes)

    def _parameter(self, place: Place) -> str:
        if isinstance(place, str):
            return place
        return self._positional[place] if place < len(self._positional) else self._rest

    def name(self, place: Place) -> str:
        is_further = isinstance(place, int) and place >= len(self._positional)
        return f"{self._rest}{place}" if is_further else self._parameter(place)

    def key(self, args: Sequence[Any], keywords: Mapping[str, Any]) -> Hashable:
        """Calls with equal keys can share a recording."""
        tokens = tuple(map(self._token, range(len(args)), args))
        if not keywords:
            return tokens
        return tokens, *keywords, *map(self._token, keywords, keywords.values())

    def _find_own_axes(self, place: Place) -> slice | None:
        """Those of one problem, or None for a static argument."""
        rank = self._ranks.get(name := self._parameter(place), 1)
        return None if name in self._static else slice(-rank, None if rank else 0)

    def _token(self, place: Place, value: Any) -> Hashable:
        if (type(value) is np.ndarray or _is_array(value)) and (
            axes := self._own_axes(place)
        ):  # the usual case
            return value.dtype, value.shape[axes]
        if isinstance(value, SceneState):
            return SceneState, value._count, value._has_room_for_assets()
        return self.input(place, value) or fingerprint(value)

    def input(self, place: Place, value: Any) -> Input | None:
        """None for what is no input."""
        if (name := self._parameter(place)) in self._static:
            return None
        if isinstance(value, list | tuple) and _is_numeric(value):
            kind, shape = _kind_of(name, np.asarray(value).dtype), shape_of(value)
        elif _is_array(value):
            kind, shape = _kind_of(name, value.dtype), tuple(value.shape)
        elif type(value) in _NUMBERS:
            kind, shape = _NUMBERS[type(value)]
        elif isinstance(value, list | tuple | dict) and _holds_array(value):
            raise TracingError(
                f"{name} is a {type(value).__name__} of arrays; pass each as an argument of its "
                "own, or name it in static= to fold them in"
            )
        else:
            return None
        rank = self._ranks.get(name, min(len(shape), 1))
        if rank > len(shape):
            raise ValueError(f"{name} has the shape {shape}, and ranks= gives it {rank} axes")
        return Input(kind, shape[len(shape) - rank :])


def _is_array(value: Any) -> bool:
    """An object of the user's may have a `dtype` too, and so may a class such as np.float32."""
    has_shape = isinstance(getattr(value, "shape", None), tuple)
    return has_shape and hasattr(value, "dtype") and not isinstance(value, str)


def precision_of(inputs: Iterable[Any]) -> str:
    """That in which a call on these would run."""
    dtypes = {str(x.dtype) for x in inputs if hasattr(x, "dtype")}
    return "float32" if any(re.search("float(16|32)", dtype) for dtype in dtypes) else "float64"


def _kind_of(name: str, dtype: object) -> Kind:
    for word, kind in ("float", Kind.REAL), ("int", Kind.INT), ("bool", Kind.BOOL):
        if word in str(dtype):
            return kind
    raise TypeError(f"{name} must hold floats, integers or booleans, not {dtype}")


def _is_numeric(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and not hasattr(value, "_fields") and all(map(_is_numeric, value))
    return isinstance(value, int | float | np.number)


def _holds_array(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return any(map(_holds_array, value.values() if isinstance(value, dict) else value))
    return bool(getattr(value, "shape", ())) or hasattr(value, "requires_grad")
