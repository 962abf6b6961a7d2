"""What is drawn: a few surfaces and clouds, each of which many pieces may place."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from viser.transforms import SO3

from crocket._viewer.palette import Paint

Numbers = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Surface:
    vertices: Numbers
    faces: Numbers
    is_smooth: bool = False
    faces_outwards: bool = False
    """So its backs need no drawing. A user's mesh may be open or inside out."""


@dataclass(frozen=True, eq=False)
class Cloud:
    points: Numbers
    radius: float


class Piece(NamedTuple):
    geometry: Surface | Cloud
    position: Any
    quaternion: Any = (1.0, 0.0, 0.0, 0.0)
    """w x y z, of length 1."""
    scale: Any = (1.0, 1.0, 1.0)


class Shape(NamedTuple):
    """An obstacle, a sphere, or a part of a link. It is marked as a whole."""

    pieces: list[Piece]
    paint: Paint


def _revolved(radii: Numbers, heights: Numbers, sides: int) -> Surface:
    """A profile, from bottom to top, turned about z."""
    angles = np.arange(sides) * 2 * np.pi / sides
    rings = np.outer(radii, np.cos(angles)), np.outer(radii, np.sin(angles))
    vertices = np.stack([*rings, np.outer(heights, np.ones(sides))], -1).reshape(-1, 3)
    here = np.arange(len(vertices) - sides)
    beside = here - here % sides + (here + 1) % sides
    faces = np.stack([here, beside, beside + sides, here, beside + sides, here + sides], -1)
    return Surface(vertices, faces.reshape(-1, 3), is_smooth=True, faces_outwards=True)


@cache
def unit_ball(sides: int) -> Surface:
    latitudes = np.linspace(-np.pi / 2, np.pi / 2, sides // 2 + 1)
    return _revolved(np.cos(latitudes), np.sin(latitudes), sides)


def _boundary_faces(occupied: Numbers, axis: int, side: int) -> Numbers:
    """The corners (n, 4, 3) of the faces that look along an axis, anticlockwise from outside."""
    is_open = occupied & ~np.roll(occupied, -side, axis)
    square = np.array([(1, -1, -1), (1, 1, -1), (1, 1, 1), (1, -1, 1)], np.float32)[::side]
    square = np.roll(square * np.array([side, 1, 1], np.float32), axis, 1)
    corners: Numbers = np.argwhere(is_open).astype(np.float32)[:, None] + square / 2
    return corners


def voxel_surface(occupied: Numbers, origin: Any, spacing: float) -> Surface:
    """The outside of the cubes about the points origin + spacing (i, j, k) that are occupied."""
    padded = np.pad(occupied, 1)
    sides = [_boundary_faces(padded, axis, side) for axis in range(3) for side in (-1, 1)]
    vertices = (np.concatenate(sides).reshape(-1, 3) - 1) * spacing + np.float32(origin)
    faces = np.arange(0, len(vertices), 4)[:, None] + (0, 1, 2, 0, 2, 3)
    return Surface(vertices, faces.reshape(-1, 3), faces_outwards=True)


# Each reaches from -1 to 1. The cylinder repeats its rims, so that they are shaded as edges.
CUBE = voxel_surface(np.ones((1, 1, 1), bool), (0, 0, 0), 2)
CYLINDER = _revolved(np.array([0, 1, 1, 1, 1, 0]), np.array([-1, -1, -1, 1, 1, 1]), 32)
BALL = unit_ball(32)


def z_axis(quaternion: Any) -> Numbers:
    return SO3(np.asarray(quaternion, float)).as_matrix()[:, 2]


def unit(quaternion: Any) -> Numbers:
    scaled = np.divide(quaternion, np.abs(quaternion).max())  # whose squares cannot overflow
    result: Numbers = scaled / np.linalg.norm(scaled)
    return result
