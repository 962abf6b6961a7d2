"""Configurations from JSON files that `crocket eval` reads or prints, or `crocket plan` writes."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from math import prod
from typing import Any, NamedTuple

import numpy as np

from crocket._bindings.library import warn
from crocket._viewer.geometry import Numbers
from crocket._viewer.plans import of_message
from crocket.errors import BadInputError
from crocket.robot import Robot

MAX_BYTES, MAX_VALUES = 256 << 20, 25_000_000  # as for every command

# The first of these that a file has is shown. A row may hold several configurations.
CONFIGURATIONS = "q_traj", "q_next", "q"
STATES = "qpos_traj", "qpos_next", "qpos"  # of a simulation
EDGE = "q_from", "q_to"


class Spacing(NamedTuple):
    samples: int
    """Along an edge."""
    dt: float
    """Along a motion."""


def read_bytes(path: str, most: int) -> bytes:
    """The path "-" is standard input."""
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
        data = file.read(most + 1)
    if len(data) > most:
        raise BadInputError(f"{path}: it passes the limit of {most >> 20} MB")
    return data


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in members:
        if key in found:
            raise ValueError(f"the key {key!r} appears twice")
        found[key] = value
    return found


def _rows(name: str, value: Any, widths: set[int] | None = None) -> Numbers:
    """A plain list is one row, and null is NaN."""
    is_nested = isinstance(value, list) and all(isinstance(row, list) for row in value)
    rows = value if is_nested else [value]
    for row in rows:
        if not isinstance(row, list) or not set(map(type, row)) <= {int, float, type(None)}:
            raise ValueError(f"{name} is not a list of rows of numbers")
    found = set(map(len, rows))
    if len(found) != 1:
        raise ValueError(f"the rows of {name} differ in length" if rows else f"{name} has no rows")
    if widths and not found <= widths:
        raise ValueError(f"a row of {name} has {min(found)} numbers, and needs {max(widths)}")
    return np.array(rows, np.float64)


def _turned(start: Numbers, end: Numbers, t: Numbers) -> Numbers:
    """Between two quaternions, evenly and the short way."""
    start, end = (each / np.linalg.norm(each, axis=-1, keepdims=True) for each in (start, end))
    cosine = (start * end).sum(-1, keepdims=True)
    turn = np.arccos(np.minimum(np.abs(cosine), 1)) / np.pi
    weights = [share * np.sinc(share * turn) / np.sinc(turn) for share in (1 - t, t)]
    between: Numbers = weights[0] * start + np.copysign(weights[1], cosine) * end
    return between


def _edges(robot: Robot, start: Numbers, end: Numbers, samples: int) -> Numbers:
    """(edges, samples, n_q), as `collision_edges` interpolates."""
    if max(len(start), len(end)) * samples * robot.n_q > MAX_VALUES:
        raise ValueError(f"its edges would take over {MAX_VALUES} numbers; give fewer --samples")
    t, start, end = np.linspace(0, 1, samples)[:, None], start[:, None], end[:, None]
    with np.errstate(all="ignore"):  # an invalid end gives NaN, and is shown as invalid
        q: Numbers = (1 - t) * start + t * end
        for joint in robot._model.coordinates():
            if joint.freedom == joint.first_freedom:
                first = joint.q_index + 3 - joint.first_freedom
                turn = np.s_[..., first : first + 4]
                q[turn] = _turned(start[turn], end[turn], t)
    return q


def _sequences(name: str, value: Any, width: int) -> Numbers:
    rows = _rows(name, value)
    count = max(rows.shape[1] // max(width, 1), 1)
    if rows.shape[1] != count * width:
        raise ValueError(
            f"a row of {name} has {rows.shape[1]} numbers, but this robot needs {width}, "
            "or a multiple of that"
        )
    return rows.reshape(len(rows), count, width)


def _configurations(robot: Robot, members: dict[str, Any], spacing: Spacing) -> Numbers:
    """(rows, configurations of a row, n_q). It takes the keys that it reads out of `members`."""
    if is_motion(members):
        return of_message(robot, members, spacing.dt)[None]
    if name := next((name for name in CONFIGURATIONS if name in members), None):
        return _sequences(name, members.pop(name), robot.n_q)
    if not members.keys() >= set(EDGE):
        keys = ", ".join([*CONFIGURATIONS, *STATES])
        raise ValueError(f"it needs one of {keys}, or both of q_from and q_to")
    ends = {name: _rows(name, members.pop(name), {robot.n_q}) for name in EDGE}
    _check_counts(ends)
    return _edges(robot, ends["q_from"], ends["q_to"], spacing.samples)


def _check_counts(inputs: Mapping[str, Numbers]) -> None:
    counts = {name: len(rows) for name, rows in inputs.items() if len(rows) != 1}
    if len(set(counts.values())) > 1:
        listed = " and ".join(f"{name} has {count} rows" for name, count in counts.items())
        raise ValueError(f"{listed}; give as many, or one")


def _input(name: str, value: Any, shape: tuple[int, ...]) -> Numbers:
    """(rows, 1, *shape). If there are three axes, a row may hold only the last two."""
    rows = _rows(name, value, {prod(shape), prod(shape[-2:])})
    rows = np.tile(rows, prod(shape) // rows.shape[1]).reshape(-1, 1, *shape)
    if len(shape) > 1:
        return rows
    if not ((rows == np.floor(rows)) & (rows >= -(2**31)) & (rows < 2**32)).all():
        raise ValueError(f"{name} holds a number that is not a 32-bit integer")
    return rows.astype(np.int64).astype(np.int32)


def _inputs(
    robot: Robot, members: dict[str, Any], shapes: Mapping[str, tuple[int, ...]], spacing: Spacing
) -> dict[str, Numbers]:
    options = {"held": "--attach and --held", "attached": "--attach", "may_touch": "--touch"}
    for name in options.keys() & members.keys() - shapes.keys():
        raise ValueError(f"{name} is read only with {options[name]}")
    for name in shapes.keys() - members.keys():
        raise ValueError(f"the input {name} is missing")
    if key := next((key for key in STATES if key in members), None):
        inputs = {"qpos": _sequences(key, members.pop(key), robot.mechanism.nq)}
    else:
        inputs = {"q": _configurations(robot, members, spacing)}
    for name, shape in {**shapes, **({"scene": ()} if "scene" in members else {})}.items():
        inputs[name] = _input(name, members.pop(name), shape)
    _check_counts(inputs)
    return inputs


@contextmanager
def _blaming(path: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, OverflowError, RecursionError) as problem:
        raise BadInputError(f"{path}: {problem}") from None


def read_members(paths: Sequence[str]) -> dict[str, Any]:
    """Of all these files together."""
    members: dict[str, Any] = {}
    for path in paths:
        data = read_bytes(path, MAX_BYTES)
        with _blaming(path):
            if data.count(b",") >= MAX_VALUES:
                raise ValueError(f"it passes the limit of {MAX_VALUES} values")
            own = json.loads(data, object_pairs_hook=_without_repeats)
            if not isinstance(own, dict):
                raise ValueError('expected an object such as {"q": [[...], ...]}')
            members = _without_repeats([*members.items(), *own.items()])
    return members


def is_motion(members: Mapping[str, Any]) -> bool:
    return "points" in members


def inputs_among(
    members: dict[str, Any],
    source: str,
    robot: Robot,
    shapes: Mapping[str, tuple[int, ...]],
    spacing: Spacing,
) -> dict[str, Numbers]:
    """q or qpos, the inputs of these shapes, and any `scene`. Each has two batch axes."""
    with _blaming(source):
        inputs = _inputs(robot, members, shapes, spacing)
    if members:
        warn(f"{source}: these keys are not read: {', '.join(map(repr, members)):.500}")
    return inputs
