"""Trajectory optimisation with your own cost. docs/control.md is the guide."""

import operator
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from crocket._bindings.settings import settings_of
from crocket._tracing import optimizer
from crocket._tracing.optimizer import Constraint as Constraint
from crocket._tracing.optimizer import Cost as Cost
from crocket._tracing.tape import current_tape
from crocket.errors import TracingError
from crocket.results import OptimalControl, Values, tuple_type
from crocket.robot import Robot
from crocket.tracing import trace

MOST_STEPS = 4096

_FIELDS = "tau", "cost", "q_traj", "qd_traj", "status", "gains", "iterations_used"


def optimize(
    robot: Robot,
    cost: Callable[[Any, Any, Any, Any], Any],
    q: Values,
    qd: Values,
    *,
    steps: int,
    dt: Values,
    max_torque: Values = None,
    joint_limits: bool = False,
    limit_weight: Values = None,
    guess: Any = None,
    iterations: Values = 20,
    tolerance: Values = 1e-5,
    armature: Values = None,
    damping: Values | Literal["urdf"] = None,
) -> OptimalControl[Any]:
    """The efforts that minimise a cost over `rollout`'s Euler steps, by iLQR. Check `status`: 0 is
    converged. Call it in a function under `trace`, whose arrays the cost may then close over.

    Args:
        robot: the traced function's.
        cost: `cost(k, q, qd, tau)` gives the terms of step k, from the state after it and the
            efforts during it. An array is residuals, whose squares count. A term may also be a
            `Cost` or a `Constraint`, and several go in a tuple.
        q: (n_q,): the configuration at the start.
        qd: (n_v,): the velocity at the start.
        steps: how many there are.
        dt: the length of each, in seconds.
        max_torque: bounds on the efforts, such as `robot.effort_limits`. A constant 0 leaves its
            coordinate unactuated, as those of a floating joint always are.
        joint_limits: keep to the limits of position and speed.
        limit_weight: of those limits, as for a `Constraint`; by default 100000.
        guess: where to start: an earlier result, or its (tau, q_traj, qd_traj).
        iterations: the most, from 0 to 10000.
        tolerance: the share of the cost that is not worth gaining.
        armature: constants, as for `rollout`.
        damping: likewise.
    """
    if not 1 <= (steps := operator.index(steps)) <= MOST_STEPS:
        raise ValueError(f"optimize takes 1 to {MOST_STEPS} steps, not {steps}")
    if hasattr(guess, "q_traj"):
        guess = guess.tau, guess.q_traj, guess.qd_traj
    if guess is not None and (not isinstance(guess, tuple | list) or len(guess) != 3):
        raise TypeError("optimize: a guess is an earlier result, or its (tau, q_traj, qd_traj)")
    if isinstance(max_torque, str):
        raise TypeError("optimize: max_torque takes numbers, such as robot.effort_limits")
    if limit_weight is not None and not joint_limits:
        raise TypeError("optimize: limit_weight goes with joint_limits=True")
    if limit_weight is None and joint_limits:
        limit_weight = 1e5
    numbers = {"dt": dt, "iterations": iterations, "tolerance": tolerance, "max_torque": max_torque}
    numbers["limit_weight"] = limit_weight
    model = {"armature": armature, "damping": damping}
    model = {name: x.tolist() if isinstance(x, np.ndarray) else x for name, x in model.items()}
    problem = cost, steps, numbers, settings_of("rollout", model)
    result: OptimalControl[Any] = (_record if current_tape.get() else _alone)(
        robot, problem, q, qd, *(guess or ())
    )
    return result


def _record(robot: Robot, problem: Any, q: Any, qd: Any, *guess: Any) -> Any:
    cost, steps, numbers, dynamics = problem
    if (tape := current_tape.get()) and tape.model.key != robot._model.key:
        raise TracingError("optimize takes the robot of the traced function")
    outputs = optimizer.optimize(cost, (q, qd), steps, numbers, guess, dynamics)
    return tuple_type(_FIELDS)._make(outputs)


_alone = trace(_record, ranks={"guess": 2}, static="problem")
