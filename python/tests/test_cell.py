"""Cells against Pinocchio, which appends one model to another, and against one URDF."""

import pickle
import shutil

import numpy as np
import pinocchio as pin
import pytest

import crocket
from common import ROBOTS, assert_close, draw

ARM, SPHERES, SRDF = (ROBOTS / name for name in ("ur5.urdf", "ur5_spheres.urdf", "ur5.srdf"))
RPY, XYZ = (0.3, -1.1, 2.0), (0.1, -0.2, 0.3)
PLACE = pin.SE3(pin.rpy.rpyToMatrix(*RPY), np.array(XYZ))
QUATERNION = np.roll(pin.Quaternion(PLACE.rotation).coeffs(), 1)


def link(name, sphere, radius):
    return (
        f"<link name='{name}'><inertial><origin xyz='0 .01 .02'/><mass value='.3'/>"
        "<inertia ixx='.002' ixy='0' ixz='0' iyy='.003' iyz='0' izz='.004'/></inertial>"
        f"<collision><origin xyz='{sphere}'/><geometry><sphere radius='{radius}'/></geometry>"
        "</collision></link>"
    )


def slide(name, child, axis):
    return (
        f"<joint name='{name}' type='prismatic'><parent link='palm'/><child link='{child}'/>"
        f"<axis xyz='{axis}'/><limit lower='0' upper='.04' effort='20' velocity='.2'/></joint>"
    )


GRIPPER = (
    f"<robot name='gripper'>{link('palm', '0 0 .04', 0.03)}{link('a', '0 .01 .1', 0.011)}"
    f"{link('b', '0 -.01 .1', 0.011)}{slide('to_a', 'a', '0 1 0')}{slide('to_b', 'b', '0 -1 0')}"
    "</robot>"
)
GRIPPER_SRDF = "<robot><disable_default_collisions link='a'/></robot>"


def assert_same_dynamics(robot, model, frames):
    data = model.createData()
    q, qd, qdd = (draw(robot.n_q, seed=seed) for seed in range(3))
    assert robot.joint_names == tuple(model.names)[1:]
    assert_close(robot.rnea(q, qd, qdd), pin.rnea(model, data, q, qd, qdd))
    pin.framesForwardKinematics(model, data, q)
    for frame in frames:
        pose = data.oMf[model.getFrameId(frame)]
        wanted = np.concatenate([pose.translation, pose.rotation.T.ravel()])
        assert_close(robot.frame_poses(q, frame=frame), wanted)


@pytest.mark.parametrize(
    "pose",
    [
        crocket.Pose(XYZ, rpy=RPY),
        crocket.Pose(XYZ, quaternion=-3 * QUATERNION),
        PLACE.homogeneous,
        PLACE.homogeneous.tolist(),
        [*QUATERNION, *XYZ],
        [*XYZ, *PLACE.rotation.T.ravel()],
    ],
)
def test_a_cell_is_what_pinocchio_appends(pose):
    arm = pin.buildModelFromUrdf(str(ARM))
    hand = pin.appendModel(arm, pin.buildModelFromXML(GRIPPER), arm.getFrameId("tool0"), PLACE)
    model = pin.appendModel(pin.Model(), hand, 0, PLACE)
    finger = model.frames[model.getFrameId("a")]
    model.addFrame(
        pin.Frame("tip", finger.parentJoint, finger.placement * PLACE, pin.FrameType.OP_FRAME)
    )
    cell = {
        "base": pose,
        "mounts": [crocket.Mount(GRIPPER, on="tool0", pose=pose)],
        "tools": [crocket.Tool("tip", on="a", pose=pose)],
    }
    robot = crocket.Robot(ARM, **cell)
    assert_same_dynamics(robot, model, ["base", "palm", "b", "tip"])
    written = pin.buildModelFromXML(crocket.cell_urdf(ARM, **cell))
    assert_same_dynamics(robot, written, ["base", "palm", "b", "tip"])


def test_a_matrix_of_floats_gives_a_true_rotation():
    robot = crocket.Robot(ARM, base=PLACE.homogeneous.astype(np.float32))
    rotation = robot.frame_poses(robot.neutral, frame="base")[3:].reshape(3, 3).T
    assert_close(rotation, PLACE.rotation, 1e-7)
    assert_close(rotation @ rotation.T, np.eye(3), 1e-15)


def test_two_arms_keep_their_srdfs_and_meet_each_other():
    alone = crocket.Robot(SPHERES, srdf=SRDF)
    twin = crocket.Mount(SPHERES, on="world", pose=(0.3, 0, 0), prefix="b_", srdf=SRDF)
    both = crocket.Robot(SPHERES, srdf=SRDF, mounts=[twin])
    q = 3 * draw(200, 2, 6)
    centers = alone.sphere_centers(q)
    apart = centers[:, 0, :, None] - (centers[:, 1, None] + (0.3, 0, 0))
    gaps = np.linalg.norm(apart, axis=-1) - alone.sphere_radii[:, None] - alone.sphere_radii
    between, within = gaps.min((1, 2)), alone.collision_distance(q).self_distance.min(1)
    assert 10 < (between < within).sum() < 190
    distance = both.collision_distance(q.reshape(-1, 12)).self_distance
    assert_close(distance, np.minimum(between, within))


def test_a_cell_pickles_without_its_files(tmp_path):
    (tmp_path / "g.urdf").write_text(GRIPPER)
    (tmp_path / "g.srdf").write_text(GRIPPER_SRDF)
    robot = crocket.Robot(
        shutil.copy(SPHERES, tmp_path),
        srdf=SRDF,
        mounts=[crocket.Mount(tmp_path / "g.urdf", "tool0", prefix="g_", srdf=tmp_path / "g.srdf")],
        lock={"g_to_b": 0.02},
        limits={"elbow_joint": (None, 1), "g_to_a": (0.01, 0.03)},
        velocity_limits={"g_to_a": 0.1},
        effort_limits={"g_to_a": 5},
    )
    q = 0.02 + draw(5, 7) / 100
    distance, stored = robot.collision_distance(q).self_distance, pickle.dumps(robot)
    del robot
    shutil.rmtree(tmp_path)
    again = pickle.loads(stored)
    assert (again.upper[2], again.lower[6], again.upper[6]) == (1, 0.01, 0.03)
    assert (again.velocity_limits[6], again.effort_limits[6]) == (0.1, 5)
    assert_close(again.collision_distance(q).self_distance, distance, 0)


def test_cells_that_differ_only_in_an_srdf_share_no_kernels():
    def closed_gap(srdf):
        mount = crocket.Mount(GRIPPER, on="world", srdf=srdf)
        robot = crocket.Robot.from_xml("<robot><link name='floor'/></robot>", mounts=[mount])
        return robot, robot.collision_distance(np.zeros(2)).self_distance

    first = closed_gap(GRIPPER_SRDF)
    second = closed_gap(GRIPPER_SRDF.replace("'a'", "'palm'"))
    assert first[1] == pytest.approx(np.hypot(0.01, 0.06) - 0.041)
    assert second[1] == pytest.approx(-0.002)


@pytest.mark.parametrize(
    ("cell", "error", "message"),
    [
        ({"base": (1, 2)}, ValueError, "shape"),
        ({"base": PLACE.homogeneous.T}, ValueError, "transposed"),
        ({"base": np.diag([1, 1, -1, 1])}, crocket.BadInputError, "no rotation"),
        ({"base": np.zeros(7)}, ValueError, "zero"),
        ({"base": crocket.Pose(rpy=(0, 0, 0), quaternion=(1, 0, 0, 0))}, ValueError, "both"),
        ({"mount": []}, TypeError, "'mount'"),
        ({"mounts": [ARM]}, TypeError, "crocket.Mount"),
        ({"mounts": [crocket.Mount("absent.urdf", "tool0")]}, crocket.BadInputError, "absent"),
        ({"mounts": [crocket.Mount(ARM, "tool0")]}, crocket.BadInputError, "prefix"),
        ({"limits": {"elbow_joint": 1}}, ValueError, "lower, upper"),
        ({"limits": {"elbow_joint": (-9, 1)}}, crocket.BadInputError, "widen"),
    ],
)
def test_a_bad_cell_is_refused(cell, error, message):
    with pytest.raises(error, match=message):
        crocket.Robot(ARM, **cell)
