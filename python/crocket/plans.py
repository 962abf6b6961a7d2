"""What the planners give: motions and paths. docs/planning.md explains them."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from math import ceil, prod
from pathlib import Path
from typing import Any, Generic, NamedTuple

import numpy as np
from typing_extensions import Self

from crocket._bindings import plans as native
from crocket._constants import holds_tracked, host_array
from crocket._description import Description
from crocket._dispatch.held import holds_obstacles
from crocket._dispatch.keywords import shape_of
from crocket._dispatch.scene_state import LEFT_BEHIND, Labels, SceneState
from crocket._files import is_same_file, write_atomically
from crocket._frameworks import choice
from crocket._targets import as_targets
from crocket.errors import BadUsageError, NotSolvedError
from crocket.results import ArrayT, PlanCause, Values

MOST_SAMPLES = 100_000_000

# The options that say what was checked. A result keeps them, for the viewer and for `time_path`.
_KEPT = ("scene", "srdf", "no_self_collision", "skip_shapes", "touch", "attach", "holder")

# Those that may differ by problem: their axes, and the option that adds one if it is a list.
_PER_PROBLEM = {
    "scene_index": (0, ""),
    "margin": (1, ""),
    "rest_tol": (0, ""),
    "may_touch": (0, "touch"),
    "attached": (2, "attach"),
    "held": (2, "attach"),
}


class State(NamedTuple):
    """Times, and the positions, velocities and accelerations then."""

    t: Any
    q: Any
    qd: Any
    qdd: Any


@dataclass(frozen=True)
class _Origin:
    """What all problems of a call share."""

    robot: Description
    algorithm: str
    options: Mapping[str, Any] = field(hash=False)
    labels: Labels | None = field(hash=False)
    """Of the obstacles at the time of the call. A compiled function cannot take them."""


def _has_names(scene: object) -> bool:
    return isinstance(scene, SceneState) and not scene._frozen and scene is not LEFT_BEHIND


def _without_arrays(origin: _Origin) -> _Origin:
    """A frozen Scene may be traced, and so cannot leave a function beside the leaves."""
    if not getattr(origin.options.get("scene"), "_frozen", None):
        return origin
    return replace(origin, options={**origin.options, "scene": LEFT_BEHIND})


def _library_of(array: Any) -> Any:
    """For the functions that NumPy, PyTorch, JAX and CuPy spell alike."""
    if hasattr(array, "__array_namespace__"):
        return array.__array_namespace__()
    return sys.modules[type(array).__module__.partition(".")[0]]


def _on_host(array: Any) -> Any:
    return host_array(array.detach() if hasattr(array, "detach") else array, "a planner's result")


class Plan(Generic[ArrayT]):
    """The answers to a batch of problems, or to one. The planner's outputs are its attributes.
    Indexing and iterating choose problems, as in `plans[3]` or `plans[plans.solved]`."""

    status: Any
    """The values of PlanStatus."""
    cause: Any
    """The values of PlanCause. With `where` and `pair`, it is what `explain` puts into words."""
    where: Any
    """0 nowhere, 1 the start, 2 the retreat, 3 the path, 4 the approach, 5 the goal, and 6 + k
    via-point k."""
    pair: Any
    """What has the cause, such as a sphere and an obstacle."""

    def __init__(self, origin: _Origin, outputs: dict[str, Any], inputs: dict[str, Any]) -> None:
        self._origin, self._outputs, self._inputs = origin, outputs, inputs
        self._is_known_solved = False
        for name, array in outputs.items():
            setattr(self, name, array)

    @property
    def batch_shape(self) -> tuple[int, ...]:
        """The batch axes, which are () for one problem."""
        return tuple(self.status.shape)

    @property
    def solved(self) -> Any:
        """A boolean for each problem."""
        return self.status == 0

    def explain(self) -> str:
        """For one problem, "solved", or why it is not, with names. For a batch, how many are
        solved, and a line for each of the first ten that are not."""
        outputs = {n: _on_host(self._outputs[n]) for n in native.outcome_fields(self._outputs)}
        if not self.batch_shape:
            return self._sentence(outputs, ())
        failed = [tuple(place) for place in np.argwhere(outputs["status"] != 0).tolist()]
        count = prod(self.batch_shape)
        lines = [f"{count - len(failed)} of {count} problems are solved"]
        for place in failed[:10]:
            lines.append(f"problem {', '.join(map(str, place))}: {self._sentence(outputs, place)}")
        return "\n".join(lines + ["..."] * (len(failed) > 10))

    def check(self) -> Self:
        """Raises a NotSolvedError that says why, unless every problem is solved."""
        if not self._is_known_solved:
            if holds_tracked(self.status):
                raise TypeError(
                    "a traced function cannot tell whether a problem is solved; "
                    "pass allow_unsolved=True, and look at `solved` yourself"
                )
            if _on_host(self.status).any():
                raise NotSolvedError(self.explain())
            self._is_known_solved = True
        return self

    def __bool__(self) -> bool:
        self._require_one("`if` and `not` take", "; or use .solved.all()")
        return bool(self.solved)

    def __len__(self) -> int:
        if not self.batch_shape:
            raise TypeError(f"this {type(self).__name__} is of one problem, and is no batch")
        return self.batch_shape[0]

    def __iter__(self) -> Iterator[Self]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: Any) -> Self:
        if isinstance(index, int | np.integer) and not -len(self) <= index < len(self):
            raise IndexError(f"there is no problem {index} among {len(self)}")
        parts = index if isinstance(index, tuple) else (index,)
        batch = self.batch_shape

        def picked(array: Any, rank: int) -> Any:
            return array[(*parts, *[slice(None)] * rank)]

        outputs = {n: picked(x, len(x.shape) - len(batch)) for n, x in self._outputs.items()}
        inputs = {n: picked(*self._spread(n)) for n in self._inputs if self._is_batched(n)}
        return type(self)(self._origin, outputs, self._inputs | inputs)

    def __repr__(self) -> str:
        name = f"crocket.{type(self).__name__}"
        if not hasattr(self.status, "shape") or holds_tracked(self.status):
            return f"<{name}>"
        if self.batch_shape:
            return f"<{name}, a batch {self.batch_shape}, {int(self.solved.sum())} solved>"
        return f"<{name}{self._size()}>" if self else f"<{name}, NOT SOLVED: {self.explain()}>"

    def _asdict(self) -> dict[str, Any]:
        return dict(self._outputs)

    def _size(self) -> str:
        raise NotImplementedError

    def _require_one(self, what: str, advice: str = "") -> None:
        if self.batch_shape:
            raise ValueError(
                f"{what} one problem, and this is a batch {self.batch_shape}; index it{advice}"
            )

    def _rank(self, name: str) -> int:
        rank, items = _PER_PROBLEM[name]
        return rank + isinstance(self._origin.options.get(items), list | tuple)

    def _is_batched(self, name: str) -> bool:
        return len(self._inputs[name].shape) > self._rank(name)

    def _spread(self, name: str) -> tuple[Any, int]:
        """An input with all batch axes, and how many more it has."""
        array, rank = self._inputs[name], self._rank(name)
        own = tuple(array.shape)[len(array.shape) - rank :]
        return _library_of(array).broadcast_to(array, self.batch_shape + own), rank

    def _checked_options(self) -> dict[str, Any]:
        return {**self._origin.options, **self._inputs}

    def _sentence(self, outputs: Mapping[str, Any], place: tuple[int, ...]) -> str:
        origin, own = self._origin, {name: array[place] for name, array in outputs.items()}
        options, label = self._checked_options(), None
        if own.get("cause") == PlanCause.HITS_SCENE and _has_names(options.get("scene")):
            index = np.broadcast_to(_on_host(options.get("scene_index", 0)), self.batch_shape)
            labels = (origin.labels or options["scene"]._labels())[index[place]]
            label = labels[own["pair"][1]] if 0 <= own["pair"][1] < len(labels) else None
        has_margin = bool(_on_host(options.get("margin", 0)).any())
        return native.explained(origin.robot._model, origin.algorithm, own, label, has_margin)


class Motion(Plan[ArrayT]):
    """A timed motion for each problem. One that is not solved stays at its start, and can be
    neither sampled nor exported."""

    duration: ArrayT
    """In seconds."""
    q_traj: ArrayT
    """(samples, n_q): positions at even times, with both ends."""
    knot_count: Any
    """How many knots are in use. The later rows repeat the last."""
    knot_t: ArrayT
    """(K,): the knots' times."""
    knot_q: ArrayT
    """(K, n_q): their positions."""
    knot_qd: ArrayT
    """(K, n_q): their velocities."""
    knot_qdd: ArrayT
    """(K, n_q): their accelerations."""
    goal: Any
    """With `goals`: which of them it reaches."""

    def at(self, t: Values, *, allow_unsolved: bool = False) -> State:
        """The state t seconds after the start. After the end, the robot rests at its goal. The
        shape of t broadcasts with the batch's."""
        if not allow_unsolved:
            self.check()
        if isinstance(t, np.ndarray):
            t = self._like_outputs(t)
        names = "knot_t", "knot_q", "knot_qd", "knot_qdd"
        keywords = {**{name: self._outputs[name] for name in names}, "t": t}
        return State(t, *self._origin.robot._call("sample_motion", (), keywords))

    def sample(self, rate: float, *, allow_unsolved: bool = False) -> State:
        """The states `rate` times a second, up to the first that is not before the end: t is
        (count,), and the others (..., count, n_q). The longest motion of a batch sets the count."""
        if not allow_unsolved:
            self.check()
        if not prod(self.batch_shape):
            raise ValueError("the batch is empty, so there is no motion to sample")
        longest, library = float(_on_host(self.duration).max()), _library_of(self.knot_t)
        if not (rate > 0 and rate * longest < MOST_SAMPLES):
            raise BadUsageError(
                f"the rate must be above 0 and give under {MOST_SAMPLES} samples, and is {rate}"
            )
        t = self._like_outputs(np.arange(ceil(longest * rate) + 1) / rate)
        if not self.batch_shape:
            return self.at(t, allow_unsolved=True)
        # One call for all would copy a problem's knots for each of its times.
        each = [self[i].at(t, allow_unsolved=True)[1:] for i in np.ndindex(self.batch_shape)]
        shape = (*self.batch_shape, t.shape[0], self._origin.robot.n_q)
        return State(t, *(library.stack(rows).reshape(shape) for rows in zip(*each, strict=True)))

    @property
    def q_end(self) -> ArrayT:
        """Where it ends, and so where the next motion starts."""
        knots: Any = self.knot_q
        end: ArrayT = knots[..., -1, :]
        return end

    def joint_trajectory(self, rate: float | None = None) -> dict[str, Any]:
        """The fields of ROS 2's trajectory_msgs/JointTrajectory. Its points are the knots, or else
        `rate` a second."""
        message: dict[str, Any] = json.loads(self._exported(rate))
        return message

    def save(self, path: str | os.PathLike[str], rate: float | None = None) -> None:
        """Writes those fields as JSON, atomically. It is YAML too, and `crocket view` plays it."""
        robot, options = self._origin.robot, self._origin.options
        scene_file = getattr(options.get("scene"), "_file", None)
        for source in (*robot._model.files, robot._srdf_file, options.get("srdf"), scene_file):
            if isinstance(source, str | os.PathLike) and is_same_file(source, path):
                raise BadUsageError(
                    f"{os.fspath(path)} is an input of this plan, and would be lost"
                )
        write_atomically(Path(path).resolve(), self._exported(rate).encode())

    def _like_outputs(self, array: Any) -> Any:
        like: Any = self.knot_t
        if hasattr(like, "new_tensor"):
            return like.new_tensor(array)
        return _library_of(like).asarray(array, dtype=like.dtype)

    def _exported(self, rate: float | None) -> str:
        self._require_one("a JointTrajectory holds")
        self.check()
        if rate == 0:
            raise BadUsageError("the rate must be above 0; None gives the knots")
        outputs = {n: _on_host(self._outputs[n]) for n in native.knot_fields(self._outputs)}
        return native.exported(self._origin.robot._model, outputs, rate or 0)

    def _size(self) -> str:
        return f" of {float(_on_host(self.duration)):.3f} s"


class JointPath(Plan[ArrayT]):
    """A path of straight lines between configurations, for each problem."""

    path: ArrayT
    """(rows, n_q). The rows after the last waypoint repeat it."""
    waypoints: Any
    """From `plan_path`: how many there are."""
    fraction: ArrayT
    """From `follow_line`: how much of the line the path covers."""

    def trimmed(self, *, allow_unsolved: bool = False) -> ArrayT:
        """The waypoints (count, n_q) of one problem, without the rows that repeat the last."""
        self._require_one("paths differ in length, so `trimmed` takes")
        if not allow_unsolved:
            self.check()
        rows: Any = self.path
        on_host = _on_host(rows)
        before_last = np.flatnonzero((on_host != on_host[-1]).any(-1))
        own: ArrayT = rows[: before_last.max(initial=-1) + 2]
        return own

    @property
    def length(self) -> ArrayT:
        """The sum of its lines' lengths, in the space of the coordinates."""
        rows: Any = self.path
        length: ArrayT = (((rows[..., 1:, :] - rows[..., :-1, :]) ** 2).sum(-1) ** 0.5).sum(-1)
        return length

    def _size(self) -> str:
        return f" of {self.trimmed().shape[0]} waypoints"


def planned(
    kind: type[Plan[Any]], robot: Description, algorithm: str, inputs: Any, keywords: dict[str, Any]
) -> Any:
    """Calls a planner. torch.compile reads this function."""
    outputs = robot._call(algorithm, inputs, keywords)
    if keywords.get("only") is not None:
        return outputs
    given = {name: keywords[name] for name in (*_KEPT, *_PER_PROBLEM) if name in keywords}
    given = {name: value for name, value in given.items() if value is not None}
    arrays = {name: value for name, value in given.items() if hasattr(value, "shape")}
    labels, scene = None, given.get("scene")
    if not choice.is_compiling():
        _teach_jax("jax" in sys.modules)
        if _has_names(scene) and not holds_tracked(outputs.status):
            labels = given["scene"]._labels()
        arrays |= {n: np.array(x) for n, x in given.items() if _is_list_of_numbers(n, x)}
    arrays.pop("scene", None)  # a bare table has no names, and cannot be shown
    options = {name: value for name, value in given.items() if name not in arrays}
    origin = _Origin(robot, algorithm, options, labels)
    return kind(origin, dict(zip(outputs._fields, outputs)), arrays)  # noqa: B905


def _is_list_of_numbers(name: str, value: object) -> bool:
    return name in _PER_PROBLEM and isinstance(value, list | tuple) and not holds_obstacles(value)


def completed(keywords: dict[str, Any]) -> dict[str, Any]:
    """Those of `plan_motion`, in which the arrays `goals` and `via` imply their counts."""
    frame, keywords = keywords["frame"], dict(keywords)
    for name in () if frame is None else ("target", "goals", "via"):
        keywords[name] = as_targets(keywords[name])
    if keywords.get("qd_from") is not None and keywords.get("qdd_from") is None:
        keywords["qdd_from"] = 0
    goals = keywords["goals"]
    port, other = ("q_to", "target") if frame is None else ("target", "q_to")
    if keywords[other] is not None:
        raise TypeError(
            "plan_motion: target needs frame"
            if frame is None
            else "plan_motion: with frame, the goal is the keyword target, and not q_to; "
            "line_frame names the frame of a retreat or an approach to a configuration"
        )
    are_rows = goals is not None and not isinstance(goals, int)
    if (keywords[port] is not None) == are_rows:
        raise TypeError("plan_motion takes one of q_to, target and goals")
    if are_rows:
        keywords[port] = goals
    for count, name in ("goals", port), ("vias", "via"):
        is_wanted = are_rows if name == port else keywords.get(count) is None
        if is_wanted and keywords[name] is not None:
            keywords[count] = _count_of(count, shape_of(keywords[name]), frame)
    return keywords


def _count_of(what: str, shape: tuple[int, ...], frame: object) -> int:
    is_matrix = frame is not None and shape[-2:] == (4, 4)
    rank = 1 + is_matrix + isinstance(frame, list | tuple)
    if len(shape) <= rank:
        raise ValueError(
            f"plan_motion: the {what} have the shape {shape}, and need an axis to count them, "
            "even if there is one"
        )
    return int(shape[-rank - 1])


@cache
def _teach_jax(is_imported: bool) -> None:
    """So that a result can leave and enter a transformed function."""
    if not is_imported:
        return
    from jax.tree_util import register_pytree_node

    for kind in Motion, JointPath:
        register_pytree_node(
            kind,
            lambda plan: ((plan._outputs, plan._inputs), _without_arrays(plan._origin)),
            lambda origin, arrays, kind=kind: kind(origin, *arrays),  # type: ignore[misc]
        )
