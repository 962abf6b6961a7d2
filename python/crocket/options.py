"""The keyword arguments of Robot's methods, for type checkers and editors. They are the options of
the commands, with `_` for `-`.

Where either is allowed, Python numbers are folded into the kernel, which is compiled for those
values, and an array is an input, which can differ by problem and by call and has a derivative.
Numbers that keep changing become an input too.
"""

import os
from collections.abc import Sequence
from typing import Literal, TypedDict

from crocket.obstacles import Obstacle
from crocket.results import Array, Values
from crocket.scene import Scene

Names = str | Sequence[str]
"""A sequence gives the ports that go with it one more axis."""

Tier = Literal["thread", "split", "warp", "block"]


class Options(TypedDict, total=False):
    """Of every algorithm. What is left out is tuned."""

    only: Names
    """The outputs to compute. The result is a named tuple of just those, in their usual order."""
    reproducible: bool
    formulation: str
    tier: Tier | Sequence[Tier]
    threads: int
    problems: int
    shared_memory: int
    budget: int
    max_registers: int
    staging: Literal["none", "inputs", "whole", "compact"]
    nvrtc_flags: str


class PoseOptions(Options, total=False):
    rotation: Literal["matrix", "quaternion"]


class InertiaOptions(Options, total=False):
    inertia_link: Names
    inertias: Values
    """(..., 10) for each of those links: mass, centre, and ixx ixy ixz iyy iyz izz."""


class MassOptions(InertiaOptions, total=False):
    armature: Values


class DynamicsOptions(MassOptions, total=False):
    damping: Values | Literal["urdf"]
    force_frame: Names
    f_ext: Values
    """(..., 6) for each of those frames: a force and a torque, in the world's axes."""


class SphereOptions(Options, total=False):
    skip_shapes: bool


class SceneOptions(SphereOptions, total=False):
    scene: Scene | Array | None
    scene_index: Values
    primitives_only: bool
    """Leave out the code for meshes, clouds and grids. A Scene with no room for any implies it."""


class RolloutOptions(DynamicsOptions, SceneOptions, total=False):
    """A scene turns contact on, and `kp` the controller."""

    integrator: Literal["euler", "rk4"]
    contact_link: Names
    stiffness: Values
    dissipation: Values
    friction: Values
    slip_speed: Values
    q_target: Values
    """(..., n_q), or (..., steps, n_q) for a target in each step."""
    pd_per_step: bool
    """Which of those it is, for a batch that is as long as the rollout."""
    kp: Values
    kd: Values


class VariedOptions(TypedDict, total=False):
    """The fields of the model that may differ between worlds. Each has a row for every object of
    its kind, in the order of `Robot.mechanism`, unless `vary` names some."""

    vary: Names
    """Such as "geom_friction:floor". Passing a field implies it for all objects."""
    body_mass: Values
    """The inertia scales with it."""
    body_ipos: Values
    body_inertia: Values
    geom_friction: Values
    pair_friction: Values
    dof_damping: Values
    dof_armature: Values
    dof_frictionloss: Values
    actuator_kp: Values
    actuator_kv: Values
    actuator_gainprm: Values
    actuator_biasprm: Values
    gravity: Values
    terrains: Values
    terrain: Values


class SimulateOptions(Options, VariedOptions, total=False):
    steps: int
    dt: float
    """This and the solver's three options are the file's by default."""
    iterations: Values
    ls_iterations: Values
    tolerance: Values
    scene: Scene | Array | None
    scene_index: Values
    primitives_only: bool
    contacts: int
    """The room for each world's contacts."""
    qacc_warmstart: Values
    """The last call's `qacc_warmstart_next`, or 0 at first."""
    act: Values
    ctrl_per_step: bool
    """ctrl is (..., steps, nu), which implies `steps`."""
    mocap_pos: Values
    mocap_quat: Values
    push: Names
    xfrc_applied: Values
    """(..., 6) for each of those bodies: a force and a torque, in the world's axes."""
    qfrc_applied: Values
    reset: Values
    """Where it is not 0, the world starts from `qpos_reset` and `qvel_reset`."""
    qpos_reset: Values
    qvel_reset: Values
    sensors: bool
    trajectory: bool
    contact_force: Names
    actuator_forces: bool


class CollisionOptions(SceneOptions, total=False):
    srdf: str | os.PathLike[str] | None
    no_self_collision: bool
    touch: Names
    may_touch: Values
    """For each of those links, the groups of obstacles that it may touch, as bits."""
    attach: Names
    attached: Values
    """(..., spheres, 4): the centres and radii of spheres that each such frame carries."""
    held: Values | Obstacle
    """(..., shapes, 11), or obstacles in that frame: what it holds. A Mesh is covered with spheres,
    and the others are checked exactly."""
    holder: Names


class PairOptions(TypedDict, total=False):
    movable_only: bool
    """Leave out the links that are fixed to the world, against the scene."""
    moving: Names
    """Keep only the pairs that the joints which move these frames can move apart."""


class DistanceOptions(CollisionOptions, PairOptions, total=False):
    pass


class MarginOptions(CollisionOptions, total=False):
    margin: Values
    """(..., 2): the distances to keep from the scene, and within the robot."""


class CheckOptions(MarginOptions, PairOptions, total=False):
    pass


class EdgeOptions(CheckOptions, total=False):
    samples: int
    """With this or `resolution`, only samples are checked, and not the whole edge."""
    resolution: Values
    fraction: bool


class TargetOptions(TypedDict, total=False):
    target_format: Literal["quaternion", "pose", "matrix"]
    """qw qx qy qz x y z; the 12 numbers of a pose; or 4 x 4. By default, its shape says which."""


class IkStepOptions(Options, TargetOptions, total=False):
    pos_weight: Values
    ori_weight: Values


class ReachOptions(TypedDict, total=False):
    pos_tol: Values
    ori_tol: Values
    axis_weights: Values
    target_axes: bool
    position_only: bool


class IkOptions(IkStepOptions, ReachOptions, MarginOptions, total=False):
    collision_free: bool
    """A scene implies it. False sets the robot's SRDF aside."""
    q_start: Values
    max_move: Values
    """The furthest that each coordinate may end from `q_start`: one number, or (n_v,)."""
    solutions: int
    distinct: Values
    iterations: Values
    random_seed: Values
    """Always an input, also as a number."""
    seeds: int
    seeding: Literal["random", "descent"]
    refine: bool
    iterations_used: bool


class SearchOptions(TypedDict, total=False):
    iterations: Values
    """The budget of the search."""
    random_seed: Values
    searches: int
    nodes: int
    level: str
    """A frame to keep level, within `max_tilt` radians."""
    max_tilt: Values
    level_axis: Values
    level_direction: Values


class PathOptions(CheckOptions, SearchOptions, total=False):
    iterations_used: bool


class RestOptions(MarginOptions, total=False):
    rest_tol: Values
    """How deep a held object may lie in its support, at either end."""


class LineOptions(RestOptions, TargetOptions, ReachOptions, total=False):
    line_tol: Values
    line_points: int


class LimitOptions(MassOptions, total=False):
    """A limit is one number, or (n_v,)."""

    max_speed: Values
    max_acceleration: Values
    max_jerk: Values
    max_torque: Values | Literal["urdf"]
    speed_frame: Names
    max_tool_speed: Values
    """In m/s, of the origins of those frames."""
    samples: int
    """The rows of `q_traj`. They do not change the motion."""
    optimise_rounds: Values


class TimingOptions(LimitOptions, RestOptions, total=False):
    waypoints: int
    """The path's shape implies it."""
    deviation: Values
    optimise: bool
    collision_free: bool
    """A scene implies it. False sets the robot's SRDF aside."""


class MotionOptions(LimitOptions, LineOptions, SearchOptions, total=False):
    retreat: Values
    """(..., 3): how far the frame moves in a straight line after the start, in metres."""
    approach: Values
    """Likewise before the goal."""
    line_axes: Literal["world", "tool"]
    line_frame: Names
    """The frame for those two, if the goal is a configuration."""
    qd_from: Values
    """For a start that moves. `qdd_from` is then 0 unless it is given."""
    qdd_from: Values
    vias: int
    """The shape of `via` implies it."""
    seeds: int


class KnotOptions(Options, total=False):
    knots: int
    """The knots' shape implies it."""
