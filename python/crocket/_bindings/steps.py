"""What a recording of a Python function is made of."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from crocket._bindings.library import lib
from crocket._bindings.settings import Settings

# The values of a recording are numbered from 1, in the order in which its steps give them.
Slot = int
Slots = Sequence[Slot]

# A method of Replay with its arguments, or else crocket_NAME with the slots of its operands.
Step = tuple[Any, ...]


class Kind(IntEnum):
    """The type of a value. Each holds those before it, as in NumPy's promotion."""

    BOOL = 0
    INT = 1
    REAL = 2


TYPES = {Kind.BOOL: lib.CROCKET_BOOL, Kind.INT: lib.CROCKET_U32, Kind.REAL: lib.CROCKET_REAL}
KINDS = {in_c: kind for kind, in_c in TYPES.items()}


def stored_type(kind: Kind) -> Any:
    """No port or matrix holds bools."""
    return TYPES[max(kind, Kind.INT)]


class Callee(NamedTuple):
    algorithm: str
    settings: Settings
    is_function: bool
    """Whether it needs crocket_function_call, because it stores in a loop."""


class ControlProblem(NamedTuple):
    """A crocket_control_problem."""

    steps: int
    dt: Slot
    q: Slots
    qd: Slots
    cost: Sequence[Step]
    dynamics: Settings
    max_torque: Slots
    guess: Sequence[int]
    """The numbers of its three matrices, or none."""
    iterations: Slot
    tolerance: Slot
    solution: Sequence[int]
    """The numbers of its four matrices."""
