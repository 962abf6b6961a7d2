"""Planned motions and paths, and files with the fields of ROS's JointTrajectory, as configurations
to play."""

from typing import Any

import numpy as np

from crocket._bindings.library import warn
from crocket._viewer.geometry import Numbers
from crocket._viewer.motion import KEYWORDS, on_host
from crocket.plans import JointPath, Motion, Plan
from crocket.robot import Robot

MOST_NUMBERS = 25_000_000
PATH_SAMPLES = 64
FIELDS = "header", "joint_names", "points"


def _times(duration: float, dt: float, width: int) -> Numbers:
    """Up to the first that is not before the end."""
    if not duration / dt * width <= MOST_NUMBERS:
        raise ValueError(f"playing it would take over {MOST_NUMBERS} numbers; give a greater dt")
    return np.arange(np.ceil(duration / dt) + 1) * dt


def _between(t: Numbers, stops: Numbers, q: Numbers, qd: Numbers | None = None) -> Numbers:
    """Straight between the rows of q; or along cubics, if their velocities are known."""
    t = np.clip(t, stops[0], stops[-1])
    after = np.minimum(np.searchsorted(stops, t, "right"), len(stops) - 1)
    before = np.maximum(after - 1, 0)
    width = (stops[after] - stops[before])[:, None]
    s, step = (t - stops[before])[:, None] / np.maximum(width, 1e-300), q[after] - q[before]
    straight: Numbers = q[before] + s * step
    if qd is None:
        return straight
    bow = (1 - s) * (width * qd[before] - step) - s * (width * qd[after] - step)
    curved: Numbers = straight + s * (1 - s) * bow
    return curved


def _along_path(rows: Numbers) -> Numbers:
    stops = np.append(0, np.cumsum(np.linalg.norm(np.diff(rows, axis=0), axis=1)))
    return _between(np.linspace(0, stops[-1], PATH_SAMPLES), stops, rows)


def of_plan(plan: Plan[Any], dt: float) -> dict[str, Any]:
    """q (..., count, n_q), and the options of the check that the planner made."""
    if not np.prod(plan.batch_shape):
        raise ValueError("view needs at least one problem")
    if not on_host(plan.solved).all():
        warn(f"not solved: {plan.explain()}")
    if isinstance(plan, Motion):
        knots = on_host([plan.knot_t, plan.knot_q, plan.knot_qd])
        t = _times(knots[0].max(), dt, knots[1][..., 0, :].size)
        each = [_between(t, *(x[i] for x in knots)) for i in np.ndindex(plan.batch_shape)]
    else:
        assert isinstance(plan, JointPath)
        paths = on_host(plan.path)
        each = [_along_path(paths[i]) for i in np.ndindex(plan.batch_shape)]
    options = {n: on_host(x) for n, x in plan._checked_options().items() if n in KEYWORDS}
    for name in filter(plan._is_batched, options.keys() & plan._inputs.keys()):
        options[name] = np.expand_dims(options[name], -1 - plan._rank(name))
    q = np.reshape(each, (*plan.batch_shape, *each[0].shape))
    return {"q": q, "movable_only": True, **options}


def _column(points: list[Any], field: str, width: int) -> Numbers:
    rows = [point.get(field) for point in points]
    for place, row in enumerate(rows):
        if not isinstance(row, list) or len(row) != width or set(map(type, row)) - {int, float}:
            raise ValueError(f"points[{place}].{field} is not a number for each of joint_names")
    return np.array(rows, np.float64).reshape(len(points), width)


def _seconds(point: dict[str, Any]) -> float:
    match point.get("time_from_start"):
        case {"sec": int(whole), "nanosec": int(part)} | {"secs": int(whole), "nsecs": int(part)}:
            return whole + part / 1e9
    raise ValueError("a point's time_from_start needs the whole numbers sec and nanosec")


def of_message(robot: Robot, message: dict[str, Any], dt: float) -> Numbers:
    """(count, n_q). It takes the keys that it reads out of `message`."""
    _, names, points = (message.pop(field, None) for field in FIELDS)
    if not (isinstance(points, list) and points and all(isinstance(x, dict) for x in points)):
        raise ValueError("points is not a list of one or more objects")
    if not isinstance(names, list) or len(robot.joint_names) != robot.n_q:
        raise ValueError(
            "a JointTrajectory needs joint_names, and a robot on a fixed base without ball joints"
        )
    for name in robot.joint_names:
        if names.count(name) != 1:
            raise ValueError(f"joint_names must have the joint {name!r} once; or lock that joint")
    if others := [name for name in names if name not in robot.joint_names]:
        warn(f"these joints of the trajectory are not read: {others!r:.500}")
    stops, own = np.array(list(map(_seconds, points))), list(map(names.index, robot.joint_names))
    if (np.diff(stops) <= 0).any():
        raise ValueError("time_from_start must rise from each point to the next")
    fields = "positions", *["velocities"] * any(point.get("velocities") for point in points)
    columns = [_column(points, field, len(names))[:, own] for field in fields]
    return _between(_times(max(stops[-1], 0), dt, robot.n_q), stops, *columns)
