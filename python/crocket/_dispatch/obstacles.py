"""Obstacles as the library has them."""

import json
from typing import Any

from crocket._bindings.assets import asset_at
from crocket._bindings.library import decoded_or_none, encoded, ffi, lib
from crocket.assets import AssetObstacle, Grid, Mesh, Points
from crocket.obstacles import Box, Capsule, Cylinder, Obstacle, Plane, Sphere, numbers_of

_GROUPS = range(lib.CROCKET_OBSTACLE_GROUPS)
_CLASSES: dict[int, type[Obstacle]] = {
    lib.CROCKET_BOX: Box,
    lib.CROCKET_SPHERE: Sphere,
    lib.CROCKET_CAPSULE: Capsule,
    lib.CROCKET_CYLINDER: Cylinder,
    lib.CROCKET_PLANE: Plane,
    lib.CROCKET_MESH: Mesh,
    lib.CROCKET_POINTS: Points,
    lib.CROCKET_GRID: Grid,
}


def geometry_of(obstacle: Obstacle) -> int:
    for geometry, kind in _CLASSES.items():
        if isinstance(obstacle, kind):
            return geometry
    raise TypeError(
        f"{obstacle!r} is not a Box, Sphere, Capsule, Cylinder, Plane, Mesh, Points or Grid"
    )


def obstacle_fields(obstacle: Obstacle) -> dict[str, Any]:
    """Those of a crocket_obstacle."""
    geometry, numbers = geometry_of(obstacle), numbers_of(obstacle)
    if not all(group in _GROUPS for group in obstacle.groups):
        raise ValueError(f"groups are from 0 to {_GROUPS[-1]}, not {obstacle.groups!r}")
    if not any(numbers["quaternion"]):
        raise ValueError("an obstacle's quaternion is zero")
    if isinstance(obstacle, AssetObstacle):
        numbers |= {"half_extents": None, "asset": obstacle._asset.handle}
    return {
        "geometry": geometry,
        "groups": sum({1 << int(group) for group in obstacle.groups}),
        "name": None if obstacle.name is None else encoded(obstacle.name),
        **numbers,
    }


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
    own = {name: fields[name] for name in kind.__dataclass_fields__ if name in fields}
    if issubclass(kind, AssetObstacle):
        built: AssetObstacle = object.__new__(kind)
        built.__setstate__({**own, "_asset": asset_at(given.asset)})
        return built
    obstacle: Obstacle = kind(**own)
    return obstacle
