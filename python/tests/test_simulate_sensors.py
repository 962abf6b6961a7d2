"""Every kind of sensor, against MuJoCo."""

import itertools

import mujoco
import numpy as np
import pytest

from against_mujoco import FLOOR, HOPPER, SERVOS, Twins, arm, drone, expect, gathered, mjcf, tendons

AT_SITES = ("accelerometer", "velocimeter", "gyro", "force", "torque", "magnetometer")
OF_FRAMES = ("pos", "quat", "xaxis", "yaxis", "zaxis", "linvel", "angvel")
FRAMES = (("body", "forearm"), ("xbody", "hand"), ("geom", "drone"), ("site", "tip"))
EVERYTHING = "found force torque dist pos normal tangent"

POST = """<body name="post" pos="1 2 0" euler="0 0.4 1">
    <geom size="0.1" contype="0" conaffinity="0"/><site name="post" pos="0 0.1 0"/>{}</body>"""


def sensors(elements):
    return f"<sensor>{''.join(elements)}</sensor>"


def test_sensors_of_joints_tendons_and_actuators():
    actuators = """<actuator>
        <position name="a" joint="elbow" gear="2" kp="3" forcerange="-4 4"/>
        <motor name="b" tendon="along" gear="-1.5"/>
        <motor name="c" joint="wrist" gear="0.1 0.2 0"/>
        <motor name="d" site="tip" gear="1 0 0 0 1 0"/>
    </actuator>"""
    elements = [
        *(f'<joint{what} joint="elbow"/>' for what in ("pos", "vel", "actuatorfrc")),
        '<jointpos joint="slider" cutoff="0.5"/><ballquat joint="wrist"/>',
        '<ballangvel joint="wrist" cutoff="1"/><tendonpos tendon="across"/>',
        '<tendonvel tendon="along"/>',
        *(f'<actuator{what} actuator="{a}"/>' for what in ("pos", "vel", "frc") for a in "abcd"),
    ]
    twins = Twins(mjcf(arm(), tendons() + actuators + sensors(elements)))
    twins.compare(twins.scattered(spread=3))


def test_sensors_of_frames_with_and_without_a_reference():
    elements = [
        f'<frame{what} objtype="{kind}" objname="{name}"/>'
        for what in (*OF_FRAMES, "linacc", "angacc")
        for kind, name in (*FRAMES, ("site", "post"))
    ] + [
        f'<frame{what} objtype="{a[0]}" objname="{a[1]}" reftype="{b[0]}" refname="{b[1]}"/>'
        for what in OF_FRAMES
        for a, b in itertools.pairwise((*FRAMES, ("site", "post"), FRAMES[0]))
    ]
    twins = Twins(mjcf(arm(elbow='ref="0.5"') + drone() + POST.format(""), sensors(elements)))
    twins.compare(twins.scattered(spread=4))


def test_sensors_at_sites_and_of_subtrees():
    elements = [f'<{kind} site="{site}"/>' for kind in AT_SITES for site in ("tip", "post")] + [
        f'<subtree{what} body="{body}"/>'
        for what in ("com", "linvel", "angmom")
        for body in ("world", "post", "upper", "forearm", "drone")
    ]
    option = 'magnetic="0.1 -0.4 0.3"'
    twins = Twins(mjcf(POST.format(arm()) + drone(), sensors(elements), option))
    twins.compare(twins.scattered(), steps=3)


def test_loads_include_contacts_and_pushes():
    elements = [f'<{kind} site="{site}"/>' for kind in AT_SITES for site in ("imu", "ankle")]
    twins = Twins(mjcf(FLOOR + HOPPER, SERVOS + sensors(elements)))
    states = twins.visited()
    for data in states:
        data.xfrc_applied[4] = twins.rng.normal(size=6)
    pushes = {"xfrc_applied": gathered(states, "xfrc_applied")[:, [4]]}
    twins.compare(states, pushes, push=["foot"], within=1e-6)


def test_a_fixed_body_feels_its_contacts():
    bodies = """
    <body name="scale" pos="1 2 0.3">
      <geom type="box" size="0.3 0.3 0.05"/><site name="cell" euler="0.2 0 1"/>
    </body>
    <body pos="1.1 2 0.44"><freejoint/><geom size="0.1" condim="6"/></body>"""
    twins = Twins(mjcf(bodies, sensors(['<force site="cell"/><torque site="cell"/>'])))
    ours, theirs = twins.compare(twins.scattered(spread=0.02), contact_force=["scale"], within=1e-6)
    assert ours.contact_force.any()
    expect(ours.contact_force[:, 0], np.roll(gathered(theirs, "cfrc_ext")[:, 1], 3, axis=1), 1e-4)


def test_touch_in_zones_of_every_shape():
    shapes = {
        "sphere": "0.03",
        "capsule": "0.02 0.03",
        "ellipsoid": "0.05 0.02 0.03",
        "cylinder": "0.03 0.015",
        "box": "0.04 0.02 0.015",
    }
    places = ("0 0 -0.05", "0.01 0.01 -0.1", "0.03 0 -0.04")
    zones = [
        f'<site name="{kind}{i}" type="{kind}" size="{size}" pos="{place}" euler="{i} {i / 2} 0"/>'
        for kind, size in shapes.items()
        for i, place in enumerate(places)
    ]
    ball = f'<body pos="0 0 0.045"><freejoint/><geom size="0.05"/>{"".join(zones)}</body>'
    ground = '<site name="ground" type="box" size="0.1 0.1 0.01" pos="0.1 0 0.03"/>'
    names = [f"{kind}{i}" for kind in shapes for i in range(len(places))]
    elements = [f'<touch site="{name}"/>' for name in (*names, "ground")]
    elements += [f'<contact site="{name}"/>' for name in names[::3]]
    elements += ['<touch site="box0" cutoff="10"/>']
    twins = Twins(mjcf(FLOOR + ground + ball, sensors(elements)))
    states = twins.scattered(200, spread=0.9, speed=0.1)
    for data in states:
        data.qpos[2] = 0.048
    ours, _ = twins.compare(states, within=1e-6)
    felt = (ours.sensordata > 0).mean(axis=0)
    assert felt.min() > 0
    assert felt.max() < 1


SIDES = (
    "",
    'geom1="foot"',
    'geom2="foot"',
    'geom1="floor" geom2="left"',
    'body1="left" body2="world"',
    'subtree1="torso"',
    'subtree1="right" geom2="floor"',
    'body1="ball" subtree2="torso"',
    'subtree1="world" subtree2="world"',
    'site="zone"',
    'site="zone" subtree2="right"',
)


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
@pytest.mark.parametrize("reduce", ["mindist", "maxforce", "netforce"])
def test_contact_sensors(reduce, cone):
    others = """<site name="zone" type="box" size="1 0.5 0.1" pos="0 -0.5 0"/>
    <body name="ball" pos="0.03 0.01 0.48"><freejoint/><geom size="0.07"/></body>"""
    slots, data, width = (
        (1, EVERYTHING, 17) if reduce == "netforce" else (2, f"{EVERYTHING} linvel angvel", 46)
    )
    elements = [f'<contact {s} reduce="{reduce}" num="{slots}" data="{data}"/>' for s in SIDES]
    elements += [
        '<contact num="3"/>',
        f'<contact geom1="foot" num="2" data="{EVERYTHING}" geom2="floor"/>',
    ]
    default = '<default><geom condim="6" friction="0.6 0.02 0.01"/></default>'
    rest = default + SERVOS + sensors(elements)
    twins = Twins(mjcf(FLOOR + HOPPER + others, rest, f'cone="{cone}"'))
    states = twins.visited(steps=40)
    if reduce == "maxforce":  # contacts without any force are in no particular order
        after = twins.theirs(states)
        states = [s for s, data in zip(states, after, strict=True) if all_press(twins, data)]
    ours, _ = twins.compare(states, within=1e-6)
    assert ours.sensordata[:, : width * len(SIDES) : width].any(axis=0).all()


def all_press(twins, data):
    forces = np.zeros((data.ncon, 6))
    for i, force in enumerate(forces):
        mujoco.mj_contactForce(twins.model, data, i, force)
    return (forces[:, 0] > 0).all()


def test_a_contact_in_the_gap_is_found_without_a_force():
    ball = '<body pos="0 0 0.11"><freejoint/><geom size="0.1" margin="0.005" gap="0.01"/></body>'
    twins = Twins(mjcf(FLOOR + ball, sensors([f'<contact data="{EVERYTHING}"/>'])))
    ours, _ = twins.compare(twins.scattered(spread=0.015, speed=0.01), within=1e-6)
    found, force = ours.sensordata[:, :2].T
    assert {(0, False), (1, False), (1, True)} == set(zip(found, force > 0, strict=True))


def test_no_steps_give_the_sensors_of_the_state_itself():
    elements = [f'<{kind} site="imu"/>' for kind in AT_SITES]
    twins = Twins(mjcf(FLOOR + HOPPER, SERVOS + sensors(elements)))
    states = twins.visited()
    ours = twins.ours(states, steps=0, sensors=True)
    assert (ours.qpos_next == gathered(states, "qpos")).all()
    assert (ours.qvel_next == gathered(states, "qvel")).all()
    for data in states:
        mujoco.mj_forward(twins.model, data)
    expect(ours.sensordata, gathered(states, "sensordata"), 1e-5)
