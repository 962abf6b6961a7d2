"""A robot's files, and its Pinocchio model, whose conventions the whole benchmark uses."""

import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pinocchio as pin
from numpy.typing import NDArray

from .cases import ROBOTS

Floats = NDArray[np.floating]
Arrays = dict[str, Floats]
Rows = NDArray[np.intp]


class Model:
    def __init__(self, data: Path, name: str, spheres: bool = False) -> None:
        robot = ROBOTS[name]
        self.name, self.frame, self.floating = name, robot.frame, robot.floating
        self.urdf = data / "robots" / (robot.spheres_urdf if spheres else f"{name}.urdf")
        self.srdf = data / "robots" / f"{name}.srdf"
        self.scene = data / "workloads" / f"{name}.boxes.json"
        self.targets = data / "workloads" / f"{name}.ik.json"

        base = [pin.JointModelFreeFlyer()] if self.floating else []
        self.pin = pin.buildModelFromUrdf(str(self.urdf), *base)
        self.n_q: int = self.pin.nq
        self.n_v: int = self.pin.nv
        self.base_q, self.base_v = (7, 6) if self.floating else (0, 0)
        self.joints: list[str] = list(self.pin.names)[1 + len(base) :]
        self.lower: Floats = np.array(self.pin.lowerPositionLimit[self.base_q :])
        self.upper: Floats = np.array(self.pin.upperPositionLimit[self.base_q :])

        self.frame_id: int = self.pin.getFrameId(self.frame, pin.BODY)
        frame = self.pin.frames[self.frame_id]
        self.frame_parent: str = self.pin.names[frame.parentJoint]
        self.frame_offset: Floats = np.array(frame.placement.homogeneous)

    def frame_fixed_joint(self) -> str:
        joint = ET.parse(self.urdf).find(f"joint/child[@link='{self.frame}']/..")
        if joint is None:
            raise ValueError(f"{self.urdf.name} has no joint that carries {self.frame}")
        return joint.attrib["name"]

    def bare_urdf(self) -> str:
        """Without the geometry, whose mesh files some libraries insist on loading."""
        root = ET.parse(self.urdf).getroot()
        for element in list(root):
            if element.tag not in ("link", "joint"):
                root.remove(element)
        for link in root.findall("link"):
            for shape in link.findall("visual") + link.findall("collision"):
                link.remove(shape)
        return ET.tostring(root, encoding="unicode")
