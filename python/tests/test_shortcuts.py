"""A call that recurs goes through C, which must give what the long way gives."""

import gc
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import crocket
from common import OBSTACLES, ROBOTS, TOOL, assert_close, draw, states
from crocket._dispatch import shortcuts
from crocket._frameworks import choice

FRAMEWORK = ("numpy", "torch", "cupy")
PERIOD = shortcuts.PERIOD  # before any test changes it


@pytest.fixture
def fresh():
    """Without the shortcuts of other tests."""
    return crocket.Robot(ROBOTS / "ur5_spheres.urdf", srdf=ROBOTS / "ur5.srdf")


@pytest.fixture
def long_ways(monkeypatch):
    taken, run = [], choice.run
    monkeypatch.setattr(choice, "run", lambda *given: taken.append(1) or run(*given))
    return taken


SCENE = crocket.Scene(OBSTACLES)
CALLS = {
    "one output": lambda r, q, x, y: [r.rnea(q, x, y)],
    "one array twice": lambda r, q, x, y: [r.rnea(q, x, x)],
    "views": lambda r, q, x, y: r.rnea_derivatives(q[::2], x[0], y[::2]),
    "only": lambda r, q, x, y: r.frame_jacobian(q, frame=[TOOL], only=["jacobian"]),
    "named inputs": lambda r, q, x, y: [r.aba(q, x, x, f_ext=y, force_frame=TOOL)],
    "booleans": lambda r, q, x, y: [r.collision_check(3 * q, scene=SCENE)],
    "a table": lambda r, q, x, y: r.collision_distance(q, scene=SCENE.table(q)),
    "a kernel": lambda r, q, x, y: r.kernel("rnea+crba")(q, qdd=y, qd=x),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_shortcut_gives_the_long_ways_results(home, fresh, long_ways, call, monkeypatch):
    turns = [[draw(5, 6, seed=3 * turn + k) for k in range(3)] for turn in range(3)]
    for _ in range(2):
        call(fresh, *map(home.put, turns[0]))
    long_ways.clear()
    results = [call(fresh, *map(home.put, given)) for given in turns]
    assert not long_ways

    monkeypatch.setattr(shortcuts, "_recipe", lambda *_: None)
    for given, found in zip(turns, results, strict=True):
        wanted = call(fresh, *map(np.asfortranarray, given))
        assert type(found) is type(wanted)
        for array, right in zip(found, wanted, strict=True):
            assert_close(home.get(array).astype(float), right.astype(float))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_one_problem_gets_the_batchs_bits_on_any_thread(fresh, dtype):
    q = 3 * draw(64, 6).astype(dtype)
    calls = [
        lambda x: fresh.aba(x, x, x),
        lambda x: fresh.crba(x),
        lambda x: fresh.collision_check(x, scene=SCENE),
        lambda x: fresh.collision_edges(x, -x, scene=SCENE),
    ]
    for call in calls:
        wanted = call(q)
        with ThreadPoolExecutor(4) as threads:
            found = list(threads.map(call, [*q] * 8))
        assert found[-1].flags.writeable and found[-1].dtype == wanted.dtype
        np.testing.assert_array_equal(found, [*wanted] * 8)


def test_a_shortcut_declines_other_arguments(home, fresh, arm):
    given, frames = draw(3, 6), [TOOL, "forearm_link"]
    q = home.put(given)
    both = arm.frame_poses(given, frame=frames)
    for other_call, wanted in [
        (lambda: fresh.frame_poses(q[:2], frame=frames), both[:2]),
        (lambda: fresh.frame_poses(home.put(given.T.copy()).T, frame=frames), both),
        (lambda: fresh.frame_poses(q, frame=TOOL), both[:, 0]),
        (lambda: fresh.frame_poses(q, frame=frames, rotation="quaternion")[..., 4:], both[..., :3]),
        (lambda: frames.reverse() or fresh.frame_poses(q, frame=frames), both[:, ::-1]),
    ]:
        for _ in range(3):
            assert_close(home.get(fresh.frame_poses(q, frame=frames)), both)
        assert_close(home.get(other_call()), wanted)

    single = fresh.frame_poses(home.put(given.astype(np.float32)), frame=frames)
    assert home.get(single).dtype == np.float32
    with pytest.raises(TypeError, match="real numbers"):
        fresh.frame_poses(["a"], frame=frames)


def test_a_shortcut_tells_numpys_layouts_apart(fresh, arm, long_ways):
    q = draw(6, 6)
    wanted = arm.crba(q)
    unaligned = np.zeros(q.nbytes + 1, np.uint8)[1:].view(float).reshape(q.shape)
    unaligned[:] = q
    read_only = q.copy()
    read_only.flags.writeable = False
    for other, right, is_alike in [
        (read_only, wanted, True),
        (np.vstack([q, q])[6:], wanted, True),
        (unaligned, wanted, False),
        (q.T.copy().T, wanted, False),
        (q[::-1], wanted[::-1], False),
        (q[None], wanted[None], False),
        (np.broadcast_to(q[0], q.shape), wanted[[0] * 6], False),
        (q.view(type("Tagged", (np.ndarray,), {})), wanted, False),
    ]:
        for _ in range(2):
            fresh.crba(q)
        long_ways.clear()
        np.testing.assert_array_equal(fresh.crba(other), right)
        assert bool(long_ways) != is_alike

    for dtype in ("int64", "complex64", "datetime64[s]", ">f8"):  # all as wide as q's
        fresh.crba(q)
        with pytest.raises(TypeError, match="float32 or float64"):
            fresh.crba(q.view(dtype))


def test_numbers_are_read_at_every_call(home, fresh, arm):
    q, qd, _ = states(3, 6)
    for qdd in (0, 0, 0, 1, 0.5):
        found = fresh.rnea(home.put(q), home.put(qd), qdd)
        assert_close(home.get(found), arm.rnea(q, qd, np.full(6, float(qdd))))


def test_a_shortcut_follows_its_scene_and_keeps_nothing_alive(home, fresh):
    q, scene = home.put(draw(3, 6)), crocket.Scene(capacity=1)
    for _ in range(3):
        assert np.isinf(home.get(fresh.collision_distance(q, scene=scene).env_distance)).all()
    scene.set(OBSTACLES[:1])
    result = fresh.collision_distance(q, scene=scene).env_distance
    assert np.isfinite(home.get(result)).all()

    references = [weakref.ref(held) for held in (q, scene, result)]
    del q, scene, result
    assert [reference() for reference in references] == [None] * 3


def test_a_shortcut_leaks_nothing(home, fresh):
    q = home.put(draw(3, 6))

    def blocks_after(calls):
        for _ in range(calls):
            fresh.rnea_derivatives(q, q, q)
            fresh.rnea_derivatives(q[:1], q, q)  # which the first one's shortcut declines
        gc.collect()
        return sys.getallocatedblocks()

    before = blocks_after(100)
    assert blocks_after(1000) - before < 100


def test_errors_pass_through_a_shortcut(fresh):
    q, kernel = draw(3, 6), fresh.kernel("crba")
    kernel(q)
    recipe = shortcuts._recipe(choice.choose, kernel._native, (q,), {}, {})

    def fail(*_):
        raise KeyError

    slots = (shortcuts.Slot(fail, recipe.outputs[0].offset),)
    failing = dict.fromkeys(("conditions", "arguments", "lasting", "outputs"), slots)
    for field, value in {**failing, "address": fail, "result": fail}.items():
        with pytest.raises(KeyError):
            shortcuts.make_shortcut(recipe._replace(**{field: value}))((q,), {})
    with pytest.raises(crocket.BadUsageError, match="q"):
        shortcuts.make_shortcut(recipe._replace(address=lambda _: 0))((q,), {})


def test_each_call_of_a_loop_gets_its_shortcut(fresh, long_ways, monkeypatch):
    monkeypatch.setattr(shortcuts, "PERIOD", PERIOD)
    batches = [draw(size, 6) for size in range(1, shortcuts.MOST_SHORTCUTS + 1)]
    for _ in range(100):
        long_ways.clear()
        for q in batches:
            fresh.crba(q)
    assert not long_ways
