"""examples/palletize.py, whose motions are judged by the corners of the carton that they carry."""

import itertools
import runpy

import numpy as np
import pytest

import crocket
from common import ROBOTS, ROOT

HALF = np.array([0.15, 0.2, 0.125])
CORNERS = HALF * np.array(list(itertools.product((-1, 1), repeat=3))) + (0, 0, 0.125)


@pytest.mark.filterwarnings("ignore:where no SRDF decides")
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_all_cartons_reach_their_places_without_touching(device):
    example = runpy.run_path(str(ROOT / "examples" / "palletize.py"))
    robot = example["build_cell"](ROBOTS / "ur5_spheres.urdf", ROBOTS / "ur5.srdf", "tool0")
    paths, is_good = (x.cpu().numpy() for x in example["plan"](robot, device))
    centers = np.array(example["carton_centers"]())
    assert len(centers) == 24 and is_good.any(1).all()

    for k, center in enumerate(centers):
        path = paths[k, is_good[k].argmax()].astype(float)
        q = np.linspace(path[:-1], path[1:], 20, axis=1).reshape(-1, robot.n_q)
        position, rotation = crocket.split_pose(robot.frame_poses(q, frame="tcp"))
        corners = position[:, None] + CORNERS @ rotation.transpose(0, 2, 1)
        low, high = corners.min(1), corners.max(1)
        assert np.abs((low[0] + high[0]) / 2 - center - (0, 0, 0.002)).max() < 5e-4
        assert low[-1, 2] > center[2] + HALF[2] and low[:, 2].min() > 0.144
        for other in centers[:k]:
            assert np.maximum(low - other - HALF, other - HALF - high).max(1).min() > 0
            beyond = np.maximum(np.abs(robot.sphere_centers(q) - other) - HALF, 0)
            assert (np.linalg.norm(beyond, axis=-1) > robot.sphere_radii).all()
