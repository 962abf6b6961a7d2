"""A Scene has one state: in every framework and precision, in compiled programs, among threads, and
across a fork or a pickle."""

import copy
import gc
import json
import pickle
import threading
import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest

import crocket
from common import OBSTACLES, ROBOTS, ROOT, assert_close, draw, python
from crocket._dispatch import scene_tables
from test_scenes import floor, lowest_points

ZERO = np.zeros(6)


def height_seen(home, robot, distances):
    """Of the floor, by each problem at the zero configuration."""
    return (lowest_points(robot, ZERO) - home.get(distances)).round(3)


def heights(home, robot, scene, dtype="float64", **keywords):
    q = home.put(np.zeros((3, 6), dtype))
    found = robot.collision_distance(q, scene=scene, **keywords).env_distance
    return set(height_seen(home, robot, found).tolist())


def test_every_precision_and_table_follows_a_change(home, arm):
    scene = crocket.Scene.stack([floor(-9), floor(-1) + floor(-8) * 2])
    shown = scene.table(home.put(ZERO))
    for height in (-2, -3, -4):
        scene.set(floor(height), 1)
        for dtype in ("float32", "float64"):
            assert heights(home, arm, scene, dtype, scene_index=1) == {height}
            assert heights(home, arm, scene, dtype, scene_index=0) == {-9}
        shown = scene.table(shown) if home.name == "jax" else shown
        assert heights(home, arm, shown, scene_index=1) == {height}
        assert_close(home.get(shown), copy.copy(scene).table(ZERO), 0)


def test_a_changed_table_is_an_error_and_a_changed_copy_is_the_users(home, arm):
    scene = crocket.Scene(floor(-1))
    assert heights(home, arm, scene) == heights(home, arm, scene) == {-1}
    table = scene.table(home.put(ZERO))
    if home.name != "jax":
        own = table.clone() if home.name == "torch" else table.copy()
        own[2, 2] = -5
        assert (heights(home, arm, own), heights(home, arm, scene)) == ({-5}, {-1})
    if home.name != "torch":
        with pytest.raises((ValueError, TypeError), match=r"read-only|cannot be changed|immutable"):
            table[2][2] = -5
        assert heights(home, arm, scene) == {-1}
        return
    table[2, 2] = -5
    for use in (
        lambda: heights(home, arm, scene),
        lambda: heights(home, arm, scene, "float32"),
        lambda: arm.collision_check(ZERO, scene=scene),
        lambda: pickle.dumps(scene),
        lambda: scene.set([]),
        scene.obstacles,
    ):
        with pytest.raises(crocket.BadUsageError, match="its table was changed"):
            use()
    assert heights(home, arm, table) == {-5}


@contextmanager
def changing(scene, states):
    """On another thread, and so on another stream."""
    is_done, changes = threading.Event(), []

    def sensor():
        while not is_done.wait(0.0002):
            scene.set(states[len(changes) % 2])
            changes.append(1)

    (thread := threading.Thread(target=sensor)).start()
    try:
        yield changes
    finally:
        is_done.set()
        thread.join()


def check_never_mixed(home, robot, prepare):
    """The floor is first in one state and last in the other, so a mix has two or none."""
    far = [crocket.Sphere(0.1, position=(50, 0, 0))] * 15
    states = floor(-1) + far, far + floor(-2)
    scene, q = crocket.Scene(states[0]), home.put(np.zeros((200_000 if home.is_gpu else 2000, 6)))
    distance, seen = prepare(scene, q), []
    distance(q)
    with changing(scene, states) as changes:
        while len(seen) < 10 or len(changes) < 10 or len(set(seen)) < 2:
            assert len(seen) < 2000, "no change was ever seen"
            (height,) = np.unique(height_seen(home, robot, distance(q)))
            seen.append(height)
    assert set(seen) == {-1, -2}
    assert len(scene._store.snapshots) <= 3


def distance_to(robot, scene):
    return lambda q: robot.collision_distance(q, scene=scene, only="env_distance").env_distance


def test_a_check_sees_the_old_scene_or_the_new(home, arm):
    check_never_mixed(home, arm, lambda scene, q: distance_to(arm, scene))


def test_so_does_one_that_is_compiled_or_is_given_the_table(home, arm):
    def prepare(scene, q):
        if home.name == "jax":
            return pytest.importorskip("jax").jit(distance_to(arm, scene))
        return distance_to(arm, scene.table(q))

    check_never_mixed(home, arm, prepare)


def test_a_change_writes_only_its_own_rows(home, arm, monkeypatch):
    small = [crocket.Sphere(0.1, position=(50, 0, 0))]
    scene = crocket.Scene.stack([small] * 300 + [small * 300], capacity=2)
    assert scene.table(home.put(ZERO)).shape == (1 + 301 + 600 + 300, 20)
    heights(home, arm, scene, scene_index=0)
    written, table = [], scene_tables.Store.table
    monkeypatch.setattr(
        scene_tables.Store, "table", lambda *given: written.append(t := table(*given)) or t
    )
    for height in (-1, -2):
        scene.set(floor(height), 7)
        assert heights(home, arm, scene, scene_index=7) == {height}
    assert {len(rows) for rows in written} == {1}
    assert len(written) <= 8


def test_a_small_stack_has_equal_room_and_a_large_one_says_how_to_get_it():
    crocket.Scene.stack([[], OBSTACLES]).set(OBSTACLES, 0)
    tracemalloc.start()
    scene = crocket.Scene.stack([floor(0)] * 1000 + [floor(0) * 1000])
    assert scene.table(ZERO).nbytes == 3002 * 160
    assert tracemalloc.get_traced_memory()[1] < 3e6
    tracemalloc.stop()
    with pytest.raises(crocket.BadUsageError, match=r"room for 1 obstacles, not 5.*capacity"):
        scene.set(OBSTACLES)


def test_a_file_of_no_scenes_frees_nothing(arm, tmp_path):
    (tmp_path / "none.json").write_text('{"scenes": []}')
    scene = crocket.Scene.load(tmp_path / "none.json")
    assert not any(arm.collision_check(np.ones(6), scene=scene) for _ in range(3))


def test_a_child_that_is_forked_during_a_change_has_a_whole_scene():
    script = f"""
import crocket, os, signal, threading, numpy as np
robot = crocket.Robot({str(ROBOTS / "ur5_spheres.urdf")!r})
states = [[crocket.Plane(position=(0, 0, z), user=z)] * 20 for z in (-1, -2)]
scene, q = crocket.Scene(states[0]), np.zeros(6)
def height(q, scene):
    found = robot.collision_distance(q, scene=scene, no_self_collision=True).env_distance
    return round(float(lowest - found), 3)
lowest, table = (robot.sphere_centers(q)[:, 2] - robot.sphere_radii).min(), scene.table(q)
height(q, scene)
def sensor():
    while True:
        for state in states:
            scene.set(state)
threading.Thread(target=sensor, daemon=True).start()
for _ in range(20):
    if not (child := os.fork()):
        signal.alarm(60)
        seen = {{height(q, scene), height(q.astype("f4"), scene), table[-1, 2]}}
        seen |= {{obstacle.user for obstacle in scene.obstacles()}}
        scene.set([crocket.Plane(position=(0, 0, -3))])
        os._exit(len(seen) != 1 or height(q, scene) != -3)
    print(os.waitpid(child, 0)[1], flush=True)
os._exit(0)
"""
    assert python(script).split() == ["0"] * 20


def test_a_scene_is_saved_and_reads_back_equal(tmp_path):
    user = {"id": 2**70 + 1, "tags": ["é", None, 0.1], "pose": np.arange(2.0)}
    box = crocket.Box(np.array([0.1, 1 / 3, 1e-300]), position=[1, 2, 3], groups={3}, user=user)
    sets, path = [[box, *OBSTACLES], [], floor(-1)], tmp_path / "my scene.json"
    crocket.Scene.stack(sets).save(path)
    again = crocket.Scene.load(path)
    assert [again.obstacles(index) for index in range(len(again))] == sets
    assert again.obstacles()[0].user == {**user, "pose": [0, 1]}
    assert hash(again.obstacles()[0]) == hash(box)
    assert box != crocket.Box(box.half_extents, position=[1, 2, 3], groups={3})
    with pytest.raises(crocket.BadInputError, match="absent"):
        again.save(tmp_path / "absent" / "scene.json")
    for wrong, error in [(object(), TypeError), (float("nan"), ValueError)]:
        with pytest.raises(error, match="JSON"):
            again.set([crocket.Plane(user=wrong)])
    assert again.obstacles() == sets[0]


def test_a_pickle_keeps_the_room_and_the_notes_of_a_file(tmp_path):
    plane = {"user": 1.5, "type": "plane", "position": [0, 0, 0], "quaternion": [1, 0, 0, 0]}
    scenes = [{"name": "one", "obstacles": [plane] * 3}, {"user": [None], "obstacles": []}]
    stored, path = {"user": {"by": "me"}, "scenes": scenes}, tmp_path / "scene.json"
    path.write_text(json.dumps(stored))
    scene = pickle.loads(pickle.dumps(crocket.Scene.load(path, capacity=1)))
    assert scene.table(ZERO)[1:3, 2].tolist() == [3, 1]
    scene.save(path)
    assert json.loads(path.read_text()) == stored


def test_a_scene_is_freed_without_the_collector(home, arm):
    scene = crocket.Scene(floor(-1))
    for _ in range(3):
        heights(home, arm, scene)
    ended = []
    scene._store.ended = type("Witness", (), {"__del__": lambda _: ended.append(1)})()
    gc.disable()
    del scene
    gc.enable()
    assert ended


@pytest.mark.filterwarnings("ignore:.*it disables no collisions")
def test_the_pickles_of_0_1_0_open():
    stored = pickle.loads((ROOT / "python/tests/stored_pickles/0.1.0.pickle").read_bytes())
    robot, scene, q = stored["robot"], stored["scene"], np.zeros(1)
    assert robot.joint_names == ("hinge",)
    assert_close(robot.rnea(q, q, q), [-2 * 4 * 0.5])
    assert_close(robot.frame_poses(q, frame="tip")[:3], [1.5, 0, 0])
    assert_close(stored["kernel"](q), [[1 + 2 * 0.5**2 + 0.25]])
    ball, box = stored["obstacles"]
    assert ball == crocket.Sphere(0.5, position=(3, 0, 0), name="ball", groups=[2])
    assert (scene.obstacles(0), scene.obstacles(1)) == ([ball], [ball, box])
    assert robot.collision_distance(q, scene=scene, scene_index=0).env_distance == 1.25
    scene.set([crocket.Plane()] * 3, 0)
    assert stored["check"](q, scene, scene_index=[0, 1]).tolist() == [False, True]
    assert stored["outputs"].com == [0.5, 0, 0]
    assert (stored["port"].name, stored["tuning"].tier, stored["status"]) == ("M", "warp", 3)
    assert_close(pickle.loads(pickle.dumps(robot)).crba(draw(1)), [[1.5]])
