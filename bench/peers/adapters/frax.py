"""frax, on JAX."""

import tempfile
from typing import Any

import frax
import jax
import jax.numpy as jnp
import numpy as np

from ..model import Model
from .jax_dynamics import JaxDynamics
from .ordering import Ordering

UPWARD_ACCELERATION = (0, 0, 9.81, 0, 0, 0)


class Runner(JaxDynamics):
    def __init__(self, model: Model, on_gpu: bool) -> None:
        super().__init__(model, on_gpu)
        with tempfile.NamedTemporaryFile("w", suffix=".urdf") as file:
            file.write(model.bare_urdf())
            file.flush()
            base = "quaternion" if model.floating else None
            self.robot = frax.Robot(file.name, floating_base=base)
        self.ordering = Ordering(model, self.robot.joint_names[model.base_v :])
        self.parent = self.robot.joint_name_to_index[model.frame_parent]

    # Its classes for arms, humanoids and quadrupeds make their frames from these same two calls.
    def pose(self, q: jax.Array) -> Any:
        joints = self.robot.joint_to_world_transforms(q)
        return self.robot._frame_transform(joints, self.model.frame_offset, self.parent)[:3]

    def jacobian(self, q: jax.Array) -> Any:
        joints = self.robot.joint_to_world_transforms(q)
        chain = np.flatnonzero(self.robot.ancestor_mask[self.parent])
        return self.robot._frame_jacobian(joints, self.model.frame_offset, chain)

    def rnea(self, q: jax.Array, qd: jax.Array, qdd: jax.Array) -> Any:
        return self.robot.rnea(q, qd, qdd, jnp.array(UPWARD_ACCELERATION), None)

    def crba(self, q: jax.Array) -> Any:
        return self.robot.mass_matrix(q)

    def aba(self, q: jax.Array, qd: jax.Array, tau: jax.Array) -> Any:
        return self.robot.forward_dynamics(q, qd, tau, None)
