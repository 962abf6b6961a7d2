"""Obstacles that a frame holds, as the rows of inputs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from crocket._bindings.assets import Asset, Cover, asset_with_token
from crocket._bindings.library import lib
from crocket._bindings.ports import ATTACHED, HELD
from crocket._dispatch.obstacles import geometry_of
from crocket.assets import Grid, Mesh, Points
from crocket.obstacles import Box, Obstacle, Plane, numbers_of

# That `attached` takes for each frame. The meshes of a frame share them.
MOST_SPHERES = 64

Rows = list[list[Any]]

# What one frame holds: the rows of its shapes, and the token and the pose of each mesh.
Grip = tuple[Rows, Rows]


def pose_of(obstacle: Obstacle) -> tuple[float, ...]:
    numbers = numbers_of(obstacle)
    return *numbers["position"], *numbers["quaternion"]


def placed_cover(asset: Asset, most: int, pose: Sequence[float]) -> Cover:
    length = np.linalg.norm(pose[3:])
    if not (np.isfinite(pose).all() and 0 < length < np.inf):
        raise ValueError("a mesh needs a finite position, and a finite quaternion that is not zero")
    (w, x, y, z), own = np.divide(pose[3:], length), asset.cover(most)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    rotation = np.eye(3) + 2 * cross @ (w * np.eye(3) + cross)
    spheres = own.spheres.copy()
    spheres[:, :3] = spheres[:, :3] @ rotation.T + pose[:3]
    return Cover(spheres, own.bulge)


def _shape_row(obstacle: Obstacle) -> list[float]:
    """The geometry, three sizes, the position and the quaternion."""
    geometry, numbers = geometry_of(obstacle), numbers_of(obstacle)
    half = numbers["half_extents"]
    size = half if isinstance(obstacle, Box) else (numbers["radius"], 0.0, half[2])
    return [float(geometry), *size, *numbers["position"], *numbers["quaternion"]]


def _grip_of(obstacles: Sequence[Obstacle]) -> Grip:
    shapes = [_shape_row(each) for each in obstacles if not isinstance(each, Mesh)]
    for each in obstacles:
        if isinstance(each, (Points, Grid)):
            raise ValueError(f"a frame can hold a Mesh, but no cloud or grid: {each!r}")
        if isinstance(each, Plane) or len(each.groups):
            raise ValueError(f"what is held is no Plane, and is in no groups: {each!r}")
    meshes = [[each._asset.token, *pose_of(each)] for each in obstacles if isinstance(each, Mesh)]
    if len(meshes) > MOST_SPHERES:
        raise ValueError(f"a frame can hold {MOST_SPHERES} meshes, not {len(meshes)}")
    return shapes, meshes


def holds_obstacles(value: object) -> bool:
    if isinstance(value, (list, tuple)):
        return any(holds_obstacles(item) for item in value)
    return isinstance(value, Obstacle)


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, (list, tuple)) else [value]


def grips_of(option: str, keywords: Mapping[str, Any]) -> list[Grip]:
    """For each frame that `option` names; or none, if `held` is not obstacles. torch.compile reads
    this function."""
    held, frames = keywords[HELD], keywords.get(option)
    if not holds_obstacles(held):
        return []
    given = [
        _listed(own) for own in (_listed(held) if isinstance(frames, (list, tuple)) else [held])
    ]
    if len(given) != len(_listed(frames)) or not all(given):
        raise ValueError(
            f"{HELD} needs an obstacle, or a list of them, "
            f"for each of the {len(_listed(frames))} in {option}"
        )
    return [_grip_of(own) for own in given]


def _spheres_of(meshes: Rows) -> Rows:
    most = MOST_SPHERES // max(len(meshes), 1)
    covers = (placed_cover(asset_with_token(token), most, pose) for token, *pose in meshes)
    return [row for cover in covers for row in cover.spheres.tolist()]


def _filled(by_frame: list[Rows]) -> list[Rows]:
    most = max(map(len, by_frame))
    return [rows + rows[-1:] * (most - len(rows)) for rows in by_frame]


def with_grips(option: str, keywords: Mapping[str, Any], grips: list[Grip]) -> Mapping[str, Any]:
    """A frame that has fewer rows than another repeats its last. One that has none gets a row that
    lies within what it holds."""
    if not grips:
        return keywords
    rows, inputs = [(shapes, _spheres_of(meshes)) for shapes, meshes in grips], {}
    if any(shapes for shapes, _ in rows):
        inputs[HELD] = [
            shapes or [[lib.CROCKET_SPHERE, balls[0][3], 0, 0, *balls[0][:3], 1, 0, 0, 0]]
            for shapes, balls in rows
        ]
    if any(balls for _, balls in rows):
        if keywords.get(ATTACHED) is not None:
            raise TypeError(
                f"a held Mesh takes the place of {ATTACHED}; "
                "join crocket.cover_mesh(mesh).spheres to your own spheres instead"
            )
        inputs[ATTACHED] = [balls or [[*shapes[0][4:7], 0]] for shapes, balls in rows]
    has_axis = isinstance(keywords.get(option), list | tuple)
    plain = {name: _filled(own) if has_axis else own[0] for name, own in inputs.items()}
    return {**keywords, HELD: None, **plain}


def with_held_as_rows(option: str, keywords: Mapping[str, Any]) -> Mapping[str, Any]:
    return with_grips(option, keywords, grips_of(option, keywords))
