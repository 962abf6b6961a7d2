"""Memory for kernels, Ctrl-C, the caller's files, and frameworks that are too old."""

import gc
import os
import shutil
import signal
import subprocess
import sys
import weakref
from itertools import count

import numpy as np
import pytest

import crocket
from common import GPU_HOMES, HOMES, ROBOTS, TOOL, assert_close, draw, load, python
from crocket._bindings import lifetimes
from crocket._bindings.kernel import NativeKernel
from crocket._dispatch import kernel_cache
from test_tuning import with_stand_in

UR5 = ROBOTS / "ur5.urdf"
SERIALS = count()  # for robots that share no kernel with another test


@pytest.fixture
def made(monkeypatch):
    """A weak reference to each new kernel."""
    kernels, create = [], NativeKernel.__init__

    def noting(kernel, *arguments):
        create(kernel, *arguments)
        kernels.append(weakref.ref(kernel))

    monkeypatch.setattr(NativeKernel, "__init__", noting)
    return kernels


def test_a_number_that_keeps_changing_stops_compiling(home, made):
    robot, q = crocket.Robot(UR5, gravity=(0, 1, next(SERIALS))), draw(2, 6)
    plain = load("ur5").crba(q)
    made.clear()
    for step in range(1, 12):
        armature = 0.01 * step if step % 2 else [0.01 * step * k for k in range(6)]
        found = home.get(robot.crba(home.put(q), armature=armature))
        assert_close(found, plain + np.eye(6) * armature)
    assert len(made) <= kernel_cache.FOLDED_VALUES + 1
    for wrong in (-1.0, float("nan"), 1e10, [1.0, 2.0]):
        with pytest.raises(crocket.BadUsageError, match="armature"):
            robot.crba(home.put(q), armature=wrong)


def test_a_number_means_the_same_as_an_input():
    floating = crocket.Robot(ROBOTS / "quadruped.urdf", floating_base=True)
    arm, target = (
        crocket.Robot(UR5),
        load("ur5").frame_poses(draw(6), frame=TOOL, rotation="quaternion"),
    )
    rest = floating.crba(floating.neutral)
    for step in range(1, 8):
        added = floating.crba(floating.neutral, armature=step) - rest
        assert_close(added, np.diag([0] * 6 + [step] * 12))
        options = {"frame": TOOL, "iterations": step, "pos_tol": 0.1 / step}
        folded = arm.kernel("ik_solve", **options)(target)
        assert_close(arm.ik_solve(target, **options).q, folded.q)
    with pytest.raises(crocket.BadUsageError, match="iterations"):
        arm.ik_solve(target, frame=TOOL, iterations=2.5)


def test_old_kernels_for_numbers_are_freed_but_not_one_that_is_held(home, made, monkeypatch):
    monkeypatch.setattr(kernel_cache, "MOST_OPERATIONS", 0)
    monkeypatch.setattr(kernel_cache, "LEAST_KEPT", 2)
    monkeypatch.setattr(lifetimes, "KEPT_WITHOUT_ASKING", 0)
    robot, q = crocket.Robot(UR5, gravity=(0, 1, next(SERIALS))), draw(6)
    plain, held = load("ur5").crba(q), robot.kernel("crba", armature=9)
    made.clear()
    lifetimes.free_retired()
    for step in range(1, 7):
        for _ in range(3):
            found = robot.kernel("crba", armature=step)(home.put(q))
        assert_close(home.get(found), plain + step * np.eye(6))
    gc.collect()
    assert sum(kernel() is not None for kernel in made) == 2
    assert len(lifetimes._retired) <= 1
    assert_close(home.get(held(home.put(q))), plain + 9 * np.eye(6))
    assert_close(home.get(robot.kernel("crba", armature=1)(home.put(q))), plain + np.eye(6))


INTERRUPTED = """
import crocket, os, signal, threading, numpy as np
robot = crocket.Robot({urdf!r})
{setup}
class Late(Exception): pass
def complain(*_): raise Late
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGUSR1, complain)
signal.alarm(60)
for number in signal.SIGINT, signal.SIGINT, signal.SIGUSR1:
    threading.Timer(0.3, os.kill, (os.getpid(), number)).start()
    try:
        {call}
    except (KeyboardInterrupt, Late) as problem:
        print(type(problem).__name__)
print(robot.crba(np.zeros(6)).shape)
"""
STOPPED = ["KeyboardInterrupt", "KeyboardInterrupt", "Late", "(6, 6)"]


@pytest.mark.parametrize("library", ["numpy", "torch", "jax.numpy"])
def test_ctrl_c_stops_a_batch_that_would_take_hours(library):
    """The first call is quick, so that the others are warm."""
    pytest.importorskip(library)
    setup = f"""
import {library} as xp
far = xp.asarray(np.full((20000, 7), 9, "f4"))
many, few = xp.asarray(np.int32([60000])), xp.asarray(np.int32([0]))
def solve(iterations):
    return np.asarray(robot.ik_solve(far, frame="tool0", iterations=iterations).status)
solve(few), solve(few)
"""
    script = INTERRUPTED.format(urdf=str(UR5), setup=setup, call="solve(many)")
    assert python(script, env=os.environ | {"JAX_PLATFORMS": "cpu"}).splitlines() == STOPPED


def test_ctrl_c_ends_a_process_whose_batch_is_on_xlas_threads():
    pytest.importorskip("jax")
    script = f"""
import crocket, jax, os, signal, threading
robot, far = crocket.Robot({str(UR5)!r}), jax.numpy.full((200000, 7), 1.0)
solve = jax.jit(lambda x: robot.ik_solve(9 * jax.numpy.sin(x), frame="tool0", iterations=60000).q)
solve = solve.lower(far).compile()
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
solve(far).block_until_ready()
"""
    environment = os.environ | {"JAX_PLATFORMS": "cpu"}
    line = [sys.executable, "-c", script]
    done = subprocess.run(line, env=environment, text=True, capture_output=True, timeout=60)
    assert done.returncode == -signal.SIGINT, done.stderr


def test_ctrl_c_stops_a_tuning_and_keeps_no_result(tmp_path):
    call = 'crocket.tune(robot, "rnea_derivatives", effort="everything", seconds=1000)'
    script = INTERRUPTED.format(urdf=str(UR5), setup="", call=call)
    assert python(script, env=with_stand_in(tmp_path)).splitlines() == STOPPED
    assert not list(tmp_path.rglob("*.json"))


@pytest.mark.parametrize("name", sorted(HOMES.keys() - GPU_HOMES))
def test_flushing_denormals_changes_no_bit(name):
    """XLA's threads always flush them."""
    robot = crocket.Robot(UR5, gravity=(0, 0, 0))
    q, qdd = draw(3000, 6).astype("f4"), (1e-39 * draw(3000, 6)).astype("f4")
    wanted, set_flush = robot.rnea(q, 0, qdd), pytest.importorskip("torch").set_flush_denormal
    with HOMES[name]() as home:
        given = [home.put(a) for a in (q, 0 * q, qdd)]
        set_flush(True)
        try:
            found = home.get(robot.rnea(*given))
            assert np.float32(1e-30) * np.float32(1e-10) == 0
        finally:
            set_flush(False)
    assert wanted.any()
    np.testing.assert_array_equal(found, wanted)


def test_a_header_replaces_none_of_its_inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("ur5_spheres.urdf", "ur5.srdf"):
        shutil.copy(ROBOTS / name, name)
    shutil.copy("ur5.srdf", "other.srdf")
    crocket.Scene().save("scene.json")
    os.symlink("ur5_spheres.urdf", "link.cuh")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    robot = crocket.Robot("ur5_spheres.urdf", srdf="ur5.srdf")
    for given, path, options in [
        ("ur5_spheres.urdf", tmp_path / "ur5_spheres.urdf", {}),
        (robot, "link.cuh", {}),
        (robot, "./ur5.srdf", {}),
        (robot, "other.srdf", {"srdf": "other.srdf"}),
        (robot, "scene.json", {"scene": "scene.json"}),
        (robot, "scene.json", {"scene": crocket.Scene.load("scene.json")}),
    ]:
        with pytest.raises(crocket.BadUsageError, match="is an input of this header"):
            crocket.generate(given, {"collision_check": options}, path=path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("module", "kind", "version", "needed"),
    [
        ("torch", "Tensor", "2.2.2+cu121", "PyTorch 2.4"),
        ("jax", "Array", "0.4.38", "JAX 0.6"),
        ("cupy", "ndarray", "9.6.0", "CuPy 13.0"),
    ],
)
def test_an_old_framework_is_refused_only_for_its_own_arrays(module, kind, version, needed):
    script = f"""
import crocket, sys, types
old = sys.modules[{module!r}] = types.ModuleType({module!r})
old.__version__, old.compiler, old.{kind} = {version!r}, object(), type({kind!r}, (), {{}})
robot = crocket.Robot({str(UR5)!r}, gravity=[0, 0, -1])
print(robot.crba([0] * 6).shape)
try:
    robot.crba(old.{kind}())
except crocket.UnsupportedError as problem:
    print(problem)
"""
    shape, message = python(script).splitlines()
    assert shape == "(6, 6)"
    assert f"needs {needed} or later for its arrays, and this is {version}" in message
