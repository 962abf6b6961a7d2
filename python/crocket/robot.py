"""A method for each built-in algorithm. options.py describes their keywords and usual inputs."""

# Each method only names its algorithm, so its result is untyped until it is returned. It passes an
# input by name if that input's shape implies an option.
# mypy: disable-error-code="no-any-return"

import math
from typing import Any

from typing_extensions import Unpack

from crocket import options as o
from crocket import results as r
from crocket._description import Description
from crocket._dispatch.keywords import shape_of
from crocket._signatures import spelt_out
from crocket._targets import as_targets
from crocket.options import Names, Poses
from crocket.plans import JointPath, Motion, completed, planned
from crocket.results import Array, ArrayT, Numbers, Values


@spelt_out
class Robot(Description):
    """A robot, with a method for each algorithm.

    Inputs have any leading batch axes, which broadcast; the shapes below leave them out. They are
    float32 or float64, all alike. NumPy arrays run on the CPU. PyTorch, JAX and CuPy arrays run
    where they are, and on a GPU the first call of each kind tunes its kernel, or reads the cache.
    PyTorch and JAX can differentiate every method but `simulate` and the planners.
    """

    # ---- Kinematics ----

    def frame_poses(
        self, q: ArrayT | Numbers, *, frame: Names | None = None, **options: Unpack[o.PoseOptions]
    ) -> ArrayT:
        """The world pose (12,) of a frame, or (frames, 12) of several; by default of every link.

        A pose is the position and then the rotation's columns, which `split_pose` takes apart.
        With `rotation="quaternion"` it is qw qx qy qz x y z. Either is a target for IK.
        """
        return self._call("frame_poses", (q,), {"frame": frame, **options})

    def frame_jacobian(
        self, q: ArrayT | Numbers, *, frame: Names, **options: Unpack[o.PoseOptions]
    ) -> r.FrameJacobian[ArrayT]:
        """A frame's pose (12,) and its Jacobian (6, n_v)."""
        return self._call("frame_jacobian", (q,), {"frame": frame, **options})

    def frame_motion(
        self, q: ArrayT | Numbers, qd: Values, *, frame: Names, **options: Unpack[o.OriginOptions]
    ) -> r.FrameMotion[ArrayT]:
        """A frame's velocity J qd and bias acceleration (dJ/dt) qd, each (6,)."""
        return self._call("frame_motion", (q, qd), {"frame": frame, **options})

    def center_of_mass(
        self, q: ArrayT | Numbers, **options: Unpack[o.CentroidOptions]
    ) -> r.CenterOfMass[ArrayT]:
        """The centre of mass (3,) of all links, and its Jacobian (3, n_v)."""
        return self._call("center_of_mass", (q,), options)

    def centroidal_matrix(
        self, q: ArrayT | Numbers, **options: Unpack[o.CentroidOptions]
    ) -> ArrayT:
        """The map (6, n_v) from qd to the momentum about the centre of mass."""
        return self._call("centroidal_matrix", (q,), options)

    def centroidal_motion(
        self, q: ArrayT | Numbers, qd: Values, **options: Unpack[o.CentroidOptions]
    ) -> r.CentroidalMotion[ArrayT]:
        """The velocity of the centre of mass, the momentum about it, and their rates at qdd = 0."""
        return self._call("centroidal_motion", (q, qd), options)

    def integrate(self, q: ArrayT | Numbers, step: Values, **options: Unpack[o.Options]) -> ArrayT:
        """The configuration (n_q,) after a step (n_v,) along the tangent.

        Args:
            step: (n_v,): the step.
        """
        return self._call("integrate", (q, step), options)

    def difference(
        self, q_from: ArrayT | Numbers, q_to: Values, **options: Unpack[o.Options]
    ) -> ArrayT:
        """The step (n_v,) that `integrate` takes from one configuration to the other."""
        return self._call("difference", (q_from, q_to), options)

    # ---- Dynamics ----

    def rnea(
        self, q: ArrayT | Numbers, qd: Values, qdd: Values, **options: Unpack[o.DynamicsOptions]
    ) -> ArrayT:
        """Inverse dynamics: the efforts (n_v,) that give the accelerations qdd."""
        return self._call("rnea", (q, qd, qdd), options)

    def aba(
        self, q: ArrayT | Numbers, qd: Values, tau: Values, **options: Unpack[o.DynamicsOptions]
    ) -> ArrayT:
        """Forward dynamics: the accelerations (n_v,) that the efforts tau give."""
        return self._call("aba", (q, qd, tau), options)

    def crba(self, q: ArrayT | Numbers, **options: Unpack[o.MassMatrixOptions]) -> ArrayT:
        """The mass matrix (n_v, n_v)."""
        return self._call("crba", (q,), options)

    def minv(self, q: ArrayT | Numbers, **options: Unpack[o.MassMatrixOptions]) -> ArrayT:
        """The inverse (n_v, n_v) of the mass matrix."""
        return self._call("minv", (q,), options)

    def rnea_derivatives(
        self, q: ArrayT | Numbers, qd: Values, qdd: Values, **options: Unpack[o.DynamicsOptions]
    ) -> r.RneaDerivatives[ArrayT]:
        """The Jacobians (n_v, n_v) of `rnea`: dtau_dq[i, j] is that of tau[i] by q[j]."""
        return self._call("rnea_derivatives", (q, qd, qdd), options)

    def aba_derivatives(
        self, q: ArrayT | Numbers, qd: Values, tau: Values, **options: Unpack[o.DynamicsOptions]
    ) -> r.AbaDerivatives[ArrayT]:
        """The Jacobians (n_v, n_v) of `aba`."""
        return self._call("aba_derivatives", (q, qd, tau), options)

    def rnea_second_derivatives(
        self, q: ArrayT | Numbers, qd: Values, qdd: Values, **options: Unpack[o.SecondOrderOptions]
    ) -> r.RneaSecondDerivatives[ArrayT]:
        """The second derivatives (n_v, n_v, n_v) of `rnea` that are not always zero."""
        return self._call("rnea_second_derivatives", (q, qd, qdd), options)

    def aba_second_derivatives(
        self, q: ArrayT | Numbers, qd: Values, tau: Values, **options: Unpack[o.SecondOrderOptions]
    ) -> r.AbaSecondDerivatives[ArrayT]:
        """The second derivatives (n_v, n_v, n_v) of `aba` that are not always zero."""
        return self._call("aba_second_derivatives", (q, qd, tau), options)

    def rnea_regressor(
        self,
        q: ArrayT | Numbers,
        qd: Values,
        qdd: Values,
        *,
        frame: Names | None = None,
        **options: Unpack[o.RegressorOptions],
    ) -> r.RneaRegressor[ArrayT]:
        """`rnea` as a linear function of links' inertias, to identify them by least squares.

        A link has ten parameters, which `inertias` takes with `inertia_format="linear"`.

        Args:
            frame: The links whose inertias are unknown; by default every link.
        """
        return self._call("rnea_regressor", (q, qd, qdd), {"frame": frame, **options})

    def step_derivatives(
        self,
        q: ArrayT | Numbers,
        qd: Values,
        tau: Values,
        dt: Values,
        **options: Unpack[o.DynamicsOptions],
    ) -> r.StepDerivatives[ArrayT]:
        """One step of `rollout`, with its Jacobians A by (q, qd) and B by tau."""
        return self._call("step_derivatives", (q, qd, tau, dt), options)

    def rollout(
        self,
        q: ArrayT | Numbers,
        qd: Values,
        tau: Values,
        dt: Values,
        **options: Unpack[o.RolloutOptions],
    ) -> r.Trajectory[ArrayT]:
        """The states (steps, n_q) and (steps, n_v) after each row of tau (steps, n_v) has acted
        for dt. A `scene` turns contact on, and `kp` a PD controller.

        Args:
            tau: (steps, n_v): the efforts in each step.
            f_ext: (steps, 6), or (steps, frames, 6): a force and a torque at each `force_frame`,
                in the world's axes.
        """
        return self._call("rollout", (q, qd), {"tau": tau, "dt": dt, **options})

    # ---- Legged control ----

    def contact_dynamics(
        self,
        q: ArrayT | Numbers,
        qd: Values,
        tau: Values,
        *,
        frame: Names,
        **options: Unpack[o.ContactOptions],
    ) -> r.ContactDynamics[ArrayT]:
        """Forward dynamics while rigid contacts hold the frames, with the contacts' forces."""
        return self._call("contact_dynamics", (q, qd, tau), {"frame": frame, **options})

    def contact_dynamics_derivatives(
        self,
        q: ArrayT | Numbers,
        qd: Values,
        tau: Values,
        *,
        frame: Names,
        **options: Unpack[o.ContactOptions],
    ) -> r.ContactDerivatives[ArrayT]:
        """`contact_dynamics`, with its Jacobians along the tangent."""
        return self._call("contact_dynamics_derivatives", (q, qd, tau), {"frame": frame, **options})

    def impact(
        self, q: ArrayT | Numbers, qd: Values, *, frame: Names, **options: Unpack[o.ImpactOptions]
    ) -> r.Impact[ArrayT]:
        """The velocity after the frames strike rigid contacts, with the impulses that they get."""
        return self._call("impact", (q, qd), {"frame": frame, **options})

    def impact_derivatives(
        self, q: ArrayT | Numbers, qd: Values, *, frame: Names, **options: Unpack[o.ImpactOptions]
    ) -> r.ImpactDerivatives[ArrayT]:
        """`impact`, with its Jacobians along the tangent."""
        return self._call("impact_derivatives", (q, qd), {"frame": frame, **options})

    def qp_solve(
        self,
        H: ArrayT | Numbers,
        g: Values,
        A: Values,
        lower: Values = -math.inf,
        upper: Values = math.inf,
        **options: Unpack[o.QpOptions],
    ) -> r.QpSolution[ArrayT]:
        """The x that minimises x'Hx / 2 + g'x, subject to lower <= A x <= upper.

        It makes no use of the robot. It has a first derivative, which is the implicit one.

        Args:
            H: (n, n): positive semidefinite.
            g: (n,): the cost's slope at zero.
            A: (m, n): a row for each constraint.
            lower: (m,): equal to `upper` for an equality, and -inf for no bound.
            upper: (m,): inf for no bound.
        """
        keywords = {"H": H, "g": g, "A": A, "lower": lower, "upper": upper}
        return self._call("qp_solve", (), {**keywords, **options})

    # ---- Simulation ----

    def simulate(
        self,
        qpos: ArrayT | Numbers,
        qvel: Values,
        ctrl: Values = 0,
        **options: Unpack[o.SimulateOptions],
    ) -> r.Simulated[ArrayT]:
        """The state after `steps` of MuJoCo's steps, with contacts, limits and actuators. Arrays
        have MuJoCo's order and conventions, which `mechanism` describes. Check `status`: 0 is well.

        To carry on as MuJoCo does, pass each call's `qacc_warmstart_next` as the next call's
        `qacc_warmstart`, and likewise `act_next` if the actuators have activations.

        Args:
            qpos: (nq,): the position. A quaternion is w x y z.
            qvel: (nv,): the velocity.
            ctrl: (nu,): a control for each actuator, which is held through all steps.
        """
        if options.get("ctrl_per_step") and len(shape := shape_of(ctrl)) > 1:
            options.setdefault("steps", shape[-2])
        return self._call("simulate", (qpos, qvel, ctrl), options)

    # ---- Optimal control ----

    def optimal_control(
        self,
        q: ArrayT | Numbers,
        qd: Values,
        q_goal: Values,
        *,
        steps: int,
        dt: Values,
        **options: Unpack[o.ControlOptions],
    ) -> r.OptimalControl[ArrayT]:
        """The efforts that bring the robot near a goal at the least cost, over `rollout`'s Euler
        steps. Check `status`: 0 is converged. For a cost of your own, see `optimize`.

        Args:
            q_goal: (n_q,): the configuration to be near.
            steps: how many there are.
        """
        keywords = {"steps": steps, "dt": dt, **options}
        return self._call("optimal_control", (q, qd, q_goal), keywords)

    # ---- Collision ----

    def sphere_centers(self, q: ArrayT | Numbers, **options: Unpack[o.SphereOptions]) -> ArrayT:
        """The world positions (spheres, 3) of the collision spheres."""
        return self._call("sphere_centers", (q,), options)

    def sphere_collision(
        self, q: ArrayT | Numbers, boxes: Values, **options: Unpack[o.SphereOptions]
    ) -> ArrayT:
        """The least d² - r² between the spheres and some boxes.

        Args:
            boxes: (boxes, 15): each is a centre, three unit axes and half extents.
        """
        return self._call("sphere_collision", (q,), {"boxes": boxes, **options})

    def collision_distance(
        self,
        q: ArrayT | Numbers,
        *,
        gradient: bool = False,
        closest: bool = False,
        **options: Unpack[o.DistanceOptions],
    ) -> r.Distances[ArrayT]:
        """The least signed distances to the `scene`, and within the robot.

        Args:
            gradient: Add the distances' gradients (n_v,) in q.
            closest: Add the pairs (2,) that have the distances.
        """
        outputs = {"gradient": gradient, "closest": closest}
        return self._call("collision_distance", (q,), {**outputs, **options})

    def collision_check(self, q: Array | Numbers, **options: Unpack[o.CheckOptions]) -> Any:
        """Booleans: whether the robot is free of the `scene` and of itself."""
        return self._call("collision_check", (q,), options)

    def collision_edges(
        self, q_from: Array | Numbers, q_to: Values, **options: Unpack[o.EdgeOptions]
    ) -> Any:
        """Booleans: whether each straight line is free at every point; or only at a number of
        `samples`, or at a `resolution`. With `fraction=True`, the named tuple
        (free, free_fraction)."""
        return self._call("collision_edges", (q_from, q_to), options)

    # ---- Inverse kinematics ----

    def ik_solve(
        self, target: ArrayT | Numbers, *, frame: Names, **options: Unpack[o.IkOptions]
    ) -> r.IkSolution[ArrayT]:
        """A configuration within the limits that brings the frame to the target.
        Check `status`: 0 is solved.

        `com_target` also places the centre of mass, `relative_to` puts a target in another frame,
        and `posture` chooses among the solutions.

        It avoids collisions if it has a `scene`, or the robot has an SRDF, or with
        `collision_free=True`; and otherwise checks none, not even of the robot with itself.

        The answer has the gradient of the exact solution beside it. That is NaN for a problem that
        is not solved or is singular, unless the loss leaves that problem out.
        """
        return self._call("ik_solve", (), {"target": target, "frame": frame, **options})

    def ik_pose_cost(
        self,
        q: ArrayT | Numbers,
        target: Values,
        *,
        frame: Names,
        **options: Unpack[o.IkStepOptions],
    ) -> ArrayT:
        """The squared, weighted error of the frame's pose."""
        return self._call("ik_pose_cost", (q,), {"target": target, "frame": frame, **options})

    def ik_lm_step(
        self,
        q: ArrayT | Numbers,
        target: Values,
        lam: Values,
        *,
        frame: Names,
        **options: Unpack[o.IkStepOptions],
    ) -> r.IkLmStep[ArrayT]:
        """One Levenberg-Marquardt step with the damping lam, clamped to the limits."""
        keywords = {"target": target, "lam": lam, "frame": frame, **options}
        return self._call("ik_lm_step", (q,), keywords)

    def ik_ls_step(
        self,
        q: ArrayT | Numbers,
        target: Values,
        lam: Values,
        *,
        frame: Names,
        **options: Unpack[o.IkStepOptions],
    ) -> r.IkLsStep[ArrayT]:
        """One damped least-squares step (n_v,), with the Jacobian's columns scaled."""
        keywords = {"target": target, "lam": lam, "frame": frame, **options}
        return self._call("ik_ls_step", (q,), keywords)

    def ik_ls_system(
        self,
        q: ArrayT | Numbers,
        target: Values,
        *,
        frame: Names,
        **options: Unpack[o.IkStepOptions],
    ) -> r.IkLsSystem[ArrayT]:
        """The first half of `ik_ls_step`: its weighted Jacobian (6, chain) and residual (6,)."""
        return self._call("ik_ls_system", (q,), {"target": target, "frame": frame, **options})

    def ik_ls_solve(
        self,
        Jw: ArrayT | Numbers,
        r: Values,
        lam: Values,
        *,
        frame: Names,
        **options: Unpack[o.IkWeightOptions],
    ) -> ArrayT:
        """The second half of `ik_ls_step`: the step (chain,).

        Args:
            Jw: (6, chain): the weighted Jacobian that `ik_ls_system` gives.
            r: (6,): its residual.
        """
        return self._call("ik_ls_solve", (Jw, r, lam), {"frame": frame, **options})

    # ---- Planning. Check `solved`; `explain()` says why a problem is not. ----

    def plan_motion(
        self,
        q_from: ArrayT | Numbers,
        q_to: Values = None,
        *,
        target: Values | Poses = None,
        goals: Values | Poses = None,
        frame: Names | None = None,
        via: Values | Poses = None,
        **options: Unpack[o.MotionOptions],
    ) -> Motion[ArrayT]:
        """A smooth motion within the limits, which is free of the `scene` and of the robot itself
        at every point. It goes to one of `q_to`, `target` and `goals`. Check `solved`.

        Args:
            target: A pose of `frame`, as a `Pose` or in any form that `ik_solve` takes.
            goals: Several, such as grasps, of which it takes the best. They are (count, n_q), or
                with `frame` so many targets.
            via: What it passes on the way, in order, and in the same form as `goals`.
        """
        ends = {"q_to": q_to, "target": target, "goals": goals, "frame": frame, "via": via}
        return planned(Motion, self, "plan_motion", (q_from,), completed({**ends, **options}))

    def plan_path(
        self, q_from: ArrayT | Numbers, q_to: Values, **options: Unpack[o.PathOptions]
    ) -> JointPath[ArrayT]:
        """A short path of straight lines, which is free at every point. It has no times."""
        return planned(JointPath, self, "plan_path", (q_from, q_to), {**options})

    def follow_line(
        self,
        q_from: ArrayT | Numbers,
        target: Values | Poses,
        *,
        frame: Names,
        **options: Unpack[o.LineOptions],
    ) -> JointPath[ArrayT]:
        """A free path on which the frame goes straight to the target, without a jump of the joints.
        If it cannot get there, `fraction` says how far it got.

        Args:
            target: A pose of `frame`, as a `Pose` or in any form that `ik_solve` takes.
        """
        keywords = {"target": as_targets(target), "frame": frame, **options}
        return planned(JointPath, self, "follow_line", (q_from,), keywords)

    def time_path(
        self, path: ArrayT | Numbers | JointPath[ArrayT], **options: Unpack[o.TimingOptions]
    ) -> Motion[ArrayT]:
        """A smooth motion within the limits along a path. It is proved free if it has a `scene`, or
        the robot has an SRDF, or with `collision_free=True`.

        Args:
            path: (waypoints, n_q), or a JointPath that is solved. That brings along its scene, its
                margin and what it holds.
        """
        keywords: dict[str, Any] = {"path": path}
        if isinstance(path, JointPath):
            keywords = {"path": path.check().path}
            if options.get("collision_free", True):
                keywords |= {"collision_free": True, **path._checked_options()}
        return planned(Motion, self, "time_path", (), {**keywords, **options})

    def sample_motion(
        self,
        knot_t: ArrayT | Numbers,
        knot_q: Values,
        knot_qd: Values,
        knot_qdd: Values,
        t: Values,
        **options: Unpack[o.KnotOptions],
    ) -> r.MotionState[ArrayT]:
        """The state at the time t of a motion that you have as knots. `Motion.at` calls this.

        Args:
            knot_t: (knots,): the knots' times.
            knot_q: (knots, n_q): their positions.
            knot_qd: (knots, n_q): their velocities.
            knot_qdd: (knots, n_q): their accelerations.
            t: The time, in seconds.
        """
        keywords = {"knot_q": knot_q, "knot_qd": knot_qd, "knot_qdd": knot_qdd, "t": t}
        return self._call("sample_motion", (knot_t,), {**keywords, **options})
