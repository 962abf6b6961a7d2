"""The contacts of `simulate` against MuJoCo's, one by one, read through a contact sensor."""

import itertools

import mujoco
import numpy as np
import pytest

import crocket
from against_mujoco import CONVERGED, Twins, expect, gathered, mjcf

SHAPES = {
    "plane": 'type="plane" size="0 0 1"',
    "sphere": 'type="sphere" size="0.1"',
    "capsule": 'type="capsule" size="0.08 0.2"',
    "ellipsoid": 'type="ellipsoid" size="0.1 0.25 0.15"',
    "cylinder": 'type="cylinder" size="0.15 0.2"',
    "box": 'type="box" size="0.125 0.25 0.1875"',
}
CLOSED_FORMS = [
    *(("plane", kind) for kind in SHAPES if kind != "plane"),
    *(("sphere", kind) for kind in ("sphere", "capsule", "cylinder", "box")),
    ("capsule", "capsule"),
]
TOLERANCES = {np.float64: 1e-10, np.float32: 2e-5}
WIDTH = 11


def sensor(room):
    return f'<sensor><contact num="{room}" data="found dist pos normal tangent"/></sensor>'


def free(geoms, attributes=""):
    return f"<body {attributes}><freejoint/>{geoms}</body>"


def posed(twins, rows):
    states = [mujoco.MjData(twins.model) for _ in rows]
    for data, qpos in zip(states, rows, strict=True):
        data.qpos = qpos
    return states


def thrown(twins, count, room):
    """Free bodies anywhere within `room`, at numbers that a float holds."""
    qpos = twins.rng.normal(size=(count, twins.model.nq // 7, 7))
    qpos[..., :3] = twins.rng.uniform(-room, room, qpos[..., :3].shape)
    return posed(twins, qpos.reshape(count, -1).astype(np.float32))


def compare_contacts(twins, states, dtype=np.float64, **options):
    """Gives how many there are in each state. Their order may differ."""
    ours = twins.ours(states, dtype=dtype, sensors=True, steps=0, iterations=1, **options)
    assert not ours.status.any()
    for data, rows in zip(states, ours.sensordata.reshape(len(states), -1, WIDTH), strict=True):
        mujoco.mj_kinematics(twins.model, data)
        mujoco.mj_collision(twins.model, data)
        left = list(rows[rows[:, 0] > 0, 1:])
        assert rows[0, 0] == len(left) == data.ncon, data.qpos
        for contact in data.contact:
            want = np.r_[contact.dist, contact.pos, contact.frame[:6]]
            nearest = np.argmin([abs(row - want).max() for row in left])
            expect(left.pop(nearest), want, TOLERANCES[dtype], str(data.qpos))
    return np.array([data.ncon for data in states])


def two_shapes(first, second, place='pos="0.02 0 -0.05" euler="0.3 -0.2 1"', is_mocap=False):
    fixed = f'<geom {SHAPES[first]} {place} margin="0.02"/>'
    fixed = f'<body mocap="true">{fixed}</body>' if is_mocap else fixed
    return Twins(mjcf(fixed + free(f'<geom {SHAPES[second]} margin="0.01"/>'), sensor(4)))


@pytest.mark.parametrize(("first", "second"), CLOSED_FORMS)
def test_closed_forms_in_random_poses(first, second):
    """A fixed plane's contacts are slots, and those of one on a mocap body are listed."""
    for is_mocap in [False, True] if first == "plane" else [False]:
        twins = two_shapes(first, second, is_mocap=is_mocap)
        for dtype in TOLERANCES:
            counts = compare_contacts(twins, thrown(twins, 100, 0.3), dtype)
            assert counts.min() == 0 < counts.sum() / 10


def turned(angle, axis=(0, 1, 0)):
    return (np.cos(angle / 2), *np.sin(angle / 2) * np.array(axis))


UPRIGHT, UPSIDE_DOWN, YAWED, LYING = (1, 0, 0, 0), (0, 1, 0, 0), (3, 0, 0, 1), turned(np.pi / 2)
SQUARE_POSES = [(0, 0, z, *q) for z in (0.15, -0.5) for q in (UPRIGHT, UPSIDE_DOWN, YAWED)]
DEGENERATE = {
    ("plane", "capsule"): [*SQUARE_POSES, (0, 0, 0.05, *LYING)],
    ("plane", "cylinder"): [*SQUARE_POSES, (0, 0, 0.14, *LYING), (0, 0, 0.19, *turned(1e-4))],
    ("plane", "box"): [*SQUARE_POSES, (0, 0, 0.1, *LYING)],
    ("sphere", "sphere"): [(0, 0, 0, *UPRIGHT), (0, 0.1, 0, *UPRIGHT), (0, 0, 0.1, *UPRIGHT)],
    ("sphere", "capsule"): [(0, 0, z, *UPRIGHT) for z in (0, 0.1, 0.3)] + [(0, 0, 0, *LYING)],
    ("sphere", "cylinder"): [(0, 0, z, *UPRIGHT) for z in (0, 0.1, -0.1, 0.25)],
    ("sphere", "box"): [
        (*p, *UPRIGHT) for p in [(0, 0, 0), (0.01, 0.2, 0), (0, 0, 0.1875), (0.125, 0.25, 0.1875)]
    ],
    ("capsule", "capsule"): [
        (0, 0, 0, *UPRIGHT),
        (0, 0, 0, *LYING),
        (0, 0, 0.5, *UPRIGHT),
        *[
            (0.15, 0.01, z, *turned(angle))
            for z in (0.1, -0.1, 0.45)
            for angle in (0, np.pi, 8e-5, -8e-5, np.pi + 8e-5, 2e-4)
        ],
    ],
}


@pytest.mark.parametrize(("first", "second"), DEGENERATE)
def test_closed_forms_in_degenerate_poses(first, second):
    twins = two_shapes(first, second, place="")
    for dtype in TOLERANCES:
        assert compare_contacts(twins, posed(twins, DEGENERATE[first, second]), dtype).all()


def ball(name, attributes=""):
    return f'<geom name="{name}" size="0.5" {attributes}/>'


def hinged(name, inner="", attributes=""):
    offset = " ".join(f"{x:.3f}" for x in np.random.default_rng(list(name.encode())).random(3) / 9)
    joint = "" if name.startswith("welded") else "<joint/>"
    return f'<body name="{name}" pos="{offset}">{joint}{ball(name, attributes)}{inner}</body>'


@pytest.mark.parametrize("flag", ["", 'filterparent="disable"', 'contact="disable"'])
def test_the_filters_choose_mujocos_pairs(flag):
    """All the balls overlap, so each pair that is chosen has a contact."""
    bodies = (
        ball("world", 'pos="0 0 -0.1"')
        + hinged("welded base", hinged("a", hinged("welded hand", hinged("b", hinged("c")))))
        + hinged("d", hinged("e", attributes='contype="2" conaffinity="4"'))
        + hinged("f", attributes='contype="4" conaffinity="0"')
        + hinged("g", attributes='contype="0" conaffinity="0"')
        + f'<body mocap="true" pos="0.2 0 0">{ball("mocap")}{hinged("h", hinged("i"))}</body>'
    )
    rest = f"""<option><flag {flag}/></option>{sensor(64)}<contact>
        <exclude body1="c" body2="d"/><exclude body1="a" body2="i"/>
        <pair geom1="d" geom2="c"/><pair geom1="g" geom2="world"/><pair geom1="b" geom2="c"/>
        <pair geom1="h" geom2="a"/><pair geom1="a" geom2="h"/></contact>"""
    twins = Twins(mjcf(bodies, rest))
    counts = compare_contacts(twins, twins.scattered(2, 0.1), contacts=64)
    assert counts.min() > 30 or "contact" in flag


def test_a_crowd_of_many_pairs():
    rng = np.random.default_rng(1)

    def geom():
        size, pos = rng.uniform(0.02, 0.1, 2), rng.uniform(-0.15, 0.15, 3)
        return (
            f'<geom type="{rng.choice(["sphere", "capsule"])}" size="{size[0]} {size[1]}" '
            f'pos="{pos[0]} {pos[1]} {pos[2]}" euler="{rng.random()} {3 * rng.random()} 0"/>'
        )

    walls = "".join(f'<geom {SHAPES["plane"]} pos="-0.5 0 -0.5" euler="0 {a} 0"/>' for a in (0, 1))
    bodies = "".join(free(geom() + geom() + geom()) for _ in range(16))
    twins = Twins(mjcf(walls + bodies, sensor(100)))
    assert compare_contacts(twins, thrown(twins, 8, 0.5), contacts=100).mean() > 10


SURFACES = [
    "",
    'condim="1" friction="0 0 0"',
    'condim="6" friction="1.4 0.02 0.01" solref="0.01 0.7" solimp="0.7 0.8 0.01 0.3 3"',
    'condim="4" friction="0.2 0.03 0" priority="1" solref="0.03 1.2" margin="0.01" gap="0.02"',
    'friction="0 0 0" priority="2"',
    'solref="-3000 -40" margin="-0.005" gap="0.01"',
    'solref="-5000 -20" friction="0.4"',
]


def stacked_balls(rest=""):
    """A ball on a fixed ball, for each two surfaces."""
    bodies = "".join(
        f'<geom name="low{i}" size="0.1" pos="{i} 0 0" {low}/>'
        + free(f'<geom name="high{i}" size="0.1" {high}/>', f'pos="{i} 0 0.195"')
        for i, (low, high) in enumerate(itertools.combinations(SURFACES, 2))
    )
    return Twins(mjcf(bodies, rest, 'cone="elliptic"'))


PAIR = """<contact><pair name="given" geom1="low0" geom2="high0" condim="4" margin="0.02"
    friction="0.9 0.2 0.01 0 0" solref="0.04 1"/></contact>"""


def test_surfaces_mix_as_in_mujoco():
    twins = stacked_balls(PAIR)
    twins.compare(twins.scattered(6, 0.02, 0.5), within=1e-6)


def test_friction_that_differs_between_worlds_is_mixed():
    twins = stacked_balls(PAIR)
    states = twins.scattered(3, 0.01, 0.5)
    models = [stacked_balls(PAIR).model for _ in states]
    for model in models:
        model.geom_friction = twins.rng.uniform(0, [1.5, 0.02, 0.01], model.geom_friction.shape)
    inputs = {"geom_friction": gathered(models, "geom_friction")}
    twins.compare(states, inputs, models, within=1e-6, vary="geom_friction")


def test_obstacles_act_as_geoms_of_the_world(tmp_path):
    bodies = free('<geom size="0.12" friction="0.4"/><geom size="0.05" pos="0.15 0 0"/>')
    geoms = """<geom type="plane" size="0 0 1" pos="0 0 -0.3"/>
        <geom type="box" size="0.1 0.2 0.05" pos="0.2 0 0" quat="1 0.2 0 0.3"/>
        <geom type="cylinder" size="0.1 0.15" pos="-0.2 0 0"/>
        <geom type="capsule" size="0.05 0.2" pos="0 0.25 0" quat="1 1 0 0"/>"""
    scene = crocket.Scene(
        [
            crocket.Plane(position=(0, 0, -0.3)),
            crocket.Box((0.1, 0.2, 0.05), position=(0.2, 0, 0), quaternion=(1, 0.2, 0, 0.3)),
            crocket.Cylinder(0.1, 0.15, position=(-0.2, 0, 0)),
            crocket.Capsule(0.05, 0.2, position=(0, 0.25, 0), quaternion=(1, 1, 0, 0)),
        ]
    )
    twins = Twins(mjcf(geoms + bodies))
    states = twins.scattered(40, 0.3, 1)
    (tmp_path / "bare.xml").write_text(mjcf(bodies))
    kernel = crocket.Robot(tmp_path / "bare.xml").kernel("simulate", obstacles=True, **CONVERGED)
    ours = kernel(*(gathered(states, field) for field in ("qpos", "qvel", "ctrl")), scene=scene)
    theirs = twins.theirs(states)
    assert not ours.status.any() and np.mean([data.ncon for data in theirs]) > 1
    expect(ours.qvel_next, gathered(theirs, "qvel"), 1e-7)
