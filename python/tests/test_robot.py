"""Loading, describing, kernels, plugins and headers."""

import copy
import gc
import pickle
import re
import subprocess
import weakref
from pathlib import Path

import numpy as np
import pytest

import crocket
from common import ROBOTS, ROOT, TOOL, assert_close, command, draw, load, python, states
from crocket._dispatch.implied import kernel_for_scene

UR5 = ROBOTS / "ur5.urdf"


def test_a_robot_describes_itself(panda):
    assert (panda.name, panda.n_q, panda.n_v) == ("panda", 8, 8)
    assert (panda.lower[3], panda.upper[3], panda.neutral[3]) == (-3.0718, -0.0698, -0.0698)
    assert (panda.effort_limits[0], panda.velocity_limits[0]) == (87, 2.175)
    floating = load("quadruped", floating_base=True)
    assert (floating.n_q, floating.n_v) == (19, 18)
    assert floating.joint_names == load("quadruped").joint_names
    assert floating.neutral[:7].tolist() == [0, 0, 0, 0, 0, 0, 1]
    assert floating.upper.tolist() == [np.inf] * 7 + load("quadruped").upper.tolist()


def test_model_options_apply():
    plain, q = load("ur5"), draw(6)
    order = plain.joint_names[::-1]
    assert_close(crocket.Robot(UR5, joint_order=order).crba(q[::-1]), plain.crba(q)[::-1, ::-1])
    assert_close(crocket.Robot(UR5, lock={order[0]: q[5]}).crba(q[:5]), plain.crba(q)[:5, :5])
    upside_down = crocket.Robot.from_xml(UR5.read_text(), gravity=(0, 0, 9.81))
    assert_close(upside_down.rnea(q, 0 * q, 0 * q), -plain.rnea(q, 0 * q, 0 * q))


def test_bad_files_are_named(tmp_path):
    with pytest.raises(crocket.BadInputError, match=r"absent\.urdf"):
        crocket.Robot(tmp_path / "absent.urdf")
    with pytest.raises(ValueError, match="from_xml"):
        crocket.Robot(UR5.read_text())
    with pytest.raises(crocket.BadInputError, match=r"absent\.srdf"):
        crocket.Robot(ROBOTS / "ur5_spheres.urdf", srdf="absent.srdf")


def test_warnings_point_at_the_caller():
    with pytest.warns(crocket.CrocketWarning, match="limits") as caught:
        crocket.Robot(UR5, lock={"elbow_joint": 99})
    assert caught[0].filename == __file__


def test_ik_avoids_self_collision_if_the_robot_has_an_srdf(arm):
    target = arm.frame_poses(3 * draw(100, 6), frame=TOOL, rotation="quaternion")
    for options, is_free in [({}, True), ({"collision_free": False}, False)]:
        q, status, *_ = arm.ik_solve(target, frame=TOOL, **options)
        assert (status == 0).mean() > 0.8
        assert arm.collision_check(q[status == 0]).all() == is_free
    with pytest.raises(TypeError, match="scene cannot go with collision_free=False"):
        arm.ik_solve(target, frame=TOOL, scene=crocket.Scene(), collision_free=False)


def test_an_srdf_is_read_once(arm, tmp_path):
    path, urdf, q = tmp_path / "arm.srdf", ROBOTS / "ur5_spheres.urdf", draw(20, 6)
    text = (ROBOTS / "ur5.srdf").read_text().replace("</robot>", f"<!-- {tmp_path} --></robot>")
    path.write_text(text)
    robots = [crocket.Robot(urdf, srdf=path), crocket.Robot(urdf, srdf=text + " ")]
    path.write_text('<robot name="ur5"/>')
    for robot in (*robots, copy.deepcopy(robots[0])):
        found = robot.collision_distance(q).self_distance
        assert_close(found, arm.collision_distance(q).self_distance)


def test_a_copy_is_of_the_robot_as_it_was_loaded():
    gravity, q = np.array([0, 0, -3.0]), draw(6)
    robot = crocket.Robot(UR5, gravity=gravity)
    gravity[2] = 0
    assert_close(copy.deepcopy(robot).rnea(q, q, q), robot.rnea(q, q, q))


def test_robots_kernels_and_results_pickle(tmp_path):
    path, (q, qd, qdd) = tmp_path / "arm.urdf", states(3, 6)
    path.write_bytes(UR5.read_bytes())
    robot = crocket.Robot(path, gravity=[0, 1, 0])
    path.unlink()
    wanted = robot.rnea_derivatives(q, qd, qdd)
    (tmp_path / "all").write_bytes(pickle.dumps((robot, robot.kernel("rnea_derivatives"), wanted)))
    script = f"""
import pickle, numpy as np
robot, kernel, wanted = pickle.load(open("all", "rb"))
state = np.array({[a.tolist() for a in (q, qd, qdd)]})
for function in robot.rnea_derivatives, kernel:
    print((function(*state).dtau_dq == wanted.dtau_dq).all())
"""
    assert python(script, cwd=tmp_path).split() == ["True", "True"]
    assert_close(copy.deepcopy(robot).rnea_derivatives(q, qd, qdd).dtau_dq, wanted.dtau_dq, 0)


def test_a_kernel_outlives_its_robot_and_is_then_freed():
    robot, q = crocket.Robot(UR5, gravity=[1, 2, 3]), draw(6)
    kernel, model = robot.kernel("crba"), weakref.ref(robot._model)
    del robot
    gc.collect()
    assert_close(kernel(q), load("ur5").crba(q))
    del kernel
    gc.collect()
    assert model() is None


def test_a_fused_kernel_takes_inputs_by_position_or_name(home, arm):
    q, qd, qdd = states(3, 6)
    kernel = arm.kernel("rnea+crba")
    assert repr(kernel) == "<crocket.Kernel rnea_crba(q[6], qd[6], qdd[6]) -> tau[6], M[6, 6]>"
    both = kernel(home.put(q), qdd=home.put(qdd), qd=home.put(qd))
    assert_close(home.get(both.tau), arm.rnea(q, qd, qdd))
    assert_close(home.get(both.M), arm.crba(q))
    assert arm.kernel("rnea+crba", only="M")(q, qd, qdd)._fields == ("M",)
    walled = arm.kernel("collision_check")(q, crocket.Scene([crocket.Plane(position=(0, 0, 9))]))
    assert not walled.any()
    with pytest.raises(TypeError, match="got q twice"):
        kernel(q, qd, qdd, q=q)
    with pytest.raises(TypeError, match="has 3 inputs, and got 4"):
        kernel(q, qd, qdd, q)
    with pytest.raises(crocket.BadUsageError, match='unknown algorithm "rnae"'):
        arm.kernel("rnae", armature=1)


def test_a_plugin_runs(tmp_path):
    source = ROOT / "examples" / "operational_space.c"
    line = ["cc", "-shared", "-fPIC", f"-I{crocket.include_dir()}", source, "-o", "mine.so"]
    subprocess.run(line, cwd=tmp_path, check=True)
    script = f"""
import crocket, numpy as np
robot, q, rest = crocket.Robot({str(UR5)!r}), np.linspace(0.5, 1, 6), np.zeros(6)
robot.rnea(q, rest, rest, armature=0)
crocket.load_plugin("mine.so")
crocket.load_plugin("mine.so")
kernel = robot.kernel("operational_space", frame="tool0", bandwidth=5)
held = kernel(q, rest, robot.frame_poses(q, frame="tool0")[:3])
print(np.allclose(held, robot.rnea(q, rest, rest)), "operational_space" in crocket.algorithms())
"""
    assert python(script, cwd=tmp_path).split() == ["True", "True"]
    with pytest.raises(crocket.BadInputError, match="cannot load the plugin"):
        crocket.load_plugin(tmp_path / "absent.so")


@pytest.mark.parametrize(
    ("algorithms", "options", "line"),
    [
        ((), {}, ""),
        ({"rnea": {}}, {}, "--alg rnea"),
        (["crba", "aba"], {"namespace": "arm"}, "--alg crba --alg aba --namespace arm"),
        ((), {"frame": TOOL, "end_effector": TOOL}, f"--frame {TOOL} --end-effector {TOOL}"),
        (
            {"crba": {}, "frame_jacobian": [{}, {"name": "wrist", "frame": "wrist_1_link"}]},
            {"frame": TOOL},
            f"--alg crba --alg frame_jacobian:frame={TOOL} "
            "--alg frame_jacobian:frame=wrist_1_link,as=wrist",
        ),
        (
            {"ik_solve": {"frame": TOOL, "random_seed": 3}},
            {},
            f"--alg ik_solve:frame={TOOL},random-seed=3",
        ),
    ],
)
def test_a_header_is_the_commands(tmp_path, algorithms, options, line):
    text = crocket.generate(load("ur5"), algorithms, path=tmp_path / "ours.cuh", **options)
    command("crocket-gen", UR5, "-o", tmp_path / "theirs.cuh", *line.split())
    assert text == (tmp_path / "ours.cuh").read_text() == (tmp_path / "theirs.cuh").read_text()


@pytest.mark.parametrize(
    ("algorithm", "of_method", "of_command"),
    [
        ("rnea", {"armature": np.ones(6), "q": np.ones(6)}, {"armature": "input"}),
        ("sphere_collision", {"boxes": np.ones((3, 15))}, {"boxes": 3}),
        ("collision_check", {"scene": crocket.Scene(), "margin": [0, 0]}, {"margin": True}),
        ("collision_edges", {"resolution": 0.1}, {"resolution": True}),
        (
            "ik_solve",
            {"frame": TOOL, "scene": crocket.Scene(), "random_seed": np.array([3])},
            {"frame": TOOL, "collision_free": True, "random_seed": "input"},
        ),
    ],
)
def test_headers_and_tunings_take_the_same_jobs(arm, monkeypatch, algorithm, of_method, of_command):
    jobs = [{algorithm: options} for options in (of_method, of_command)]
    assert len({crocket.generate(arm, job, tier="thread") for job in jobs}) == 1

    monkeypatch.setattr(crocket.tuning, "_tune", lambda kernel, *_: kernel)
    wanted = kernel_for_scene(arm.kernel(algorithm, **of_command)._native, None)
    assert [crocket.tune(arm, job) for job in jobs] == [[wanted]] * 2


@pytest.mark.parametrize("kind", [str, Path])
def test_a_header_only_names_a_scene_file(arm, kind):
    job = {"collision_check": {"scene": kind("absent.json")}}
    assert "collision_check:scene=" in crocket.generate(arm, job, tier="thread")


def test_a_tuning_reads_a_scene_file(arm, monkeypatch, tmp_path):
    path = tmp_path / "scene.json"
    path.write_text('{"obstacles": [{"type": "sphere", "radius": 0.25, "position": [1, 0, 0]}]}')
    monkeypatch.setattr(crocket.tuning, "_tune", lambda _, given, *__: given["scene"].obstacles())
    ((sphere,),) = crocket.tune(arm, {"collision_check": {"scene": path}})
    assert sphere.radius == 0.25


def test_a_failed_header_leaves_the_old_one(tmp_path):
    path = tmp_path / "arm.cuh"
    path.write_text("old")
    with pytest.raises(crocket.BadUsageError, match="namespace"):
        crocket.generate(UR5, "rnea", path=path, namespace="no good")
    with pytest.raises(FileNotFoundError, match=r"absent/arm\.cuh"):
        crocket.generate(UR5, "rnea", path=tmp_path / "absent" / "arm.cuh")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("arm.cuh", "old")]


def test_numpy_needs_no_other_framework():
    script = f"""
import sys, crocket
crocket.Robot({str(UR5)!r}).crba([0] * 6)
print([name for name in ("torch", "jax", "cupy") if name in sys.modules])
"""
    assert python(script).strip() == "[]"


def test_the_manuals_examples_run(tmp_path):
    pytest.importorskip("torch"), pytest.importorskip("jax")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.S)
    (tmp_path / "build").mkdir()
    (tmp_path / "robots").symlink_to(ROBOTS)
    script = "\n".join(blocks).replace("fullgraph=True", "fullgraph=True, backend='aot_eager'")
    check = "print(solved.mean() > 0.99, slopes.shape, (heavy == varied).all())"
    assert python(f"{script}\n{check}", cwd=tmp_path).strip() == "True (1000, 8) True"
