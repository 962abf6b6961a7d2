"""Actuators and passive forces, against MuJoCo."""

import numpy as np
import pytest

from against_mujoco import Twins, arm, drone, expect, gathered, mjcf, tendons

INTEGRATORS = pytest.mark.parametrize("integrator", ["Euler", "implicitfast"])

ACTUATORS = {
    "transmissions": """
        <motor joint="shoulder" gear="3" ctrlrange="-1 1.5"/>
        <motor joint="slider" gear="-2" forcerange="-0.5 1"/>
        <motor joint="wrist" gear="0.1 -0.2 0.3"/>
        <motor joint="flight" gear="1 2 3 0.1 0.2 0.3"/>
        <motor tendon="across" gear="0.4"/>
        <motor site="tip" gear="1 0.5 -1 0.1 0 0.2"/>
        <motor site="rotor" gear="0 0 5 0 0 0.1"/>""",
    "servos": """
        <position joint="shoulder" kp="20" kv="2" forcerange="-15 20"/>
        <velocity joint="elbow" kv="0.5" gear="2"/>
        <position joint="wrist" kp="2" kv="0.1" gear="0 1.5 0.5"/>
        <velocity joint="flight" kv="2" gear="1 0 0 0 0.2 0"/>
        <position tendon="along" kp="5" kv="1"/>
        <position tendon="across" kp="5" kv="0.2"/>
        <velocity site="tip" kv="3" gear="1 0 0 0 0.1 0"/>""",
    "damping ratios": """
        <position joint="shoulder" kp="20" dampratio="1"/>
        <position joint="slider" kp="30" dampratio="0.5" gear="2"/>
        <position joint="wrist" kp="2" dampratio="0.7" gear="1 0.5 0"/>
        <position tendon="along" kp="5" dampratio="1.2"/>""",
    "affine gains": """
        <general joint="elbow" gaintype="affine" gainprm="1 0.5 -0.3" ctrlrange="0 1"
                 biastype="affine" biasprm="0.2 -1 -0.4"/>
        <damper joint="finger" kv="0.5" ctrlrange="0 1"/>""",
    "activations": """
        <general joint="shoulder" dyntype="integrator" actrange="-0.5 0.5" gainprm="3"/>
        <motor joint="finger"/>
        <general joint="elbow" dyntype="filter" dynprm="0.03" gaintype="affine" gainprm="1 0 -0.1"/>
        <general joint="slider" dyntype="filterexact" dynprm="0.004" actearly="true"
                 gaintype="affine" gainprm="2 0 -0.2"/>
        <intvelocity joint="finger" kp="3" actrange="-0.7 0.7"/>
        <position tendon="along" kp="4" timeconst="0.02"/>""",
    "set points on a circle": """
        <position joint="wrist" gear="0.2 0 0"/>
        <position joint="wrist" gear="0 0.1 0.1" timeconst="0.01"/>
        <intvelocity joint="wrist" gear="0 0 0.1"/>""",
}


def compare_forces(twins, states):
    ours, theirs = twins.compare(states, actuator_forces=True, steps=3)
    expect(ours.actuator_force, gathered(theirs, "actuator_force"))
    expect(ours.qfrc_actuator, gathered(theirs, "qfrc_actuator"))
    return ours


@INTEGRATORS
@pytest.mark.parametrize("name", ACTUATORS)
def test_actuators(name, integrator):
    rest = f"{tendons()}<actuator>{ACTUATORS[name]}</actuator>"
    twins = Twins(mjcf(arm() + drone(), rest, f'integrator="{integrator}"'))
    compare_forces(twins, twins.scattered())


@INTEGRATORS
def test_limits_on_the_actuators_of_a_joint_or_a_tendon(integrator):
    bodies = arm(
        shoulder='actuatorfrcrange="-6 4"',
        elbow='actuatorfrcrange="-5 5" actuatorgravcomp="true"',
        forearm='gravcomp="0.9"',
    )
    actuators = """<actuator>
        <position joint="shoulder" kp="3" kv="1"/><velocity joint="shoulder" kv="0.5"/>
        <position joint="elbow" kp="2" kv="0.3"/>
        <position tendon="along" kp="2" kv="0.4" forcerange="-2 2"/>
        <velocity tendon="along" kv="0.7"/>
    </actuator>"""
    rest = tendons(along='actuatorfrcrange="-3 2.5"') + actuators
    twins = Twins(mjcf(bodies, rest, f'integrator="{integrator}"'))
    shoulder = compare_forces(twins, twins.scattered(100)).qfrc_actuator[:, 0]
    assert 0.1 < np.isin(shoulder, [-6, 4]).mean() < 0.9


@INTEGRATORS
def test_springs_and_dampers_without_any_actuator(integrator):
    bodies = arm(
        shoulder='stiffness="7" springref="0.4" ref="-0.3" damping="0.5"',
        slider='stiffness="40" springref="-0.1" ref="0.05" damping="3"',
        wrist='stiffness="2" damping="0.05" armature="0.01"',
        forearm='gravcomp="0.7"',
    )
    rest = tendons(
        along='stiffness="5" damping="0.4"',
        across='stiffness="3" springlength="-0.3 0.4" damping="0.1"',
    )
    flier = drone('stiffness="4" damping="0.3"')
    twins = Twins(mjcf(bodies + flier, rest, f'integrator="{integrator}"'))
    twins.compare(twins.scattered(spread=3), steps=3)
