"""Ball joints outside `simulate`, against MuJoCo."""

import json
import re

import mujoco
import numpy as np
import pytest

import crocket
from common import assert_close, command, draw

TEXT = """
<mujoco>
  <option timestep="0.005"><flag contact="disable"/></option>
  <default><geom size="0.08" pos="0.2 -0.1 0.05"/></default>
  <worldbody>
    <body name="thigh" pos="0.1 0 1" euler="20 -30 50">
      <joint name="hip" type="ball" pos="0 0.1 0.2" damping="0.3" armature="0.02"/>
      <geom/><geom pos="0 0.3 0"/>
      <body name="shin" pos="0.4 0 0" euler="-40 10 0">
        <joint name="knee" axis="1 2 3" pos="0.1 0 0" damping="0.1"/>
        <joint name="socket" type="ball" pos="0 -0.2 0.1"/>
        <joint name="stretch" type="slide" axis="1 0 1"/>
        <geom/><geom pos="0 0 0.3"/>
        <body name="foot" pos="0 0.4 0">
          <joint name="ankle" type="ball"/>
          <geom/><site name="toe" pos="0.3 0.1 0" euler="10 20 30"/>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>"""
MODEL = mujoco.MjModel.from_xml_string(TEXT)
ROBOT = crocket.Robot.from_xml(TEXT)
QUATERNIONS = [np.s_[at : at + 4] for at in (0, 5, 10)]
QD, TAU = draw(2, MODEL.nv)


def q_of(qpos):
    q = qpos.copy()
    for own in QUATERNIONS:
        q[own] = np.roll(qpos[own], -1)
    return q


def state(seed=0):
    data = mujoco.MjData(MODEL)
    data.qpos, data.qvel, data.qfrc_applied = draw(MODEL.nq, seed=seed), QD, TAU
    mujoco.mj_normalizeQuat(MODEL, data.qpos)
    mujoco.mj_forward(MODEL, data)
    return data, q_of(data.qpos)


def test_kinematics():
    data, q = state()
    for own, length in zip(QUATERNIONS, (3, -1, 0.1), strict=True):
        q[own] *= length
    wanted = np.zeros((6, MODEL.nv))
    mujoco.mj_jacSite(MODEL, data, wanted[:3], wanted[3:], 0)
    pose, jacobian = ROBOT.frame_jacobian(q, frame="toe")
    assert_close(pose, np.r_[data.site_xpos[0], data.site_xmat.reshape(3, 3).T.ravel()])
    assert_close(jacobian, wanted)
    assert_close(ROBOT.sphere_centers(q), data.geom_xpos)
    mujoco.mj_jacSubtreeCom(MODEL, data, wanted[:3], 0)
    com, jacobian = ROBOT.center_of_mass(q)
    assert_close(com, data.subtree_com[0])
    assert_close(jacobian, wanted[:3])


def test_dynamics_with_armature_and_damping():
    data, q = state()
    mass = np.zeros((MODEL.nv, MODEL.nv))
    for unit, row in zip(np.eye(MODEL.nv), mass, strict=True):
        mujoco.mj_mulM(MODEL, data, row, unit)
    assert_close(ROBOT.crba(q), mass)
    assert_close(ROBOT.minv(q), np.linalg.inv(mass))
    assert_close(ROBOT.aba(q, QD, TAU, damping="urdf"), data.qacc)
    assert_close(ROBOT.rnea(q, QD, data.qacc, damping="urdf"), TAU)
    for more in 0.1, 0.2, 0.3:  # a number that keeps changing becomes an input
        assert_close(ROBOT.crba(q, armature=more), mass + more * np.eye(MODEL.nv))


def test_steps_along_the_tangent():
    (data, q), (other, q_to) = state(), state(1)
    step = np.zeros(MODEL.nv)
    mujoco.mj_differentiatePos(MODEL, step, 1, data.qpos, other.qpos)
    assert_close(ROBOT.difference(q, q_to), step)
    mujoco.mj_integratePos(MODEL, data.qpos, QD, 2)
    assert_close(ROBOT.integrate(q, 2 * QD), q_of(data.qpos))


def test_a_rollout_takes_mujocos_steps():
    data, q = state()
    got = ROBOT.rollout(q, QD, np.tile(TAU, (20, 1)), 0.005, damping="urdf")
    mujoco.mj_step(MODEL, data, 20)
    assert_close(got.q_traj[-1], q_of(data.qpos))
    assert_close(got.qd_traj[-1], data.qvel)


def test_runge_kutta_is_of_fourth_order():
    q = state()[1]
    ends = [
        ROBOT.rollout(q, 3 * QD, np.zeros((n, MODEL.nv)), 0.1 / n, integrator="rk4").q_traj[-1]
        for n in (8, 16, 256)
    ]
    assert np.abs(ends[0] - ends[2]).max() > 12 * np.abs(ends[1] - ends[2]).max()


def test_the_controller_says_that_it_leaves_them_alone():
    q, tau = state()[1], np.zeros((1, MODEL.nv))
    gains = np.array([0, 0, 0, 5, 0, 0, 0, 5, 0, 0, 0.0])
    with pytest.warns(match="leaves ball joints alone"):
        ends = [
            ROBOT.rollout(q, QD, tau, 0.01, q_target=ROBOT.neutral, kp=k, kd=k).qd_traj
            for k in (gains, np.full(MODEL.nv, 5.0))
        ]
    np.testing.assert_array_equal(*ends)


def test_a_lock_holds_the_files_pose_and_lifts_the_range():
    limited = TEXT.replace('name="hip"', 'name="hip" range="0 30"')
    locked = crocket.Robot.from_xml(limited, lock={"hip": 0})
    q = np.r_[0, 0, 0, 1, state()[1][4:]]
    target = ROBOT.frame_poses(q, frame="toe")
    assert_close(locked.frame_poses(q[4:], frame="toe"), target)
    solution = locked.ik_solve(target, frame="toe")
    assert solution.status == 0
    assert_close(locked.frame_poses(solution.q, frame="toe"), target, 1e-3)


def test_descriptions_follow_q(tmp_path):
    assert (ROBOT.n_q, ROBOT.n_v) == (MODEL.nq, MODEL.nv)
    assert_close(ROBOT.neutral, q_of(MODEL.qpos0))
    assert ROBOT.joint_names[:4] == ("hip_rx", "hip_ry", "hip_rz", "knee")
    path = tmp_path / "leg.xml"
    path.write_text(TEXT.replace('name="stretch"', 'name="stretch" range="-1 2"'))
    joints = json.loads(command("crocket", "info", path, "--json"))["joint_details"]
    assert [joint["q_index"] for joint in joints] == MODEL.jnt_qposadr[MODEL.dof_jntid].tolist()
    assert [joint["type"] for joint in joints[2:5]] == ["ball", "continuous", "ball"]
    header = command("crocket-gen", path, "--alg", "integrate", "-o", "-")
    upper = re.search(r"upper_limits\[\] = \{(.*)\}", header)[1].split(", ")
    assert upper == ["unlimited"] * 9 + ["2.0"] + ["unlimited"] * 4


def test_links_that_a_ball_joint_can_part_do_not_always_touch(tmp_path):
    path = tmp_path / "arm.xml"
    path.write_text(
        """<mujoco><worldbody><body name="a"><geom size="0.1" pos="0.5 0 0"/>
          <body name="b"><joint name="socket" type="ball"/><geom size="0.01"/>
            <body name="c"><geom size="0.1" pos="0.5 0 0"/></body>
        </body></body></worldbody></mujoco>"""
    )
    assert not re.search('link1="a" link2="c"', command("crocket", "srdf", path))
