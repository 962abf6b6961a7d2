"""From a depth image to collision-free inverse kinematics.

    python examples/depth_to_ik.py robots/panda_spheres.urdf --srdf robots/panda.srdf

It renders a table with boxes on it, and the robot itself, as a camera would see them. The image
becomes a grid, and the hand is sent to points above the table. For your own image, add
`--depth FILE.npy --camera FILE.json`. That file has fx, fy, cx, cy, position and quaternion
(w x y z), and an image of integers is in millimetres.
"""

import argparse
import itertools
import json
import xml.etree.ElementTree as ElementTree
from pathlib import Path
from typing import Any

import numpy as np

import crocket

HOME = [0, -0.785, 0, -2.356, 0, 1.571, 0.785]
POINTING_DOWN = (0, 1, 0, 0)

CAMERA: dict[str, Any] = {
    "fx": 525,
    "fy": 525,
    "cx": 319.5,
    "cy": 239.5,
    "position": [0.45, -0.6, 1.2],
    "quaternion": [0.24, -0.97, 0, 0],
}

# The centre and the half extents of the table, and of what stands on it.
BOXES = [
    ((0.55, 0, -0.04), (0.35, 0.5, 0.02)),
    ((0.5, 0.05, 0.1), (0.05, 0.08, 0.12)),
    ((0.65, -0.25, 0.05), (0.08, 0.05, 0.07)),
    ((0.4, 0.3, 0.03), (0.06, 0.06, 0.05)),
]


def render(centers: Any, radii: Any) -> Any:
    """What CAMERA sees of BOXES and of these spheres, in millimetres; 0 where it sees nothing."""
    w, *axis = CAMERA["quaternion"] / np.linalg.norm(CAMERA["quaternion"])
    v, u = np.mgrid[:480, :640]
    rays = np.dstack(
        [(u - CAMERA["cx"]) / CAMERA["fx"], (v - CAMERA["cy"]) / CAMERA["fy"], u * 0 + 1]
    )
    rays += 2 * np.cross(axis, np.cross(axis, rays) + w * rays)
    eye, squares = np.array(CAMERA["position"]), (rays**2).sum(-1)
    depth = np.full(u.shape, np.inf)
    for center, half in BOXES:
        middle, reach = (center - eye) / rays, half / np.abs(rays)
        enters, leaves = (middle - reach).max(-1), (middle + reach).min(-1)
        depth = np.minimum(depth, np.where(enters < leaves, enters, np.inf))
    for center, radius in zip(centers, radii, strict=True):
        middle = rays @ (center - eye) / squares
        inside = middle**2 - ((center - eye) @ (center - eye) - radius**2) / squares
        depth = np.minimum(depth, np.where(inside > 0, middle - np.sqrt(np.abs(inside)), np.inf))
    return np.nan_to_num(1000 * depth, posinf=0).round().astype(np.uint16)


def look(robot: crocket.Robot, q: Any, depth: Any, camera: dict[str, Any]) -> crocket.Scene:
    """A cube of 2 m about the robot, with what the camera saw while the robot was at q."""
    scene = crocket.Scene([crocket.Grid((1, 1, 1), voxel=0.01, position=(0.2, 0, 0.5))])
    image = crocket.DepthImage(
        depth,
        [camera[key] for key in ("fx", "fy", "cx", "cy")],
        pose=[*camera["quaternion"], *camera["position"]],
        unit=1 if depth.dtype.kind == "f" else 0.001,
    )
    crocket.Mapper(scene, robot, padding=0.02).update(image, q=q)
    return scene


def targets() -> Any:
    """A lattice above the table. Some of it is inside the boxes, or hidden behind them."""
    lattice = itertools.product((0.3, 0.4, 0.5, 0.6), np.linspace(-0.3, 0.3, 5), (0.08, 0.3))
    return np.array([(*POINTING_DOWN, *point) for point in lattice])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("urdf", type=Path, help="a Panda with spheres")
    parser.add_argument("--srdf", type=Path)
    parser.add_argument("--frame", default="panda_hand_tcp")
    parser.add_argument("--depth", type=Path)
    parser.add_argument("--camera", type=Path)
    parser.add_argument("--view", action="store_true", help="show the answers in a browser")
    args = parser.parse_args()
    if bool(args.depth) != bool(args.camera):
        parser.error("--depth and --camera go together")
    return args


def main() -> None:
    args = parse_arguments()
    robot = crocket.Robot(args.urdf, srdf=args.srdf)
    home = np.array([*HOME, 0.04][: robot.n_q])
    if args.depth:
        depth, camera = np.load(args.depth), json.loads(args.camera.read_text())
    else:
        radii = [float(s.attrib["radius"]) for s in ElementTree.parse(args.urdf).iter("sphere")]
        depth, camera = render(robot.sphere_centers(home), radii), CAMERA

    scene = look(robot, home, depth, camera)
    gap = robot.collision_distance(home, scene=scene, moving=args.frame).env_distance
    print(f"At home, the robot is at least {gap:.2f} m from what the camera saw.")

    solution = robot.ik_solve(targets(), frame=args.frame, scene=scene)
    is_solved = solution.status == crocket.IkStatus.SOLVED
    blocked = np.sum(solution.status == crocket.IkStatus.IN_COLLISION)
    print(f"{is_solved.sum()} of {len(is_solved)} targets are reached, and {blocked} are blocked.")
    if args.view:
        crocket.view(robot, solution.q[is_solved], scene=scene).wait()


if __name__ == "__main__":
    main()
