"""The inputs. They depend only on the robot, the work and the batch size."""

import json

import numpy as np
import pinocchio as pin

from .cases import MOST_ROWS_CHECKED, WORK
from .model import Arrays, Floats, Model, Rows


def draw(model: Model, work: str, batch: int) -> Arrays:
    random = np.random.default_rng(batch)

    def within_one(width: int) -> Floats:
        return random.random((batch, width), np.float32) * 2 - 1

    def configurations() -> Floats:
        q = within_one(model.n_q)
        q[:, model.base_q :] *= (model.upper - model.lower) / 2
        q[:, model.base_q :] += (model.upper + model.lower) / 2
        if model.floating:
            q[:, 3:7] /= np.linalg.norm(q[:, 3:7], axis=1, keepdims=True)
        return q

    def torques() -> Floats:
        # In proportion to the inertia, or else a finger's acceleration would hide every error.
        inertia = np.diag(pin.crba(model.pin, model.pin.createData(), pin.neutral(model.pin)))
        return np.asarray(within_one(model.n_v) * 10 * inertia, np.float32)

    def targets() -> Floats:
        listed = np.array(json.loads(model.targets.read_text())["target"], np.float32)
        return np.resize(listed, (batch, listed.shape[1]))

    special = {"q": configurations, "tau": torques, "target": targets}
    return {name: special.get(name, lambda: within_one(model.n_v))() for name in WORK[work].inputs}


def rows_to_check(batch: int) -> Rows:
    """All of a small batch, and otherwise an even spread from the first to the last."""
    return np.linspace(0, batch - 1, min(batch, MOST_ROWS_CHECKED)).round().astype(np.intp)
