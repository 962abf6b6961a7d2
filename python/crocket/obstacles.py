"""The obstacles of a scene."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from typing import Any

from crocket import _structs as c
from crocket._library import decoded, encoded
from crocket.results import Vector


@dataclass(frozen=True)
class Obstacle:
    """A shape at a pose in the world."""

    _: KW_ONLY
    position: Vector = (0.0, 0.0, 0.0)
    quaternion: Vector = (1.0, 0.0, 0.0, 0.0)
    """w x y z, of any length but zero."""
    groups: Collection[int] = ()
    """Numbers from 0 to 23, for the input `may_touch`."""
    name: str | None = None


@dataclass(frozen=True)
class Box(Obstacle):
    half_extents: Vector


@dataclass(frozen=True)
class Sphere(Obstacle):
    radius: float


@dataclass(frozen=True)
class Capsule(Obstacle):
    """Along its z axis."""

    radius: float
    half_length: float


@dataclass(frozen=True)
class Cylinder(Obstacle):
    """Along its z axis."""

    radius: float
    half_length: float


@dataclass(frozen=True)
class Plane(Obstacle):
    """Solid below its z = 0."""


_CLASSES = {c.BOX: Box, c.SPHERE: Sphere, c.CAPSULE: Capsule, c.CYLINDER: Cylinder, c.PLANE: Plane}


def _numbers(name: str, values: Any, count: int) -> tuple[float, ...]:
    if not hasattr(values, "__len__") or len(values) != count:
        raise ValueError(f"an obstacle's {name} is {count} numbers, not {values!r}")
    return tuple(map(float, values))


def obstacle_in_c(obstacle: Obstacle) -> c.Obstacle:
    geometries = [geometry for geometry, kind in _CLASSES.items() if isinstance(obstacle, kind)]
    if not geometries:
        raise TypeError(f"{obstacle!r} is not a Box, Sphere, Capsule, Cylinder or Plane")
    if not all(group in range(c.OBSTACLE_GROUPS) for group in obstacle.groups):
        raise ValueError(f"groups are from 0 to {c.OBSTACLE_GROUPS - 1}, not {obstacle.groups!r}")
    if not any(quaternion := _numbers("quaternion", obstacle.quaternion, 4)):
        raise ValueError("an obstacle's quaternion is zero")
    extents = getattr(obstacle, "half_extents", (0, 0, getattr(obstacle, "half_length", 0)))
    return c.Obstacle(
        geometry=geometries[0],
        groups=sum({1 << int(group) for group in obstacle.groups}),
        position=_numbers("position", obstacle.position, 3),
        quaternion=quaternion,
        radius=float(getattr(obstacle, "radius", 0)),
        half_extents=_numbers("half_extents", extents, 3),
        name=None if obstacle.name is None else encoded(obstacle.name),
    )


def obstacle_from_c(given: c.Obstacle) -> Obstacle:
    kind: Any = _CLASSES[given.geometry]
    fields = {
        "position": tuple(given.position),
        "quaternion": tuple(given.quaternion) if any(given.quaternion) else Obstacle.quaternion,
        "groups": tuple(group for group in range(c.OBSTACLE_GROUPS) if given.groups >> group & 1),
        "name": None if given.name is None else decoded(given.name),
        "half_extents": tuple(given.half_extents),
        "radius": given.radius,
        "half_length": given.half_extents[2],
    }
    obstacle: Obstacle = kind(**{name: fields[name] for name in kind.__dataclass_fields__})
    return obstacle
