"""A list of configurations, with all that is known of each: its scene, what it holds, and its
nearest pairs. It is a copy, so the caller may go on changing the arrays and the Scene."""

from collections.abc import Mapping
from math import prod
from typing import Any, NamedTuple

import numpy as np

from crocket._bindings.library import warn
from crocket._bindings.settings import unknown_keyword
from crocket._constants import host_array
from crocket._dispatch.implied import with_implied
from crocket._viewer.geometry import Numbers, Shape
from crocket._viewer.shapes import attached_shape, held_mesh_shape, held_shape
from crocket.assets import Mesh
from crocket.errors import UnsupportedError
from crocket.obstacles import Obstacle
from crocket.options import ViewOptions
from crocket.robot import Robot
from crocket.scene import Scene

KEYWORDS = ViewOptions.__annotations__.keys()
_CARRIED = {"attached": attached_shape, "held": held_shape}  # in the order of their numbers


class Nearest(NamedTuple):
    distance: float
    pair: tuple[int, int]


def on_host(value: Any) -> Any:
    """With NumPy's copy of each array, in which reals are float64."""
    if isinstance(value, list | tuple):
        return [on_host(item) for item in value]
    if isinstance(value, Obstacle | np.generic) or not hasattr(value, "shape"):
        return value
    value = host_array(value.detach() if hasattr(value, "detach") else value, "an input of view")
    return np.array(value, np.float64 if value.dtype.kind == "f" else None)


def _checked(options: Mapping[str, Any]) -> Mapping[str, Any]:
    for keyword in options.keys() - KEYWORDS:
        raise unknown_keyword("view", keyword, KEYWORDS)
    if not isinstance(options.get("scene"), Scene | None):
        raise TypeError(f"view needs a crocket.Scene, not a {type(options['scene']).__name__}")
    given = {keyword: value for keyword, value in options.items() if value is not None}
    as_rows = with_implied("collision_distance", (), given)
    return {keyword: value for keyword, value in as_rows.items() if value is not None}


def _held_meshes(options: Mapping[str, Any]) -> list[list[Shape]]:
    """By holding frame. They are only shown: what is checked is the spheres that cover them."""
    held: Any = options.get("held")
    has_axis = isinstance(held, list) and not isinstance(options.get("attach"), str)
    by_frame = [own if isinstance(own, list) else [own] for own in (held if has_axis else [held])]
    return [[held_mesh_shape(each) for each in own if isinstance(each, Mesh)] for own in by_frame]


class Motion:
    def __init__(self, robot: Robot, q: Any, given: Mapping[str, Any]) -> None:
        self.robot, options = robot, _checked(given)
        self.held_meshes = dict(enumerate(_held_meshes(given)))
        q = np.array(on_host(q), np.float64)
        name, width = self._coordinates()
        if q.shape[-1:] != (width,):
            raise ValueError(f"view: {name} has the shape {q.shape}, and needs (..., {width})")
        attach = options.get("attach", ())
        self.holding_frames = [attach] if isinstance(attach, str) else list(attach)
        self.scene: Scene = options.get("scene", Scene())
        self._measure(q, options)
        self._spread(q, options)
        self.obstacles: dict[int, list[Obstacle]] = {
            int(index): self.scene.obstacles(index)
            for index in np.unique(self._inputs["scene_index"])
            if 0 <= index < len(self.scene)
        }

    def __len__(self) -> int:
        return prod(self._batch)

    def _coordinates(self) -> tuple[str, int]:
        """Their keyword, and their number."""
        return "q", self.robot.n_q

    def _measure(self, q: Numbers, options: Mapping[str, Any]) -> None:
        """A robot without spheres can still be looked at."""
        self._distances, self.why_unchecked = None, ""
        try:
            self._distances = self.robot.collision_distance(q, closest=True, **options)
        except UnsupportedError as problem:
            self.why_unchecked = str(problem)
            warn(f"collisions are not checked: {problem}")

    def _spread(self, q: Numbers, options: Mapping[str, Any]) -> None:
        """Gives every input the same batch axes, without copying."""
        inputs = {"q": (q, 1), "scene_index": (np.asarray(options.get("scene_index", 0)), 0)}
        for name in _CARRIED.keys() & options.keys():
            rows = np.asarray(options[name], np.float64)
            is_stacked = rows.ndim > 2 and not isinstance(options.get("attach"), str)
            inputs[name] = rows if is_stacked else rows[..., None, :, :], 3
        batches = [array.shape[: array.ndim - rank] for array, rank in inputs.values()]
        measured = self._distances.env_distance.shape if self._distances else ()
        self._batch = np.broadcast_shapes(*batches, measured)
        if not len(self):
            raise ValueError("view needs at least one configuration")
        self._inputs = {
            name: np.broadcast_to(array, self._batch + array.shape[array.ndim - rank :])
            for name, (array, rank) in inputs.items()
        }

    def _input(self, name: str, index: int) -> Any:
        return self._inputs[name][np.unravel_index(index, self._batch)]

    def scene_index(self, index: int) -> int:
        return int(self._input("scene_index", index))

    def poses(self, index: int) -> Numbers:
        """qw qx qy qz x y z of each link, and then of each holding frame."""
        q = self._input("q", index)
        poses = [
            self.robot.frame_poses(q, frame=frames, rotation="quaternion").reshape(-1, 7)
            for frames in [None, *([self.holding_frames] if self.holding_frames else [])]
        ]
        return np.concatenate(poses)

    def carried(self, index: int) -> list[tuple[int, Shape]]:
        """Each holding frame's place among them, and a shape on it, as the pairs number those."""
        frames = len(self.holding_frames)
        return [
            (frame, shape_of(row))
            for name, shape_of in _CARRIED.items()
            if name in self._inputs
            for rows in [self._input(name, index)]
            for frame, own in enumerate(np.broadcast_to(rows, (frames, *rows.shape[1:])))
            for row in own
        ]

    def nearest(self, index: int) -> list[Nearest]:
        """To the scene, and within the robot; or nothing, if collisions are not checked."""
        if (found := self._distances) is None:
            return []
        place = np.unravel_index(index, self._batch)
        results = (found.env_distance, found.env_pair), (found.self_distance, found.self_pair)
        return [Nearest(float(far[place]), tuple(pair[place].tolist())) for far, pair in results]

    def not_free(self) -> Numbers:
        """The indices of the configurations that collide or are invalid."""
        if (found := self._distances) is None:
            return np.zeros(0, int)
        return np.flatnonzero(~((found.env_distance >= 0) & (found.self_distance >= 0)))
