"""x[index] and x[index] = value. NumPy does what is constant in an index, on the slots."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from crocket._bindings.recording import Kind, Slot
from crocket._tracing.elementwise import where
from crocket._tracing.tape import the_tape
from crocket._tracing.tracer import IMPLEMENTATIONS, Tracer, each, holds_tracer, lift
from crocket.errors import TracingError

Index = tuple[Any, ...]


def _parts(index: Any) -> Index:
    parts = index if isinstance(index, tuple) else (index,)
    return tuple(lift(part) if holds_tracer(part) else part for part in parts)


def _first_traced(index: Index) -> int | None:
    return next((place for place, part in enumerate(index) if isinstance(part, Tracer)), None)


def _replaced(index: Index, place: int, part: object) -> Index:
    return *index[:place], part, *index[place + 1 :]


def _axis_of(x: Tracer, index: Index, place: int) -> int:
    def width(part: Any) -> int:
        is_mask = not isinstance(part, Tracer | slice) and np.asarray(part).dtype == bool
        return 0 if part is None or part is ... else np.ndim(part) if is_mask else 1

    spare = x.ndim - sum(map(width, index))
    if spare < 0:
        raise IndexError(f"too many indices for an array of the shape {x.shape}")
    return sum(spare if part is ... else width(part) for part in index[:place])


def _from_zero(k: Any, length: int) -> Any:
    """A negative index counts from the end."""
    if k.kind is Kind.BOOL:
        raise TracingError("a traced mask would give a shape that is not known; use np.where")
    if k.kind is Kind.REAL:
        raise IndexError("an index must be an integer; convert it with astype(int)")
    tape, (low, high) = the_tape(), k.bounds()
    is_sure = not tape.scope.is_conditional and tape.full_counts.issuperset(k.flat_slots())
    if not length or (is_sure and high >= length):
        raise IndexError(f"this index reaches {high}, and its axis has the length {length}")
    return where(k < 0, k + length, k) if low < 0 else k


def _choose(k: Slot, *choices: Slot) -> Slot:
    """Elements of an input that are evenly spaced are loaded, and others selected."""
    tape = the_tape()
    if len(choices) > 1 and all(slot in tape.loads for slot in choices):
        (port, first), (_, second) = tape.loads[choices[0]], tape.loads[choices[1]]
        stride = second - first
        if all(tape.loads[s] == (port, first + i * stride) for i, s in enumerate(choices)):
            numbers = (tape.constant(Kind.INT, number) for number in (stride, first))
            return tape.value("load", port, tape.value("mul_add", k, *numbers))
    return tape.value("pick", choices, k)


def _get(x: Tracer, index: Index) -> Any:
    if (place := _first_traced(index)) is None:
        return x.with_slots(x.slots[index])
    axis = _axis_of(x, index, place)
    k = _from_zero(index[place], length := x.shape[axis])
    choices = [_get(x, _replaced(index, place, np.full(k.shape, i))) for i in range(length)]
    if k.ndim:
        k = _spread(k, x.shape, index, place, axis)
    chosen = each(_choose, x.kind, k, *choices)
    if (bounds := k.bounds())[0] < 0 or bounds[1] >= length:
        chosen = where(
            (k >= 0) & (k < length), chosen, lift(np.nan if x.kind is Kind.REAL else 0, x.kind)
        )
    return chosen


def _spread(k: Tracer, shape: Sequence[int], index: Index, place: int, axis: int) -> Tracer:
    """The element of k that goes with each element of the result."""
    along = k.slots.reshape(-1, *[1] * (len(shape) - axis - 1))
    table = np.broadcast_to(along, (*shape[:axis], k.size, *shape[axis + 1 :]))
    plain = tuple(np.zeros(part.shape, int) if isinstance(part, Tracer) else part for part in index)
    return Tracer(Kind.INT, table[_replaced(plain, place, np.arange(k.size).reshape(k.shape))])


def _is_basic(index: Index) -> bool:
    """Whether NumPy would give a view."""
    return not any(isinstance(part, list) or getattr(part, "ndim", 0) for part in index)


def _getitem(x: Tracer, index: Any) -> Tracer:
    found: Tracer = _get(x, index := _parts(index))
    if _first_traced(index) is not None and _is_basic(index) and found.ndim:
        found.write_back = partial(_setitem, x, index, found)
    return found


def _set(x: Tracer, index: Index, value: Tracer, is_wanted: Any) -> None:
    if (place := _first_traced(index)) is None:
        kept = value if is_wanted is True else where(is_wanted, value, _get(x, index))
        x.slots[index] = kept.slots
        return
    k = index[place]
    if k.kind is Kind.BOOL and len(index) == 1 and not value.ndim and k.shape == x.shape:
        _set(x, (...,), value, k)
        return
    k = _from_zero(k, length := x.shape[_axis_of(x, index, place)])
    if k.ndim:
        raise TracingError("an assignment takes traced indices one at a time, and no array of them")
    for i in range(length):
        _set(x, _replaced(index, place, i), value, (k == i) & is_wanted)


def _setitem(x: Tracer, index: Any, value: Any) -> None:
    if x.scope is not the_tape().scope:
        raise TracingError(
            "the body of a loop or a branch cannot change an array from outside; "
            "put it in the state, or change a copy"
        )
    _set(x, _parts(index), lift(value, x.kind), True)
    if x.write_back:
        x.write_back()


def take(a: Any, indices: Any, axis: int | None) -> Tracer:
    a = lift(a).ravel() if axis is None else lift(a)
    found: Tracer = _get(a, _parts((*[slice(None)] * range(a.ndim)[axis or 0], indices))).copy()
    return found


IMPLEMENTATIONS.update(getitem=_getitem, setitem=_setitem)
