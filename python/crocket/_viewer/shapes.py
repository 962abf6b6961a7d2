"""The shapes of obstacles, and of whatever else the library describes by a crocket_geometry."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from crocket._bindings.assets import Asset
from crocket._bindings.library import lib
from crocket._dispatch.obstacles import geometry_of
from crocket._dispatch.scene_tables import lock
from crocket._viewer import palette
from crocket._viewer.geometry import (
    BALL,
    CUBE,
    CYLINDER,
    Cloud,
    Numbers,
    Piece,
    Shape,
    Surface,
    unit,
    voxel_surface,
    z_axis,
)
from crocket.assets import Grid, Mesh, Points
from crocket.obstacles import Obstacle, Plane, numbers_of
from crocket.scene import Scene

# A shape of no width is drawn this thick, in metres.
THINNEST = 5e-4

# By the asset, and by the radius of its points.
_geometries: WeakKeyDictionary[Asset, dict[float, Surface | Cloud]] = WeakKeyDictionary()


def primitive(
    kind: int, radius: float, half_extents: Any, position: Any, quaternion: Any
) -> list[Piece]:
    """A sphere, a box, a capsule or a cylinder."""
    radius, half_extents = max(radius, THINNEST), np.maximum(half_extents, THINNEST)
    if kind == lib.CROCKET_SPHERE:
        return [Piece(BALL, position, scale=(radius,) * 3)]
    if kind == lib.CROCKET_BOX:
        return [Piece(CUBE, position, quaternion, half_extents)]
    pieces = [Piece(CYLINDER, position, quaternion, (radius, radius, half_extents[2]))]
    if kind == lib.CROCKET_CAPSULE:
        reach = z_axis(quaternion) * half_extents[2]
        pieces += [
            Piece(BALL, position + end * reach, quaternion, (radius,) * 3) for end in (-1, 1)
        ]
    return pieces


def attached_shape(row: Numbers) -> Shape:
    """From a row of the input `attached`."""
    ball = held_shape(np.array([lib.CROCKET_SPHERE, row[3], 0, 0, *row[:3], 1, 0, 0, 0]))
    return ball._replace(paint=palette.ATTACHED)


def held_shape(row: Numbers) -> Shape:
    """From a row of the input `held`. An invalid one has no pieces."""
    kinds = lib.CROCKET_SPHERE, lib.CROCKET_BOX, lib.CROCKET_CAPSULE, lib.CROCKET_CYLINDER
    if not (np.isfinite(row).all() and row[0] in kinds and row[7:].any()):
        return Shape([], palette.HELD)
    return Shape(primitive(int(row[0]), row[1], row[1:4], row[4:7], unit(row[7:])), palette.HELD)


def held_mesh_shape(mesh: Mesh) -> Shape:
    return Shape([Piece(_geometry_of(mesh), *_pose_of(mesh))], palette.HELD)


def _pose_of(obstacle: Obstacle) -> tuple[Numbers, Numbers]:
    numbers = numbers_of(obstacle)
    return np.array(numbers["position"]), unit(numbers["quaternion"])


def _geometry_of(obstacle: Mesh | Points) -> Surface | Cloud:
    """The same object while its asset lives, so that moving an obstacle sends no vertices. It has
    copies of the arrays, which would keep the asset alive."""
    known, radius = _geometries.setdefault(obstacle._asset, {}), numbers_of(obstacle)["radius"]
    if radius in known:
        return known[radius]
    if isinstance(obstacle, Points):
        return known.setdefault(radius, Cloud(obstacle.points.copy(), radius))
    vertices = obstacle.vertices * np.array(obstacle.scale, np.float32)
    return known.setdefault(radius, Surface(vertices, obstacle.faces.copy()))


def occupied_part(scene: Scene, grid: Grid) -> Surface:
    """A cube about each value that is not above 0. src/frontend/world/asset_format.h has the
    layout of the rows."""
    with lock:
        rows = scene._store.grid_rows(grid._asset)
    origin, spacing, shape = rows[0, 3:6], float(rows[0, 6]), rows[0, 7:10].astype(int)
    values = rows[1:].reshape(-1)[: shape.prod()].reshape(shape[::-1])
    return voxel_surface(~(values > 0).T, origin, spacing)


class ObstacleShapes:
    """Those of a Scene as it is now. A plane is drawn only about `center`, as far as `reach`."""

    def __init__(self, scene: Scene, center: Numbers, reach: float) -> None:
        self._scene, self._center, self._reach = scene, center, reach
        self._grids: dict[Asset, Surface] = {}

    def of(self, obstacle: Obstacle) -> Shape:
        pose = _pose_of(obstacle)
        if isinstance(obstacle, Plane):
            return Shape([self._slab(*pose)], palette.PLANE)
        if isinstance(obstacle, Grid):
            if obstacle._asset not in self._grids:
                self._grids[obstacle._asset] = occupied_part(self._scene, obstacle)
            return Shape([Piece(self._grids[obstacle._asset], *pose)], palette.GRID)
        if isinstance(obstacle, Mesh | Points):
            paint = palette.OBSTACLE if isinstance(obstacle, Mesh) else palette.CLOUD
            return Shape([Piece(_geometry_of(obstacle), *pose)], paint)
        sizes = numbers_of(obstacle)
        pieces = primitive(geometry_of(obstacle), sizes["radius"], sizes["half_extents"], *pose)
        return Shape(pieces, palette.OBSTACLE)

    def _slab(self, position: Numbers, quaternion: Numbers) -> Piece:
        """It lies on the solid side."""
        normal, half = z_axis(quaternion), self._reach / 200
        middle = self._center - normal * (np.dot(self._center - position, normal) + half)
        return Piece(CUBE, middle, quaternion, (self._reach, self._reach, half))
