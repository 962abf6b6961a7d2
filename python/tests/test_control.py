"""The trajectory optimiser, against `rollout`, its gradient, and the Riccati equation."""

import re

import numpy as np
import pytest

import crocket
from common import ROBOTS, ROOT, TOOL, assert_close, draw, load, python
from crocket import ControlStatus

STEPS, DT = 16, 0.02
START = np.array([0.3, -1.2, 1.0, -1.4, -1.5, 0])

CART_AND_POLE = """<robot name="cartpole">
  <link name="rail"/>
  <link name="cart"><inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0"
    iyz="0"/></inertial></link>
  <link name="pole"><inertial><origin xyz="0 0 0.5"/><mass value="0.2"/><inertia ixx="0.02"
    iyy="0.02" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <joint name="slide" type="prismatic"><parent link="rail"/><child link="cart"/>
    <limit lower="-5" upper="5" effort="30" velocity="20"/></joint>
  <joint name="hinge" type="continuous"><parent link="cart"/><child link="pole"/>
    <axis xyz="0 1 0"/></joint>
</robot>"""


def slide():
    return crocket.Robot.from_xml(CART_AND_POLE, lock={"hinge": 0})


def problems(robot, count=3, reach=0.5):
    q = robot.integrate(robot.neutral, 0.3 * draw(count, robot.n_v))
    return (
        q,
        draw(count, robot.n_v, seed=1),
        robot.integrate(q, reach * draw(count, robot.n_v, seed=2)),
    )


def cost_and_slope(robot, q, qd, goal, tau, **model):
    """Of the built-in cost, by PyTorch through `rollout`."""
    torch = pytest.importorskip("torch")
    q, qd, goal, tau = (torch.tensor(x) for x in (q, qd, goal, tau))
    path = robot.rollout(q, qd, tau.requires_grad_(), DT, **model)
    apart = robot.difference(goal[:, None], path.q_traj)
    cost = (10 * apart**2 + 0.1 * path.qd_traj**2 + 1e-3 * tau**2).sum((1, 2))
    return cost.detach().numpy(), torch.autograd.grad(cost.sum(), tau)[0].numpy()


@pytest.mark.parametrize(
    ("name", "options", "model"),
    [
        ("ur5", {}, {"armature": 0.1, "damping": 2}),
        ("panda", {}, {"origin_joint": "panda_joint4", "origins": [[1, 1, 0, 0, 0.2, 0, 0.1]]}),
        ("quadruped", {"floating_base": True}, {}),
        ("humanoid", {}, {"armature": 0.01}),
    ],
)
@pytest.mark.parametrize("most", [None, 4.0])
def test_the_answer_is_a_minimum_of_the_rollouts_cost(name, options, model, most):
    """The humanoid's controls are too many to eliminate at once."""
    robot = load(name, **options)
    q, qd, goal = problems(robot, 2, 0.3)
    found = robot.optimal_control(
        q, qd, goal, steps=STEPS, dt=DT, max_torque=most, tolerance=1e-12, iterations=300, **model
    )
    assert found.status.tolist() == [0, 0]
    cost, slope = cost_and_slope(robot, q, qd, goal, found.tau, **model)
    assert_close(found.cost, cost)
    path = robot.rollout(q, qd, found.tau, DT, **model)
    assert_close(found.q_traj, path.q_traj)
    assert_close(found.qd_traj, path.qd_traj)

    base = 6 * bool(options)
    assert not found.tau[..., :base].any()
    tau, slope = found.tau[..., base:], slope[..., base:]
    bounds = np.minimum(most or np.inf, robot.effort_limits[base:] if most else np.inf)
    is_held = abs(tau) == bounds
    assert (abs(tau) <= bounds).all() and is_held.any() == bool(most)
    assert (slope * tau)[is_held].max(initial=0) <= 0
    assert abs(slope[~is_held]).max() < 1e-4


def test_the_gains_are_those_of_the_riccati_equation(home):
    """A lone slide is linear, so one iteration solves it."""
    robot = slide()
    A, B = np.array([[1, DT], [0, 1]]), np.array([[DT * DT], [DT]]) / 1.2
    P, wanted = np.zeros((2, 2)), []
    for _ in range(STEPS):
        P = P + np.diag([10, 0.1])
        wanted.insert(0, K := -np.linalg.solve(1e-3 + B.T @ P @ B, B.T @ P @ A))
        P = A.T @ P @ (A + B @ K)
    x = np.array([0.4, -1.0])
    given = map(home.put, (x[:1], x[1:], np.zeros(1)))
    found = robot.optimal_control(*given, steps=STEPS, dt=DT, iterations=1, gains=True)
    assert_close(home.get(found.gains), np.array(wanted))
    assert_close(home.get(found.cost), x @ P @ x)
    assert home.get(found.status) == ControlStatus.OUT_OF_ITERATIONS


@pytest.mark.parametrize("options", [{}, {"joint_limits": True, "max_torque": "urdf"}])
def test_the_cost_never_rises_even_from_a_guess_that_is_nonsense(options):
    robot = load("ur5")
    q, qd, goal = problems(robot, 16, 4)
    guess = {f"{name}_guess": 3 * draw(16, STEPS, 6, seed=len(name)) for name in ("tau", "q", "qd")}
    rounds = np.array([0, 1, 2, 3, 5, 9, 30])[:, None]
    found = robot.optimal_control(
        q, qd, goal, steps=STEPS, dt=DT, iterations=rounds, iterations_used=True, **guess, **options
    )
    assert (found.tau[0] == guess["tau_guess"]).all()
    assert (np.diff(found.cost, axis=0) <= 0).all() and (found.cost[-1] < found.cost[0] / 2).all()
    assert (found.iterations_used <= rounds).all() and found.status[:2].all()


def test_a_warm_start_from_the_answer_converges_at_once():
    robot = load("ur5")
    given, options = problems(robot), {"steps": STEPS, "dt": DT, "iterations_used": True}
    cold = robot.optimal_control(*given, **options)
    guess = {"tau_guess": cold.tau, "q_guess": cold.q_traj, "qd_guess": cold.qd_traj}
    warm = robot.optimal_control(*given, **guess, **options)
    assert not warm.status.any() and (warm.cost <= cold.cost).all()
    assert warm.iterations_used.max() <= 2 < cold.iterations_used.min()


def test_limits_hold_or_the_status_says_so():
    robot = crocket.Robot(ROBOTS / "ur5.urdf", limits={"elbow_joint": (0.5, 1.2)})
    q, goal = np.tile(START, (2, 1)).astype(np.float32), (START + 1.5).astype(np.float32)
    q[1, 2] = 1.5  # beyond the limit already
    options = {"steps": 32, "dt": DT, "max_torque": "urdf", "iterations": 60}
    free = robot.optimal_control(q[0], 0, goal, **options)
    assert free.q_traj[:, 2].max() > 2 and (abs(free.qd_traj) > robot.velocity_limits).any()
    kept = robot.optimal_control(q, 0, goal, joint_limits=True, **options)
    assert kept.status.tolist() == [ControlStatus.CONVERGED, ControlStatus.VIOLATED]
    assert 1.19 < kept.q_traj[0, :, 2].max() <= 1.2
    assert (abs(kept.qd_traj[0]) <= robot.velocity_limits).all()


def test_a_frame_follows_its_targets():
    robot = load("ur5")
    path = START + np.linspace(0, 0.3, STEPS)[:, None] ** 2
    targets = robot.frame_poses(path, frame=TOOL)
    found = robot.optimal_control(
        START, 0, START, steps=STEPS, dt=DT, frame=TOOL, target=targets, target_per_step=True,
        q_weight=0, qd_weight=0, tau_weight=1e-8,
    )  # fmt: skip
    assert found.status == 0
    assert_close(found.q_traj, path, 1e-4)
    errors = robot.ik_pose_cost(found.q_traj, targets, frame=TOOL)
    assert_close(found.cost, errors.sum() + 1e-8 * (found.tau**2).sum())


def test_an_obstacle_is_kept_away(arm):
    goal = START + np.array([1, 0, 0, 0, 0, 0])
    middle = arm.frame_poses((START + goal) / 2, frame=TOOL)[:3]
    scene = crocket.Scene([crocket.Sphere(0.05, position=middle - [0, 0, 0.04])])

    def least_distance(**options):
        found = arm.optimal_control(START, 0, goal, steps=24, dt=0.03, iterations=40, **options)
        assert found.status < ControlStatus.VIOLATED and abs(found.q_traj[-1] - goal).max() < 0.2
        return arm.collision_distance(found.q_traj, scene=scene).env_distance.min()

    assert least_distance() < 0
    assert least_distance(scene=scene) > 0.02


def test_an_invalid_problem_gives_nans_and_spares_the_others():
    robot = load("ur5")
    q, qd, goal = problems(robot, 6)
    dt, weight, most = np.full(6, DT), np.full(6, 10.0), np.full((6, 6), 50.0)
    q[1, 0], goal[2, 5], dt[3], weight[4], most[5, 2] = np.nan, np.inf, 0, -1, np.nan
    options = {"steps": 4, "gains": True}
    found = robot.optimal_control(q, qd, goal, dt=dt, q_weight=weight, max_torque=most, **options)
    assert found.status.tolist() == [0] + [ControlStatus.INVALID] * 5
    assert all(
        np.isnan(x[1:]).all() and np.isfinite(x[0]).all() for x in found if x.dtype != np.int32
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"steps": 5000}, "steps"),
        ({"max_torque": 0}, "no coordinate is actuated"),
        ({"position_only": True}, 'goes with "frame"'),
        ({"frame": TOOL, "target": np.ones(7), "position_only": True, "ori_weight": 1}, "not with"),
        ({"clearance": 0.1}, "goes with a scene"),
        ({"tau_guess": np.zeros((4, 6))}, "needs the input q_guess"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        load("ur5").optimal_control(START, 0, START, **{"steps": 4, "dt": DT, **options})


def test_a_horizon_too_long_for_the_robot_is_refused():
    robot = load("humanoid", floating_base=True)
    with pytest.raises(crocket.UnsupportedError, match="at most 3075 steps"):
        robot.optimal_control(robot.neutral, 0, robot.neutral, steps=3076, iterations=0, dt=DT)
    with pytest.raises(ValueError, match="fewer steps"):
        crocket.optimize(robot, lambda k, q, qd, tau: q, robot.neutral, 0, steps=1000, dt=DT)


def test_a_guess_that_is_not_finite_is_invalid():
    guess = np.zeros((3, 4, STEPS, 1))
    guess[0, 1, 5], guess[1, 2, 0], guess[2, 3, -1] = np.inf, np.nan, np.nan
    given = dict(zip(("tau_guess", "q_guess", "qd_guess"), guess, strict=True))
    found = slide().optimal_control([0], 0, [1], steps=STEPS, dt=DT, max_torque="urdf", **given)
    assert found.status.tolist() == [0] + [ControlStatus.INVALID] * 3


def test_a_scene_may_be_empty_but_a_clearance_not_negative(arm):
    given, options = (START, 0, START + 0.2), {"steps": 1, "dt": DT}
    found = arm.optimal_control(
        *given, scene=crocket.Scene.stack([[]]), scene_index=np.array([0, 0, 0, 1]),
        clearance=np.array([0.05, -0.05, np.nan, 0.05]), **options,
    )  # fmt: skip
    assert found.status.tolist() == [0] + [ControlStatus.INVALID] * 3
    assert_close(found.tau[0], arm.optimal_control(*given, **options).tau)


def test_an_effort_at_its_bound_has_no_gain():
    robot, rounds = load("ur5"), np.arange(4)[:, None]
    found = robot.optimal_control(
        *problems(robot, 8, 3), steps=STEPS, dt=DT, max_torque=20, iterations=rounds, gains=True
    )
    is_held = abs(found.tau) == 20
    assert is_held.any() and not found.gains[is_held].any() and found.gains[~is_held].any()


def test_its_gradient_is_refused():
    q = pytest.importorskip("torch").tensor(START, requires_grad=True)
    with pytest.raises(crocket.UnsupportedError, match="no derivative"):
        load("ur5").optimal_control(q, 0, START.tolist(), steps=2, dt=DT).cost.backward()


# ---- A cost in Python ----


def test_a_cost_closes_over_traced_values_of_every_kind(home):
    @crocket.trace(ranks={"goals": 2, "first": 0})
    def own(robot, q, qd, goals, weights, first):
        roots, is_on, shifted = np.sqrt(weights), weights[0] > 0, goals[::-1] + 0.0

        def cost(k, q, qd, tau):
            apart = np.where(is_on, q - goals[k] / 2 - shifted[STEPS - 1 - k] / 2, 0)
            return {
                "q": roots[first + 1] * apart,
                "rest": [roots[0] * qd, crocket.Cost(1e-3 * tau**2)],
            }

        return crocket.optimize(
            robot, cost, q, qd, steps=STEPS, dt=DT, max_torque=robot.effort_limits / 4
        )

    robot = load("ur5")
    q, qd, goal = problems(robot)
    goals = goal[:, None] + np.linspace(0, 0.2, STEPS)[:, None]
    found = own(robot, *map(home.put, (q, qd, goals, np.array([0.1, 10]))), 0)
    wanted = robot.optimal_control(
        q, qd, goals, goal_per_step=True, steps=STEPS, dt=DT, gains=True, iterations_used=True,
        max_torque=(robot.effort_limits / 4).tolist(),
    )  # fmt: skip
    assert found._fields == wanted._fields
    further = crocket.trace(lambda r, q, qd: 2 * own(r, q, qd, goals[0], [0.1, 10], 0).tau[0] - q)
    assert_close(further(robot, q[0], qd[0]), 2 * wanted.tau[0, 0] - q[0])
    for mine, theirs in zip(found, wanted, strict=True):
        assert_close(home.get(mine), theirs)


def test_it_runs_in_a_loop_with_a_long_computed_reference():
    def closed_loop(robot, q, scale):
        goals = scale * np.linspace(0, 1, 40)

        def tick(i, state):
            def cost(k, q, qd, tau):
                return q - np.asarray(goals, like=q)[k] - goals[i], 0.01 * tau

            plan = crocket.optimize(robot, cost, *state, steps=40, dt=DT)
            return plan.q_traj[0], plan.qd_traj[0] + goals[i]

        return crocket.loop(3, tick, (q, 0 * q))[0]

    robot, given = slide(), draw(2, 1)
    assert_close(crocket.trace(closed_loop)(robot, *given), closed_loop(robot, *given))


def test_a_pole_swings_up_under_a_cost_that_is_not_convex():
    def cost(k, q, qd, tau):
        height = crocket.Cost(np.where(k < 50, 1, 100) * (1 - np.cos(q[1])))
        return height, 0.1 * qd, 0.01 * tau, crocket.Constraint(0.6 - abs(q[0]))

    robot, start = crocket.Robot.from_xml(CART_AND_POLE), np.array([0, 3.0])
    options = {"steps": 60, "dt": 0.03, "max_torque": [30, 0], "iterations": 300}
    found = crocket.optimize(robot, cost, start, np.zeros(2), **options)
    assert found.status == 0 and np.cos(found.q_traj[-1, 1]) > 0.999
    assert not found.tau[:, 1].any() and 0.5 < abs(found.q_traj[:, 0]).max() < 0.6
    again = crocket.optimize(robot, cost, start, np.zeros(2), guess=found, **options)
    assert again.status == 0 and again.iterations_used <= 5 and again.cost <= found.cost


def test_an_error_in_a_cost_names_its_line():
    def cost(k, q, qd, tau):
        return q if k else qd

    with pytest.raises(crocket.TracingError, match="return q if k else qd"):
        crocket.optimize(load("ur5"), cost, START, 0, steps=2, dt=DT)
    with pytest.raises(ValueError, match=r"q has the shape \(5,\)"):
        crocket.optimize(load("ur5"), lambda k, q, qd, tau: q, START[:5], 0, steps=2, dt=DT)


@pytest.mark.parametrize(
    ("cost", "options", "words"),
    [
        (lambda q: [q] * 65, {}, "at most 64 terms"),
        (lambda q: np.tile(q, 1025), {}, "1024 residuals"),
        (lambda q: (), {}, "adds no term"),
        (lambda q: crocket.Constraint(q > 0), {}, "takes a clearance"),
        (lambda q: crocket.Constraint(q, margin=-1), {}, "margin must be"),
        (lambda q: crocket.Constraint(q, weight=np.nan), {}, "weight must be"),
        (lambda q: q, {"max_torque": 0}, "no coordinate is actuated"),
        (lambda q: q, {"max_torque": "urdf"}, "robot.effort_limits"),
        (lambda q: q, {"damping": -1}, "damping"),
        (lambda q: q, {"limit_weight": 10}, "goes with joint_limits"),
        *((lambda q: q, {"iterations": n}, "whole number") for n in (-1, 2.5, 10001)),
    ],
)
def test_a_bad_problem_is_refused_with_its_cause(cost, options, words):
    with pytest.raises((crocket.CrocketError, TypeError, ValueError), match=words):
        crocket.optimize(
            slide(), lambda k, q, qd, tau: cost(q), [0.0], 0, steps=2, dt=DT, **options
        )


@pytest.mark.parametrize("margin", [0, 0.05])
def test_an_infinite_clearance_changes_nothing(margin):
    def cost(k, q, qd, tau):
        return q - 1, 0.01 * tau

    def limited(k, q, qd, tau):
        return cost(k, q, qd, tau), crocket.Constraint(np.inf - qd, margin)

    found, wanted = (
        crocket.optimize(slide(), f, [0.0], 0, steps=4, dt=DT) for f in (limited, cost)
    )
    assert found.status == 0
    assert_close(found.tau, wanted.tau)
    assert_close(found.gains, wanted.gains)


def test_a_slope_that_overflows_gives_no_feedback():
    def cost(k, q, qd, tau):
        return 1e200 * q, tau

    found = crocket.optimize(slide(), cost, np.zeros(1), 0, steps=4, dt=DT)
    assert found.status == ControlStatus.OUT_OF_ITERATIONS and not found.gains.any()


@pytest.mark.parametrize("weight", [0, 1])
def test_a_start_that_keeps_its_constraints_is_not_traded_for_a_cheaper_plan(weight):
    def cost(k, q, qd, tau):
        return 10 * (q - 1), 0.01 * tau, crocket.Constraint(0.2 - q[0], weight=weight)

    robot = slide()
    found = crocket.optimize(robot, cost, np.zeros(1), np.zeros(1), steps=STEPS, dt=DT)
    assert found.status == ControlStatus.OUT_OF_ITERATIONS and 0 < found.q_traj.max() <= 0.2


@pytest.mark.slow
def test_the_example_passes_the_ball():
    script = "import runpy, sys; sys.argv[1:] = ['--seconds', '2.2']; "
    script += "runpy.run_path('examples/track_target.py', run_name='__main__')"
    printed = python(script, cwd=ROOT)
    miss, clearance, speed, _ = map(float, re.findall(r"\d[\d.]*", printed))
    assert miss < 5 and 3 < clearance < 5 and 95 < speed <= 100


@pytest.mark.slow
def test_the_manual_runs(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/control.md").read_text(), re.S)
    (tmp_path / "robots").symlink_to(ROBOTS)
    python("\n".join(blocks), cwd=tmp_path)
