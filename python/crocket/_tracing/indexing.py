"""x[index] and x[index] = value. NumPy does what is constant in an index, on the slots."""

from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from math import prod
from typing import Any

import numpy as np

from crocket._bindings.steps import Kind, Slot
from crocket._tracing.elementwise import where
from crocket._tracing.tape import the_tape
from crocket._tracing.tracer import IMPLEMENTATIONS, NO_MASKS, Tracer, holds_tracer, lift
from crocket.errors import TracingError

Index = tuple[Any, ...]

# The derivative of a pick takes time for each choice, so a loop reads longer lists from a matrix.
MOST_PICKED_IN_A_LOOP = 32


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
        raise TracingError(NO_MASKS)
    if k.kind is Kind.REAL:
        raise IndexError("an index must be an integer; convert it with astype(int)")
    tape, (low, high) = the_tape(), k.bounds()
    is_sure = not tape.scope.is_conditional and tape.full_counts.issuperset(k.flat_slots())
    if not length or (is_sure and high >= length):
        raise IndexError(f"this index reaches {high}, and its axis has the length {length}")
    return where(k < 0, k + length, k) if low < 0 else k


def _chooser(kind: Kind, choices: tuple[Slot, ...]) -> Callable[[Slot], Slot]:
    """It records choices[k]. Elements of an input that are evenly spaced are loaded."""
    tape = the_tape()
    if len(choices) > 1 and all(slot in tape.loads for slot in choices):
        (port, first), (_, second) = tape.loads[choices[0]], tape.loads[choices[1]]
        stride = second - first
        if all(tape.loads[s] == (port, first + i * stride) for i, s in enumerate(choices)):
            numbers = [tape.constant(Kind.INT, number) for number in (stride, first)]
            return lambda k: tape.value("load", port, tape.value("mul_add", k, *numbers))
    varying = [slot for slot in choices if slot not in tape.known]
    if kind is Kind.REAL and len(varying) > MOST_PICKED_IN_A_LOOP:
        for loop in tape.open_loops():
            if max(choices) <= loop.last_slot_before:
                matrix = tape.matrix(loop, kind, len(choices), 1)
                loop.before.append(("write_column", matrix, choices))
                return partial(tape.value, "read_column", matrix)
    return partial(tape.value, "pick", tape.choices(choices))


def _get(x: Tracer, index: Index) -> Any:
    """The axes with traced indices count as one, so each element of the result is one choice."""
    if _first_traced(index) is None:
        return x.with_slots(x.slots[index])
    numbers, offsets, checks = list[Any](), np.zeros(1, int), []
    for place in (place for place, part in enumerate(index) if isinstance(part, Tracer)):
        axis = _axis_of(x, index, place)
        k = _from_zero(index[place], length := x.shape[axis])
        k = _spread(k, x.shape, index, place, axis) if k.ndim else k
        numbers.append(numbers[-1] * length + k if numbers else k)
        offsets = (offsets[:, None] + np.arange(length) * prod(x.shape[axis + 1 :])).ravel()
        if (bounds := k.bounds())[0] < 0 or bounds[1] >= length:
            checks.append((k >= 0) & (k < length))
    starts, flat = np.arange(x.size).reshape(x.shape)[_at_zero(index)], x.slots.ravel()
    chooser = cache(lambda start: _chooser(x.kind, tuple(flat[start + offsets].tolist())))
    pairs = np.broadcast(starts, numbers[-1].slots)
    chosen = Tracer(x.kind, np.reshape([chooser(s)(int(k)) for s, k in pairs], starts.shape))
    if not checks:
        return chosen
    outside = lift(np.nan if x.kind is Kind.REAL else 0, x.kind)
    return where(reduce(np.logical_and, checks), chosen, outside)


def _at_zero(index: Index) -> Index:
    return tuple(np.zeros(part.shape, int) if isinstance(part, Tracer) else part for part in index)


def _spread(k: Tracer, shape: Sequence[int], index: Index, place: int, axis: int) -> Tracer:
    """The element of k that goes with each element of the result."""
    along = k.slots.reshape(-1, *[1] * (len(shape) - axis - 1))
    table = np.broadcast_to(along, (*shape[:axis], k.size, *shape[axis + 1 :]))
    plain = _replaced(_at_zero(index), place, np.arange(k.size).reshape(k.shape))
    return Tracer(Kind.INT, table[plain])


def _is_basic(index: Index) -> bool:
    """Whether NumPy would give a view."""
    return not any(isinstance(part, list) or getattr(part, "ndim", 0) for part in index)


def _getitem(x: Tracer, index: Any) -> Tracer:
    found: Tracer = _get(x, index := _parts(index))
    is_array = found.ndim or any(part is ... for part in index)
    if _first_traced(index) is not None and _is_basic(index) and is_array:
        found.origin = x, tuple(part.copy() if isinstance(part, Tracer) else part for part in index)
        x.add_follower(found, _choose_again)
    return found


def _choose_again(row: Any) -> None:
    if row.scope is the_tape().scope:  # or else its loop or branch has ended
        row.slots[...] = _get(*row.origin).slots
        _renew_followers(row)


def _renew_followers(owner: Tracer, but: Tracer | None = None) -> None:
    owner.followers = [(view, renew) for view, renew in owner.followers if view() is not None]
    for view, renew in owner.followers:
        if (alive := view()) is not None and alive is not but:
            renew(alive)


def _set_masked(x: Tracer, index: Index, place: int, value: Tracer) -> None:
    """Only a value that is the same for each chosen element suits any count of them."""
    mask, others = index[place], _replaced(index, place, None)
    room = x.ndim - mask.ndim if len(index) == 1 else 0
    if value.ndim > room or not _is_basic(others) or _first_traced(others) is not None:
        raise TracingError("a traced mask can only be given one value; use np.where")
    x.slots[_replaced(index, place, np.full(mask.shape, True))]  # so that NumPy checks the shapes
    for at in np.ndindex(mask.shape):
        _set(x, (*index[:place], *at, *index[place + 1 :]), value, mask[at])


def _set(x: Tracer, index: Index, value: Tracer, is_wanted: Any) -> None:
    if (place := _first_traced(index)) is None:
        kept = value if is_wanted is True else where(is_wanted, value, _get(x, index))
        x.slots[index] = kept.slots
        return
    k = index[place]
    if k.kind is Kind.BOOL and is_wanted is True:
        _set_masked(x, index, place, value)
        return
    k = _from_zero(k, length := x.shape[_axis_of(x, index, place)])
    if k.ndim:
        raise TracingError("an assignment takes traced indices one at a time, and no array of them")
    for i in range(length):
        _set(x, _replaced(index, place, i), value, (k == i) & is_wanted)


def _setitem(x: Tracer, index: Any, value: Any, source: Tracer | None = None) -> None:
    """`source` is the row whose change this passes on."""
    if x.scope is not the_tape().scope:
        raise TracingError(
            "the body of a loop or a branch cannot change an array from outside; "
            "put it in the state, or change a copy"
        )
    _set(x, _parts(index), lift(value, x.kind).copy(), True)
    _renew_followers(x.owner, but=source)
    if x.owner.origin:
        _setitem(*x.owner.origin, x.owner, source=x.owner)


def take(a: Any, indices: Any, axis: int | None) -> Tracer:
    a = lift(a).ravel() if axis is None else lift(a)
    found: Tracer = _get(a, _parts((*[slice(None)] * range(a.ndim)[axis or 0], indices))).copy()
    return found


IMPLEMENTATIONS.update(getitem=_getitem, setitem=_setitem)
