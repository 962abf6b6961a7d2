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
    def __iter__(self) -> Iterator[ArrayT]: ...
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> ArrayT: ...
    def _asdict(self) -> dict[str, ArrayT]: ...


class FrameJacobian(Outputs[ArrayT], Protocol):
    pose: ArrayT
    jacobian: ArrayT
    """(6, n_v): linear and then angular, in the world's axes, at the frame's origin."""


class FrameMotion(Outputs[ArrayT], Protocol):
    velocity: ArrayT
    bias_acceleration: ArrayT


class RneaDerivatives(Outputs[ArrayT], Protocol):
    dtau_dq: ArrayT
    dtau_dqd: ArrayT


class AbaDerivatives(Outputs[ArrayT], Protocol):
    dqdd_dq: ArrayT
    dqdd_dqd: ArrayT
    dqdd_dtau: ArrayT


class StepDerivatives(Outputs[ArrayT], Protocol):
    q_next: ArrayT
    qd_next: ArrayT
    A: ArrayT
    """(2 n_v, 2 n_v)"""
    B: ArrayT
    """(2 n_v, n_v)"""


class Trajectory(Outputs[ArrayT], Protocol):
    q_traj: ArrayT
    qd_traj: ArrayT


class Simulated(Outputs[ArrayT], Protocol):
    qpos_next: ArrayT
    qvel_next: ArrayT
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
    """This and the next come with `actuator_forces=True`."""
    qfrc_actuator: ArrayT
    qpos_traj: ArrayT
    """(steps, nq). This and the next two come with `trajectory=True`."""
    qvel_traj: ArrayT
    sensordata_traj: ArrayT


class CenterOfMass(Outputs[ArrayT], Protocol):
    com: ArrayT
    com_jacobian: ArrayT


class Distances(Outputs[ArrayT], Protocol):
    env_distance: ArrayT
    self_distance: ArrayT
    env_gradient: ArrayT
    """The gradients come with `gradient=True`."""
    self_gradient: ArrayT
    env_pair: Any
    """The pairs come with `closest=True`."""
    self_pair: Any


class IkLmStep(Outputs[ArrayT], Protocol):
    q_next: ArrayT
    cost: ArrayT
    pos_err2: ArrayT
    ori_err2: ArrayT


class IkLsStep(Outputs[ArrayT], Protocol):
    delta: ArrayT
    cost: ArrayT
    pos_err2: ArrayT
    ori_err2: ArrayT


class IkLsSystem(Outputs[ArrayT], Protocol):
    Jw: ArrayT
    r: ArrayT
    cost: ArrayT
    pos_err2: ArrayT
    ori_err2: ArrayT


class IkSolution(Outputs[ArrayT], Protocol):
    q: ArrayT
    status: Any
    """The values of IkStatus."""
    pos_err: ArrayT
    ori_err: ArrayT
    iterations_used: Any
    """With `iterations_used=True`."""


class MotionState(Outputs[ArrayT], Protocol):
    q: ArrayT
    qd: ArrayT
    qdd: ArrayT


class IkStatus(IntEnum):
    SOLVED = 0
    NOT_REACHED = 1
    IN_COLLISION = 2
    INVALID = 3


class WorldStatus(IntEnum):
    WELL = 0
    DIVERGED = 1
    TOO_MANY_CONTACTS = 2
    INVALID = 3


class PlanStatus(IntEnum):
    SOLVED = 0
    NOT_FOUND = 1
    BAD_END = 2
    INVALID = 3


class PlanCause(IntEnum):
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
