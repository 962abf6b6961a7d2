"""Rigid contacts that are switched, redundant or invalid, and the quadruped that balances."""

import sys

import numpy as np
import pytest

import crocket
from common import ROBOTS, ROOT, assert_close, draw, load
from crocket import ContactStatus

sys.path.insert(0, str(ROOT / "examples"))
from balance_quadruped import FEET, STANCE

CORNERS = {f"corner{i}": (0.1 * (-1) ** i, 0.05 * (-1) ** (i // 2), 0) for i in range(4)}


@pytest.fixture(scope="module")
def dog():
    """With a plate on one foot."""
    tools = [crocket.Tool(name, "fl_foot", crocket.Pose(at)) for name, at in CORNERS.items()]
    return crocket.Robot(ROBOTS / "quadruped.urdf", floating_base=True, tools=tools)


def state():
    return STANCE + 0.2 * draw(8, 19), draw(8, 18, seed=1), 5 * draw(8, 18, seed=2)


def test_booleans_switch_contacts_as_integers_do(home, dog):
    given, active = [*map(home.put, state())], draw(8, 4) > 0
    wanted = home.get(dog.contact_dynamics(*given, frame=FEET, active=home.put(1 * active))[0])
    for own in home.put(active), active.tolist():
        assert (home.get(dog.contact_dynamics(*given, frame=FEET, active=own)[0]) == wanted).all()


@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-11), ("float32", 2e-5)])
def test_active_contacts_hold_and_the_others_bear_nothing(home, dog, dtype, tolerance):
    q, qd, tau = state()
    active = np.array([[0] * 4, [1] * 4, *(draw(6, 4) > 0)])
    given = [home.put(x.astype(dtype)) for x in (q, qd, tau)]
    result = dog.contact_dynamics(*given, frame=FEET, active=home.put(active))
    qdd, wrench, status = (home.get(x).astype(float) for x in result)
    assert not status.any()
    assert not wrench[active == 0].any()
    assert_close(dog.rnea(q, qd, qdd, force_frame=FEET, f_ext=wrench), tau, 5 * tolerance)
    J = dog.frame_jacobian(q, frame=FEET).jacobian
    bias = dog.frame_motion(q, qd, frame=FEET).bias_acceleration
    feet = np.einsum("bfij,bj->bfi", J, qdd) + bias
    assert abs(feet[active == 1][:, :3]).max() < tolerance * abs(qdd).max()


@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-10), ("float32", 2e-4)])
def test_four_corners_are_a_pose_with_the_least_forces(dog, dtype, tolerance):
    q, qd, _ = state()
    q[0], q[0, 3:5] = dog.neutral, 1e-4  # nearly along the world's axes, which needs pivoting
    pose = dog.impact_derivatives(q, qd, frame="fl_foot", contact_type="pose")
    corners = dog.impact_derivatives(q.astype(dtype), qd.astype(dtype), frame=[*CORNERS])
    assert (pose.status == ContactStatus.HELD).all()
    assert (corners.status == ContactStatus.REDUNDANT).all()
    for name in "qd_next", "dqd_next_dq", "dqd_next_dqd":
        assert_close(getattr(corners, name), getattr(pose, name), tolerance)
    J = dog.frame_jacobian(q, frame=[*CORNERS]).jacobian[:, :, :3].reshape(8, 12, 18)
    least = np.linalg.pinv(J.swapaxes(1, 2), 1e-10) @ dog.crba(q) @ (pose.qd_next - qd)[..., None]
    assert_close(corners.impulse[..., :3], least.reshape(8, 4, 3), tolerance)


def test_corners_of_a_turning_plate_conflict(dog):
    q, qd, tau = state()
    qd[0] = 0
    qdd, wrench, status = dog.contact_dynamics(q, qd, tau, frame=[*CORNERS])
    assert status.tolist() == [ContactStatus.REDUNDANT] + 7 * [ContactStatus.CONFLICTING]
    assert_close(dog.rnea(q, qd, qdd, force_frame=[*CORNERS], f_ext=wrench), tau)
    J = dog.frame_jacobian(q, frame=[*CORNERS]).jacobian[:, :, :3]
    bias = dog.frame_motion(q, qd, frame=[*CORNERS]).bias_acceleration[..., :3]
    misses = np.einsum("bfij,bj->bfi", J, qdd) + bias
    assert_close(np.einsum("bfij,bfi->bj", J, misses), np.zeros((8, 18)))  # least squares


def test_an_invalid_input_gives_nan(dog):
    q, qd, _ = state()
    q[1, 9], qd[2, 17] = np.nan, np.inf
    restitution = np.array([1, 0, 0, 1.5, -0.1, 0, 0, 0])
    result = dog.impact_derivatives(q, qd, frame="fl_foot", restitution=restitution)
    assert result.status.tolist() == [0, 3, 3, 3, 3, 0, 0, 0]
    for values in result.qd_next, result.impulse, result.dqd_next_dq:
        assert (np.isnan(values.reshape(8, -1)).any(1) == (result.status != 0)).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"contact_type": "weld"}, "point or pose"),
        ({"contact_type": ["pose", "point"]}, "4 frames and 2 contact types"),
        ({"contact_kp": 10}, "anchor"),
        ({"anchor": np.zeros((4, 12))}, "contact-kp"),
        ({"contact_kd": -1}, "contact-kd"),
        ({"frame": "trunk"}, "floating base"),
        ({"frame": FEET * 9}, "96 rows"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(crocket.CrocketError, match=message):
        load("quadruped").contact_dynamics(np.zeros(12), 0, 0, **{"frame": FEET, **options})


def test_a_gradient_agrees_with_the_jacobians():
    torch = pytest.importorskip("torch")
    robot, given, weights = load("ur5"), draw(3, 6), draw(6)
    options = {"frame": ["tool0", "wrist_1_link"], "active": [1, 0], "contact_kd": 3}
    exact = robot.contact_dynamics_derivatives(*given, **options)
    inputs = [torch.tensor(x, requires_grad=True) for x in given]
    qdd, wrench, _ = robot.contact_dynamics(*inputs, **options)
    ((qdd + wrench[0]) @ torch.tensor(weights)).backward()
    for x, of_qdd, of_wrench in zip(inputs, exact[3:6], exact[6:], strict=True):
        assert_close(x.grad.numpy(), weights @ (of_qdd + of_wrench[0]))
