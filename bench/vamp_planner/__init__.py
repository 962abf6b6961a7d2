"""VAMP's planner and its checks, on one core, for the Panda that it has built in."""

import ctypes
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import crocket
from bench import vamp_source

MOST_WAYPOINTS = 4096


def _axes(obstacle: crocket.Obstacle) -> Any:
    """As rows."""
    quaternion = np.array(obstacle.quaternion)
    w, x, y, z = quaternion / np.linalg.norm(quaternion)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return (np.eye(3) + 2 * cross @ (w * np.eye(3) + cross)).T


def _shapes(obstacles: Sequence[crocket.Obstacle], cylinders_as_boxes: bool) -> list[Any]:
    boxes, capsules = [], []
    for each in obstacles:
        at, axes = np.array(each.position), _axes(each)
        if isinstance(each, crocket.Box):
            boxes.append(np.hstack([at, *axes, np.array(each.half_extents)]))
        elif isinstance(each, crocket.Cylinder) and cylinders_as_boxes:
            boxes.append(np.hstack([at, *axes, each.radius, each.radius, each.half_length]))
        elif isinstance(each, crocket.Cylinder | crocket.Capsule | crocket.Sphere):
            half = getattr(each, "half_length", 0) * axes[2]
            capsules.append(np.hstack([at + half, at - half, each.radius]))
        else:
            raise SystemExit(f"VAMP is given no obstacle like {each!r}")
    return [np.array(rows, np.float32) for rows in (boxes, capsules)]


class Vamp:
    def __init__(self, root: Path, robot: crocket.Robot) -> None:
        self.name = f"VAMP {vamp_source.version(root)}"
        self._library = library = vamp_source.built(root, Path(__file__).with_name("plan.cc"))
        library.make_scene.restype, library.is_free.restype = ctypes.c_void_p, ctypes.c_bool
        library.joint_name.restype = ctypes.c_char_p
        own = [library.joint_name(ctypes.c_size_t(joint)) for joint in range(robot.n_q + 1)]
        if own != [*(name.encode() for name in robot.joint_names), None]:
            raise SystemExit("VAMP's Panda has other joints than this robot; unset VAMP_SOURCE")

    def _scene(self, obstacles: Sequence[crocket.Obstacle], ends: Sequence[Any]) -> Any:
        """VAMP has no cylinders. As in its scripts, they become capsules, or else boxes where a
        capsule would block an end."""
        for as_boxes in False, True:
            boxes, capsules = _shapes(obstacles, as_boxes)
            scene = ctypes.c_void_p(
                self._library.make_scene(boxes.ctypes, len(boxes), capsules.ctypes, len(capsules))
            )
            if all(self._library.is_free(scene, end.ctypes) for end in ends):
                return scene
        return None

    def checker(self, obstacles: Sequence[crocket.Obstacle], *rows: Any) -> Callable[[], Any]:
        """Checks configurations, or with two arrays edges, in a loop in C++. Rows are float32."""
        scene, free = self._scene(obstacles, []), np.zeros(len(rows[0]), bool)
        check = self._library.check_all if len(rows) == 1 else self._library.check_edges
        arguments = scene, *(array.ctypes for array in rows), len(free), free.ctypes
        return lambda: (check(*arguments), free)[1]

    def plan(
        self, obstacles: Sequence[crocket.Obstacle], start: Any, goal: Any, repeats: int
    ) -> tuple[Any, float]:
        """The waypoints or None, and the median microseconds."""
        ends = [np.ascontiguousarray(end, np.float32) for end in (start, goal)]
        if not (scene := self._scene(obstacles, ends)):
            return None, np.nan
        path, time, times = np.zeros((MOST_WAYPOINTS, len(start)), np.float32), np.zeros(1), []
        for _ in range(repeats):
            count = self._library.plan(
                scene, ends[0].ctypes, ends[1].ctypes, path.ctypes, len(path), time.ctypes
            )
            times.append(time[0])
        return path[:count].copy() if 0 < count <= len(path) else None, float(np.median(times))
