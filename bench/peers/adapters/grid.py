"""What GRiD's two adapters share: its build options, and the layout of its outputs."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from .. import reference
from ..cases import WORK
from ..model import Arrays, Floats, Model

# The work that each does. The order is that of the enumeration in grid_header.cu.
ALGORITHMS = {
    "end_effector_pose": "pose",
    "end_effector_pose_gradient": "jacobian",
    "frame_jacobian": "jacobian",
    "inverse_dynamics": "rnea",
    "crba": "crba",
    "aba": "aba",
    "forward_dynamics": "aba",
    "inverse_dynamics_gradient": "rnea_derivatives",
    "forward_dynamics_gradient": "aba_derivatives",
}
BLOCK_SIZES = (32, 64, 96, 128, 192, 256, 352, 512)


def build_options(model: Model) -> dict[str, Any]:
    return {
        "floating_base": model.floating,
        "ee_joint_names": [model.frame_fixed_joint()],
        "algorithm_list": list(ALGORITHMS),
        "enable_mujoco_kernels": False,
    }


def build_name(model: Model, *sources: Path) -> str:
    """GRiD loads a library by name, wherever it was built, so the name covers its inputs."""
    contents = [path.read_bytes() for path in (model.urdf, *sources)]
    digest = hashlib.sha256(repr((contents, build_options(model))).encode())
    return f"{model.name}-{digest.hexdigest()[:12]}"


def most_blocks(model: Model) -> int:
    """Each has work space of its own, 2.8 MB for the G1. Fewer than 4096 of those run at once."""
    return 16384 if model.n_v < 32 else 4096


def moving_joints(model: Model, names: list[str]) -> list[str]:
    return names[1:] if model.floating else names


def decode(model: Model, algorithm: str, raw: Floats, q: Floats) -> Arrays:
    """The joints stay in GRiD's order. `q` is in the reference's."""
    work, n, count = ALGORITHMS[algorithm], model.n_v, len(raw)
    names = WORK[work].outputs
    raw = raw.reshape(count, -1)
    if work == "pose":
        turns = Rotation.from_euler("xyz", np.nan_to_num(raw[:, 3:])).as_matrix()
        return {"pose": np.concatenate([turns, raw[:, :3, None]], axis=2)}
    if work == "jacobian":
        columns = raw.reshape(count, n, 6).astype(float)
        return {"jacobian": at_the_frame(model, algorithm, columns, q).swapaxes(1, 2)}
    if work in ("rnea", "aba"):
        return {names[0]: raw[:, :n]}
    matrices = raw.reshape(count, len(names), n, n).swapaxes(2, 3)
    return {name: matrices[:, index] for index, name in enumerate(names)}


def at_the_frame(model: Model, algorithm: str, columns: Floats, q: Floats) -> Floats:
    """Neither of GRiD's Jacobians is quite the geometric one of the frame, but both count as it."""
    turns = reference.answers(model, "pose", {"q": q})["pose"][:, :, :3]
    linear, angular = columns[..., :3], columns[..., 3:]
    if algorithm == "frame_jacobian":  # It is that of the last moving joint.
        offset = model.frame_offset
        arm = turns @ (offset[:3, :3].T @ offset[:3, 3])
        linear = linear + np.cross(angular, arm[:, None])
    else:  # It has the rates of roll, pitch and yaw.
        roll_axis, yaw_axis = turns[:, :, 0], np.broadcast_to([0.0, 0.0, 1.0], (len(q), 3))
        pitch_axis = np.cross(yaw_axis, roll_axis)
        pitch_axis /= np.linalg.norm(pitch_axis, axis=1, keepdims=True)
        angular = angular @ np.stack([roll_axis, pitch_axis, yaw_axis], axis=1)
    return np.concatenate([linear, angular], axis=2)
