"""Obstacles that a frame holds, as the rows of inputs. torch.compile reads this file."""

from collections.abc import Callable, Mapping, Sequence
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

_SPHERE = float(lib.CROCKET_SPHERE)

Rows = list[Sequence[float]]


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


def cover_rows(token: str, most: int, *pose: float) -> Any:
    return placed_cover(asset_with_token(token), most, pose).spheres.tolist()


def _shape_row(obstacle: Obstacle) -> list[float]:
    """The geometry, three sizes, the position and the quaternion."""
    geometry, numbers = geometry_of(obstacle), numbers_of(obstacle)
    half = numbers["half_extents"]
    size = half if isinstance(obstacle, Box) else (numbers["radius"], 0.0, half[2])
    return [float(geometry), *size, *numbers["position"], *numbers["quaternion"]]


def _rows_of_frame(obstacles: Sequence[Obstacle], cover: Callable[..., Any]) -> tuple[Rows, Rows]:
    """Its shapes, and its spheres."""
    shapes: Rows = [_shape_row(each) for each in obstacles if not isinstance(each, Mesh)]
    for each in obstacles:
        if isinstance(each, (Points, Grid)):
            raise ValueError(f"a frame can hold a Mesh, but no cloud or grid: {each!r}")
        if isinstance(each, Plane) or len(each.groups):
            raise ValueError(f"what is held is no Plane, and is in no groups: {each!r}")
    meshes = [each for each in obstacles if isinstance(each, Mesh)]
    if len(meshes) > MOST_SPHERES:
        raise ValueError(f"a frame can hold {MOST_SPHERES} meshes, not {len(meshes)}")
    spheres: Rows = []
    for mesh in meshes:
        spheres += cover(mesh._asset.token, MOST_SPHERES // len(meshes), *pose_of(mesh))
    return shapes, spheres


def _filled(by_frame: list[Rows]) -> list[Rows]:
    most = max([len(rows) for rows in by_frame])
    return [rows + rows[-1:] * (most - len(rows)) for rows in by_frame]


def _holds_obstacles(value: object) -> bool:
    if isinstance(value, (list, tuple)):
        return any(_holds_obstacles(item) for item in value)
    return isinstance(value, Obstacle)


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, (list, tuple)) else [value]


def with_held_as_rows(
    option: str, keywords: Mapping[str, Any], cover: Callable[..., Any] = cover_rows
) -> Mapping[str, Any]:
    """`held` may be obstacles on the frames that `option` names. A frame that has fewer rows than
    another repeats its last. One that has none gets a row that lies within what it holds."""
    held, frames = keywords[HELD], keywords.get(option)
    if not _holds_obstacles(held):
        return keywords
    has_axis = isinstance(frames, (list, tuple))
    given = [_listed(own) for own in (_listed(held) if has_axis else [held])]
    if len(given) != len(_listed(frames)) or not all(given):
        raise ValueError(
            f"{HELD} needs an obstacle, or a list of them, "
            f"for each of the {len(_listed(frames))} in {option}"
        )
    rows = [_rows_of_frame(own, cover) for own in given]
    inputs = {}
    if any([shapes for shapes, _ in rows]):
        inputs[HELD] = [
            shapes or [[_SPHERE, balls[0][3], 0.0, 0.0, *balls[0][:3], 1.0, 0.0, 0.0, 0.0]]
            for shapes, balls in rows
        ]
    if any([balls for _, balls in rows]):
        if keywords.get(ATTACHED) is not None:
            raise TypeError(
                f"a held Mesh takes the place of {ATTACHED}; "
                "join crocket.cover_mesh(mesh).spheres to your own spheres instead"
            )
        inputs[ATTACHED] = [balls or [[*shapes[0][4:7], 0.0]] for shapes, balls in rows]
    plain = {name: _filled(own) if has_axis else own[0] for name, own in inputs.items()}
    return {**keywords, HELD: None, **plain}
