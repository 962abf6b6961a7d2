"""A `Pose` as a target."""

from math import cos, sin
from typing import Any

from crocket._bindings.cell import fields_of_pose
from crocket.cell import Pose


def _numbers_of(pose: Pose) -> list[float]:
    """qw qx qy qz x y z"""
    fields = fields_of_pose(pose, "a target")
    (cr, sr), (cp, sp), (cy, sy) = ((cos(x / 2), sin(x / 2)) for x in fields.get("rpy", (0, 0, 0)))
    of_angles = (
        cr * cp * cy + sr * sp * sy,
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
    )
    return [*fields.get("quaternion", of_angles), *fields["position"]]


def _starts_with_pose(value: object) -> bool:
    while isinstance(value, (list, tuple)) and value:
        value = value[0]
    return isinstance(value, Pose)


def as_targets(value: Any) -> Any:
    """A Pose, or lists of them, as numbers. Anything else stays as it is."""
    if not _starts_with_pose(value):
        return value
    return _numbers_of(value) if isinstance(value, Pose) else [as_targets(each) for each in value]
