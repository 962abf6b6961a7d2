"""The obstacles of a scene."""

import json
from collections.abc import Collection, Hashable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from crocket._constants import constant, constants, refuse_tracked
from crocket.results import Vector


@dataclass(frozen=True, eq=False)
class Obstacle:
    """A shape at a pose in the world. Its numbers are constants: it refuses an array whose gradient
    is being recorded. Two are equal if their values are, whether in tuples, lists or arrays."""

    _: KW_ONLY
    position: Vector = (0.0, 0.0, 0.0)
    """Of its centre or origin, in metres."""
    quaternion: Vector = (1.0, 0.0, 0.0, 0.0)
    """w x y z, of any length but zero."""
    groups: Collection[int] = ()
    """Numbers from 0 to 23, for the input `may_touch`."""
    name: str | None = None
    """For messages, such as those of a plan's `explain`."""
    user: Any = None
    """Anything that JSON can hold. It is kept and saved with the obstacle."""

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        users = [json.loads(user_as_json(obstacle)) for obstacle in (self, other)]
        return _identity(self) == _identity(other) and bool(users[0] == users[1])

    def __hash__(self) -> int:
        return hash(_identity(self))

    def _contents(self) -> Hashable:
        """What its shape has besides a few numbers."""
        return None


@dataclass(frozen=True, eq=False)
class Box(Obstacle):
    """A solid box."""

    half_extents: Vector
    """Half its size along x, y and z."""


@dataclass(frozen=True, eq=False)
class Sphere(Obstacle):
    """A solid ball."""

    radius: float


@dataclass(frozen=True, eq=False)
class Capsule(Obstacle):
    """Along its z axis."""

    radius: float
    half_length: float
    """Without the caps."""


@dataclass(frozen=True, eq=False)
class Cylinder(Obstacle):
    """Along its z axis."""

    radius: float
    half_length: float


@dataclass(frozen=True, eq=False)
class Plane(Obstacle):
    """Solid below its z = 0."""


def numbers_of(obstacle: Obstacle) -> dict[str, Any]:
    """By their names in C."""
    extents = getattr(obstacle, "half_extents", None)
    length = constant(getattr(obstacle, "half_length", 0), "an obstacle's half_length")
    return {
        "position": constants(obstacle.position, 3, "an obstacle's position"),
        "quaternion": constants(obstacle.quaternion, 4, "an obstacle's quaternion"),
        "radius": constant(getattr(obstacle, "radius", 0), "an obstacle's radius"),
        "half_extents": (0.0, 0.0, length)
        if extents is None and not isinstance(obstacle, Box)
        else constants(extents, 3, "an obstacle's half_extents"),
    }


def _identity(obstacle: Obstacle) -> tuple[object, ...]:
    groups = frozenset(map(int, obstacle.groups))
    return *numbers_of(obstacle).values(), groups, obstacle.name, obstacle._contents()


def _as_list(value: Any) -> Any:
    refuse_tracked(value, "an obstacle's user")
    if not hasattr(value, "tolist"):
        raise TypeError(f"an obstacle's user is saved as JSON, which cannot hold {value!r}")
    return value.tolist()


def user_as_json(obstacle: Obstacle) -> bytes:
    return json.dumps(obstacle.user, allow_nan=False, ensure_ascii=False, default=_as_list).encode()
