"""Origins and obstacles' poses as inputs, against robots and scenes that are built with them."""

import runpy
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import crocket
from common import OBSTACLES, ROBOTS, ROOT, SCENE, TOOL, assert_close, draw

FRAMEWORK = ("torch", "jax")
HAND = "panda_hand_tcp"
TETRAHEDRON = {
    "vertices": 0.3 * np.eye(4, 3) - 0.07,
    "faces": [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]],
}
SHAPES = {
    "box": OBSTACLES[0],
    "cylinder": OBSTACLES[3],
    "mesh": crocket.Mesh(**TETRAHEDRON),
    "voxels": crocket.Mesh(**TETRAHEDRON, voxel=0.03),
    "cloud": crocket.Points(0.1 * draw(30, 3), radius=0.02),
}


def moved_copy(name, **options):
    """A robot, the same with every origin changed in its file, and those joints."""
    tree = ElementTree.parse(ROBOTS / f"{name}.urdf")
    joints = tree.findall("joint")
    for seed, joint in enumerate(joints):
        if (origin := joint.find("origin")) is None:
            origin = ElementTree.SubElement(joint, "origin")
        for key, change in zip(
            ("xyz", "rpy"), draw(2, 3, seed=seed) * [[0.03], [0.2]], strict=True
        ):
            numbers = np.array(origin.get(key, "0 0 0").split(), float) + change
            origin.set(key, " ".join(map(str, numbers)))
    copy = crocket.Robot.from_xml(ElementTree.tostring(tree.getroot()), **options)
    return crocket.Robot(ROBOTS / f"{name}.urdf", **options), copy, [j.get("name") for j in joints]


def leaves(result):
    return result if isinstance(result, tuple) else [result]


def assert_same(found, wanted):
    for own, other in zip(leaves(found), leaves(wanted), strict=True):
        if other is not None:
            assert_close(np.asarray(own, float), np.asarray(other, float), 1e-8)


def slope(f, step=1e-6):
    return (f(step) - f(-step)) / (2 * step)


@pytest.mark.parametrize(
    ("name", "frame", "options"),
    [
        ("panda", HAND, {"lock": {"panda_joint3": 0.4}}),
        ("quadruped", "rr_foot", {"floating_base": True}),
    ],
)
def test_given_origins_are_those_of_a_changed_file(name, frame, options):
    robot, copy, joints = moved_copy(name, **options)
    given = {"origin_joint": joints, "origins": copy.origins(joints)}
    q, v = draw(2, robot.n_q), draw(2, robot.n_v)
    pushed = {"force_frame": frame, "f_ext": draw(6), "inertia_link": frame}
    pushed["inertias"] = [1, 0.1, 0, 0.2, 0.1, 0, 0, 0.1, 0, 0.1]
    for call in (
        lambda r, **more: r.frame_poses(q, **more),
        lambda r, **more: r.frame_motion(q, v, frame=frame, **more),
        lambda r, **more: r.center_of_mass(q, **more),
        lambda r, **more: r.aba(q, v, v, **pushed, **more),
        lambda r, **more: r.rnea_derivatives(q, v, v, **more),
        lambda r, **more: r.ik_pose_cost(q, draw(7), frame=frame, **more),
    ):
        assert_same(call(robot, **given), call(copy))


def test_collisions_and_ik_follow_the_origins():
    robot, copy, joints = moved_copy("panda_spheres", srdf=ROBOTS / "panda.srdf")
    given = {"origin_joint": joints, "origins": copy.origins(joints), "scene": SCENE}
    q = robot.lower + (robot.upper - robot.lower) * (draw(200, 8) + 1) / 2
    for call in (
        lambda r, **more: r.collision_distance(q[:20], **more),
        lambda r, **more: r.collision_check(q, **more),
        lambda r, **more: r.collision_edges(q, q + 0.2, **more),
    ):
        assert_same(call(robot, **given), call(copy, scene=SCENE))
    free = q[copy.collision_check(q, scene=SCENE, moving=HAND)][:3]
    target = copy.frame_poses(free, frame=HAND)
    found = robot.ik_solve(target, frame=HAND, q_start=free + 0.01, **given)
    assert found.status.tolist() == [0, 0, 0]
    assert_close(copy.frame_poses(found.q, frame=HAND), target, 1e-3)
    for place, value in ((slice(4), 0), (5, np.nan), (6, np.inf)):
        given["origins"] = copy.origins(joints)
        given["origins"][3, place] = value
        assert not robot.collision_check(free, **given).any()


def test_the_models_own_numbers_change_nothing(panda):
    q, links = draw(8), panda.link_names
    own = {"origin_joint": links, "origins": panda.origins(links)}
    own |= {"inertia_link": links, "inertias": panda.inertias(links)}
    assert_close(panda.rnea(q, q, q, **own), panda.rnea(q, q, q))
    assert_close(panda.origins("panda_joint2"), [0.5**0.5, -(0.5**0.5), 0, 0, 0, 0, 0])


def test_what_cannot_follow_is_refused(arm):
    with pytest.raises(crocket.BadInputError, match="no link or joint 'elbow'"):
        arm.origins(["elbow"])
    with pytest.raises(crocket.BadUsageError, match="given twice"):
        arm.kernel("crba", origin_joint=["elbow_joint", "forearm_link"])
    for option in ({"origin_joint": TOOL}, {"posed": 1}):
        with pytest.raises(crocket.BadUsageError, match="plan_path has no option"):
            arm.kernel("collision_check+plan_path", **option)
    with pytest.raises(crocket.BadUsageError, match="goes with"):
        arm.kernel("ik_solve", frame=TOOL, posed=1)
    text = (ROBOTS / "ur5.urdf").read_text().replace("<mass value", "<mass valeu", 2)
    with (
        pytest.warns(crocket.CrocketWarning),
        pytest.raises(crocket.UnsupportedError, match="mass"),
    ):
        crocket.Robot.from_xml(text).inertias(arm.link_names)


def test_given_poses_are_those_of_a_changed_scene(arm):
    shapes, q = [*SHAPES.values(), *OBSTACLES], 3 * draw(40, 6)
    poses = draw(2, 1, 6, 7) * [1, 1, 1, 1, 0.9, 0.9, 0.9]
    given = {"scene": crocket.Scene(shapes), "obstacle_poses": poses}
    found = arm.collision_distance(q, closest=True, **given), arm.collision_check(q, **given)
    for k in range(2):
        pairs = zip(shapes, poses[k, 0], strict=False)
        moved = [replace(shape, quaternion=x[:4], position=x[4:]) for shape, x in pairs]
        scene = crocket.Scene(moved + shapes[6:])
        wanted = arm.collision_distance(q, closest=True, scene=scene)
        assert_same((found[0].env_distance[k], found[0].env_pair[k]), (wanted[0], wanted.env_pair))
        assert_same(found[1][k], arm.collision_check(q, scene=scene))


def test_what_is_no_pose_is_never_free(arm):
    scene, q = crocket.Scene(OBSTACLES[:2]), np.array([0, -1.5, 0.5, -1, 1.5, 0])
    poses = np.tile([1.0, 0, 0, 0, 5, 5, 5], (5, 2, 1))
    poses[1, 0, 0], poses[2, 1, 2], poses[3, 0, 4], poses[4, 1, 0] = 0, np.nan, np.inf, 1e200
    assert arm.collision_check(q, scene=scene, obstacle_poses=poses).tolist() == [True] + 4 * [
        False
    ]
    too_many = np.tile(poses[0, 0], (3, 1))
    assert arm.collision_distance(q, scene=scene, obstacle_poses=too_many).env_distance == -np.inf


@pytest.mark.parametrize("holds", [False, True])
def test_distances_have_gradients_in_poses_and_in_what_is_held(arm, holds):
    scene = crocket.Scene.stack([[shape, OBSTACLES[4]] for shape in SHAPES.values()])
    q = np.array([0.3, -1.1, 1.3, -0.6, 1.1, 0.4])
    tool = arm.frame_poses(q, frame=TOOL)
    inputs = {"obstacle_poses": draw(3, 5, 1, 7) * [1, 1, 1, 1, 0.05, 0.05, 0.05]}
    inputs["obstacle_poses"][..., 4:] += tool[:3] + (0.55 if holds else 0.2) * tool[9:]
    options = {"attach": TOOL, "held": 1} if holds else {}
    if holds:
        inputs["held"] = np.tile([1, 0.05, 0.065, 0.08, 0, 0, 0.1, 1, 0.1, 0.2, 0], (3, 5, 1, 1))
    kernel = arm.kernel(
        "collision_distance", posed=1, derivative="reverse", of="env_distance", **options
    )

    def run(**changed):
        return kernel(
            q, **inputs | changed, scene=scene, scene_index=np.arange(5), grad_env_distance=1
        )

    for name, x in inputs.items():
        d = draw(*x.shape, seed=1) * (np.arange(x.shape[-1]) >= (name == "held"))
        wanted = slope(lambda t, name=name, x=x, d=d: run(**{name: x + t * d}).env_distance)
        assert (abs(wanted) > 1e-4).all()
        assert_close((getattr(run(), f"grad_{name}") * d).sum(axis=(2, 3)), wanted, 1e-5)


def test_frameworks_follow_poses_and_origins(home, arm):
    q, joints = 2 * draw(4, 6), ["shoulder_pan_joint", "elbow_joint"]
    given = [
        np.array([[*o.quaternion, *o.position] for o in OBSTACLES], float),
        arm.origins(joints),
    ]

    def cost(at, poses, origins):
        inputs = {"obstacle_poses": poses, "origins": origins, "origin_joint": joints}
        return arm.collision_distance(
            at, scene=SCENE, movable_only=True, **inputs
        ).env_distance.sum()

    library = pytest.importorskip(home.name)
    grad = library.func.grad if home.name == "torch" else library.grad
    found = grad(cost, (1, 2))(home.put(q), *map(home.put, given))
    d = [draw(*x.shape) for x in given]
    wanted = slope(lambda t: cost(q, given[0] + t * d[0], given[1] + t * d[1]))
    assert_close(sum((home.get(g) * e).sum() for g, e in zip(found, d, strict=True)), wanted, 1e-7)


def test_the_example_calibrates_an_arm(monkeypatch, capsys):
    pytest.importorskip("torch")
    monkeypatch.setattr(sys, "argv", ["calibrate.py", str(ROBOTS / "ur5.urdf"), TOOL])
    runpy.run_path(str(ROOT / "examples" / "calibrate.py"))
    count, before, after = (line.split() for line in capsys.readouterr().out.splitlines())
    assert count[0] == "30"  # four for each revolute joint, and six for the tool
    assert min(float(before[5]), float(before[-2])) > 2
    assert max(float(after[5]), float(after[-2])) < 0.1
