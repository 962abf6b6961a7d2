"""What a robot's cell adds to its URDF: a place for the base, mounts, tool frames and limits."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias, TypedDict

from crocket.results import Vector


@dataclass(frozen=True)
class Pose:
    """A position, and a rotation in one of two spellings."""

    position: Vector = (0.0, 0.0, 0.0)
    """x y z, in metres."""
    _: KW_ONLY
    rpy: Vector | None = None
    """Roll, pitch and yaw, as in URDF."""
    quaternion: Vector | None = None
    """w x y z, of any length but zero."""


PoseLike: TypeAlias = Pose | Sequence[Any] | Vector
"""A `Pose`; x y z; the 7 numbers of an IK target; the 12 of `frame_poses`; or a 4 x 4 matrix."""


@dataclass(frozen=True)
class Mount:
    """Another robot, such as a gripper or a second arm, whose root link is fixed on a frame."""

    urdf: str | os.PathLike[str]
    """A file, or its text."""
    on: str
    """A frame of the robot, of another mount or of a tool; or "world"."""
    pose: PoseLike | None = None
    """Of its root link in that frame."""
    _: KW_ONLY
    prefix: str = ""
    """For the names of its links and joints."""
    srdf: str | os.PathLike[str] | None = None
    """Its own, as a file or its text, whose names have no prefix."""


@dataclass(frozen=True)
class Tool:
    """A further frame, such as a tool's centre point."""

    name: str
    on: str
    """As a mount's."""
    pose: PoseLike | None = None
    """In the frame `on`."""


class CellOptions(TypedDict, total=False):
    base: PoseLike | None
    """The root link's pose in the world."""
    mounts: Sequence[Mount] | None
    """Other robots that are fixed on this one, such as a gripper."""
    tools: Sequence[Tool] | None
    """Further frames, such as a tool's centre point."""
    limits: Mapping[str, tuple[float | None, float | None]] | None
    """Narrower (lower, upper) by joint. None leaves that end as it is."""
    velocity_limits: Mapping[str, float] | None
    """Tighter limits of speed, by joint."""
    effort_limits: Mapping[str, float] | None
    """Tighter limits of effort, by joint."""


class RobotOptions(CellOptions, total=False):
    srdf: str | os.PathLike[str] | None
    """A file, or its text, with the pairs of links that self collision leaves out. With one,
    `ik_solve` avoids self collision unless `collision_free=False`."""
    floating_base: bool
    """Let the root link move freely. q then starts with x y z qx qy qz qw."""
    joint_order: str | Sequence[str] | None
    """The coordinates' order: "grid" (a URDF's default), "pinocchio", "file" (an MJCF's), or the
    joints' names."""
    lock: Mapping[str, float] | None
    """Joints to fix, and their positions."""
    gravity: Vector | None
    """By default (0, 0, -9.81), or an MJCF's own."""
