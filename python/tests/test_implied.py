"""Options that an argument implies: the form of a target, held shapes, and a target per step."""

import numpy as np
import pytest

import crocket
from common import TOOL, assert_close, draw, load

ELBOW = "forearm_link"


def targets(robot, q, frame):
    """The same poses in each form."""
    pose = robot.frame_poses(q, frame=frame)
    matrix = np.zeros((*pose.shape[:-1], 4, 4))
    matrix[..., :3, 3], matrix[..., :3, :3] = crocket.split_pose(pose)
    matrix[..., 3, 3] = 1
    return robot.frame_poses(q, frame=frame, rotation="quaternion"), pose, matrix


@pytest.mark.parametrize("frame", [TOOL, [TOOL], [ELBOW, TOOL]], ids=str)
def test_a_target_is_a_quaternion_a_pose_or_a_matrix(home, frame):
    robot = load("ur5")
    forms = targets(robot, draw(4, 6), frame)  # a batch of 4 is no matrix
    for target in (
        *map(home.put, forms),
        home.put(forms[2].swapaxes(-1, -2).copy()).swapaxes(-1, -2),
    ):
        solution = robot.ik_solve(target, frame=frame)
        assert home.get(solution.status).tolist() == [0] * 4
        assert_close(robot.frame_poses(home.get(solution.q), frame=frame), forms[1], 1e-3)
    assert robot.ik_solve(forms[2][0].tolist(), frame=frame).status == 0


def test_the_steps_take_each_form(home):
    robot, q = load("ur5"), draw(3, 6, seed=1)
    quaternion, *others = targets(robot, draw(3, 6), TOOL)
    for step in (
        lambda q, target: robot.ik_pose_cost(q, target, frame=TOOL),
        lambda q, target: robot.ik_lm_step(q, target, 0.5, frame=TOOL).q_next,
        lambda q, target: robot.ik_ls_step(q, target, 0.5, frame=TOOL).delta,
        lambda q, target: robot.ik_ls_system(q, target, frame=TOOL).r,
    ):
        for target in others:
            assert_close(home.get(step(home.put(q), home.put(target))), step(q, quaternion))
    with pytest.raises(ValueError, match=r"shape \(3, 4\), and needs .*7.*12.*4, 4"):
        robot.ik_solve(home.put(others[1][0, :3]), frame=TOOL)


def test_compiled_code_takes_each_form_and_differentiates_it(home):
    robot, q, goal = load("ur5"), draw(3, 6, seed=1), draw(3, 6)

    def cost(goal, form):
        target = robot.frame_poses(goal, frame=TOOL, rotation="matrix" if form else "quaternion")
        if form == 2:  # the last row of a matrix, after each of its columns
            columns = target[:, [3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0, 0, 1, 2, 0]] * mask + corner
            target = columns.reshape(3, 4, 4).swapaxes(-1, -2)
        return robot.ik_pose_cost(start, target, frame=TOOL).sum()

    constants = q, np.tile([1.0, 1, 1, 0], 4), np.eye(16)[15]
    start, mask, corner = constants
    steps = 1e-6 * np.eye(18).reshape(18, 3, 6)
    wanted = np.reshape([(cost(goal + h, 0) - cost(goal - h, 0)) / 2e-6 for h in steps], (3, 6))
    start, mask, corner = map(home.put, constants)
    for form in (1, 2):
        if home.name == "jax":
            jax = pytest.importorskip("jax")
            found = jax.jit(jax.grad(cost), static_argnums=1)(home.put(goal), form)
        elif home.name == "torch":
            torch, leaf = pytest.importorskip("torch"), home.put(goal).requires_grad_()
            torch.compiler.reset()
            compiled = torch.compile(cost, fullgraph=True, backend="aot_eager")
            (found,) = torch.autograd.grad(compiled(leaf, form), leaf)
        else:
            assert_close(
                home.get(cost(home.put(goal), form)),
                robot.ik_pose_cost(q, targets(robot, goal, TOOL)[0], frame=TOOL).sum(),
            )
            continue
        assert_close(home.get(found), wanted, 1e-7)


def lowest_corner(robot, q, frame, box):
    position, rotation = crocket.split_pose(robot.frame_poses(q, frame=frame))
    down = rotation[:, 2]
    return position[:, 2] + down @ box.position - abs(down) @ box.half_extents


def test_obstacles_can_be_held(home, arm):
    q, scene = draw(5, 6), crocket.Scene([crocket.Plane(position=(0, 0, -9))])
    carton, crate = crocket.Box((2, 3, 4), position=(0, 0, 1)), crocket.Box((4, 3, 2))
    by_carton, by_crate = lowest_corner(arm, q, TOOL, carton), lowest_corner(arm, q, ELBOW, crate)
    small = [crocket.Cylinder(0.1, 0.2), crocket.Sphere(0.1)]

    def lowest(q, **held):
        return arm.collision_distance(q, scene=scene, no_self_collision=True, **held)[0] - 9

    row = np.array([[1.0, 2, 3, 4, 0, 0, 1, 1, 0, 0, 0]])
    for held, wanted in [
        ({"attach": TOOL, "held": carton}, by_carton),
        ({"attach": TOOL, "held": [*small, carton]}, by_carton),
        ({"attach": [TOOL], "held": [carton]}, by_carton),
        ({"attach": TOOL, "held": home.put(row)}, by_carton),
        (
            {"attach": [TOOL, ELBOW], "held": [[carton, *small], crate]},
            np.fmin(by_carton, by_crate),
        ),
    ]:
        assert_close(home.get(lowest(home.put(q), **held)), wanted, 1e-6)
    if home.name == "torch":
        compiled = pytest.importorskip("torch").compile(lowest, fullgraph=True, backend="aot_eager")
        assert_close(home.get(compiled(home.put(q), attach=TOOL, held=carton)), by_carton, 1e-6)
    for held, error, message in [
        ({"held": carton}, TypeError, "held needs attach"),
        ({"attach": [TOOL, ELBOW], "held": carton}, ValueError, "for each of the 2"),
        ({"attach": TOOL, "held": crocket.Plane()}, ValueError, "no Plane"),
        ({"attach": TOOL, "held": crocket.Sphere(1, groups=[0])}, ValueError, "no groups"),
    ]:
        with pytest.raises(error, match=message):
            lowest(home.put(q), **held)


@pytest.mark.parametrize(
    ("batch", "leading", "told", "is_per_step"),
    [
        ((), (3,), None, True),
        ((2,), (3,), None, True),
        ((2,), (2, 3), None, True),
        ((3,), (3, 3), None, True),
        ((3,), (1, 3), None, True),
        ((3,), (3,), True, True),
        ((3,), (3,), None, False),
        ((2,), (2,), None, False),
        ((), (2,), None, False),
    ],
    ids=str,
)
def test_a_target_may_have_an_axis_of_steps(home, batch, leading, told, is_per_step):
    robot, gains = load("ur5"), {"kp": 50, "kd": 1}
    q, qd, tau, target = draw(*batch, 6), np.zeros(6), draw(3, 6, seed=1), draw(*leading, 6, seed=2)
    given = map(home.put, (q, qd, tau))
    found = robot.rollout(*given, 0.01, q_target=home.put(target), pd_per_step=told, **gains)
    for step in range(3):
        now = {"q_target": target[..., step, :] if is_per_step else target, "pd_per_step": False}
        q, qd = (x[..., 0, :] for x in robot.rollout(q, qd, tau[[step]], 0.01, **now, **gains))
        assert_close(home.get(found.q_traj)[..., step, :], q)


def test_a_bound_on_each_move_may_change(home):
    robot, start = load("ur5"), draw(6)
    target = home.put(robot.frame_poses(start + 0.2, frame=TOOL))
    for bound in (0.11, 0.12, 0.13, 0.14, 0.15, 0.3, [0.3] * 5 + [0.1], home.put(np.full(6, 0.3))):
        found = robot.ik_solve(target, frame=TOOL, q_start=home.put(start), max_move=bound)
        bound = home.get(bound) if hasattr(bound, "shape") else np.array(bound)
        assert (abs(home.get(found.q) - start) <= bound + 1e-12).all()
        assert (home.get(found.status) == 0) == (bound > 0.2).all()
