"""The trajectory optimiser inside a traced function."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from crocket._bindings.ports import Shape
from crocket._bindings.settings import Settings
from crocket._bindings.steps import ControlProblem, Kind, Slot
from crocket._tracing.tape import MOST_VALUES, Tape, the_tape
from crocket._tracing.tracer import Tracer, kind_of, lift
from crocket.errors import TracingError

MOST_ITERATIONS = 10000


class Cost(NamedTuple):
    """A term of `optimize`'s cost that counts as it is, and is not squared."""

    value: Any
    """Its elements are summed. It needs a second derivative."""


class Constraint(NamedTuple):
    """A term of `optimize`'s cost that keeps values from becoming negative."""

    clearance: Any
    """Each element costs nothing from `margin` up, and `weight * margin**2` at zero. A negative one
    gives the status VIOLATED."""
    margin: Any = 0.05
    """Where the cost begins."""
    weight: Any = 1e5
    """It must outweigh the other terms within the margin."""


def _slots(what: str, value: Any, shape: Shape, kind: Kind = Kind.REAL) -> tuple[Slot, ...]:
    """One number serves for all elements."""
    array = lift(value, kind)
    if array.shape not in (shape, ()):
        raise ValueError(f"optimize: {what} has the shape {array.shape}, and needs {shape}")
    return tuple(np.broadcast_to(array.slots, shape).ravel().tolist())


def _new(tape: Tape, step: Sequence[Any], *shapes: Shape) -> list[Tracer]:
    slots = np.array(tape.record(*step, results=sum(map(prod, shapes))))
    parts = np.split(slots, np.cumsum([*map(prod, shapes)]))
    return [
        Tracer(Kind.REAL, own.reshape(shape)) for own, shape in zip(parts, shapes, strict=False)
    ]


def _add_terms(tape: Tape, terms: Any) -> None:
    if isinstance(terms, Cost):
        tape.record("add_cost", lift(terms.value, Kind.REAL).sum().flat_slots()[0])
    elif isinstance(terms, Constraint):
        if kind_of(terms.clearance) is Kind.BOOL:
            raise TracingError("a Constraint takes a clearance: write x - limit for x >= limit")
        numbers = _slots("a weight", terms.weight, ()) + _slots("a margin", terms.margin, ())
        tape.record("add_constraints", *numbers, lift(terms.clearance, Kind.REAL).flat_slots())
    elif isinstance(terms, tuple | list | dict):
        for term in terms.values() if isinstance(terms, dict) else terms:
            _add_terms(tape, term)
    elif terms is None:
        raise TracingError("the cost gives None, and must give its terms")
    else:
        tape.record("add_squares", lift(terms, Kind.REAL).flat_slots())


def _record_cost(tape: Tape, cost: Callable[..., Any], steps: int, limit_weight: Any) -> Any:
    """The steps of the cost, which are taken off the tape."""
    n_q, n_v = tape.model.info.n_q, tape.model.info.n_v
    with tape.apart() as body:
        index, q, qd, tau = _new(tape, ["knot"], (), (n_q,), (n_v,), (n_v,))
        k = Tracer(Kind.INT, index.slots)
        tape.set_bounds(k.flat_slots()[0], (0, steps - 1))
        tape.full_counts.add(k.flat_slots()[0])
        _add_terms(tape, cost(k, q, qd, tau))
        if limit_weight is not None:
            tape.record("add_joint_limits", *_slots("limit_weight", limit_weight, ()))
    return body


def _matrix(tape: Tape, what: str, value: Any, shape: Shape) -> int:
    """Its number. An input is loaded whole, so that lanes share the work."""
    slots, number = _slots(what, value, shape), tape.new_number()
    tape.record("matrix", number, Kind.REAL, *shape)
    port, start = tape.loads.get(slots[0], ("", 0))
    if all(tape.loads.get(slot) == (port, start + i) for i, slot in enumerate(slots)):
        tape.record("load_all", number, port, start)
    else:
        for row, own in enumerate(np.reshape(slots, shape).tolist()):
            tape.record("write_row", number, tape.constant(Kind.INT, row), tuple(own))
    return number


def _iterations(count: Any) -> Slot:
    """A kernel cannot refuse a traced count, so that is clipped."""
    if kind_of(count) is not Kind.INT or not (
        isinstance(count, Tracer) or np.all(np.clip(count, 0, MOST_ITERATIONS) == count)
    ):
        raise ValueError(f"optimize: iterations is a whole number from 0 to {MOST_ITERATIONS}")
    return _slots("iterations", np.clip(count, 0, MOST_ITERATIONS), (), Kind.INT)[0]


def optimize(
    cost: Callable[..., Any],
    start: tuple[Any, Any],
    steps: int,
    numbers: dict[str, Any],
    guess: Sequence[Any],
    dynamics: Settings,
) -> list[Tracer]:
    """The fields of results.OptimalControl, in their order."""
    tape = the_tape()
    n_q, n_v = tape.model.info.n_q, tape.model.info.n_v
    shapes = {"tau": (steps, n_v), "q_traj": (steps, n_q), "qd_traj": (steps, n_v)}
    if (each := n_q + 2 * n_v * (1 + n_v)) * steps > MOST_VALUES:
        raise ValueError(
            f"optimize: with its gains, a solution has {each} numbers for each step, "
            f"and a traced function holds at most {MOST_VALUES}; take fewer steps"
        )
    guesses = [
        _matrix(tape, f"the guess's {name}", x, shapes[name])
        for name, x in zip(shapes, guess, strict=False)
    ]
    bounds = numbers["max_torque"]
    problem = ControlProblem(
        steps=steps,
        q=_slots("q", start[0], (n_q,)),
        qd=_slots("qd", start[1], (n_v,)),
        max_torque=() if bounds is None else _slots("max_torque", bounds, (n_v,)),
        dt=_slots("dt", numbers["dt"], ())[0],
        iterations=_iterations(numbers["iterations"]),
        tolerance=_slots("tolerance", numbers["tolerance"], ())[0],
        guess=tuple(guesses),
        dynamics=dynamics,
        solution=tuple(tape.new_number() for _ in range(4)),
        cost=_record_cost(tape, cost, steps, numbers["limit_weight"]),
    )
    total, status, rounds = tape.record("optimize", problem, results=3)
    tau, q, qd, gains = (
        _new(tape, ["read_all", number], shape)[0]
        for number, shape in zip(
            problem.solution, [*shapes.values(), (steps, n_v, 2 * n_v)], strict=True
        )
    )
    return [
        tau,
        Tracer(Kind.REAL, total),
        q,
        qd,
        Tracer(Kind.INT, status),
        gains,
        Tracer(Kind.INT, rounds),
    ]
