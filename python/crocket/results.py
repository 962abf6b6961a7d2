"""The types of results. An algorithm with several outputs gives a named tuple that holds just the
outputs that its options ask for, in the order below. Shapes follow the batch's. Integers and
booleans are typed as Any: no annotation can name the same framework's array of another dtype."""

from collections import namedtuple
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from typing import Any, Protocol, TypeAlias

from typing_extensions import TypeVar


class Array(Protocol):
    """An array of NumPy, PyTorch, JAX or CuPy."""

    @property
    def shape(self) -> Any: ...
    @property
    def dtype(self) -> Any: ...


ArrayT = TypeVar("ArrayT", bound=Array, default=Any)
"""The type of a call's first input, which its results have too."""

Vector: TypeAlias = Array | Sequence[float]
"""A few numbers in a row."""

Numbers: TypeAlias = Sequence[float | Array | Sequence[float] | list[Any] | tuple[Any, ...]]
"""Lists of Python numbers, to any depth. A call copies them to the device of its arrays."""

Values: TypeAlias = Array | Numbers | float | None
"""An array of the call's framework, or Python numbers. A single number fills a whole input.

For an option that can be either, Python numbers are folded into the kernel, which is compiled for
those values. An array is an input, which can differ by problem and by call and has a derivative."""


class Outputs(Protocol[ArrayT]):
    """A named tuple of the outputs that the options ask for."""

    def __iter__(self) -> Iterator[ArrayT]: ...
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> ArrayT: ...
    def _asdict(self) -> dict[str, ArrayT]: ...


class FrameJacobian(Outputs[ArrayT], Protocol):
    """What `Robot.frame_jacobian` gives."""

    pose: ArrayT
    """(12,)"""
    jacobian: ArrayT
    """(6, n_v): linear and then angular, in the world's axes, at the frame's origin."""


class FrameMotion(Outputs[ArrayT], Protocol):
    """What `Robot.frame_motion` gives."""

    velocity: ArrayT
    """(6,): J qd."""
    bias_acceleration: ArrayT
    """(6,): (dJ/dt) qd."""


class RneaDerivatives(Outputs[ArrayT], Protocol):
    """What `Robot.rnea_derivatives` gives. Each is (n_v, n_v)."""

    dtau_dq: ArrayT
    dtau_dqd: ArrayT


class AbaDerivatives(Outputs[ArrayT], Protocol):
    """What `Robot.aba_derivatives` gives. Each is (n_v, n_v)."""

    dqdd_dq: ArrayT
    dqdd_dqd: ArrayT
    dqdd_dtau: ArrayT


class RneaSecondDerivatives(Outputs[ArrayT], Protocol):
    """What `Robot.rnea_second_derivatives` gives. Each is (n_v, n_v, n_v)."""

    d2tau_dq_dq: ArrayT
    """[i, j, k] is the derivative of dtau_dq[i, j] by q[k]."""
    d2tau_dqd_dqd: ArrayT
    """[i, j, k] is that of dtau_dqd[i, j] by qd[k]."""
    d2tau_dq_dqd: ArrayT
    """[i, j, k] is that of dtau_dq[i, j] by qd[k]."""
    dM_dq: ArrayT
    """[i, j, k] is that of M[i, j] by q[k]."""


class AbaSecondDerivatives(Outputs[ArrayT], Protocol):
    """What `Robot.aba_second_derivatives` gives. Each is (n_v, n_v, n_v)."""

    d2qdd_dq_dq: ArrayT
    """[i, j, k] is the derivative of dqdd_dq[i, j] by q[k]."""
    d2qdd_dqd_dqd: ArrayT
    """[i, j, k] is that of dqdd_dqd[i, j] by qd[k]."""
    d2qdd_dq_dqd: ArrayT
    """[i, j, k] is that of dqdd_dq[i, j] by qd[k]."""
    dMinv_dq: ArrayT
    """[i, j, k] is that of dqdd_dtau[i, j], which is Minv[i, j], by q[k]."""


class RneaRegressor(Outputs[ArrayT], Protocol):
    """What `Robot.rnea_regressor` gives: tau = regressor @ parameters + tau_rest."""

    regressor: ArrayT
    """(n_v, 10 * frames)"""
    tau_rest: ArrayT
    """(n_v,): the efforts for the other links, and for armature, damping and `f_ext`."""


class StepDerivatives(Outputs[ArrayT], Protocol):
    """What `Robot.step_derivatives` gives."""

    q_next: ArrayT
    """(n_q,)"""
    qd_next: ArrayT
    """(n_v,)"""
    A: ArrayT
    """(2 n_v, 2 n_v)"""
    B: ArrayT
    """(2 n_v, n_v)"""


class Trajectory(Outputs[ArrayT], Protocol):
    """What `Robot.rollout` gives."""

    q_traj: ArrayT
    """(steps, n_q)"""
    qd_traj: ArrayT
    """(steps, n_v)"""


class Simulated(Outputs[ArrayT], Protocol):
    """What `Robot.simulate` gives."""

    qpos_next: ArrayT
    """(nq,)"""
    qvel_next: ArrayT
    """(nv,)"""
    sensordata: ArrayT
    """With `sensors=True`. `Robot.mechanism.sensors` has the columns of each."""
    status: Any
    """The values of WorldStatus."""
    act_next: ArrayT
    """With the input `act`."""
    qacc_warmstart_next: ArrayT
    """With the input `qacc_warmstart`."""
    contact_force: ArrayT
    """(6,) for each body that the option `contact_force` names."""
    actuator_force: ArrayT
    """(nu,), with `actuator_forces=True`."""
    qfrc_actuator: ArrayT
    """(nv,), with `actuator_forces=True`."""
    qpos_traj: ArrayT
    """(steps, nq), with `trajectory=True`."""
    qvel_traj: ArrayT
    """(steps, nv), with `trajectory=True`."""
    sensordata_traj: ArrayT
    """(steps, nsensordata), with `trajectory=True` and `sensors=True`."""


class CenterOfMass(Outputs[ArrayT], Protocol):
    """What `Robot.center_of_mass` gives."""

    com: ArrayT
    """(3,)"""
    com_jacobian: ArrayT
    """(3, n_v)"""


class CentroidalMotion(Outputs[ArrayT], Protocol):
    """What `Robot.centroidal_motion` gives, in the world's axes."""

    com_velocity: ArrayT
    """(3,)"""
    com_bias: ArrayT
    """(3,): the centre's acceleration is com_jacobian qdd + com_bias."""
    momentum: ArrayT
    """(6,): Ag qd, linear and then angular."""
    momentum_bias: ArrayT
    """(6,): the momentum's rate is Ag qdd + momentum_bias."""


class ContactDynamics(Outputs[ArrayT], Protocol):
    """What `Robot.contact_dynamics` gives."""

    qdd: ArrayT
    """(n_v,)"""
    wrench: ArrayT
    """(6,) for each frame: the force and the torque on the robot, in the form of `f_ext`."""
    status: Any
    """The values of ContactStatus."""


class ContactDerivatives(ContactDynamics[ArrayT], Protocol):
    """What `Robot.contact_dynamics_derivatives` gives. Those of qdd are (n_v, n_v), and those of
    the wrench (6, n_v) for each frame."""

    dqdd_dq: ArrayT
    dqdd_dqd: ArrayT
    dqdd_dtau: ArrayT
    dwrench_dq: ArrayT
    dwrench_dqd: ArrayT
    dwrench_dtau: ArrayT


class Impact(Outputs[ArrayT], Protocol):
    """What `Robot.impact` gives."""

    qd_next: ArrayT
    """(n_v,)"""
    impulse: ArrayT
    """(6,) for each frame: linear and then angular, on the robot, in the world's axes."""
    status: Any
    """The values of ContactStatus."""


class ImpactDerivatives(Impact[ArrayT], Protocol):
    """What `Robot.impact_derivatives` gives. Those of qd_next are (n_v, n_v), and those of the
    impulse (6, n_v) for each frame."""

    dqd_next_dq: ArrayT
    dqd_next_dqd: ArrayT
    dimpulse_dq: ArrayT
    dimpulse_dqd: ArrayT


class QpSolution(Outputs[ArrayT], Protocol):
    """What `Robot.qp_solve` gives. Unless it is solved, `x` and `multipliers` are NaN."""

    x: ArrayT
    """(n,)"""
    multipliers: ArrayT
    """(m,): the y for which H x + g + A'y = 0. It is positive at an upper bound."""
    status: Any
    """The values of QpStatus."""
    iterations_used: Any
    """With `iterations_used=True`."""


class Distances(Outputs[ArrayT], Protocol):
    """What `Robot.collision_distance` gives. A distance over no pairs is infinite."""

    env_distance: ArrayT
    """To the scene, in metres."""
    self_distance: ArrayT
    """Within the robot, in metres."""
    env_gradient: ArrayT
    """(n_v,), with `gradient=True`."""
    self_gradient: ArrayT
    """(n_v,), with `gradient=True`."""
    env_pair: Any
    """(2,), with `closest=True`: the nearest sphere and obstacle."""
    self_pair: Any
    """(2,), with `closest=True`: the two nearest spheres."""


class IkLmStep(Outputs[ArrayT], Protocol):
    """What `Robot.ik_lm_step` gives. The cost and the squared errors are those before the step."""

    q_next: ArrayT
    cost: ArrayT
    pos_err2: ArrayT
    ori_err2: ArrayT


class IkLsStep(Outputs[ArrayT], Protocol):
    """What `Robot.ik_ls_step` gives. The cost and the squared errors are those before the step."""

    delta: ArrayT
    cost: ArrayT
    pos_err2: ArrayT
    ori_err2: ArrayT


class IkLsSystem(Outputs[ArrayT], Protocol):
    """What `Robot.ik_ls_system` gives."""

    Jw: ArrayT
    r: ArrayT
    cost: ArrayT
    pos_err2: ArrayT
    ori_err2: ArrayT


class OptimalControl(Outputs[ArrayT], Protocol):
    """What `Robot.optimal_control` and `optimize` give."""

    tau: ArrayT
    """(steps, n_v): the efforts during each step."""
    cost: ArrayT
    """Of those efforts."""
    q_traj: ArrayT
    """(steps, n_q): the configuration after each step."""
    qd_traj: ArrayT
    """(steps, n_v): the velocity after each step."""
    status: Any
    """The values of ControlStatus."""
    gains: ArrayT
    """(steps, n_v, 2 n_v): how a step's efforts should change with the q and the qd before it. The
    method gives it with `gains=True`."""
    iterations_used: Any
    """The method gives it with `iterations_used=True`."""


class IkSolution(Outputs[ArrayT], Protocol):
    """What `Robot.ik_solve` gives."""

    q: ArrayT
    """(n_q,): the answer, or the best attempt."""
    status: Any
    """The values of IkStatus."""
    pos_err: ArrayT
    """Each frame's distance from its target, in metres."""
    ori_err: ArrayT
    """Each frame's angle from its target, in radians."""
    com_err: ArrayT
    """With `com_target`: the centre of mass's distance from it along the axes that are not free."""
    posture_err: ArrayT
    """With `posture`: the weighted distance from it."""
    iterations_used: Any
    """With `iterations_used=True`."""


class MotionState(Outputs[ArrayT], Protocol):
    """What `Robot.sample_motion` gives."""

    q: ArrayT
    qd: ArrayT
    qdd: ArrayT


class IkStatus(IntEnum):
    """The `status` of `Robot.ik_solve`."""

    SOLVED = 0
    NOT_REACHED = 1
    IN_COLLISION = 2
    INVALID = 3


class ContactStatus(IntEnum):
    """The `status` of `Robot.contact_dynamics`, of `Robot.impact` and of their derivatives."""

    HELD = 0
    REDUNDANT = 1
    CONFLICTING = 2
    INVALID = 3


class QpStatus(IntEnum):
    """The `status` of `Robot.qp_solve`."""

    SOLVED = 0
    NOT_CONVERGED = 1
    INFEASIBLE = 2
    INVALID = 3
    NOT_CONVEX = 4


class WorldStatus(IntEnum):
    """The `status` of `Robot.simulate`: the first fault of a world."""

    WELL = 0
    DIVERGED = 1
    TOO_MANY_CONTACTS = 2
    INVALID = 3


class ControlStatus(IntEnum):
    """The `status` of `Robot.optimal_control` and `optimize`."""

    CONVERGED = 0
    OUT_OF_ITERATIONS = 1
    VIOLATED = 2
    INVALID = 3


class PlanStatus(IntEnum):
    """The `status` of a planner's result."""

    SOLVED = 0
    NOT_FOUND = 1
    BAD_END = 2
    INVALID = 3


class PlanCause(IntEnum):
    """The `cause` of a planner's result: why it is not solved."""

    NONE = 0
    BUDGET = 1
    OUT_OF_REACH = 2
    PAST_LIMIT = 3
    HITS_SCENE = 4
    HITS_ITSELF = 5
    TILTED = 6
    INVALID = 7
    CANNOT_STOP = 8
    TOO_HEAVY = 9


def split_pose(pose: ArrayT) -> tuple[ArrayT, ArrayT]:
    """The positions (..., 3) and the rotation matrices (..., 3, 3) of poses (..., 12)."""
    if tuple(pose.shape[-1:]) != (12,):
        raise ValueError(f"a pose has the shape (..., 12), not {tuple(pose.shape)}")
    array: Any = pose
    return array[..., :3], array[..., 3:].reshape((*pose.shape[:-1], 3, 3)).swapaxes(-1, -2)


@cache
def tuple_type(fields: tuple[str, ...]) -> Any:
    make: Any = namedtuple
    kind = make("Outputs", fields, rename=True)
    kind.__reduce__ = lambda outputs: (_unpickled, (fields, tuple(outputs)))
    return kind


def _unpickled(fields: tuple[str, ...], values: tuple[Any, ...]) -> Any:
    return tuple_type(fields)._make(values)
