"""The keywords of Robot's methods, each with its type, its default and its meaning. They are the
options of the commands, with `_` for `-`, and the inputs that those add.

A method names its group, as in `**options: Unpack[IkOptions]`. python/signatures.py spells that out
for editors, type checkers, `help` and the reference. A `bool` is False by default, and any other
keyword is None unless it has a `Default`. test_signatures.py holds all this to the C registry.
"""

import os
from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias, TypedDict

from crocket._signatures import Default
from crocket.cell import Pose
from crocket.obstacles import Obstacle
from crocket.results import Array, Values
from crocket.scene import Scene

Names: TypeAlias = str | Sequence[str]
"""One name, or several. With a sequence, the arrays that go with it have one more axis, even for a
sequence of one name."""

Tier: TypeAlias = Literal["thread", "split", "warp", "block"]
"""A way to share problems among a GPU's threads."""

Poses: TypeAlias = Pose | Sequence[Pose] | Sequence[Sequence[Pose]]
"""A `Pose`, or lists of them."""

Held: TypeAlias = Obstacle | Sequence[Obstacle | Sequence[Obstacle]]
"""An obstacle or a list of them; with a list of frames, either for each frame."""


class Inputs:
    """What a method's own parameter means, unless its docstring says otherwise."""

    q: Values
    """(n_q,): the configuration."""
    qd: Values
    """(n_v,): the velocity."""
    qdd: Values
    """(n_v,): the acceleration."""
    tau: Values
    """(n_v,): the efforts."""
    dt: Values
    """The time step, in seconds."""
    q_from: Values
    """(n_q,): the configuration at the start."""
    q_to: Values
    """(n_q,): the configuration at the end."""
    frame: Names
    """A link, or a joint for its child link; or a list of them."""
    target: Values
    """For each frame, qw qx qy qz x y z (7,), a pose (12,) as `frame_poses` gives it, or a matrix
    (4, 4)."""
    lam: Values
    """The damping."""


# ---- Every algorithm ----


class KernelOptions(TypedDict, total=False):
    """How a kernel is made. What is left out is tuned."""

    reproducible: bool
    """Use one formulation in all tiers, so that the results have the same bits everywhere."""
    formulation: str
    """The way to compute it, such as "parallel". By default, each tier's fastest."""
    tier: Tier | Sequence[Tier]
    """The tiers to allow. By default all."""
    threads: int
    """The block size, up to 1024."""
    problems: int
    """The problems for each warp of the warp tier, the most for each thread of the thread tier, or
    the groups of 32 for each block of the split tier."""
    shared_memory: int
    """The most bytes of shared memory for one block. By default the device's limit."""
    budget: int
    """The most statements in one function of the thread tier. Shorter ones compile sooner."""
    max_registers: int
    """A cap on the registers of a thread, from 16 to 255."""
    staging: Literal["none", "inputs", "whole", "compact"]
    """Which rows pass through shared memory."""
    nvrtc_flags: str
    """More flags for NVRTC, separated by spaces."""


class Options(KernelOptions, total=False):
    only: Names
    """The outputs to compute. The result is a named tuple of just those, in their usual order."""


# ---- Kinematics and dynamics ----


class OriginOptions(Options, total=False):
    origin_joint: Names
    """The joints that take their origin from `origins`. They may be fixed."""
    origins: Values
    """(7,) for each `origin_joint`: qw qx qy qz x y z in its parent link, as `Robot.origins` gives
    them."""


class PoseOptions(OriginOptions, total=False):
    rotation: Annotated[Literal["matrix", "quaternion"], Default("matrix")]
    """With "quaternion", a pose is qw qx qy qz x y z (7,)."""


class InertiaOptions(Options, total=False):
    inertia_link: Names
    """The links that take their inertia from `inertias`."""
    inertias: Values
    """(10,) for each `inertia_link`: mass, centre, and ixx ixy ixz iyy iyz izz."""
    inertia_format: Annotated[Literal["centered", "linear"], Default("centered")]
    """With "linear", `inertias` are the parameters of `Robot.rnea_regressor`: mass, mass times
    centre, and the six about the link's origin."""


class ArmatureOptions(TypedDict, total=False):
    armature: Values
    """The rotors' inertia: one number, or (n_v,)."""


class DampingOptions(TypedDict, total=False):
    damping: Values | Literal["urdf"]
    """Viscous damping: one number, (n_v,), or "urdf" for the file's."""


class ForceOptions(TypedDict, total=False):
    force_frame: Names
    """The frames at which `f_ext` acts."""
    f_ext: Values
    """(6,) for each `force_frame`: a force and a torque, in the world's axes."""


class MassOptions(ArmatureOptions, InertiaOptions, total=False):
    pass


class CentroidOptions(InertiaOptions, OriginOptions, total=False):
    pass


class MassMatrixOptions(MassOptions, OriginOptions, total=False):
    pass


class SecondOrderOptions(DampingOptions, MassMatrixOptions, total=False):
    pass


class DynamicsOptions(ForceOptions, SecondOrderOptions, total=False):
    pass


class RegressorOptions(ForceOptions, DampingOptions, ArmatureOptions, OriginOptions, total=False):
    pass


# ---- Legged control ----

ContactType: TypeAlias = Literal["point", "pose"]
"""What a rigid contact holds: a frame's origin, or its orientation too."""


class RigidOptions(TypedDict, total=False):
    contact_type: Annotated[ContactType | Sequence[ContactType], Default("point")]
    """One type for all frames, or one for each."""
    active: Values
    """An integer for each frame. Its contact is off if that is 0. By default all are on."""


class ContactOptions(RigidOptions, DynamicsOptions, total=False):
    anchor: Values
    """(12,) for each frame: the pose at which it belongs, as `frame_poses` gives it. It needs
    `contact_kp`."""
    contact_kp: Values
    """The Baumgarte gain that pulls each frame toward its `anchor`, in 1/s^2."""
    contact_kd: Annotated[Values, Default(0)]
    """The Baumgarte gain against each frame's velocity, in 1/s."""


class ImpactOptions(RigidOptions, MassMatrixOptions, total=False):
    restitution: Annotated[Values, Default(0)]
    """From 0 to 1: each frame's velocity v becomes -restitution v."""


class QpOptions(Options, total=False):
    iterations: Values
    """The most iterations. By default 4 (n + m) + 32."""
    iterations_used: bool
    """Add the output `iterations_used`."""


# ---- Collision ----


class ShapeOptions(TypedDict, total=False):
    skip_shapes: bool
    """Leave out the robot's collision shapes that are not spheres, and do not refuse them."""


class SphereOptions(ShapeOptions, OriginOptions, total=False):
    pass


class SceneOptions(TypedDict, total=False):
    scene: Scene | Array | None
    """The obstacles, as a `Scene` or its table."""
    scene_index: Values
    """Each problem's set of obstacles, in a scene that has several."""
    primitives_only: bool | None
    """Leave out the code for meshes, clouds and grids. A Scene with no room for any implies it."""


class PosedOptions(OriginOptions, total=False):
    obstacle_poses: Values
    """(obstacles, 7): qw qx qy qz x y z, in place of the poses of the scene's first obstacles. Each
    problem may have its own, and they have gradients."""


class CollisionOptions(SceneOptions, ShapeOptions, total=False):
    srdf: str | os.PathLike[str] | None
    """A file, or its text, with the pairs of links that self collision leaves out. By default the
    robot's."""
    no_self_collision: bool
    """Check no pair of links."""
    touch: Names
    """The links that `may_touch` can let touch obstacles."""
    may_touch: Values
    """An integer for each link of `touch`. If bit g is set, it ignores the obstacles of group g."""
    attach: Names
    """The frames that hold something, which `held` or `attached` gives."""
    held: Values | Held
    """What each frame of `attach` holds: obstacles in that frame, or rows (shapes, 11). A Mesh is
    covered with spheres, and the others are checked exactly."""
    attached: Values
    """(spheres, 4) for each frame of `attach`: the centres and radii of spheres that it holds."""
    holder: Names
    """More links that what is held may touch, such as a hand's fingers."""


class PairOptions(TypedDict, total=False):
    movable_only: bool
    """Leave out the links that are fixed to the world, against the scene."""
    moving: Names
    """Keep only the pairs that the joints which move these frames can move apart."""


class ViewOptions(CollisionOptions, PairOptions, total=False):
    pass


class DistanceOptions(ViewOptions, PosedOptions, total=False):
    pass


class MarginOptions(CollisionOptions, total=False):
    margin: Values
    """(2,): the metres to keep from the scene, and within the robot. One number serves both."""


class CheckOptions(MarginOptions, PairOptions, PosedOptions, total=False):
    pass


class EdgeOptions(CheckOptions, total=False):
    samples: int
    """Check only so many evenly spaced configurations, ends included, and not the whole edge."""
    resolution: Values
    """Check only samples, between two of which no joint moves further than this."""
    fraction: bool
    """Add the output `free_fraction`: how far along each edge it is free."""


# ---- Rollouts and simulation ----


class RolloutOptions(SceneOptions, ShapeOptions, DynamicsOptions, PosedOptions, total=False):
    integrator: Annotated[Literal["euler", "rk4"], Default("euler")]
    """Semi-implicit Euler, or Runge-Kutta of the fourth order."""
    q_target: Values
    """(n_q,) or (steps, n_q): the target of a PD controller, which needs `kp` and `kd` too."""
    kp: Values
    """(n_v,): the controller's stiffness."""
    kd: Values
    """(n_v,): the controller's damping."""
    pd_per_step: bool | None
    """Whether `q_target` has an axis of steps. Its shape implies that, unless that axis is as long
    as the last batch axis."""
    contact_link: Names
    """The links whose spheres press on the `scene`. By default all."""
    stiffness: Annotated[Values, Default(20000)]
    """Of each contact with the `scene`, in N/m."""
    dissipation: Annotated[Values, Default(1)]
    """How a contact's force grows with the speed of approach, in s/m."""
    friction: Annotated[Values, Default(0.8)]
    """A contact's coefficient of friction."""
    slip_speed: Annotated[Values, Default(0.1)]
    """The speed in m/s below which a contact's friction is viscous."""


class VariedOptions(TypedDict, total=False):
    vary: Names
    """The fields of the model that differ between worlds, as in "geom_friction:floor". Passing a
    field alone implies it for all objects of its kind, in the order of `Robot.mechanism`."""
    body_mass: Values
    """Each body's mass. Its inertia scales with it."""
    body_ipos: Values
    """(3,) for each body: its centre of mass in its own frame."""
    body_inertia: Values
    """(3,) for each body: its principal moments."""
    geom_friction: Values
    """(3,) for each geom: its sliding, spinning and rolling friction."""
    pair_friction: Values
    """(3,) for each explicit pair: its sliding, spinning and rolling friction."""
    dof_damping: Values
    """The damping of each degree of freedom."""
    dof_armature: Values
    """The armature of each degree of freedom."""
    dof_frictionloss: Values
    """The dry friction of each degree of freedom."""
    actuator_kp: Values
    """Each position servo's gain."""
    actuator_kv: Values
    """Each position servo's damping, or velocity servo's gain."""
    actuator_gainprm: Values
    """(3,) for each actuator: the first numbers of MuJoCo's field."""
    actuator_biasprm: Values
    """(3,) for each actuator: the first numbers of MuJoCo's field."""
    gravity: Values
    """(3,): the acceleration of gravity."""
    terrains: Values
    """A table, of which each row has the heights of all height fields in turn, from 0 to 1."""
    terrain: Values
    """Each world's row of `terrains`."""


class WorldOptions(SceneOptions, VariedOptions, KernelOptions, total=False):
    steps: Annotated[int, Default(1)]
    """How many steps to take, up to 65536."""
    dt: float
    """The time step, in seconds. By default the file's."""
    iterations: Values
    """The most iterations of the solver in one step. By default the file's."""
    ls_iterations: Values
    """The most iterations of each line search. By default the file's."""
    tolerance: Values
    """The solver stops when it gains less than this. By default the file's."""
    contacts: int
    """The room for each world's contacts, up to 4096. By default it follows from the model."""
    mocap_pos: Values
    """(3,) for each mocap body: its position. It needs `mocap_quat`."""
    mocap_quat: Values
    """(4,) for each mocap body: its quaternion w x y z."""
    push: Names
    """The bodies on which `xfrc_applied` acts."""
    xfrc_applied: Values
    """(6,) for each body of `push`: a force and a torque, in the world's axes."""
    qfrc_applied: Values
    """(nv,): further efforts on the joints."""
    trajectory: bool
    """Add the state, and the sensors, after each step."""
    contact_force: Names
    """Add the net force and torque of the contacts of each of these bodies."""
    actuator_forces: bool
    """Add the outputs `actuator_force` and `qfrc_actuator`."""


class SimulateOptions(WorldOptions, Options, total=False):
    sensors: bool
    """Add the output `sensordata`."""
    qacc_warmstart: Values
    """(nv,): the last call's `qacc_warmstart_next`, or 0 at first."""
    act: Values
    """(na,): the actuators' activations, which are the last call's `act_next`."""
    ctrl_per_step: bool
    """`ctrl` is (steps, nu), which implies `steps`."""
    reset: Values
    """An integer. Where it is not 0, the world starts from `qpos_reset` and `qvel_reset`."""
    qpos_reset: Values
    """(nq,): the position of a world that is `reset`."""
    qvel_reset: Values
    """(nv,): the velocity of a world that is `reset`."""


# ---- Inverse kinematics ----


class TargetOptions(TypedDict, total=False):
    target_format: Literal["quaternion", "pose", "matrix"]
    """Whether a target is 7 numbers, 12, or 4 x 4. By default its shape says which."""


class IkWeightOptions(TargetOptions, Options, total=False):
    pos_weight: Annotated[Values, Default(50)]
    """The weight of errors in position."""
    ori_weight: Annotated[Values, Default(10)]
    """The weight of errors in orientation."""


class IkStepOptions(IkWeightOptions, OriginOptions, total=False):
    pass


class ReachOptions(TypedDict, total=False):
    pos_tol: Annotated[Values, Default(1e-4)]
    """The error in position to reach, in metres."""
    ori_tol: Annotated[Values, Default(1e-3)]
    """The error in orientation to reach, in radians."""
    axis_weights: Values
    """(6,) for each frame: factors for x, y, z and the turns about them. 0 frees an axis."""
    target_axes: bool
    """`axis_weights` are along the target's axes, and not the world's."""
    position_only: bool
    """Leave the orientation free."""


class TaskOptions(TypedDict, total=False):
    relative_to: Names
    """The frame that the targets are in, or a list with one for each frame. "world" is the world.
    """
    com_target: Values
    """(3,): where the centre of mass is to be, in the world. It adds the output `com_err`."""
    com_tol: Annotated[Values, Default(1e-3)]
    """The error of the centre of mass to reach, in metres."""
    com_weights: Annotated[Values, Default((1, 1, 1))]
    """(3,): factors for the x, y and z of the centre of mass. (1, 1, 0) frees its height."""
    posture: Values
    """(n_q,): a configuration to come as near to as the targets allow. Every joint may then move.
    It adds the output `posture_err`, and never changes `status`. The answer has no gradient."""
    posture_weights: Values
    """How much each coordinate counts in the distance from `posture`: (n_v,), or one number for all
    that do not float. By default 1."""


class IkOptions(ReachOptions, TaskOptions, MarginOptions, IkStepOptions, PosedOptions, total=False):
    collision_free: bool | None
    """Whether to avoid collisions. A `scene` implies it, and False sets the robot's SRDF aside."""
    q_start: Values
    """(n_q,): where to begin, and to stay near."""
    max_move: Values
    """The furthest that each coordinate may end from `q_start`: one number, or (n_v,)."""
    solutions: int
    """Find up to so many distinct solutions, the best first. At most 16."""
    distinct: Annotated[Values, Default(0.1)]
    """The least distance between two of the `solutions`."""
    iterations: Values
    """The most steps of each seed: by default 256, or 512 when it avoids collisions."""
    random_seed: Annotated[Values, Default(0)]
    """Chooses the seeds. It is always an input, so a new one compiles nothing."""
    seeds: int
    """How many starting points race for each target: by default 32, or 64 when it avoids
    collisions."""
    seeding: Annotated[Literal["random", "descent"], Default("random")]
    """With "descent", coordinate descent improves each seed first."""
    refine: bool
    """Search in float32, and finish in the arrays' precision."""
    iterations_used: bool
    """Add the output `iterations_used`."""


# ---- Optimal control ----


class ControlOptions(SceneOptions, ShapeOptions, IkStepOptions, MassOptions, total=False):
    q_weight: Annotated[Values, Default(10)]
    """Of the squared distance from `q_goal`."""
    qd_weight: Annotated[Values, Default(0.1)]
    """Of the squared velocities."""
    tau_weight: Annotated[Values, Default(0.001)]
    """Of the squared efforts."""
    goal_per_step: bool
    """`q_goal` is (steps, n_q)."""
    frame: Names
    """Frames to bring to `target` as well."""
    target: Values
    """For each frame, in any form that `ik_solve` takes."""
    target_per_step: bool
    """`target` has an axis of steps before that of the frames."""
    position_only: bool
    """Leave the frames' orientations free."""
    max_torque: Values | Literal["urdf"]
    """Keep to the file's efforts with "urdf", or to lower ones: one number, or (n_v,). A 0 leaves
    its coordinate unactuated."""
    joint_limits: bool
    """Keep to the limits of position and speed."""
    clearance: Annotated[Values, Default(0.05)]
    """The distance from the `scene` at which its cost begins."""
    limit_weight: Annotated[Values, Default(1e5)]
    """Of nearing a joint's limit or an obstacle."""
    tau_guess: Values
    """(steps, n_v): the efforts to start from, which need `q_guess` and `qd_guess`."""
    q_guess: Values
    """(steps, n_q): about where those lead."""
    qd_guess: Values
    """(steps, n_v): the velocities there."""
    iterations: Values
    """The most; by default 20."""
    tolerance: Values
    """The share of the cost that is not worth gaining; by default 1e-5."""
    damping: Values | Literal["urdf"]
    """Viscous damping: one number, (n_v,), or "urdf" for the file's."""
    gains: bool
    """Add the output `gains`."""
    iterations_used: bool
    """Add the output `iterations_used`."""


# ---- Planning ----


class SearchOptions(TypedDict, total=False):
    iterations: Annotated[Values, Default(256)]
    """The budget: the most rounds of each search."""
    random_seed: Annotated[Values, Default(0)]
    """Another seed gives another path. It is always an input, so a new one compiles nothing."""
    searches: Annotated[int, Default(4)]
    """How many searches race for each path."""
    nodes: Annotated[int, Default(1024)]
    """The most nodes in the trees of each search."""
    level: str
    """A frame to keep level."""
    max_tilt: Annotated[Values, Default(0.1)]
    """How far the `level` frame may tilt, in radians."""
    level_axis: Values
    """(3,): the `level` frame's axis that is to point up. By default the one that does at the
    start."""
    level_direction: Annotated[Values, Default((0, 0, 1))]
    """(3,): which way is up for the `level` frame."""


class PathOptions(SearchOptions, MarginOptions, PairOptions, Options, total=False):
    iterations_used: bool
    """Add the output `iterations_used`."""


class RestOptions(MarginOptions, total=False):
    rest_tol: Annotated[Values, Default(2e-4)]
    """How deep a held object may lie in its support at either end, in metres."""


class LineOptions(ReachOptions, TargetOptions, RestOptions, Options, total=False):
    line_tol: Annotated[Values, Default(1e-3)]
    """How far a frame may stray from a straight line, in metres."""
    line_points: int
    """The most waypoints of a straight line, up to 1024."""


class LimitOptions(MassOptions, total=False):
    max_speed: Values
    """Lowers the file's speeds: one number, or (n_v,)."""
    max_acceleration: Values
    """One number, or (n_v,). By default a joint takes 1 s to reach its top speed."""
    max_jerk: Values
    """One number, or (n_v,). By default a joint takes 0.1 s to reach its full acceleration."""
    max_torque: Values | Literal["urdf"]
    """Keep to the file's efforts with "urdf", or to lower ones: one number, or (n_v,)."""
    speed_frame: Names
    """The frames whose origins keep to `max_tool_speed`."""
    max_tool_speed: Values
    """The greatest speed of each `speed_frame`, in m/s."""
    samples: Annotated[int, Default(64)]
    """The rows of `q_traj`. They do not change the motion."""
    optimise_rounds: Annotated[Values, Default(8)]
    """The most rounds that are spent on saving time. In `time_path` it needs `optimise`."""


class TimingOptions(RestOptions, LimitOptions, total=False):
    deviation: Annotated[Values, Default(1e-3)]
    """How closely each coordinate passes the waypoints."""
    optimise: bool
    """Keep only the path's ends, and leave it where that saves time."""
    collision_free: bool | None
    """Whether to prove it free. A `scene` implies it, and False sets the robot's SRDF aside."""
    waypoints: int
    """The rows of `path`. Its shape implies it."""


class MotionOptions(SearchOptions, LineOptions, LimitOptions, total=False):
    retreat: Values
    """(3,): how far the frame moves in a straight line after the start, in metres."""
    approach: Values
    """(3,): how far the frame moves in a straight line before the goal, in metres."""
    line_axes: Annotated[Literal["world", "tool"], Default("world")]
    """The axes of `retreat` and `approach`."""
    line_frame: Names
    """The frame for `retreat` and `approach`, if the goal is a configuration."""
    qd_from: Values
    """(n_v,): the velocity at the start. By default it starts at rest."""
    qdd_from: Values
    """(n_v,): the acceleration at the start, with `qd_from`. By default 0."""
    vias: int
    """How many places `via` has. Its shape implies it."""
    seeds: int
    """How many starting points of IK race for the targets, up to 4096."""


class KnotOptions(Options, total=False):
    knots: int
    """How many knots there are. Their shape implies it."""
