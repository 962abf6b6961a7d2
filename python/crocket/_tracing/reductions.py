"""Sums, extremes and the like. Each takes its elements from first to last."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from itertools import accumulate
from math import prod
from typing import Any

import numpy as np

from crocket._bindings.steps import Kind
from crocket._tracing.elementwise import where
from crocket._tracing.tape import the_tape
from crocket._tracing.tracer import IMPLEMENTATIONS, Tracer, implements, lift, promoted, real
from crocket.errors import TracingError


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
    totals = np.stack([*accumulate(rows, ufunc)]) if len(rows) else rows.copy()
    return np.moveaxis(totals, 0, axis or 0)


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
implements("ptp")(lambda a, axis=None, **options: a.max(axis, **options) - a.min(axis, **options))
implements("count_nonzero")(lambda a, axis=None, **options: (a != 0).sum(axis, **options))
implements("nansum")(lambda a, axis=None, **options: where(a == a, a, 0).sum(axis, **options))
implements("nanmean")(
    lambda a, axis=None, **options: np.nansum(a, axis, **options) / (a == a).sum(axis, **options)
)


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
def _diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    if n < 0:
        raise ValueError(f"a difference cannot have the order {n}")
    a = lift(a)
    rows = np.moveaxis(a, axis, 0)
    if n:
        parts: list[Any] = [lift(x) for x in (prepend, a, append) if x is not None]
        edge = 1, *rows.shape[1:]
        rows = np.concatenate(
            [np.moveaxis(x, axis, 0) if x.ndim else np.broadcast_to(x, edge) for x in parts]
        )
    for _ in range(min(n, len(rows))):
        rows = rows[1:] != rows[:-1] if rows.kind is Kind.BOOL else rows[1:] - rows[:-1]
    return np.moveaxis(rows, 0, axis)


@implements("gradient")
def _gradient(f: Any, spacing: Any = 1.0, *, axis: int | None = None) -> Any:
    f, spacing = real(f), real(spacing)
    if spacing.ndim or (axis is None and f.ndim > 1):
        raise TracingError("a traced np.gradient takes one axis, and one number for its spacing")
    if len(rows := np.moveaxis(f, axis or 0, 0)) < 2:
        raise ValueError("np.gradient needs two elements or more")
    steps = rows[1:2] - rows[:1], (rows[2:] - rows[:-2]) / 2, rows[-1:] - rows[-2:-1]
    return np.moveaxis(np.concatenate(steps) / spacing, 0, axis or 0)


@implements("trapezoid", "trapz")
def _trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Any:
    y = np.moveaxis(real(y), axis, -1)
    if x is not None:
        dx = np.diff(x if (x := real(x)).ndim == 1 else np.moveaxis(x, axis, -1))
    return (dx * (y[..., 1:] + y[..., :-1]) / 2).sum(-1)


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


def _exchanges(count: int) -> Iterator[tuple[Any, Any]]:
    """The rounds of Batcher's odd-even merge sort, each as the places that it compares."""
    for run in (2**power for power in range((count - 1).bit_length())):
        for gap in (run >> shift for shift in range(run.bit_length())):
            low = np.arange(gap % run, count - gap)
            is_paired = (low - gap % run) % (2 * gap) < gap
            low = low[is_paired & (low // (2 * run) == (low + gap) // (2 * run))]
            yield low, low + gap


def _sorted(a: Any, axis: int | None) -> tuple[Any, Any]:
    """The values and their first places. It is stable, and puts NaN last."""
    rows = terms(a, axis).copy()
    the_tape().expect(rows.size * len(rows).bit_length() ** 2)
    places: Any = lift(np.indices(rows.shape)[0])
    for i, j in _exchanges(len(rows)):
        low, high = rows[i], rows[j]
        is_after, is_before = (
            (x > y) | ((x != x) & (y == y)) for x, y in ((low, high), (high, low))
        )
        swaps = is_after | (~is_before & (places[j] < places[i]))
        for own in rows, places:
            own[i], own[j] = where(swaps, own[j], own[i]), where(swaps, own[i], own[j])
    return np.moveaxis(rows, 0, axis or 0), np.moveaxis(places, 0, axis or 0)


implements("sort")(lambda a, axis=-1, kind=None, *, stable=None: _sorted(a, axis)[0])
implements("argsort")(lambda a, axis=-1, kind=None, *, stable=None: _sorted(a, axis)[1])


@implements("median")
def _median(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    rows = np.sort(terms(real(a), axis), 0)
    middle = rows[(len(rows) - 1) // 2 : len(rows) // 2 + 1].mean(0)
    return keeping(where(np.isnan(rows[-1]), np.nan, middle), a, axis, keepdims)


@implements("searchsorted")
def _searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    a, v = lift(a), lift(v)[..., None]
    if a.ndim != 1 or side not in ("left", "right"):
        raise ValueError('np.searchsorted takes a sorted vector, and the side "left" or "right"')
    if side == "left":
        return ((a < v) | (np.isnan(v) & (a == a))).sum(-1)
    return ((a <= v) | np.isnan(v)).sum(-1)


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
