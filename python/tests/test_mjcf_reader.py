"""The reader of MJCF against MuJoCo's compiler, and the other algorithms against its values."""

import json
import re
import subprocess
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
from PIL import Image

from common import NATIVE, ROBOTS, command, evaluated
from mjcf_models import FACES, VERTICES, RandomModel, element, spelt, write_meshes
from mjcf_reference import ROUNDED, differences, rotation

pytestmark = pytest.mark.filterwarnings("ignore:.*settotalmass")


@pytest.fixture
def written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where MuJoCo leaves its log

    def write(text, name="model.xml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def mechanism(path, *options):
    return json.loads(command("crocket", "info", path, "--mechanism", "--json", *options))


def compiled(path):
    return mujoco.MjModel.from_xml_path(str(path))


def assert_as_mujoco(path, *tolerance):
    ours = mechanism(path)
    assert ours.keys().isdisjoint({"refusal", "sensor_refusal"})
    assert differences(ours, compiled(path), *tolerance) == []


@pytest.mark.parametrize("seed", range(16))
def test_random_models_compile_as_in_mujoco(written, seed):
    assert_as_mujoco(written(RandomModel(seed).text))


@pytest.mark.parametrize("seed", range(16, 24))
def test_so_do_those_with_meshes(written, tmp_path, seed):
    write_meshes(tmp_path)
    assert_as_mujoco(written(RandomModel(seed, has_meshes=True).text), ROUNDED)


@pytest.mark.parametrize("mode", ["legacy", "convex"])
def test_a_limited_hull_keeps_mujocos_vertices(written, mode):
    own = {"maxhullvert": [6], "scale": [1, 2, 9], "refquat": [1, 2, 3, 4], "inertia": mode}
    asset = element("asset", element("mesh", name="m", vertex=BENT, face=FACES, **own))
    world = element("worldbody", element("body", element("geom", type="mesh", mesh="m")))
    assert_as_mujoco(written(element("mujoco", asset, world)), ROUNDED)


def obj_text(faces, vertices=VERTICES):
    lines = [f"v {spelt(v)} # a vertex" for v in vertices]
    return "\r\n".join(lines + [f if isinstance(f, str) else f"f {spelt(f)}" for f in faces])


SIDES = [(i + 1, (i + 1) % 6 + 1, (i + 1) % 6 + 7, i + 7) for i in range(6)]
BENT = VERTICES + np.random.default_rng(0).uniform(-0.01, 0.01, VERTICES.shape)
OBJ_FILES = {
    "polygons": obj_text([(2, 1, 6, 5, 4, 3), (9, 10, 11, 12, 7, 8), *SIDES]),
    "bent quadrilaterals": obj_text([*np.add(FACES[:8], 1), *SIDES], BENT),
    "objects": obj_text(
        ["o a", *np.add(FACES, 1), "g b", *np.add(FACES, 13)], [*VERTICES, *BENT + 1]
    ),
    "a spare vertex": obj_text(np.subtract(FACES, 12), [[1, 1, 1], *VERTICES]),
    "no faces": obj_text([]),
}


@pytest.mark.parametrize("kind", OBJ_FILES)
def test_obj_files_weigh_and_collide_as_in_mujoco(written, kind):
    written(OBJ_FILES[kind], "m.obj")
    world = element("worldbody", element("body", element("geom", type="mesh", mesh="m")))
    text = element("mujoco", element("asset", element("mesh", file="m.obj")), world)
    assert_as_mujoco(written(text), ROUNDED)


def test_the_comparison_sees_a_small_change(written):
    text = RandomModel(0).text
    ours = mechanism(written(text))
    changed = compiled(written(text.replace('name="k" qvel="1"', 'name="k" qvel="1.000001"')))
    assert [line.split("[")[0] for line in differences(ours, changed)] == ["key_qvel"]


@pytest.mark.parametrize("seed", range(4))
def test_springdamper_gives_stiffness_and_damping(written, seed):
    model = ElementTree.fromstring(RandomModel(seed).text)
    for i, joint in enumerate(model.findall("worldbody//joint")):
        if joint.get("type") != "slide":
            joint.set("springdamper", f"{0.1 + i / 50} 0.7")
    assert_as_mujoco(written(ElementTree.tostring(model, "unicode")))


def test_replicas(written):
    leaf = element("body", element("joint", name="j"), element("geom", name="g"), name="b")
    row = element(
        "replicate", element("site", name="s"), leaf, count=[2], offset=[0, 1, 0], sep="-"
    )
    ring = {"count": [10], "offset": [1, 0, 0.2], "euler": [20, 30, 40], "childclass": "small"}
    text = element(
        "mujoco",
        element("compiler", eulerseq="zXy"),
        element("default", element("default", element("geom", size=[0.1]), **{"class": "small"})),
        element(
            "worldbody",
            element("frame", element("replicate", element("geom"), row, **ring), euler=[0, 0, 9]),
            element("body", element("geom", name="last", size=[1])),
        ),
        element("actuator", element("motor", joint="j-107")),
    )
    assert_as_mujoco(written(text))


def test_the_sample_robot(written):
    assert_as_mujoco(ROBOTS / "quadruped.xml")


def test_visual_geoms_are_discarded_but_keep_their_mass(written):
    shown = {"contype": [0], "conaffinity": [0], "size": [0.2]}
    geoms = [element("geom", name=name, pos=[i, 0, 0], **shown) for i, name in enumerate("abc")]
    text = element(
        "mujoco",
        element("compiler", discardvisual="true", balanceinertia="true"),
        element(
            "worldbody",
            element("geom", name="d", size=[1]),
            element("body", *geoms),
            element("body", element("inertial", pos=[0, 0, 0], mass=[1], diaginertia=[1, 2, 6])),
        ),
        element("contact", element("pair", geom1="b", geom2="d")),
        element("sensor", element("framepos", objtype="geom", objname="c")),
    )
    assert_as_mujoco(written(text))


def test_files_are_found_from_the_main_one_and_then_beside_an_included_one(written, tmp_path):
    def part(name, *more):
        geom = element("geom", name=name, type="mesh", mesh=name)
        mesh = element("mesh", file=f"old\\{name}.stl")
        return element("mujoco", element("asset", mesh), element("worldbody", geom), *more)

    for folder, name in ("meshes", "a"), ("parts", "b"), ("meshes", "c"):
        write_meshes(tmp_path)
        (tmp_path / folder / "old").mkdir(parents=True, exist_ok=True)
        (tmp_path / "ell.stl").rename(tmp_path / folder / "old" / f"{name}.stl")
    written(
        part("a", element("include", file="b.xml"), element("include", file="c.xml")), "parts/a.xml"
    )
    written(part("b"), "parts/b.xml")
    written(part("c"), "c.xml")
    written(part("wrong"), "parts/c.xml")
    main = element(
        "mujoco", element("include", file="parts/a.xml"), element("compiler", assetdir="meshes")
    )
    assert_as_mujoco(written(main), ROUNDED)


@pytest.mark.parametrize("mode", ["L", "I;16", "RGB", "RGBA", "P", "1", "binary", "inline", "flat"])
def test_height_fields(written, tmp_path, mode):
    heights = np.random.default_rng(0).integers(20, 200, (5, 7, 4), np.uint8)
    source = {"file": f"ground.{'bin' if mode == 'binary' else 'png'}"}
    if mode == "binary":
        numbers = np.array([5, 7], "<i4").tobytes() + (heights[..., 0] / 7).astype("<f4").tobytes()
        (tmp_path / "ground.bin").write_bytes(numbers)
    elif mode in ("inline", "flat"):
        source = {
            "nrow": [5],
            "ncol": [7],
            "elevation": heights[..., 0] / 7 if mode == "inline" else None,
        }
    elif mode == "I;16":
        Image.fromarray(heights.view(np.uint16)[..., 0].copy()).save(tmp_path / "ground.png")
    else:
        Image.fromarray(heights).convert(mode).save(tmp_path / "ground.png")
    asset = element("asset", element("hfield", name="ground", size=[1, 2, 0.3, 0.4], **source))
    world = element("worldbody", element("geom", type="hfield", hfield="ground"))
    assert_as_mujoco(written(element("mujoco", asset, world)))


def schema_entries():
    """For each element of MuJoCo's schema, the names from the root down, and its attributes."""
    path, entries = [], []
    for line in mujoco.mj_printSchema(False, False).splitlines():
        if found := re.match(r"( *)(\S+) \(.\)(.*)", line):
            path[len(found[1]) // 3 :] = [found[2].replace("(world)", "")]
            entries.append((path[1:], found[3].split()))
        elif line.strip():
            entries[-1][1].extend(line.split())
    return entries[1:]


def test_all_of_mujocos_schema_is_known(written):
    """Names are checked before values. The last element is there to be the first unknown one."""
    entries, parts = schema_entries(), []
    assert len(entries) > 150
    for path, attributes in entries:
        text = element(path[-1], **{f"{name}_": "0" for name in attributes})
        for name in reversed(["worldbody"] * (path[0] == "body") + path[:-1]):
            text = element(name, text)
        parts += [] if {"attach", "flexcomp"} & set(path) else [text]
    path = written(element("mujoco", *parts, element("last")))
    done = subprocess.run([NATIVE / "crocket", "info", path], capture_output=True, text=True)
    assert "<last>: MJCF has no such element" in done.stderr


# ---- Outside simulate ----


class Conventions:
    """crocket's quaternions are x y z w, and a free joint's linear velocity is in its own axes."""

    def __init__(self, model, rng):
        self.model, self.data = model, mujoco.MjData(model)
        self.qd, self.qdd = rng.uniform(-1, 1, (2, model.nv))
        self.data.qpos = rng.uniform(-1, 1, model.nq)
        mujoco.mj_normalizeQuat(model, self.data.qpos)
        self.q, self.turn, self.drift = self.data.qpos.copy(), np.eye(model.nv), np.zeros(model.nv)
        for joint in np.flatnonzero(model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)):
            at, dof = model.jnt_qposadr[joint] + 3, model.jnt_dofadr[joint]
            self.turn[dof : dof + 3, dof : dof + 3] = rotation(self.q[at : at + 4])
            self.drift[dof : dof + 3] = np.cross(self.qd[dof + 3 : dof + 6], self.qd[dof : dof + 3])
            self.q[at : at + 4] = np.roll(self.q[at : at + 4], -1)
        for at in model.jnt_qposadr[model.jnt_type == int(mujoco.mjtJoint.mjJNT_BALL)]:
            self.q[at : at + 4] = np.roll(self.q[at : at + 4], -1)
        self.data.qvel = self.turn @ self.qd
        for stage in ("kinematics", "comPos", "makeM", "comVel"):
            getattr(mujoco, f"mj_{stage}")(model, self.data)

    def torques(self):
        bias, force = np.zeros((2, self.model.nv))
        mujoco.mj_rne(self.model, self.data, 0, bias)
        mujoco.mj_mulM(self.model, self.data, force, self.turn @ (self.qdd + self.drift))
        return self.turn.T @ (force + bias)


@pytest.mark.parametrize("seed", range(4))
def test_kinematics_and_dynamics_are_mujocos(written, seed):
    path = written(RandomModel(seed).text)
    state = Conventions(compiled(path), np.random.default_rng(seed))
    model, data, q, qd = state.model, state.data, [state.q.tolist()], [state.qd.tolist()]

    poses = evaluated(path, "frame_poses", [], {"q": q})["poses"]
    positions, axes = np.r_[data.xpos, data.site_xpos], np.r_[data.xmat, data.site_xmat]
    wanted = np.c_[positions, axes.reshape(-1, 3, 3).transpose(0, 2, 1).reshape(-1, 9)]
    got = np.reshape(poses, (-1, 12))[: model.nbody + model.nsite]
    np.testing.assert_allclose(got, wanted, rtol=0, atol=1e-8)

    tau = evaluated(path, "rnea", [], {"q": q, "qd": qd, "qdd": [state.qdd.tolist()]})["tau"]
    np.testing.assert_allclose(tau[0], state.torques(), rtol=ROUNDED, atol=ROUNDED)
    qdd = evaluated(path, "aba", [], {"q": q, "qd": qd, "tau": tau})["qdd"]
    np.testing.assert_allclose(qdd[0], state.qdd, rtol=0, atol=1e-6)


def test_fitted_spheres_enclose_the_geoms_and_leave_the_masses(written, tmp_path):
    mesh = element("mesh", name="ell", vertex=VERTICES, face=FACES, refquat=[1, 0, 1, 0])
    egg = element("geom", name="egg", type="ellipsoid", size=[0.03, 0.04, 0.06], pos=[0, 0, 0.5])
    ell = element(
        "frame", element("geom", type="mesh", mesh="ell"), pos=[0.1, 0, 0], euler=[0, 50, 0]
    )
    written(element("mujoco", element("asset", mesh)), "parts/mesh.xml")
    path = written(
        element(
            "mujoco",
            element("include", file="parts/mesh.xml"),
            element("default", element("geom", type="box", density=[70])),
            element("worldbody", element("body", element("freejoint", align="true"), ell, egg)),
        )
    )
    command("crocket", "spheres", path, "-o", tmp_path / "fit.xml", "--max-bulge", 0.04)
    before, after = compiled(path), compiled(tmp_path / "fit.xml")
    for name in ("body_mass", "body_inertia", "body_pos"):
        np.testing.assert_array_equal(getattr(after, name), getattr(before, name))
    balls = after.geom_contype != 0
    assert (after.geom_type[balls] == int(mujoco.mjtGeom.mjGEOM_SPHERE)).all()
    ways = np.random.default_rng(0).normal(size=(200, 3))
    on_egg = ways / np.linalg.norm(ways, axis=1, keepdims=True) * before.geom_size[1]
    for geom, points in enumerate([before.mesh_vert, on_egg]):
        points = points @ rotation(before.geom_quat[geom]).T + before.geom_pos[geom]
        gaps = np.linalg.norm(points[:, None] - after.geom_pos[balls], axis=2)
        assert (gaps - after.geom_size[balls, 0]).min(axis=1).max() < 1e-7


# ---- A URDF's mechanism ----


def test_a_urdf_steps_as_it_does_in_mujoco(written):
    """MuJoCo reads URDF too. It gets the motors and the integrator that crocket gives a URDF."""
    text = re.sub(
        r"<(visual|collision)\b.*?</\1>", "", (ROBOTS / "ur5.urdf").read_text(), flags=re.S
    )
    text = re.sub(r"<dynamics[^>]*>|<safety_controller[^>]*>", "", text)
    text = text.replace("<limit ", '<dynamics damping="0.7" friction="2"/><limit ')
    path = written(text, "arm.urdf")
    spec = mujoco.MjSpec.from_file(str(path))
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.compiler.fusestatic = False
    for joint in spec.joints:
        spec.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    model, rng = spec.compile(), np.random.default_rng(0)
    data = mujoco.MjData(model)
    data.qpos = model.jnt_range[:, 1] + [0.01, -1, 0.02, -2, -1, 0.01]
    data.qvel, data.ctrl = rng.normal(size=6), 100 * rng.normal(size=6)
    state = {name: [getattr(data, name).tolist()] for name in ("qpos", "qvel", "ctrl")}
    mujoco.mj_step(model, data, 5)
    got = evaluated(path, "simulate", ["--steps", 5], state)
    np.testing.assert_allclose(got["qvel_next"][0], data.qvel, rtol=1e-6, atol=1e-6)
