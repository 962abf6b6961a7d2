"""Sums, extremes and the like. Each takes its elements from first to last."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import accumulate
from math import prod
from typing import Any

import numpy as np

from crocket._bindings.recording import Kind
from crocket._tracing.elementwise import where
from crocket._tracing.tracer import IMPLEMENTATIONS, Tracer, implements, lift, promoted, real


def _axes(x: Tracer, axis: Any) -> list[int]:
    return [*range(x.ndim)] if axis is None else np.ravel(axis).tolist()


def terms(x: Any, axis: Any) -> Any:
    """With the axes that are to be reduced as one, and in front."""
    axes = _axes(x, axis)
    moved = np.moveaxis(x.slots, axes, range(len(axes)))
    return x.with_slots(moved.reshape(prod(moved.shape[: len(axes)]), *moved.shape[len(axes) :]))


def keeping(result: Any, x: Tracer, axis: Any, keepdims: bool) -> Any:
    return result.with_slots(np.expand_dims(result.slots, _axes(x, axis))) if keepdims else result


def _operand(ufunc: Any, x: Any) -> Any:
    if ufunc in (np.logical_and, np.logical_or):
        return lift(x, Kind.BOOL)
    return promoted(x, least=Kind.INT if ufunc in (np.add, np.multiply) else Kind.BOOL)[0]


def _reduce(
    ufunc: Any, a: Any, axis: Any = 0, *, keepdims: bool = False, initial: Any = None
) -> Any:
    rows = terms(a := _operand(ufunc, a), axis)
    if initial is None and not len(rows) and (initial := ufunc.identity) is None:
        raise ValueError(f"an empty array has no {ufunc.__name__}")
    first = [] if initial is None else [np.broadcast_to(lift(initial, a.kind), rows.shape[1:])]
    return keeping(reduce(ufunc, [*first, *rows]).copy(), a, axis, keepdims)


def _accumulate(ufunc: Any, a: Any, axis: int | None = 0) -> Any:
    rows = terms(_operand(ufunc, a), axis)
    return np.stack([*accumulate(rows, ufunc)], axis=axis or 0)


def _outer(ufunc: Any, a: Any, b: Any) -> Any:
    a, b = lift(a), lift(b)
    return ufunc(a.reshape(a.shape + (1,) * b.ndim), b)


IMPLEMENTATIONS.update(reduce=_reduce, accumulate=_accumulate, outer=_outer)

for _names, _ufunc in (
    (["sum"], np.add),
    (["prod"], np.multiply),
    (["min", "amin"], np.minimum),
    (["max", "amax"], np.maximum),
    (["nanmin"], np.fmin),
    (["nanmax"], np.fmax),
    (["all"], np.logical_and),
    (["any"], np.logical_or),
):
    implements(*_names)(
        lambda a, axis=None, *, keepdims=False, initial=None, _ufunc=_ufunc: _reduce(
            _ufunc, a, axis, keepdims=keepdims, initial=initial
        )
    )

implements("cumsum")(lambda a, axis=None: _accumulate(np.add, a, axis))
implements("cumprod")(lambda a, axis=None: _accumulate(np.multiply, a, axis))
implements("ptp")(lambda a, axis=None: a.max(axis) - a.min(axis))
implements("count_nonzero")(lambda a, axis=None: (a != 0).sum(axis))


@implements("mean")
def _mean(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return real(a).sum(axis, keepdims=keepdims) / len(terms(a, axis))


@implements("average")
def _average(a: Any, axis: int | None = None, weights: Any = None) -> Any:
    if weights is None:
        return _mean(lift(a), axis)
    a, weights = real(a), real(weights)
    if weights.shape != a.shape:
        if axis is None or weights.shape != (a.shape[axis],):
            raise ValueError(f"weights of the shape {weights.shape} do not fit {a.shape}")
        a, axis = np.moveaxis(a, axis, -1), -1
    return (a * weights).sum(axis) / weights.sum(axis)


@implements("var")
def _variance(a: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    squares = (a - _mean(a, axis, keepdims=True)) ** 2
    return squares.sum(axis, keepdims=keepdims) / (len(terms(a, axis)) - ddof)


@implements("std")
def _deviation(a: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    return np.sqrt(_variance(a, axis, ddof=ddof, keepdims=keepdims))


@implements("diff")
def _diff(a: Any, n: int = 1, axis: int = -1) -> Any:
    rows = np.moveaxis(a, axis, 0)
    for _ in range(n):
        rows = rows[1:] != rows[:-1] if a.kind is Kind.BOOL else rows[1:] - rows[:-1]
    return np.moveaxis(rows, 0, axis)


def _place_of_best(
    beats: Callable[[Any, Any], Any], a: Any, axis: int | None = None, *, keepdims: bool = False
) -> Any:
    """As in NumPy, the first of equals wins, and so does the first NaN."""
    rows = terms(a, axis)
    if not len(rows):
        raise ValueError("an empty array has no extreme")
    best, place = rows[0], np.zeros_like(rows[0], dtype=int)
    for number, row in enumerate(rows[1:], 1):
        is_better = beats(row, best) | ((row != row) & (best == best))
        best, place = where(is_better, row, best), where(is_better, number, place)
    return keeping(place, a, axis, keepdims)


implements("argmin")(partial(_place_of_best, np.less))
implements("argmax")(partial(_place_of_best, np.greater))


def _sorted(a: Any, axis: int | None) -> tuple[Any, Any]:
    """The values and their first places, by insertion. That is stable, and puts NaN last."""
    rows = [*terms(a, axis)]
    places = [np.full_like(row, number, dtype=int) for number, row in enumerate(rows)]
    for last in range(1, len(rows)):
        for i in range(last, 0, -1):
            low, high = rows[i - 1], rows[i]
            swaps = (high < low) | ((low != low) & (high == high))
            for own in rows, places:
                own[i - 1], own[i] = (
                    where(swaps, own[i], own[i - 1]),
                    where(swaps, own[i - 1], own[i]),
                )
    return np.stack(rows, axis or 0), np.stack(places, axis or 0)


implements("sort")(lambda a, axis=-1: _sorted(a, axis)[0])
implements("argsort")(lambda a, axis=-1: _sorted(a, axis)[1])


@implements("interp")
def _interpolate(x: Any, xp: Any, fp: Any) -> Any:
    x, xp, fp = real(x), real(xp), real(fp)
    if xp.ndim != 1 or xp.shape != fp.shape or not xp.size:
        raise ValueError(
            f"np.interp needs two vectors of one length, not {xp.shape} and {fp.shape}"
        )
    y = where(x == x, fp[0], x)
    for i in range(len(xp) - 1):
        slope = (fp[i + 1] - fp[i]) / (xp[i + 1] - xp[i])
        y = where(x >= xp[i], slope * (x - xp[i]) + fp[i], y)
    return where(x >= xp[-1], fp[-1], y)
