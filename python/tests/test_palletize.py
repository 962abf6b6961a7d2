"""examples/palletize.py, whose motions are judged by the corners of the carton that they carry."""

import itertools
import runpy

import numpy as np
import pytest

import crocket
from common import ROBOTS, ROOT

HALF = np.array([0.15, 0.2, 0.125])
CORNERS = HALF * np.array(list(itertools.product((-1, 1), repeat=3))) + (0, 0, 0.125)
RESTING = 2e-4  # how deep a carton may lie in its support


def gap_to(box, corners, axes):
    """At each sample, the widest that separates the carton from a box, among their 15 axes."""
    crossed = np.cross(axes[:, :, None], np.eye(3)).reshape(-1, 9, 3)
    axes = np.concatenate([axes, np.broadcast_to(np.eye(3), axes.shape), crossed], 1)
    lengths = np.maximum(np.linalg.norm(axes, axis=-1), 1e-30)
    along = axes @ (corners - box.position).transpose(0, 2, 1)
    gaps = np.maximum(along.min(-1), -along.max(-1)) - np.abs(axes) @ box.half_extents
    return np.where(lengths > 1e-6, gaps / lengths, -np.inf).max(1)


def assert_clear(robot, q, boxes):
    centers = robot.sphere_centers(q)
    for box in boxes:
        beyond = np.maximum(np.abs(centers - box.position) - box.half_extents, 0)
        assert (np.linalg.norm(beyond, axis=-1) > robot.sphere_radii).all()


@pytest.mark.parametrize(
    ("device", "cartons"),
    [("cpu", [0, 10, 23]), pytest.param("cuda", range(24), marks=pytest.mark.gpu)],
)
def test_the_cartons_reach_their_places_without_touching(device, cartons):
    example = runpy.run_path(str(ROOT / "examples" / "palletize.py"))
    robot = example["build_cell"](ROBOTS / "ur5_spheres.urdf", ROBOTS / "ur5.srdf", "tool0")
    centers, waiting = example["carton_centers"](), example["WAITING"]
    there, back = (
        motions.sample(200).q.cpu().numpy().astype(float)
        for motions in example["plan"](robot, cartons, device)
    )
    assert len(centers) == 24
    assert (there[:, -1] == back[:, 0]).all() and (back[:, -1] == there[0, 0]).all()

    for k, carrying, returning in zip(cartons, there, back, strict=True):
        position, rotation = crocket.split_pose(robot.frame_poses(carrying, frame="tcp"))
        axes = rotation.transpose(0, 2, 1)
        corners = position[:, None] + CORNERS @ axes
        for own, center in (corners[0], waiting), (corners[-1], centers[k]):
            assert np.abs([own.min(0) + HALF - center, own.max(0) - HALF - center]).max() < 5e-4
        assert corners[..., 2].min() > 0 and rotation[:, 2, 2].max() < -np.cos(0.201)
        _, *boxes = example["scene_with"](centers[:k])
        assert min(gap_to(box, corners, axes).min() for box in boxes) > -RESTING
        assert_clear(robot, carrying, boxes)
        assert_clear(robot, returning, example["scene_with"]([*centers[: k + 1], waiting])[1:])
