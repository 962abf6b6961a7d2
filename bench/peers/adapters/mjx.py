"""MuJoCo's MJX, on JAX."""

from typing import Any

import jax
import jax.numpy as jnp
import mujoco
from mujoco import mjx
from mujoco.mjx._src.smooth import solve_m

from ..model import Model
from .jax_dynamics import JaxDynamics
from .ordering import Ordering


class Runner(JaxDynamics):
    def __init__(self, model: Model, on_gpu: bool) -> None:
        super().__init__(model, on_gpu)
        spec = mujoco.MjSpec.from_string(model.bare_urdf())
        spec.compiler.fusestatic = True
        spec.compiler.boundmass = 1e-12  # Fusing drops the inertia of a link that has no mass.
        spec.option.jacobian = mujoco.mjtJacobian.mjJAC_DENSE
        spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
        if model.floating:
            spec.worldbody.first_body().add_freejoint()
        host = spec.compile()
        joints = [host.joint(index).name for index in range(model.floating, host.njnt)]
        self.ordering = Ordering(model, joints)
        self.body = int(host.joint(model.frame_parent).bodyid[0])
        self.robot = mjx.put_model(host, impl="jax")
        self.blank = mjx.make_data(host, impl="jax")

    def placed(self, q: jax.Array) -> Any:
        return mjx.com_pos(self.robot, mjx.kinematics(self.robot, self.blank.replace(qpos=q)))

    def moving(self, q: jax.Array, qd: jax.Array) -> Any:
        return mjx.com_vel(self.robot, self.placed(q).replace(qvel=qd))

    def frame(self, data: Any) -> Any:
        body = jnp.column_stack([data.xmat[self.body], data.xpos[self.body]])
        return body @ self.model.frame_offset

    def pose(self, q: jax.Array) -> Any:
        return self.frame(self.placed(q))  # XLA drops the stages that no output needs.

    def jacobian(self, q: jax.Array) -> Any:
        data = self.placed(q)
        return jnp.hstack(mjx.jac(self.robot, data, self.frame(data)[:, 3], self.body)).T

    def rnea(self, q: jax.Array, qd: jax.Array, qdd: jax.Array) -> Any:
        return mjx.rne(self.robot, self.moving(q, qd).replace(qacc=qdd), flg_acc=True).qfrc_bias

    def crba(self, q: jax.Array) -> Any:
        return mjx.full_m(self.robot, mjx.crb(self.robot, self.placed(q)))

    def aba(self, q: jax.Array, qd: jax.Array, tau: jax.Array) -> Any:
        data = mjx.rne(self.robot, self.moving(q, qd))
        data = mjx.factor_m(self.robot, mjx.crb(self.robot, data))
        # `fwd_acceleration` would add the applied forces of every body, which are zero.
        return solve_m(self.robot, data, tau - data.qfrc_bias)
