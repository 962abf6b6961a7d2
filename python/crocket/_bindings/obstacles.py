"""Obstacles as the library has them."""

import json
from typing import Any

from crocket._bindings.library import decoded_or_none, encoded, ffi, lib
from crocket.obstacles import Box, Capsule, Cylinder, Obstacle, Plane, Sphere, numbers_of

_GROUPS = range(lib.CROCKET_OBSTACLE_GROUPS)
_CLASSES: dict[int, type[Obstacle]] = {
    lib.CROCKET_BOX: Box,
    lib.CROCKET_SPHERE: Sphere,
    lib.CROCKET_CAPSULE: Capsule,
    lib.CROCKET_CYLINDER: Cylinder,
    lib.CROCKET_PLANE: Plane,
}


def _geometry(obstacle: Obstacle) -> int:
    for geometry, kind in _CLASSES.items():
        if isinstance(obstacle, kind):
            return geometry
    raise TypeError(f"{obstacle!r} is not a Box, Sphere, Capsule, Cylinder or Plane")


def obstacle_fields(obstacle: Obstacle) -> dict[str, Any]:
    """Those of a crocket_obstacle."""
    geometry, numbers = _geometry(obstacle), numbers_of(obstacle)
    if not all(group in _GROUPS for group in obstacle.groups):
        raise ValueError(f"groups are from 0 to {_GROUPS[-1]}, not {obstacle.groups!r}")
    if not any(numbers["quaternion"]):
        raise ValueError("an obstacle's quaternion is zero")
    return {
        "geometry": geometry,
        "groups": sum({1 << int(group) for group in obstacle.groups}),
        "name": None if obstacle.name is None else encoded(obstacle.name),
        **numbers,
    }


def held_row(obstacle: Obstacle) -> list[float]:
    """As the input `held` has it: the geometry, three sizes, the position and the quaternion."""
    geometry, numbers = _geometry(obstacle), numbers_of(obstacle)
    if isinstance(obstacle, Plane) or len(obstacle.groups):
        raise ValueError(f"what is held is no Plane, and is in no groups: {obstacle!r}")
    half = numbers["half_extents"]
    size = half if isinstance(obstacle, Box) else (numbers["radius"], 0.0, half[2])
    return [float(geometry), *size, *numbers["position"], *numbers["quaternion"]]


def obstacle_from_c(given: Any, user: Any = ffi.NULL) -> Obstacle:
    kind: Any = _CLASSES[given.geometry]
    fields = {
        "position": tuple(given.position),
        "quaternion": tuple(given.quaternion) if any(given.quaternion) else Obstacle.quaternion,
        "groups": tuple(group for group in _GROUPS if given.groups >> group & 1),
        "name": decoded_or_none(given.name),
        "user": json.loads(ffi.string(user), strict=False) if user else None,
        "half_extents": tuple(given.half_extents),
        "radius": given.radius,
        "half_length": given.half_extents[2],
    }
    obstacle: Obstacle = kind(**{name: fields[name] for name in kind.__dataclass_fields__})
    return obstacle
