"""The derivatives of ik_solve, against differences of exact solutions that NumPy finds."""

from functools import partial

import numpy as np
import pytest

import crocket
from common import ROBOTS, TOOL, assert_close, draw, load

FRAMEWORK = ("torch", "jax")
HAND = "panda_hand_tcp"
TIGHT = {"pos_tol": 1e-11, "ori_tol": 1e-11, "refine": True}
ELBOW_UP = np.array([0.3, -1.1, 1.3, -0.6, 1.1, 0.4])
READY = np.array([0.1, -0.4, 0.2, -2, 0.3, 1.8, 0.6, 0.02])


def pose_of(robot, q, frame=TOOL):
    return robot.frame_poses(q, frame=frame, rotation="quaternion")


def derivative(robot, modes, inputs, **options):
    """Tangents and gradients that `inputs` lacks are zero."""
    kernel = robot.kernel("ik_solve", derivative=modes, start="q_start" in inputs, **options)
    zeros = {port.name: np.zeros(port.shape) for port in kernel.inputs if port.name not in inputs}
    return kernel(**inputs, **zeros)


def differences(f, step):
    behind, middle, ahead = f(-step), f(0), f(step)
    return (ahead - behind) / (2 * step), (ahead - 2 * middle + behind) / step**2


def along(robot, inputs, tangents, **options):
    """The answer, with its first and second derivative along a line of inputs."""
    seeds = {f"{d}_{name}": value for name, value in tangents.items() for d in ("d", "d2")}
    found = derivative(robot, ["forward"] * 2, inputs | seeds, **options)
    assert not found.status.any()
    return found.q, found.d_q, found.d2_d_q


def test_a_unique_answer_has_the_derivatives_of_the_solver():
    robot, joints = load("ur5"), ["elbow_joint", TOOL]
    options = {"frame": TOOL, "origin_joint": joints}
    q = ELBOW_UP + 0.3 * draw(5, 6)
    inputs = {"target": pose_of(robot, q), "q_start": q + 0.05, "origins": robot.origins(joints)}
    tangents = {name: draw(*x.shape) for name, x in inputs.items()}

    def solved(t):
        moved = {name: x + t * tangents[name] for name, x in inputs.items()}
        return robot.ik_solve(**moved, **options, pos_tol=1e-14, ori_tol=1e-14, refine=True).q

    _, first, second = along(robot, inputs, tangents, **options)  # with the usual, loose tolerances
    assert_close(first, differences(solved, 1e-6)[0], 1e-7)
    assert_close(second, differences(solved, 1e-4)[1], 1e-4)


def residual(robot, frames, q, target, rows):
    """In the target's axes."""
    parts = []
    for pose, wanted in zip(pose_of(robot, q, frames), target, strict=True):
        w, v = wanted[0], -wanted[1:4]
        turn = w * pose[1:4] + pose[0] * v + np.cross(v, pose[1:4])
        shift = pose[4:] - wanted[4:]
        shift = shift + 2 * np.cross(v, np.cross(v, shift) + w * shift) / (w * w + v @ v)
        parts.append(np.concatenate([shift, turn])[rows])
    return np.concatenate(parts)


def null_space(r, q, free):
    steps = 1e-3 * np.eye(len(q))[free]
    columns = [(8 * (r(q + h) - r(q - h)) - r(q + 2 * h) + r(q - 2 * h)) / 12e-3 for h in steps]
    inverse = np.linalg.pinv(np.transpose(columns))
    return inverse, np.eye(len(free)) - inverse @ np.transpose(columns)


def nearest_solution(r, q, start, free):
    q = q.copy()
    for _ in range(40):
        inverse, null = null_space(r, q, free)
        q[free] -= inverse @ r(q) + null @ (q - start)[free]
    return q


ALL, POSITION, SPIN = [0, 1, 2, 3, 4, 5], [0, 1, 2], [0, 1, 2, 3, 4]
REDUNDANT = {
    "no start": ([HAND], ALL, None, {}),
    "a far start": ([HAND], ALL, 0.3, {}),
    "a position": ([HAND], POSITION, 0.2, {"position_only": True}),
    "a free spin": ([HAND], SPIN, 0.2, {"axis_weights": [1] * 5 + [0], "target_axes": True}),
    "two frames": (
        ["panda_link4", HAND],
        [0, 2],
        0.1,
        {"axis_weights": [1, 0, 1, 0, 0, 0] * 2, "target_axes": True},
    ),
}


@pytest.mark.parametrize("case", REDUNDANT)
def test_a_redundant_answer_moves_as_the_nearest_solution_does(panda, case):
    frames, rows, away, options = REDUNDANT[case]
    target, free = pose_of(panda, READY, frames), list(range(7))
    inputs = {"target": target} | (
        {"q_start": READY + away * (draw(8) > 0) * [*[1] * 7, 0]} if away else {}
    )
    tangents = {name: 0.2 * draw(*x.shape, seed=1) for name, x in inputs.items()}
    q, first, second = along(panda, inputs, tangents, frame=frames, **options, **TIGHT)

    def r(t):
        return lambda at: residual(panda, frames, at, target + t * tangents["target"], rows)

    start = inputs.get("q_start", q).copy()  # the search ends a little off the nearest solution
    start[free] += null_space(r(0), q, free)[1] @ (q - start)[free]
    wanted = differences(
        lambda t: nearest_solution(r(t), q, start + t * tangents.get("q_start", 0), free), 1e-4
    )
    assert_close(first[free], wanted[0][free], 1e-4)
    assert_close(second[free], wanted[1][free], 1e-4)
    assert first[7] == (tangents["q_start"][7] if away else 0)  # a finger is off the chain


def test_a_joint_at_a_limit_moves_with_the_limit(panda):
    start, moves = READY + 0.1 * np.eye(8)[0], np.array([0.01, *[1] * 7])
    inputs = {"target": pose_of(panda, READY, HAND), "q_start": start, "max_move": moves}
    tangents = {"d_q_start": np.eye(8)[0], "d_max_move": 3 * np.eye(8)[0]}
    found = derivative(panda, "forward", inputs | tangents, frame=HAND, max_move="input", **TIGHT)
    assert_close(np.array([found.q[0], found.d_q[0]]), [start[0] - 0.01, 1 - 3])
    assert_close(panda.frame_jacobian(found.q, frame=HAND).jacobian @ found.d_q, np.zeros(6))


@pytest.mark.parametrize("weights", [None, [1, 1, 1, 1, 1, 1], [1, 1, 1, 0, 0, 0]])
def test_a_short_arm_follows_the_targets_that_it_can_reach(weights):
    robot, q, d = (
        crocket.Robot(ROBOTS / "ur5.urdf", lock={"wrist_3_joint": 0}),
        ELBOW_UP[:5],
        draw(5),
    )
    speed, bend = differences(lambda t: pose_of(robot, q + t * d), 1e-4)
    inputs = {"target": pose_of(robot, q), "q_start": q}
    inputs |= {"d_target": speed, "d2_target": speed, "d2_d_target": bend}
    wrt = ["target", "2:target", "2:d_target"]
    options = {"axis_weights": "input"} if weights else {}
    inputs |= {"axis_weights": np.array(weights, float)} if weights else {}
    found = derivative(robot, ["forward"] * 2, inputs, frame=TOOL, **options, wrt=wrt)
    if weights and not weights[3]:
        jacobian = robot.frame_jacobian(q, frame=TOOL).jacobian[:3]
        assert_close(found.d_q, np.linalg.pinv(jacobian) @ jacobian @ d, 1e-7)
    else:
        assert_close(np.array([found.d_q, found.d2_d_q]), [d, 0 * d], 1e-6)


def test_only_a_free_error_has_a_derivative():
    robot, d = load("ur5"), draw(7)
    target = pose_of(robot, ELBOW_UP) + 0.1 * np.array([1, 1, -1, 0, 0, 0, 0])
    inputs = {"target": target, "q_start": ELBOW_UP, "d_target": d}
    found = derivative(robot, "forward", inputs, frame=TOOL, position_only=True)

    def angle(t):
        wanted = (target + t * d)[:4]
        own = pose_of(robot, found.q + t * found.d_q)[:4]
        return 2 * np.arccos(abs(own @ wanted) / np.linalg.norm(wanted))

    assert found.d_pos_err == 0
    assert_close(found.d_ori_err, differences(angle, 1e-6)[0], 1e-7)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_derivative_that_does_not_exist_is_nan_unless_nothing_asks(dtype):
    robot = load("ur5")
    stretched, wrist = ELBOW_UP * [1, 1, 0, 1, 1, 1], ELBOW_UP * [1, 1, 1, 1, 0, 1]
    q = np.array([ELBOW_UP, stretched, wrist, ELBOW_UP, ELBOW_UP, ELBOW_UP], dtype)
    target = pose_of(robot, q)
    target[3, 4], target[4, 5], target[5, :4] = 3, np.inf, 0
    inputs = {"target": target, "q_start": q + dtype(0.02) * np.eye(6, dtype=dtype)[2]}
    plain = robot.ik_solve(**inputs, frame=TOOL)
    assert plain.status.tolist() == [0, 0, 0, 1, 3, 3]

    def run(mode, **seed):
        kernel = robot.kernel(
            "ik_solve", frame=TOOL, start=True, derivative=mode, wrt="target", of="q"
        )
        found = kernel(**inputs, **{name: np.array(x, dtype) for name, x in seed.items()})
        np.testing.assert_array_equal(found.q, plain.q)
        return found[-1]

    for slopes in run("forward", d_target=[0] * 4 + [1, 0, -1]), run("reverse", grad_q=[1, -1] * 3):
        assert np.isnan(slopes).any(axis=1).tolist() == [False] + 5 * [True]
    for slopes in run("forward", d_target=[0] * 7), run("reverse", grad_q=[0] * 6):
        assert not slopes.any()


def test_each_of_several_solutions_has_its_own_gradient(arm):
    target, grad = pose_of(arm, ELBOW_UP), draw(3, 6)
    options = {"frame": TOOL, "solutions": 3, "collision_free": True, "wrt": "target", "of": "q"}
    found = arm.kernel("ik_solve", derivative="reverse", **options)(
        target, grad_q=grad, scene=crocket.Scene()
    )
    jacobians = arm.frame_jacobian(found.q, frame=TOOL).jacobian
    assert not found.status.any()
    wanted = np.linalg.solve(jacobians.transpose(0, 2, 1), grad[..., None]).sum(axis=0)[:3, 0]
    assert_close(found.grad_target[4:], wanted, 1e-2)  # the answers are only within the tolerances


def test_frameworks_differentiate_it_twice_and_inside_a_trace(home):
    robot = load("ur5")

    def elbow(robot, target):
        return robot.ik_solve(target, frame=TOOL, q_start=ELBOW_UP.tolist()).q[2]

    target, d = pose_of(robot, ELBOW_UP + 0.1), draw(7)
    _, first, second = along(
        robot, {"target": target, "q_start": ELBOW_UP}, {"target": d}, frame=TOOL
    )
    library = pytest.importorskip(home.name)
    library = library.func if home.name == "torch" else library
    for f in elbow, crocket.trace(elbow):
        gradient = library.grad(partial(f, robot))
        assert_close(home.get(gradient(home.put(target))) @ d, first[2])
        assert_close(d @ home.get(library.jacrev(gradient)(home.put(target))) @ d, second[2])


def test_a_third_derivative_is_refused():
    with pytest.raises(crocket.UnsupportedError, match="no derivative beyond the second"):
        load("ur5").kernel("ik_solve", frame=TOOL, derivative=["forward"] * 3)
