"""Boxes, meshes and height fields beside MuJoCo: resting, stacking and grasping.

The points of contact may differ, so these compare where things come to rest."""

import copy

import mujoco
import numpy as np
import pytest

from against_mujoco import Twins, gathered, mjcf

SINGLE = {"dtype": np.float32, "tolerance": 1e-8}


def numbers(values):
    return " ".join(f"{x:.7g}" for x in np.ravel(values))


def box_points(half):
    """With needless vertices on the edges and faces."""
    return np.stack(np.meshgrid(*[[-1, 0.3, 1]] * 3), -1) * half


TURNS = np.arange(24) * np.pi / 12
CAN = [[0.04 * np.cos(a), 0.04 * np.sin(a), z] for a in TURNS for z in (-0.03, 0.03)]
BUMPS = np.random.default_rng(1).random((9, 9))
ASSETS = f"""<asset>
  <mesh name="brick" vertex="{numbers(box_points([0.04, 0.05, 0.03]))}"/>
  <mesh name="slab" vertex="{numbers(box_points([1, 0.6, 0.1]))}"/>
  <mesh name="pad" vertex="{numbers(box_points([0.005, 0.015, 0.012]))}"/>
  <mesh name="can" vertex="{numbers(CAN)}"/>
  <hfield name="level" nrow="21" ncol="21" size="1 1 0.1 0.1"/>
  <hfield name="bumps" nrow="9" ncol="9" size="0.4 0.4 0.015 0.1" elevation="{numbers(BUMPS)}"/>
</asset>"""

GROUNDS = {
    "plane": 'type="plane" size="0 0 1"',
    "box": 'type="box" size="5 5 0.1" pos="0 0 -0.1"',
    "cylinder": 'type="cylinder" size="1 0.1" pos="0 0 -0.1"',
    "mesh": 'type="mesh" mesh="slab" pos="0 0 -0.1"',
    "height field": 'type="hfield" hfield="level"',
}

# Each is 0.06 high.
THINGS = {
    "box": 'type="box" size="0.04 0.05 0.03"',
    "cylinder": 'type="cylinder" size="0.04 0.03"',
    "brick": 'type="mesh" mesh="brick"',
    "can": 'type="mesh" mesh="can"',
    "log": 'type="cylinder" size="0.03 0.04" zaxis="0 1 0"',
    "capsule": 'type="capsule" size="0.03 0.02" zaxis="0 1 0"',
    "ellipsoid": 'type="ellipsoid" size="0.04 0.04 0.03"',
}


def free(geom, position, yaw=0.0):
    return f'<body pos="{numbers(position)}" euler="0 0 {yaw}"><freejoint/><geom {geom}/></body>'


def settle(twins, steps, ctrl=()):
    start = mujoco.MjData(twins.model)
    start.ctrl = ctrl
    ours = twins.ours([start], steps=steps, **SINGLE)
    assert not ours.status.any()
    return ours.qpos_next[0], ours.qvel_next[0], twins.theirs([start], steps)[0].qpos


# On a height field MuJoCo has up to four contacts for each triangle, which makes it stiffer.
@pytest.mark.parametrize("ground", GROUNDS)
def test_things_rest_at_mujocos_heights(ground):
    things = (
        free(geom, [0.2 * i - 0.613, 0.021, 0.032], yaw=0.3 * i)
        for i, geom in enumerate(THINGS.values())
    )
    twins = Twins(mjcf(f"<geom {GROUNDS[ground]}/>" + "".join(things), ASSETS))
    qpos, qvel, theirs = settle(twins, 200)
    within = 1.5e-4 if ground == "height field" else 1e-5
    np.testing.assert_allclose(qpos[2::7], theirs[2::7], rtol=0, atol=within)
    assert abs(qvel).max() < 1e-3


def test_a_crooked_stack_stands():
    names = ["box", "box", "cylinder", "brick", "can", "box"]
    stack = (
        free(THINGS[name], [0.006 * (i % 3), -0.005 * (i % 2), 0.03 + 0.0601 * i], yaw=0.4 * i)
        for i, name in enumerate(names)
    )
    twins = Twins(mjcf(f"<geom {GROUNDS['box']}/>" + "".join(stack), ASSETS))
    qpos, qvel, theirs = settle(twins, 500)
    np.testing.assert_allclose(qpos.reshape(-1, 7)[:, 2], theirs[2::7], rtol=0, atol=5e-4)
    np.testing.assert_allclose(qpos.reshape(-1, 7)[:, :2], theirs.reshape(-1, 7)[:, :2], atol=3e-3)
    assert abs(qvel).max() < 0.01


@pytest.mark.parametrize(
    ("pad", "thing"), [("box", "box"), ("mesh", "cylinder"), ("mesh", "can"), ("mesh", "brick")]
)
def test_a_gripper_lifts_and_holds(pad, thing):
    shape = 'type="box" size="0.005 0.015 0.012"' if pad == "box" else 'type="mesh" mesh="pad"'
    fingers = "".join(
        f"""<body pos="{0.046 * side} 0.002 0.035">
          <joint name="finger{side}" type="slide" axis="{-side} 0 0" damping="20"/>
          <geom {shape} mass="0.1"/>
        </body>"""
        for side in (-1, 1)
    )
    bodies = f"""<geom {GROUNDS["plane"]}/>{free(THINGS[thing] + ' mass="0.2"', [0, 0, 0.03])}
      <body gravcomp="1"><joint name="lift" type="slide" axis="0 0 1" damping="60"/>
        <inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>{fingers}
      </body>"""
    actuators = """<actuator><position joint="lift" kp="300"/>
      <position joint="finger-1" kp="1000"/><position joint="finger1" kp="1000"/></actuator>"""
    option = 'cone="elliptic" impratio="10" integrator="implicitfast"'
    qpos, _, theirs = settle(
        Twins(mjcf(bodies, ASSETS + actuators, option)), 600, [0.1, 0.02, 0.02]
    )
    assert theirs[2] > 0.1
    np.testing.assert_allclose(qpos[:3], theirs[:3], rtol=0, atol=1e-3)
    np.testing.assert_allclose(qpos[3:7], theirs[3:7], rtol=0, atol=0.02)


def test_things_rest_on_rough_ground():
    names = ["box", "cylinder", "brick", "can"]
    things = (
        free(THINGS[name], [0.3 * (i % 2) - 0.16, 0.3 * (i // 2) - 0.13, 0.046], yaw=i)
        for i, name in enumerate(names)
    )
    twins = Twins(mjcf('<geom type="hfield" hfield="bumps"/>' + "".join(things), ASSETS))
    qpos, qvel, theirs = settle(twins, 500)
    np.testing.assert_allclose(qpos[2::7], theirs[2::7], rtol=0, atol=5e-4)
    assert abs(qvel).max() < 0.05


def ball_on_bumps():
    return Twins(
        mjcf('<geom type="hfield" hfield="bumps"/>' + free('size="0.01"', [0] * 3), ASSETS)
    )


def sunk_balls(twins, model, count):
    """Each is a little way into the middle of a triangle, so that its one contact is MuJoCo's."""
    states = twins.scattered(count, speed=0.1)
    for data in states:
        cell = twins.rng.integers(-4, 4, 2) + twins.rng.permutation([0.3, 0.7])
        data.qpos[:3] = [*0.1 * cell, 2]
        probe = copy.copy(data)
        mujoco.mj_forward(model, probe)
        start, down = data.qpos[:3] - [0, 0, 1], np.array([0, 0, -1.0])
        data.qpos[2] = 1.0095 - mujoco.mj_ray(model, probe, start, down, None, 1, -1, None)
    return states


def test_each_world_has_its_own_terrain():
    twins = ball_on_bumps()
    terrains = twins.rng.random((3, twins.model.nhfielddata)).astype(np.float32)
    models, states = [], []
    for heights in terrains:
        model = copy.copy(twins.model)
        model.hfield_data = heights
        models += [model] * 6
        states += sunk_balls(twins, model, 6)
    inputs = {"terrains": terrains, "terrain": np.repeat(np.arange(3, dtype=np.uint32), 6)}
    _, theirs = twins.compare(states, inputs, models, within=1e-5, vary="terrain")
    assert (gathered(theirs, "ncon") == 1).all()

    inputs["terrain"][4] = 3
    assert twins.ours(states, inputs, vary="terrain").status.nonzero()[0].tolist() == [4]


def test_cells_split_along_mujocos_diagonal():
    twins = ball_on_bumps()
    _, theirs = twins.compare(sunk_balls(twins, twins.model, 24), within=1e-5)
    assert (gathered(theirs, "ncon") == 1).all()


@pytest.mark.parametrize("most", [-1, 12])
def test_a_mesh_collides_as_mujocos_hull(most):
    points = np.random.default_rng(2).normal(size=(80, 3))
    points *= [0.05, 0.06, 0.08] / np.linalg.norm(points, axis=1, keepdims=True)
    rest = f"""<asset><mesh name="egg" maxhullvert="{most}" vertex="{numbers(points)}"/></asset>
      <sensor><contact reduce="mindist" data="dist normal"/></sensor>"""
    bodies = f"""<geom type="mesh" mesh="egg" margin="0.2"/>{free('size="0.01"', [0] * 3)}"""
    twins = Twins(mjcf(bodies, rest))
    states = twins.scattered(40)
    for data in states:
        data.qpos[:3] *= 0.09 / np.linalg.norm(data.qpos[:3])
    ours, theirs = twins.ours(states, sensors=True), gathered(twins.theirs(states), "sensordata")
    assert theirs[:, 0].all()
    np.testing.assert_allclose(ours.sensordata[:, 0], theirs[:, 0], rtol=0, atol=2e-6)
    np.testing.assert_allclose(ours.sensordata[:, 1:], theirs[:, 1:], rtol=0, atol=1e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_flush_meshes_do_not_touch(dtype):
    """As an arm's first link lies on its base. A contact would lock the joint by its friction."""
    bodies = """<geom type="mesh" mesh="can"/>
      <body pos="0 0 0.0599999"><joint axis="0 0 1"/><geom type="mesh" mesh="can"/></body>"""
    twins = Twins(mjcf(bodies, ASSETS))
    states = twins.scattered()
    ours = twins.ours(states, dtype=dtype, steps=5)
    np.testing.assert_allclose(ours.qvel_next, gathered(states, "qvel"), rtol=1e-5)
