"""States of `simulate`, which have MuJoCo's coordinates."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from viser.transforms import SE3, SO3

from crocket._viewer.geometry import Numbers
from crocket._viewer.motion import Motion
from crocket.mechanism import Mechanism
from crocket.robot import Robot

FREE, BALL, SLIDE, HINGE = range(4)  # the values of jnt_type


def _turn(quaternion: Numbers) -> SO3:
    return SO3(quaternion / np.linalg.norm(quaternion))


def _moved(pose: SE3, model: Mechanism, joint: int, qpos: Numbers) -> SE3:
    first, kind = model.jnt_qposadr[joint], model.jnt_type[joint]
    own, anchor = qpos[first:], model.jnt_pos[joint]
    if kind == FREE:
        return SE3.from_rotation_and_translation(_turn(own[3:7]), own[:3])
    step = model.jnt_axis[joint] * (own[0] - model.qpos0[first])
    if kind == SLIDE:
        return pose @ SE3.from_translation(step)
    turn = _turn(own[:4]) if kind == BALL else SO3.exp(step)
    return pose @ SE3.from_rotation_and_translation(turn, anchor - turn @ anchor)


def body_poses(model: Mechanism, qpos: Numbers) -> Numbers:
    """qw qx qy qz x y z of each body. Mocap bodies are where the file has them."""
    poses = [SE3.identity()]
    for body in range(1, len(model.bodies)):
        placement = SE3(np.concatenate([model.body_quat[body], model.body_pos[body]]))
        pose = poses[model.body_parentid[body]] @ placement
        for joint in np.flatnonzero(model.jnt_bodyid == body):
            pose = _moved(pose, model, int(joint), qpos)
        poses.append(pose)
    return np.array([pose.wxyz_xyz for pose in poses])


def collision_options(given: Mapping[str, Any]) -> list[str]:
    """Those that are set, and ask for more than a scene to be drawn."""
    names = given.keys() - {"scene", "scene_index"}
    return sorted(name for name in names if given[name] is not None and given[name] is not False)


class Simulation(Motion):
    """Its `q` is qpos. A link that is no body has no shapes, and gets the last body's pose."""

    def __init__(self, robot: Robot, qpos: Any, given: Mapping[str, Any]) -> None:
        for keyword in collision_options(given):
            raise TypeError(f"view checks no collisions of qpos, so it takes no {keyword}")
        bodies, links = robot.mechanism.bodies, robot.link_names
        names = [*bodies][: len(links)] if robot._model.info.is_mjcf else links
        self._bodies = [bodies[name] for name in names] + [-1] * (len(links) - len(names))
        super().__init__(robot, qpos, given)

    def _coordinates(self) -> tuple[str, int]:
        return "qpos", self.robot.mechanism.nq

    def _measure(self, q: Numbers, options: Mapping[str, Any]) -> None:
        self._distances, self.why_unchecked = None, "It is a state of a simulation."

    def poses(self, index: int) -> Numbers:
        with np.errstate(all="ignore"):  # an invalid state is not drawn
            return body_poses(self.robot.mechanism, self._input("q", index))[self._bodies]
