"""MJCF robots in Python: their names and keyframes, their pickles, and the method `simulate`."""

import pickle
import shutil
from functools import cache

import numpy as np
import pytest

import crocket
from common import ROBOTS, assert_close, draw, load

mujoco = pytest.importorskip("mujoco")

TOY = """<mujoco>
  <option iterations="3"/>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <body name="target" mocap="true" pos="1 2 3" euler="0 0 30"/>
    <body pos="0 0 1"><joint type="ball"/><geom size="0.1" pos="0.1 0 0"/></body>
    <body name="ball" pos="0 0 0.099">
      <joint name="z" type="slide" ref="0.2"/><geom size="0.1"/>
    </body>
  </worldbody>
  <actuator><motor name="lift" joint="z" ctrlrange="-1 2"/><position joint="z" kp="9"/></actuator>
  <sensor><subtreecom body="ball"/><jointpos name="z" joint="z"/></sensor>
  <keyframe><key time="1" mpos="3 2 1"/><key name="high" qpos="0 1 0 0 2" ctrl="1 2"/></keyframe>
</mujoco>"""

TETRAHEDRON = "v 0 0 0\nv {0} 0 0\nv 0 {0} 0\nv 0 0 {0}\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


@cache
def toy():
    return crocket.Robot.from_xml(TOY)


def test_names_keyframes_and_ranges_are_mujocos():
    ours, model = toy().mechanism, mujoco.MjModel.from_xml_string(TOY)
    for size in "nq", "nv", "nu", "na", "nmocap", "nsensordata":
        assert getattr(ours, size) == getattr(model, size)
    assert ours.bodies == {"world": 0, "target": 1, 2: 2, "ball": 3}
    assert ours.joints == {0: (slice(0, 4), slice(0, 3)), "z": (slice(4, 5), slice(3, 4))}
    assert ours.sensors == {0: slice(0, 3), "z": slice(3, 4)}
    assert ours.actuator_ctrlrange.tolist() == [[-1, 2], [-np.inf, np.inf]]
    assert_close(ours.body_mass, model.body_mass)
    assert list(ours.keyframes) == [0, "high"] and ours.refusal is None
    data = mujoco.MjData(model)
    for number, keyframe in enumerate([ours.reference, *ours.keyframes.values()]):
        for name, values in keyframe._asdict().items():
            assert_close(values, getattr(data, name))
            assert not values.flags.writeable
        mujoco.mj_resetDataKeyframe(model, data, min(number, 1))
    with pytest.raises(KeyError, match=r"no actuator 'left'.*'lift'"):
        ours.actuators["left"]
    with pytest.raises(AttributeError, match="no array 'body_mas'"):
        _ = ours.body_mas


def test_the_repeated_statuses_are_the_librarys():
    qpos = np.tile(toy().mechanism.qpos0, (3, 1))
    qvel = [[0] * 4, [1e8, 1e8, 0, 0], [np.nan] * 4]
    status = [crocket.WorldStatus(value).name for value in toy().simulate(qpos, qvel).status]
    assert status == ["WELL", "DIVERGED", "INVALID"]


def test_inputs_imply_their_options(home):
    model = mujoco.MjModel.from_xml_string(TOY)
    data, ctrl = mujoco.MjData(model), draw(3, 2)
    model.dof_damping, model.opt.gravity, data.qfrc_applied = 0.1, (1, 0, -5), draw(4)
    data.xfrc_applied[3] = draw(6)
    inputs = {
        "dof_damping": model.dof_damping,
        "gravity": model.opt.gravity,
        "qfrc_applied": data.qfrc_applied,
        "xfrc_applied": data.xfrc_applied[3],
        "qacc_warmstart": data.qacc_warmstart,
    }
    inputs = {name: home.put(values.copy()) for name, values in inputs.items()}
    options = {"push": "ball", "sensors": True, "ctrl_per_step": True}
    after = toy().simulate(home.put(model.qpos0), 0, home.put(ctrl), **inputs, **options)
    for data.ctrl in ctrl:
        mujoco.mj_step(model, data)
    assert_close(home.get(after.qvel_next), data.qvel)
    assert_close(home.get(after.sensordata), data.sensordata)
    assert_close(home.get(after.qacc_warmstart_next), data.qacc_warmstart)


def test_a_field_is_implied_beside_one_that_is_named():
    model = toy().mechanism
    named = {"vary": "body_mass:ball", "body_mass": [2], "gravity": [0, 0, 3]}
    after = toy().simulate(model.keyframes["high"].qpos, 0, [1, 2], **named)
    assert_close(after.qvel_next[3], (3 + 1 / 2) * model.timestep)


def test_a_pickle_needs_no_files(tmp_path):
    def write(name, size):
        (folder := tmp_path / name / "meshes").mkdir(parents=True)
        (folder / "part.obj").write_text(TETRAHEDRON.format(size))
        (folder.parent / "part.xml").write_text(
            '<mujoco><asset><mesh file="meshes/part.obj"/></asset><worldbody><body><freejoint/>'
            '<geom type="mesh" mesh="part"/></body></worldbody></mujoco>'
        )
        (folder.parent / "all.xml").write_text('<mujoco><include file="part.xml"/></mujoco>')
        return crocket.Robot(folder.parent / "all.xml")

    robots = write("small", 0.1), write("large", 0.2)
    assert_close(np.array([robot.mass for robot in robots]), [1 / 6, 8 / 6], 1e-6)
    with pytest.raises(crocket.CrocketError):
        crocket.generate(robots[0], "crba", path=tmp_path / "small" / "part.xml")
    pickles = [pickle.dumps(robot) for robot in robots]
    shutil.rmtree(tmp_path)
    for robot, pickled in zip(robots, pickles, strict=True):
        assert pickle.loads(pickled)._model is robot._model


def test_a_urdf_keeps_to_the_meshes_beside_it(tmp_path):
    text = """<robot name="part"><link name="part">
      <inertial><mass value="1"/>
        <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
      <collision><geometry><mesh filename="part.obj"/></geometry></collision></link></robot>"""
    robots = {}
    for size in 1, 2:
        (folder := tmp_path / str(size)).mkdir()
        (folder / "part.obj").write_text(TETRAHEDRON.format(size))
        (folder / "part.urdf").write_text(text)
        robots[size] = pickle.dumps(crocket.Robot(folder / "part.urdf", floating_base=True))
    robots = {size: pickle.loads(pickled) for size, pickled in robots.items()}
    assert [np.ptp(robot.mechanism.mesh_vert) for robot in robots.values()] == [1, 2]


def test_the_quadrupeds_two_files_agree():
    robots = crocket.Robot(ROBOTS / "quadruped.xml"), load("quadruped", floating_base=True)
    q = np.concatenate([robots[0].neutral[:7], draw(12)])
    assert robots[0].joint_names[-12:] == robots[1].joint_names
    assert_close(robots[0].crba(q), robots[1].crba(q, armature=0.01))
