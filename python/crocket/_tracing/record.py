"""Runs a function on Tracers, and gives its Recording."""

import linecache
import re
from collections.abc import Callable, Mapping
from math import prod
from types import TracebackType
from typing import Any, NamedTuple

import numpy as np

from crocket._bindings.library import lib
from crocket._bindings.model import Model
from crocket._bindings.ports import SCENE_INDEX, Shape
from crocket._bindings.recording import Recording, try_steps
from crocket._bindings.steps import Kind
from crocket._tracing import trees
from crocket._tracing.calls import INDEX_PORT, TABLE_PORT
from crocket._tracing.tape import Tape, current_tape
from crocket._tracing.tracer import USE_STACK, Tracer, lift
from crocket.errors import CrocketError, TracingError

MOST_PORTS = 64

_OURS, _FOREIGN = ("crocket", "numpy"), {"jax": "JAX", "scipy": "SciPy", "torch": "PyTorch"}
_COMMON_ERRORS = TypeError, ValueError, IndexError, AttributeError
_ABOUT_OBJECTS = re.compile(r"dtype\('O'\)|\bobject array|\bufunc\b|read-only|used as indices")


class Input(NamedTuple):
    kind: Kind
    shape: Shape


class Recorded(NamedTuple):
    recording: Recording
    build_result: trees.Builder
    """From the kernel's outputs."""
    scene: Any


def record(
    model: Model,
    name: str,
    inputs: Mapping[str, Input],
    precision: str,
    run: Callable[[list[Tracer]], Any],
) -> Recorded:
    """`run` calls the user's function with a Tracer for each input."""
    tape, taken = Tape(model, precision), {INDEX_PORT, TABLE_PORT, SCENE_INDEX}
    token = current_tape.set(tape)
    try:
        arrays = [_input(tape, _port_name(model, own, taken), *inputs[own]) for own in inputs]
        result = run(arrays)
        _store(tape, name, result, taken)
    except Exception as problem:
        if (clearer := _at_users_line(problem, tape)) is problem:
            raise
        raise clearer from None
    finally:
        current_tape.reset(token)
    excludes_assets = tape.scene is not None and not tape.scene._has_room_for_assets()
    recording = Recording(_port_name(model, name, set()), tape.steps, excludes_assets)
    return Recorded(recording, trees.builder(result), tape.scene)


def _port_name(model: Model, wanted: str, taken: set[str]) -> str:
    """Not every name in Python can be one in C++, whose rules the library knows."""
    plain = "_".join(re.findall("[A-Za-z0-9]+", wanted))[:48]
    name = plain if plain[:1].isalpha() else f"x{plain}"
    while name in taken or not _is_usable(model, name):
        name += "1"
    taken.add(name)
    return name


def _is_usable(model: Model, name: str) -> bool:
    try:
        try_steps(model, [("input", name, Kind.REAL, ())])
    except CrocketError:
        return False
    return True


def _check_port(what: str, shape: Shape) -> None:
    if len(shape) > lib.CROCKET_MAX_RANK or not prod(shape):
        raise ValueError(
            f"{what} has the shape {shape}; "
            f"it needs an element, and can have at most {lib.CROCKET_MAX_RANK} axes"
        )


def _input(tape: Tape, name: str, kind: Kind, shape: Shape) -> Tracer:
    _check_port(f"each problem's {name}", shape)
    tape.expect(2 * prod(shape))
    tape.record("input", name, kind, shape)
    slots = [tape.value("load", name, tape.constant(Kind.INT, i)) for i in range(prod(shape))]
    tape.loads |= {slot: (name, i) for i, slot in enumerate(slots)}
    return lift(Tracer(max(kind, Kind.INT), np.reshape(slots, shape)), kind)


def _store(tape: Tape, function: str, result: Any, taken: set[str]) -> None:
    if not (outputs := trees.leaves(result)):
        raise TracingError(f"{function} returns no array")
    if len(outputs) >= MOST_PORTS:
        raise TracingError(
            f"{function} returns {len(outputs)} arrays, and a kernel has at most {MOST_PORTS} "
            "ports; join some with np.stack"
        )
    arrays = {}
    for path, value in outputs.items():
        what = f"the result{trees.name_of(path)} of {function}"
        try:
            arrays[path] = lift(value)
            arrays[path].flat_slots()
        except TracingError as problem:
            raise TracingError(f"{what}: {problem}") from None
        _check_port(what, arrays[path].shape)
    for path, x in arrays.items():
        words = "_".join(map(str, path))
        name = _port_name(tape.model, words if words[:1].isalpha() else f"y{words}", taken)
        tape.record("output", name, x.kind, x.shape, x.flat_slots())


def _package_of(frame: TracebackType) -> str:
    return str(frame.tb_frame.f_globals.get("__name__")).partition(".")[0]


def _is_users(frame: TracebackType) -> bool:
    return _package_of(frame) not in (*_OURS, *_FOREIGN)


def _clearer(problem: Exception, tape: Tape, last: TracebackType) -> Exception:
    """In the place of what another library made of a Tracer. `last` is the user's last frame."""
    if tape.refusal and tape.refusal.place == (id(last.tb_frame), last.tb_lasti):
        return TracingError(tape.refusal.message)
    if type(problem) is np.exceptions.AxisError:  # whose message cannot be changed
        return ValueError(str(problem))
    if not isinstance(problem, _COMMON_ERRORS):
        return problem
    library = _FOREIGN.get(_package_of(last.tb_next)) if last.tb_next else None
    library = "JAX" if "JAX type" in str(problem) else library  # which hides its frames
    if library and (tape.gave_objects or re.search(r"Tracer|traced", str(problem))):
        return TracingError(
            f"a traced function is written with NumPy's functions, and not {library}'s: "
            + str(problem).partition("\n")[0]
        )
    if tape.gave_objects and _ABOUT_OBJECTS.search(str(problem)) and USE_STACK not in str(problem):
        return TracingError(f"{problem}. {USE_STACK}")
    return problem


def _at_users_line(problem: Exception, tape: Tape) -> Exception:
    """The traceback ends at the user's line, and the message starts with it."""
    frames, frame = [], problem.__traceback__
    while frame:
        frames.append(frame)
        frame = frame.tb_next
    if (last := next(filter(_is_users, reversed(frames)), None)) is None:
        return problem
    problem = _clearer(problem, tape, last).with_traceback(problem.__traceback__)
    is_from_us = last.tb_next and isinstance(problem, _COMMON_ERRORS)
    if isinstance(problem, CrocketError) or is_from_us:
        file = last.tb_frame.f_code.co_filename
        source = linecache.getline(file, last.tb_lineno).strip()
        problem.args = (f"{file}:{last.tb_lineno}: {problem}\n    {source}".rstrip(),)
        last.tb_next = None
    return problem
