"""Loops and branches that stay rolled."""

from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import Any

import numpy as np

from crocket._bindings.steps import Kind, Slot
from crocket._tracing import trees
from crocket._tracing.tape import the_tape
from crocket._tracing.tracer import Tracer, kind_of, lift
from crocket.errors import TracingError


def _slots(tree: Any) -> tuple[Slot, ...]:
    return tuple(slot for x in trees.leaves(tree).values() for slot in x.flat_slots())


def _filled(model: Any, slots: Iterable[Slot]) -> Any:
    """New arrays of the same kinds and shapes."""
    source = iter(slots)
    return trees.mapped(
        lambda x: Tracer(x.kind, np.fromiter(source, np.int32, x.size).reshape(x.shape)), model
    )


def _conformed(model: Any, given: Any, first: str, second: str) -> tuple[Slot, ...]:
    """The slots of `given`, which must be like `model`. The words name them in errors."""
    slots: list[Slot] = []
    for path, wanted, value in zip(trees.leaves(model), *trees.aligned(model, given), strict=True):
        what = f"the array {trees.name_of(path)}".strip()
        if kind_of(value) > wanted.kind:
            raise TracingError(
                f"{what} holds {wanted.dtype} {first}, and {lift(value).dtype} {second}; "
                "write the first with that type, as in 0.0 for 0"
            )
        if (value := lift(value, wanted.kind)).shape != wanted.shape:
            raise ValueError(
                f"{what} has the shape {wanted.shape} {first}, and {value.shape} {second}"
            )
        slots += value.flat_slots()
    return tuple(slots)


def _condition(value: Any) -> Slot:
    if (condition := lift(value, Kind.BOOL)).size != 1:
        raise ValueError(f"a condition is one value, not {condition.shape}; use any() or all()")
    return condition.flat_slots()[0]


def loop(
    count: int, body: Callable[[Any, Any], Any], state: Any, until: Callable[[Any], Any] | None
) -> Any:
    tape, start = the_tape(), trees.mapped(lift, state)
    width, own = len(_slots(start)), tape.start_loop()
    *carried, index = tape.record("loop", count, _slots(start), results=width + 1)
    tape.set_bounds(index, (0, count - 1))
    with tape.nested(loop=own):
        if until is None:
            tape.full_counts.add(index)
        after = body(Tracer(Kind.INT, index), _filled(start, carried))
        slots = _conformed(start, after, "before the loop", "after a round")
        stop = None if until is None else _condition(until(_filled(start, slots)))
    return _filled(start, tape.record("loop_end", stop, slots, results=width))


def scan(count: int, body: Callable[[Any, Any], Any], state: Any, rows: Any) -> tuple[Any, Any]:
    """Each output gets a matrix, with a row for each round."""
    tape, rows, numbers = the_tape(), trees.mapped(lift, rows), list[int]()
    outputs: list[Any] = []

    def step(k: Tracer, state: Any) -> Any:
        own = tape.scope.loop
        assert own
        state, output = as_pair(body(state, trees.mapped(lambda x: x[k].copy(), rows)))
        outputs.append(trees.mapped(lift, output))
        for x in trees.leaves(outputs[0]).values():
            stored = lift(x, max(x.kind, Kind.INT))
            numbers.append(tape.matrix(own, stored.kind, count, x.size))
            tape.record("write_row", numbers[-1], k.flat_slots()[0], stored.flat_slots())
        return state

    def stacked(x: Tracer) -> Tracer:
        shape = (count, *x.shape)
        slots = tape.record("read_all", numbers.pop(0), results=prod(shape))
        return lift(Tracer(max(x.kind, Kind.INT), np.reshape(slots, shape)), x.kind)

    return loop(count, step, state, None), trees.mapped(stacked, outputs[0])


def as_pair(result: Any) -> Sequence[Any]:
    if not isinstance(result, tuple) or len(result) != 2:
        raise TypeError("the body of crocket.scan returns a pair: the next state, and an output")
    return result


def branch(condition: Any, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Any:
    tape, kinds = the_tape(), list[Kind]()
    tape.record("branch", _condition(condition), kinds)
    with tape.nested(is_conditional=True):
        model = trees.mapped(lift, if_true())
        tape.record("otherwise", _slots(model))
    kinds += [x.kind for x in trees.leaves(model).values() for _ in range(x.size)]
    with tape.nested(is_conditional=True):
        slots = _conformed(model, if_false(), "in the first branch", "in the second")
    return _filled(model, tape.record("branch_end", slots, results=len(slots)))
