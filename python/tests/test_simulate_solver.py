"""Every kind of constraint, both cones and both integrators, against MuJoCo."""

import numpy as np
import pytest

from against_mujoco import (
    FLOOR,
    HOPPER,
    SERVOS,
    Twins,
    arm,
    drone,
    expect,
    gathered,
    mjcf,
    share_with,
    tendons,
)

INTEGRATORS = pytest.mark.parametrize("integrator", ["Euler", "implicitfast"])
CONES = pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])

SOFTNESS = {
    "default": "",
    "direct": 'solref{0}="-3000 -40"',
    "too quick for the step": 'solref{0}="0.001 0.7"',
    "cubic": 'solref{0}="0.03 1.3" solimp{0}="0.3 0.97 0.4 0.3 3"',
    "linear": 'solimp{0}="0.5 0.9 0.2 0.5 1"',
}


@INTEGRATORS
def test_free_motion(integrator):
    twins = Twins(mjcf(arm() + drone(), option=f'integrator="{integrator}" gravity="1 -2 -8"'))
    twins.compare(twins.scattered(spread=3, speed=10), steps=4)


@pytest.mark.parametrize(
    "fluid", ['density="30"', 'viscosity="0.2"', 'density="1.2" viscosity="0.01" wind="3 -1 2"']
)
def test_a_fluid_drags(fluid):
    twins = Twins(mjcf(arm() + drone(), option=fluid))
    twins.compare(twins.scattered(spread=3, speed=5), steps=2)


def test_quaternions_need_not_have_unit_length():
    twins = Twins(mjcf(arm() + drone()))
    states = twins.scattered()
    for data in states:
        data.qpos[3:7] *= -1.7
        data.qpos[-4:] *= 0.4
    twins.compare(states)


@pytest.mark.parametrize("softness", SOFTNESS)
def test_limits(softness):
    soft = SOFTNESS[softness].format("limit")
    bodies = arm(
        shoulder=f'range="-0.4 0.6" ref="0.2" {soft}',
        elbow=f'range="-0.05 0.05" margin="0.2" {soft}',
        slider=f'range="-0.7 0.6" {soft}',
        wrist=f'range="0 0.8" margin="0.05" {soft}',
    )
    rest = tendons(f'range="-0.5 0.7" {soft}', f'range="-0.4 0.3" margin="0.1" {soft}')
    twins = Twins(mjcf(bodies, rest))
    _, theirs = twins.compare(twins.scattered(40, spread=0.8))
    assert share_with(theirs, "LIMIT_JOINT") > 0.5
    assert share_with(theirs, "LIMIT_TENDON") > 0.2


@INTEGRATORS
@pytest.mark.parametrize("speed", [0.01, 2])
def test_dry_friction(integrator, speed):
    bodies = arm(
        shoulder='frictionloss="12" damping="1"',
        slider='frictionloss="8" solreffriction="-100 -300"',
        wrist='frictionloss="0.3" solimpfriction="0.7 0.8 0.01"',
    )
    rest = tendons('frictionloss="1"', 'frictionloss="0.5" solreffriction="0.05 1"')
    twins = Twins(mjcf(bodies + drone('frictionloss="20"'), rest, f'integrator="{integrator}"'))
    twins.compare(twins.scattered(speed=speed), steps=2)


EQUALITIES = {
    "connect to the world": '<connect body1="hand" anchor="0.1 0 0.02"/>',
    "connect branches": '<connect body1="hand" body2="finger" anchor="0.1 0 0" solref="-900 -50"/>',
    "connect trees": '<connect site1="tip" site2="rotor" solimp="0.5 0.9 2 0.4 2"/>',
    "weld to the world": '<weld body1="drone"/>',
    "weld trees": '<weld body1="hand" body2="drone" anchor="0.1 0 0.1" torquescale="0.3"/>',
    "weld at a pose": '<weld body1="finger" body2="drone" relpose="0.1 0.2 0 0.8 0.2 0.1 0.3"/>',
    "weld sites": '<weld site1="nail" site2="rotor"/>',
    "joint": '<joint joint1="elbow" polycoef="0.2 0 0 0 0"/>',
    "joints": '<joint joint1="finger" joint2="shoulder" polycoef="0.1 -1 0.5 0.3 -0.2"/>',
    "tendon": '<tendon tendon1="along" polycoef="0.1 0 0 0 0"/>',
    "tendons": '<tendon tendon1="along" tendon2="across" polycoef="0 0.6 0.2 0 0"/>',
    "inactive": '<weld body1="drone" active="false"/>',
}


@pytest.mark.parametrize("name", EQUALITIES)
def test_equalities(name):
    loads = "".join(
        f'<force site="{site}"/><torque site="{site}"/>' for site in ("tip", "nail", "rotor")
    )
    rest = f"{tendons()}<equality>{EQUALITIES[name]}</equality><sensor>{loads}</sensor>"
    twins = Twins(mjcf(arm(shoulder='ref="0.3"', finger='ref="-0.2"') + drone(), rest))
    twins.compare(twins.scattered(spread=0.2), within=1e-6)


@CONES
@pytest.mark.parametrize("condim", [1, 3, 4, 6])
def test_contacts_with_the_floor_and_between_trees(cone, condim):
    ball = '<body pos="0.03 0.01 0.48"><freejoint/><geom size="0.07"/></body>'
    default = f'<default><geom condim="{condim}" friction="0.6 0.02 0.01"/></default>'
    twins = Twins(mjcf(FLOOR + HOPPER + ball, default + SERVOS, f'cone="{cone}" impratio="3"'))
    _, theirs = twins.compare(twins.visited(steps=40), within=1e-6)
    kind = "FRICTIONLESS" if condim == 1 else cone.upper()
    assert share_with(theirs, f"CONTACT_{kind}") > 0.4
    assert any(contact.geom.min() > 0 for data in theirs for contact in data.contact)


@CONES
@pytest.mark.parametrize("softness", SOFTNESS)
def test_soft_contacts_with_a_margin_and_a_gap(cone, softness):
    default = (
        f'<default><geom margin="0.01" gap="0.004" {SOFTNESS[softness].format("")}/></default>'
    )
    option = f'cone="{cone}" integrator="implicitfast"'
    twins = Twins(mjcf(FLOOR + HOPPER, default + SERVOS, option))
    twins.compare(twins.visited(), within=1e-6)


@CONES
def test_a_pair_with_its_own_friction_along_each_axis(cone):
    pairs = """<contact>
        <pair geom1="floor" geom2="foot" condim="6" friction="0.2 0.9 0.03 0.01 0.02"/>
        <pair geom1="left" geom2="floor" condim="1"/>
    </contact>"""
    twins = Twins(mjcf(FLOOR + HOPPER, pairs + SERVOS, f'cone="{cone}"'))
    twins.compare(twins.visited(), within=1e-6)


@INTEGRATORS
def test_a_free_box_and_a_free_cylinder_come_to_rest(integrator):
    bodies = """
    <body pos="0 0 0.15" euler="0.3 0.2 0">
      <freejoint/><geom type="box" size="0.1 0.07 0.05" contype="0"/>
    </body>
    <body pos="0 0 0.15" euler="1 0.2 0">
      <freejoint/><geom type="cylinder" size="0.06 0.08" contype="0"/>
    </body>"""
    twins = Twins(mjcf(FLOOR + bodies, option=f'integrator="{integrator}"'))
    twins.compare(twins.visited(steps=40), within=1e-6)


def test_mocap_bodies_pull_and_push():
    bodies = """
    <body name="target" mocap="true" pos="-0.5 0.3 1.2" euler="0.4 0 1"/>
    <body name="paddle" mocap="true" pos="1 0 0.8"><geom type="capsule" size="0.1 0.2"/></body>
    <body pos="1.12 0 0.8"><freejoint/><geom size="0.1"/></body>"""
    rest = """<equality><weld body1="target" body2="drone"/></equality>
    <sensor>
      <framequat objtype="xbody" objname="paddle"/><framepos objtype="xbody" objname="paddle"/>
    </sensor>"""
    twins = Twins(mjcf(drone() + bodies, rest))
    states = twins.scattered(spread=0.05)
    twins.compare(states, within=1e-6)
    for data in states:
        data.mocap_pos += twins.rng.uniform(-0.05, 0.05, (2, 3))
        data.mocap_quat += twins.rng.uniform(-0.2, 0.2, (2, 4))
    poses = {field: gathered(states, field) for field in ("mocap_pos", "mocap_quat")}
    _, theirs = twins.compare(states, poses, mocap=True, within=1e-6)
    assert share_with(theirs, "CONTACT_PYRAMIDAL") > 0.5


@CONES
def test_single_precision_far_from_the_origin(cone):
    twins = Twins(mjcf(FLOOR + HOPPER, SERVOS, f'cone="{cone}"'))
    states = twins.visited()
    for data in states:
        data.qpos[:2] += 100
        data.qpos = data.qpos.astype(np.float32)
    ours = twins.ours(states, dtype=np.float32)
    assert not ours.status.any()
    expect(ours.qvel_next, gathered(twins.theirs(states), "qvel"), 1e-3)


def test_single_precision_survives_a_gradient_that_is_only_rounding():
    """Balls that settle on one another keep conjugate gradients busy at the optimum."""
    balls = "".join(
        f'<body pos="0 0 {z}"><joint type="slide" axis="0 0 1"/><joint axis="1 2 0" pos="0.5 0 0"/>'
        '<geom size="0.1"/></body>'
        for z in (0.1, 0.3)
    )
    twins = Twins(mjcf(FLOOR + balls))
    states = twins.scattered(64, spread=0.002, speed=0.1)
    ours = twins.ours(states, dtype=np.float32, steps=200)
    assert not ours.status.any()
    expect(ours.qpos_next, gathered(twins.theirs(states, 200), "qpos"), 1e-3)


def test_single_precision_on_ice():
    """A pyramid grows stiffer as its friction vanishes."""
    box = '<body pos="0 0 0.2"><freejoint/><geom type="box" size="0.1 0.1 0.1"/></body>'
    ice = '<default><geom friction="0.001" priority="1"/></default>'
    twins = Twins(mjcf('<geom type="plane" size="0 0 1"/>' + box, ice))
    states = twins.scattered(16, spread=0.05, speed=0.5)
    ours = twins.ours(states, dtype=np.float32, steps=200)
    assert not ours.status.any()
    expect(ours.qpos_next, gathered(twins.theirs(states, 200), "qpos"), 2e-3)
