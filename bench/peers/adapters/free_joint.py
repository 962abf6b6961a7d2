"""Translates a floating base between Pinocchio's conventions and MuJoCo's.

MuJoCo puts the quaternion's w first, and has the base's linear velocity, acceleration and force in
world axes. `xp` is NumPy or JAX's version of it; `q` and `qd` are always Pinocchio's.
"""

from types import ModuleType
from typing import Any

Array = Any


def rotated(xp: ModuleType, q: Array, vector: Array, sign: int) -> Array:
    """With its first three elements turned to world axes, or for a sign of -1 from them."""
    axis, linear = sign * q[..., 3:6], vector[..., :3]
    twice = 2 * xp.cross(axis, linear)
    turned = linear + q[..., 6:7] * twice + xp.cross(axis, twice)
    return xp.concatenate([turned, vector[..., 3:]], axis=-1)


def drift(xp: ModuleType, qd: Array) -> Array:
    """What the turning of the base's axes adds to its acceleration."""
    linear = xp.cross(qd[..., 3:6], qd[..., :3])
    return xp.concatenate([linear, xp.zeros_like(qd[..., 3:])], axis=-1)


def inputs_to_mujoco(xp: ModuleType, inputs: dict[str, Array]) -> dict[str, Array]:
    q, converted = inputs["q"], {}
    for name, values in inputs.items():
        if name == "q":
            parts = [q[..., :3], q[..., 6:7], q[..., 3:6], q[..., 7:]]
            converted[name] = xp.concatenate(parts, axis=-1)
        else:
            local = values + drift(xp, inputs["qd"]) if name == "qdd" else values
            converted[name] = rotated(xp, q, local, 1)
    return converted


def output_from_mujoco(xp: ModuleType, name: str, values: Array, q: Array, qd: Array) -> Array:
    if name == "tau":
        return rotated(xp, q, values, -1)
    if name == "qdd":
        return rotated(xp, q, values, -1) - drift(xp, qd)
    if name == "pose":
        return values
    columns_turned = rotated(xp, q[..., None, :], values, -1)
    if name == "jacobian":
        return columns_turned
    return rotated(xp, q[..., None, :], columns_turned.swapaxes(-1, -2), -1).swapaxes(-1, -2)


def first_order_step(xp: ModuleType, q: Array, step: Array) -> Array:
    """For one problem. At a step of zero it has the derivatives of the exponential."""
    axis, w, half_turn = q[3:6], q[6:7], step[3:6] / 2
    change = [
        rotated(xp, q, step, 1)[:3],
        w * half_turn + xp.cross(axis, half_turn),
        -(axis * half_turn).sum(keepdims=True),
        step[6:],
    ]
    return q + xp.concatenate(change)
