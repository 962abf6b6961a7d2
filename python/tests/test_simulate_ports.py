"""The options of `simulate` that add ports, against MuJoCo."""

import copy

import mujoco
import numpy as np
import pytest

from against_mujoco import FLOOR, HOPPER, SERVOS, Twins, arm, expect, gathered, mjcf

SENSORS = """<sensor>
    <accelerometer site="imu"/><subtreecom body="torso"/><framepos objtype="body" objname="left"/>
</sensor>"""
PAIR = '<contact><pair name="sole" geom1="floor" geom2="foot"/></contact>'


def hopper(option='integrator="implicitfast"', actuators=SERVOS):
    return Twins(mjcf(FLOOR + HOPPER, actuators + SENSORS + PAIR, option))


@pytest.fixture
def twins():
    return hopper()


def test_pushes_on_bodies_and_joints(twins):
    states = twins.visited()
    for data in states:
        data.xfrc_applied[[4, 1]] = twins.rng.normal(size=(2, 6))
        data.qfrc_applied = twins.rng.normal(size=twins.model.nv)
    pushes = {
        "xfrc_applied": gathered(states, "xfrc_applied")[:, [4, 1]],
        "qfrc_applied": gathered(states, "qfrc_applied"),
    }
    twins.compare(states, pushes, push=["foot", "torso"], joint_forces=True, steps=2, within=1e-6)


def test_net_contact_forces(twins):
    ours, theirs = twins.compare(
        twins.visited(), contact_force=["foot", "left"], steps=2, within=1e-6
    )
    bodies = [4, 2]
    torque, force = np.split(gathered(theirs, "cfrc_ext")[:, bodies], 2, axis=-1)
    arms = gathered(theirs, "subtree_com")[:, [1]] - gathered(theirs, "xipos")[:, bodies]
    assert force.any(axis=(0, 2)).all()
    expect(ours.contact_force, np.concatenate([force, torque + np.cross(arms, force)], -1), 1e-4)


def test_another_time_step(twins):
    states = twins.visited()
    twins.model.opt.timestep = 0.015  # so long that it softens the contacts
    twins.compare(states, dt=0.015, steps=2, within=1e-6)


def test_a_control_for_each_step_and_the_trajectory(twins):
    states = twins.visited()
    controls = twins.rng.normal(size=(len(states), 4, twins.model.nu))
    ours = twins.ours(
        states, {"ctrl": controls}, steps=4, ctrl_per_step=True, trajectory=True, sensors=True
    )
    for step in range(4):
        for data, ctrl in zip(states, controls[:, step], strict=True):
            data.ctrl = ctrl
        states = twins.theirs(states)
        expect(ours.qpos_traj[:, step], gathered(states, "qpos"), 1e-6)
        expect(ours.qvel_traj[:, step], gathered(states, "qvel"), 1e-6)
        expect(ours.sensordata_traj[:, step], gathered(states, "sensordata"), 1e-4)
    assert (ours.qpos_next == ours.qpos_traj[:, -1]).all()
    assert (ours.sensordata == ours.sensordata_traj[:, -1]).all()


def test_the_warm_start_is_mujocos(twins):
    """Without any iteration, the answer is the start itself."""
    states = twins.theirs(twins.visited())
    start = {"qacc_warmstart": gathered(states, "qacc_warmstart")}
    ours, theirs = twins.compare(states, start, warm_start=True, within=1e-6)
    expect(ours.qacc_warmstart_next, gathered(theirs, "qacc_warmstart"), 1e-4)
    twins.model.opt.iterations = 0
    twins.compare(states, start, warm_start=True, iterations=0)


def test_a_reset_starts_a_world_anew():
    twins = hopper(actuators='<actuator><position joint="left" timeconst="0.1"/></actuator>')
    states, fresh = twins.theirs(twins.visited()), twins.visited()
    mask = np.arange(len(states), dtype=np.uint32) % 3
    for new, old in zip(fresh, states, strict=True):
        new.ctrl, new.act = old.ctrl, 0
    options = {"warm_start": True, "iterations": 1, "sensors": True, "steps": 2}
    warm = gathered(states, "qacc_warmstart")
    kept = twins.ours(states, {"qacc_warmstart": warm}, **options)
    anew = twins.ours(fresh, {"qacc_warmstart": 0 * warm}, **options)
    states[1].qpos[0] = warm[2, 0] = np.nan
    inputs = {f"{field}_reset": gathered(fresh, field) for field in ("qpos", "qvel")}
    inputs |= {"qacc_warmstart": warm, "reset": mask}
    mixed = twins.ours(states, inputs, resets=True, **options)
    for got, if_kept, if_anew in zip(mixed, kept, anew, strict=True):
        assert (got[mask == 0] == if_kept[mask == 0]).all()
        assert (got[mask != 0] == if_anew[mask != 0]).all()


# ---- Parameters for each world ----


def set_mass(model, rows, mass):
    model.body_inertia[rows] *= (mass / np.maximum(model.body_mass[rows], 1e-30))[:, None]
    model.body_mass[rows] = mass


def set_kp(model, rows, kp):
    model.actuator_gainprm[rows, 0], model.actuator_biasprm[rows, 1] = kp, -kp


def set_kv(model, rows, kv):
    model.actuator_biasprm[rows, 2] = -kv


def set_pair_friction(model, rows, friction):
    model.pair_friction[rows] = friction[:, [0, 0, 1, 2, 2]]


SETTERS = {
    "body_mass": set_mass,
    "actuator_kp": set_kp,
    "actuator_kv": set_kv,
    "pair_friction": set_pair_friction,
}


def own_values(model, field):
    if field in ("actuator_kp", "actuator_kv"):
        return abs(model.actuator_biasprm[:, 1 if field == "actuator_kp" else 2])
    if field in ("actuator_gainprm", "actuator_biasprm"):
        return getattr(model, field)[:, :3]
    if field == "pair_friction":
        return model.pair_friction[:, [0, 2, 3]]
    return model.opt.gravity if field == "gravity" else getattr(model, field)


def vary(twins, rows_by_field, names, states):
    """Compares with an edited model for each world."""
    models = [copy.copy(twins.model) for _ in states]
    inputs = {field: [] for field in rows_by_field}
    for model in models:
        for field, rows in rows_by_field.items():
            own = own_values(twins.model, field)[rows]
            offset = 0.02 * field.startswith(("dof", "body_ipos", "gravity"))
            values = (own + offset) * twins.rng.uniform(0.6, 1.5, own.shape)
            inputs[field].append(values)
            if field in SETTERS:
                SETTERS[field](model, rows, values)
            else:
                own_values(model, field)[rows] = values
        model.body_sameframe = model.geom_sameframe = model.site_sameframe = 0
        mujoco.mj_setConst(model, mujoco.MjData(model))
        if not {"actuator_kv", "actuator_biasprm"} & set(rows_by_field):
            # mj_setConst leaves the damping ratio of the second servo to us.
            mass = 1 / model.dof_invweight0[7]
            set_kv(model, 1, 2 * 0.8 * np.sqrt(model.actuator_gainprm[1, 0] * mass))
    arrays = {field: np.array(values) for field, values in inputs.items()}
    twins.compare(states, arrays, models, vary=names, steps=2, within=1e-6)


@pytest.mark.parametrize(
    "fields",
    [
        ["body_mass"],
        ["body_ipos", "body_inertia", "gravity"],
        ["geom_friction", "pair_friction"],
        ["dof_damping", "dof_armature", "dof_frictionloss"],
        ["actuator_kp", "body_mass"],
        ["actuator_kp", "actuator_kv"],
        ["actuator_gainprm", "actuator_biasprm"],
    ],
    ids="+".join,
)
@pytest.mark.parametrize("option", ['integrator="implicitfast"', 'cone="elliptic"'])
def test_whole_fields_vary(fields, option):
    twins = hopper(option)
    rows = {field: slice(None) for field in fields}
    vary(twins, rows, fields, twins.visited(episodes=3))


def test_named_objects_vary_in_the_order_given(twins):
    names = [
        "body_mass:foot",
        "geom_friction:left",
        "body_mass:torso",
        "dof_damping:right",
        "dof_damping:root",
        "actuator_kp:right",
    ]
    rows = {
        "body_mass": [4, 1],
        "geom_friction": [2],
        "dof_damping": [7, *range(6)],
        "actuator_kp": [1],
    }
    vary(twins, rows, names, twins.visited(episodes=3))


def test_a_velocity_servo_follows_its_kv():
    twins = Twins(mjcf(arm(), '<actuator><velocity joint="elbow" kv="0.5"/></actuator>'))
    states = twins.scattered()
    twins.model.actuator_gainprm[0, 0], twins.model.actuator_biasprm[0, 2] = 0.2, -0.2
    twins.compare(states, {"actuator_kv": np.array([0.2])}, vary="actuator_kv")


def test_what_does_not_vary_stays_folded(twins):
    counts = [
        twins.robot.kernel("simulate", vary=names).operations
        for names in (None, ["geom_friction:left"], ["geom_friction", "body_mass"])
    ]
    assert counts[0] < counts[1] < 1.05 * counts[0] < counts[2]
