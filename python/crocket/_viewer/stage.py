"""The 3D view: a robot among its obstacles, at one configuration of a motion."""

from collections import defaultdict
from itertools import chain
from typing import Any

import numpy as np
import viser
from viser.transforms import SO3

from crocket._viewer import palette
from crocket._viewer.geometry import Numbers, Shape
from crocket._viewer.layer import Layer
from crocket._viewer.links import Folders, link_spheres, link_visuals
from crocket._viewer.motion import Motion
from crocket._viewer.report import Report
from crocket._viewer.shapes import ObstacleShapes
from crocket.robot import Robot

Marks = defaultdict[Layer, dict[int, palette.Paint]]


def _bounds(motion: Motion) -> tuple[Numbers, float]:
    """The centre and the radius of a ball that the links keep near."""
    samples = np.unique(np.linspace(0, len(motion) - 1, 16).astype(int))
    places = np.concatenate([motion.poses(index)[:, 4:] for index in samples])
    places = places[np.isfinite(places).all(1)]
    if not len(places):
        return np.zeros(3), 1.0
    low, high = places.min(0), places.max(0)
    return (low + high) / 2, max(float(np.linalg.norm(high - low)) / 2, 0.1)


class Flag:
    """A label on a pole, so that it does not hide what it names."""

    def __init__(self, scene: viser.SceneApi, path: str) -> None:
        self.foot = scene.add_frame(path, show_axes=False, visible=False)
        self.label = scene.add_label(f"{path}/label", "", anchor="bottom-center")
        self._pole = scene.add_line_segments(
            f"{path}/pole",
            np.zeros((1, 2, 3)),
            palette.HIT.color,
            thickness=2,
            thickness_units="screen",
        )

    def plant(self, place: Numbers, height: float, text: str) -> None:
        self._pole.points = np.array([[(0, 0, 0), (0, 0, height)]], np.float32)
        self.label.text, self.label.position = text, (0, 0, height)
        self.foot.position, self.foot.visible = place, True

    def hide(self) -> None:
        self.foot.visible = False


class Stage:
    def __init__(self, server: viser.ViserServer, robot: Robot, package_paths: Folders) -> None:
        self._server, self._scene, self._link_count = server, server.scene, len(robot.link_names)
        self._scene.configure_default_lights(cast_shadow=False)
        self._root = self._scene.add_frame("/robot", show_axes=False)
        self._frames: dict[int, viser.FrameHandle] = {}
        visuals = link_visuals(robot, package_paths)
        self._looks = {link: self._layer(link, shapes) for link, shapes in visuals.items()}
        self._spheres: dict[int, Layer] = {}
        self._places: dict[int, tuple[int, int, Shape]] = {}  # its link, and its place there
        for link, spheres in link_spheres(robot, bool(visuals)).items():
            self._spheres[link] = self._layer(link, list(spheres.values()))
            self._places |= {n: (link, i, each) for i, (n, each) in enumerate(spheres.items())}
        self._carried: list[Layer] = []
        self._obstacles = Layer(self._scene, "/obstacles")
        self._flags = [Flag(self._scene, f"/pair {n}") for n in range(2)]
        self.groups = {
            "Links": list(self._looks.values()),
            "Spheres": list(self._spheres.values()),
            "Obstacles": [self._obstacles],
        }

    def _layer(self, frame: int, shapes: list[Shape]) -> Layer:
        """`frame` is a row of the motion's poses."""
        if frame not in self._frames:
            self._frames[frame] = self._scene.add_frame(f"/robot/{frame}", show_axes=False)
        return Layer(self._scene, self._frames[frame].name, shapes)

    def load(self, motion: Motion, index: int) -> None:
        """If it fails, the view stays as it was."""
        center, radius = _bounds(motion)
        shapes = ObstacleShapes(motion.scene, center, 3 * radius)
        self._scenes = {n: list(map(shapes.of, each)) for n, each in motion.obstacles.items()}
        self._motion, self.center, self.radius = motion, center, radius
        while len(self._carried) < len(motion.holding_frames):
            self._carried.append(self._layer(self._link_count + len(self._carried), []))
        self.show(index)
        for layer in (self._obstacles, *self._carried):
            layer.drop_unused()

    def aim_camera(self) -> None:
        camera = self._server.initial_camera
        camera.fov, camera.look_at = 0.7, self.center
        camera.position = self.center + self.radius * np.array([2.6, -2.6, 1.7])

    def show(self, index: int) -> Report:
        poses, carried = self._motion.poses(index), self._motion.carried(index)
        report = Report(self._motion, index, [frame for frame, _ in carried])
        with self._server.atomic():
            self._move(poses)
            self._obstacles.shapes = self._scenes.get(self._motion.scene_index(index), ())
            for frame, layer in enumerate(self._carried):  # each has all the numbers
                own = [s if f == frame else s._replace(pieces=[]) for f, s in carried]
                layer.shapes = own + self._motion.held_meshes.get(frame, [])
            marks = self._mark(report, poses, carried)
            for layer in chain(*self.groups.values(), self._carried):
                layer.draw(marks[layer])
        return report

    def _move(self, poses: Numbers) -> None:
        self._root.visible = bool(np.isfinite(poses).all())
        for row, frame in self._frames.items():
            if self._root.visible and row < len(poses):
                frame.wxyz, frame.position = poses[row, :4], poses[row, 4:]

    def _mark(self, report: Report, poses: Numbers, carried: list[tuple[int, Shape]]) -> Marks:
        marks: Marks = defaultdict(dict)
        for is_self, flag in zip((False, True), self._flags, strict=True):
            if not (report.hits and report.hits[is_self]):
                flag.hide()
                continue
            first, second = report.nearest[is_self].pair
            row, shape = self._mark_part(marks, first, carried)
            if is_self:
                self._mark_part(marks, second, carried)
            else:
                marks[self._obstacles][second] = palette.HIT_OBSTACLE
            height = self.radius * (0.8 if is_self else 0.5)
            flag.plant(_in_world(poses[row], shape), height, report.pair(is_self))
        return marks

    def _mark_part(
        self, marks: Marks, number: int, carried: list[tuple[int, Shape]]
    ) -> tuple[int, Shape]:
        """A sphere or a carried shape. Gives the row of its frame's pose, and the shape."""
        if number in self._places:
            link, place, shape = self._places[number]
            for layer in filter(None, (self._spheres[link], self._looks.get(link))):
                tint = dict.fromkeys(range(len(layer.shapes)), palette.HIT_LINK)
                marks[layer] = tint | marks[layer]  # the other pair may be on this link too
            marks[self._spheres[link]][place] = palette.HIT
            return link, shape
        place = number - len(self._motion.robot.collider_links)
        frame, shape = carried[place]
        marks[self._carried[frame]][place] = palette.HIT
        return self._link_count + frame, shape


def _in_world(pose: Numbers, shape: Shape) -> Any:
    return pose[4:] + SO3(pose[:4]).apply(np.asarray(shape.pieces[0].position, float))
