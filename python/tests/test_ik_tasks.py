"""ik_solve's centre of mass, relative frames, posture and many points, against frame_poses,
center_of_mass and solutions that NumPy finds."""

import numpy as np
import pytest

import crocket
from common import ROBOTS, assert_close, draw, load
from test_ik_gradients import (
    HAND,
    READY,
    TIGHT,
    along,
    derivative,
    differences,
    nearest_solution,
    null_space,
    pose_of,
)

FEET, HANDS = ["left_foot", "right_foot"], ["left_hand", "right_hand"]
PRECISIONS = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def matrices(robot, q, frames):
    poses = robot.frame_poses(np.asarray(q, float), frame=frames)
    found = np.zeros((*poses.shape[:-1], 4, 4))
    found[..., :3, :] = np.roll(poses.reshape(*poses.shape[:-1], 4, 3), -1, -2).swapaxes(-1, -2)
    found[..., 3, 3] = 1
    return found


def centre(robot, q):
    return robot.center_of_mass(np.asarray(q, float)).com


def within_limits(robot):
    lower, upper = np.maximum(robot.lower, -2), np.minimum(robot.upper, 2)
    return lower + (0.5 + 0.2 * draw(robot.n_q)) * (upper - lower)


def standing(robot):
    q, first = robot.neutral.copy(), robot.n_q - len(robot.joint_names)
    for i, name in enumerate(robot.joint_names):
        if name.endswith(("hip_pitch", "ankle_pitch", "knee")):
            q[first + i] = 0.6 if name.endswith("knee") else -0.3
    return q


@PRECISIONS
def test_a_humanoid_reaches_with_its_weight_over_its_feet(dtype):
    robot, frames = load("humanoid", floating_base=True), [*FEET, "right_hand"]
    stand = standing(robot)
    target = np.tile(matrices(robot, stand, frames), (32, 1, 1, 1))
    target[:, 2, :3, 3] = [0.45, -0.15, 0.1] + 0.1 * draw(32, 3)
    middle = target[0, :2, :3, 3].mean(axis=0)
    options = {"frame": frames, "axis_weights": [1] * 15 + [0] * 3, "posture": stand.astype(dtype)}
    target = target.astype(dtype)
    found = robot.ik_solve(
        target, com_target=middle.astype(dtype), com_weights=(1, 1, 0), **options
    )

    assert not found.status.any()
    reached = matrices(robot, found.q, frames)
    assert np.linalg.norm((reached - target)[..., 3], axis=-1).max() <= 1e-4
    assert np.abs(reached - target)[:, :2].max() <= 1e-3
    ahead = np.linalg.norm((centre(robot, found.q) - middle)[:, :2], axis=1)
    assert ahead.max() <= 1e-3
    assert_close(found.com_err, ahead, 1e-6)
    assert_close(found.posture_err, np.linalg.norm((found.q - stand)[:, 7:], axis=1), 1e-6)


def test_a_centre_out_of_reach_is_not_solved(panda):
    ahead = centre(panda, READY) + np.array([0.3, 0, 0])
    options = {"frame": HAND, "q_start": READY, "com_target": ahead}
    target = pose_of(panda, READY, HAND)
    assert panda.ik_solve(target, **options, pos_tol=1, ori_tol=1).status == 1
    assert panda.ik_solve(target, **options, com_tol=0.4, com_weights=(0, 1, 1)).status == 0


@PRECISIONS
def test_two_hands_move_only_the_joints_between_them(dtype):
    robot = load("humanoid", floating_base=True)
    q = np.clip(robot.integrate(robot.neutral, draw(32, robot.n_v)), robot.lower, robot.upper)
    left, right = matrices(robot, q, HANDS).swapaxes(0, 1)
    target, start = np.linalg.inv(left) @ right, standing(robot).astype(dtype)
    start[:3] = 1e4  # which must not round the answer
    found = robot.ik_solve(
        target.astype(dtype), frame=HANDS[1], relative_to=HANDS[0], q_start=start
    )

    assert not found.status.any()
    assert (found.q[:, :-10] == start[:-10]).all()
    left, right = matrices(robot, found.q, HANDS).swapaxes(0, 1)
    miss = np.linalg.inv(left) @ right - target
    assert np.linalg.norm(miss[..., 3], axis=-1).max() <= 1e-4
    assert np.abs(miss).max() <= 1e-3


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-2), (np.float64, 1e-4)])
def test_a_posture_gives_the_least_weighted_distance(panda, dtype, tolerance):
    """Along the solutions the distance has no slope, but toward a limit that is reached."""
    weights = np.array([1, 0.5, 2, 1, 0, 1, 0.3, 1])
    start = READY + 0.3 * draw(24, 8) * [*[1] * 7, 0]
    posture = READY + draw(24, 8, seed=1) * [*[1] * 7, 0.04]
    target = pose_of(panda, start, HAND)
    inputs = {"target": target, "q_start": start, "posture": posture, "max_move": np.full(8, 0.8)}
    inputs = {name: x.astype(dtype) for name, x in inputs.items()}
    found = panda.ik_solve(**inputs, frame=HAND, position_only=True, posture_weights=tuple(weights))

    assert not found.status.any()
    q = found.q.astype(float)
    assert np.linalg.norm((pose_of(panda, q, HAND) - target)[:, 4:], axis=1).max() <= 1e-4
    assert_close(found.posture_err, np.linalg.norm(weights * (q - posture), axis=1), 1e-6)
    lower, upper = np.maximum(panda.lower, start - 0.8), np.minimum(panda.upper, start + 0.8)
    sides = 1 * (q > upper - 1e-6) - (q < lower + 1e-6)
    assert sides[:, :7].any()
    jacobians = panda.frame_jacobian(q, frame=HAND).jacobian[:, :3]
    for jacobian, force, side in zip(jacobians, weights**2 * (posture - q), sides, strict=True):
        multipliers = np.linalg.lstsq(jacobian.T[side == 0], force[side == 0], rcond=None)[0]
        left = force - jacobian.T @ multipliers
        assert np.abs(left[side == 0]).max() <= tolerance
        assert (left * side).min() >= -tolerance


def test_a_posture_that_reaches_the_target_is_the_answer():
    """Here the floating base has weights too, and its turns count from the start."""
    robot = load("quadruped", floating_base=True)
    start = robot.integrate(robot.neutral, 0.2 * draw(robot.n_v))
    posture = np.clip(robot.integrate(start, 0.4 * draw(8, robot.n_v)), robot.lower, robot.upper)
    found = robot.ik_solve(
        pose_of(robot, posture, "fl_foot"),
        frame="fl_foot",
        q_start=start,
        posture=posture,
        posture_weights=np.ones(robot.n_v),
    )
    assert_close(robot.difference(found.q, posture), np.zeros((8, robot.n_v)), 1e-4)


def test_a_posture_in_collision_leaves_the_answer_free():
    robot = load("panda_spheres", srdf=ROBOTS / "panda.srdf")
    start = np.array([0, 0.5, 0, -1.8, 0, 2.3, 0.8, 0.02])
    options = {"target": pose_of(robot, start, HAND), "frame": HAND, "q_start": start}
    posture = start + np.array([1.5, 0, -1.5, 0, 0, 0, 0, 0])
    blind = robot.ik_solve(**options, posture=posture)
    elbow = robot.frame_poses(blind.q, frame="panda_link4")[:3]
    scene = crocket.Scene([crocket.Sphere(radius=0.02, position=elbow)])
    found = robot.ik_solve(**options, posture=posture, scene=scene)
    assert found.status == 0
    assert robot.collision_check(found.q, scene=scene)
    assert blind.posture_err < found.posture_err < np.linalg.norm(posture - start) - 0.1


@PRECISIONS
def test_every_link_of_a_robot_may_have_a_point(dtype):
    robot = load("humanoid", floating_base=True)
    frames = list(robot.link_names)
    q = np.clip(robot.integrate(robot.neutral, draw(16, robot.n_v)), robot.lower, robot.upper)
    target = pose_of(robot, q, frames)
    found = robot.ik_solve(target.astype(dtype), frame=frames, position_only=True, seeds=8)
    assert not found.status.any()
    miss = np.linalg.norm((pose_of(robot, found.q.astype(float), frames) - target)[..., 4:], axis=2)
    assert miss.max() <= 1e-4
    assert_close(found.pos_err, miss, 1e-6)


def test_the_derivatives_are_those_of_the_nearest_solution():
    """The legs are off the chain, and move the centre of mass with q_start."""
    robot = load("humanoid")
    known = within_limits(robot)
    free = [i for i, name in enumerate(robot.joint_names) if i >= 12 and name != "neck"]
    left, right = matrices(robot, known, HANDS)
    start = known.copy()
    start[free] += 0.15 * draw(len(free))
    target = np.concatenate([[1, 0, 0, 0], (np.linalg.inv(left) @ right)[:3, 3]])
    inputs = {"target": target, "com_target": centre(robot, known), "q_start": start}
    tangents = {name: 0.02 * draw(*x.shape, seed=1) for name, x in inputs.items()}
    options = {"frame": HANDS[1], "relative_to": HANDS[0], "position_only": True, "com": True}
    q, first, second = along(
        robot, inputs, tangents, **options, com_weights=(1, 1, 0), com_tol=1e-11, **TIGHT
    )

    def residual(t):
        def r(at):
            moved = {name: x + t * tangents[name] for name, x in inputs.items()}
            left, right = matrices(robot, at, HANDS)
            shift = (np.linalg.inv(left) @ right)[:3, 3] - moved["target"][4:]
            return np.concatenate([shift, (centre(robot, at) - moved["com_target"])[:2]])

        return r

    def nearest(t):
        step = t * tangents["q_start"]
        return nearest_solution(residual(t), q + step, shifted + step, free)

    shifted = start.copy()
    shifted[free] += null_space(residual(0), q, free)[1] @ (q - start)[free]
    wanted = differences(nearest, 1e-3)
    assert_close(first, wanted[0], 1e-5)
    assert_close(second, wanted[1], 1e-5)


def test_a_relative_pose_has_the_derivatives_of_the_nearest_solution():
    robot, free = load("humanoid"), list(range(15, 25))
    known = within_limits(robot)

    def relative(at):
        left, right = matrices(robot, at, HANDS)
        return np.linalg.inv(left) @ right

    def r(at):
        miss = np.linalg.inv(target) @ relative(at)
        return np.concatenate([miss[:3, 3], (miss - miss.T)[[0, 0, 1], [1, 2, 2]]])

    target, start, tangent = relative(known), known + 0.2 * draw(25, seed=2), draw(25, seed=1)
    options = {"frame": HANDS[1], "relative_to": HANDS[0], "target_format": "matrix"}
    inputs = {"target": target, "q_start": start}
    q, first, _ = along(robot, inputs, {"q_start": tangent}, **options, **TIGHT)
    start[free] += null_space(r, q, free)[1] @ (q - start)[free]
    wanted = differences(lambda t: nearest_solution(r, q, start + t * tangent, free), 1e-4)[0]
    assert_close(first[free], wanted[free], 1e-5)
    assert_close(first[:15], tangent[:15])


def test_a_posture_refuses_derivatives(panda):
    inputs = {"target": pose_of(panda, READY, HAND)}
    with pytest.raises(crocket.UnsupportedError, match="no derivative with a posture"):
        derivative(panda, "reverse", inputs, frame=HAND, posture=True)
