"""The right answers, from Pinocchio in float64."""

import json
import xml.etree.ElementTree as ET

import numpy as np
import pinocchio as pin
from scipy.spatial.transform import Rotation

from .model import Arrays, Floats, Model


def rotations(wxyz: Floats) -> Floats:
    return np.asarray(Rotation.from_quat(wxyz, scalar_first=True).as_matrix())


def symmetric(upper: Floats) -> Floats:
    return np.triu(upper) + np.triu(upper, 1).swapaxes(-1, -2)


def answers(model: Model, work: str, inputs: Arrays) -> Arrays:
    """A pose is the 3 x 4 matrix of rotation and translation."""
    robot, data = model.pin, model.pin.createData()

    def solve(q: Floats, *rest: Floats) -> Arrays:
        q = pin.normalize(robot, q)
        if work == "rnea":
            return {"tau": pin.rnea(robot, data, q, *rest)}
        if work == "aba":
            return {"qdd": pin.aba(robot, data, q, *rest)}
        if work == "crba":
            return {"M": symmetric(pin.crba(robot, data, q))}
        if work == "rnea_derivatives":
            by_q, by_qd, _ = pin.computeRNEADerivatives(robot, data, q, *rest)
            return {"dtau_dq": by_q, "dtau_dqd": by_qd}
        if work == "aba_derivatives":
            by_q, by_qd, by_tau = pin.computeABADerivatives(robot, data, q, *rest)
            return {"dqdd_dq": by_q, "dqdd_dqd": by_qd, "dqdd_dtau": symmetric(by_tau)}
        jacobian = pin.computeFrameJacobian(robot, data, q, model.frame_id, pin.LOCAL_WORLD_ALIGNED)
        pin.framesForwardKinematics(robot, data, q)
        return {"pose": data.oMf[model.frame_id].homogeneous[:3], "jacobian": jacobian}

    # Pinocchio returns views of its work space, which the next problem overwrites.
    solved = [
        {name: np.array(value) for name, value in solve(*problem).items()}
        for problem in zip(*(given.astype(float) for given in inputs.values()), strict=True)
    ]
    return {name: np.stack([one[name] for one in solved]) for name in solved[0]}


def boxes(model: Model) -> tuple[Floats, Floats, Floats]:
    """The scene's centres, rotations and half extents."""
    listed = json.loads(model.scene.read_text())["obstacles"]
    obstacles = [{"quaternion": (1, 0, 0, 0), **box} for box in listed]
    centres, turns, halves = (
        np.array([box[key] for box in obstacles])
        for key in ("position", "quaternion", "half_extents")
    )
    return centres, rotations(turns), halves


def clearances(model: Model, configurations: Floats) -> Floats:
    """The least gap from a sphere to a box, or to a sphere that the SRDF lets it hit."""
    robot, data = model.pin, model.pin.createData()
    links, placements, sizes = [], [], []
    for link in ET.parse(model.urdf).findall("link"):
        for shape in link.findall("collision"):
            sphere, origin = shape.find("geometry/sphere"), shape.find("origin")
            if sphere is not None:
                offset = "0 0 0" if origin is None else origin.get("xyz", "0 0 0")
                frame = robot.frames[robot.getFrameId(link.attrib["name"], pin.BODY)]
                centre = frame.placement.act(np.array(offset.split(), float))
                links.append(link.attrib["name"])
                placements.append((frame.parentJoint, np.append(centre, 1)))
                sizes.append(float(sphere.attrib["radius"]))
    bodies, local = (np.array(part) for part in zip(*placements, strict=True))
    radii = np.array(sizes)

    ignored = [
        {entry.get("link1"), entry.get("link2")}
        for entry in ET.parse(model.srdf).findall("disable_collisions")
    ]
    first, second = np.transpose(
        [
            (i, j)
            for i, j in zip(*np.triu_indices(len(links)), strict=True)
            if bodies[i] != bodies[j] and {links[i], links[j]} not in ignored
        ]
    )
    box_centres, box_turns, halves = boxes(model)

    def clearance(q: Floats) -> float:
        pin.forwardKinematics(robot, data, q)
        world = np.array([placement.homogeneous[:3] for placement in data.oMi])
        centres = np.einsum("sij,sj->si", world[bodies], local)
        apart = np.linalg.norm(centres[first] - centres[second], axis=1)
        in_box = np.einsum("bij,sbi->sbj", box_turns, centres[:, None] - box_centres)
        outside = np.linalg.norm(np.maximum(abs(in_box) - halves, 0), axis=2).min(axis=1)
        return float(min((apart - radii[first] - radii[second]).min(), (outside - radii).min()))

    return np.array([clearance(q) for q in configurations.astype(float)])
