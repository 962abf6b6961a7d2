"""The planners' methods and their results. The C tests judge the planners themselves."""

import json
import pickle
from itertools import pairwise

import numpy as np
import pytest

import crocket
from common import ROBOTS, ROOT, TOOL, assert_close, command, evaluated

CELL_FILE = ROOT / "examples" / "cell.json"
CELL = crocket.Scene.load(CELL_FILE)
UR5 = ROBOTS / "ur5_spheres.urdf"
OPTIONS = "--srdf", ROBOTS / "ur5.srdf", "--scene", CELL_FILE

START = np.array([2.2, -1.3, 1.9, -2.2, -1.6, 0])
NEAR, BEYOND, IN_TABLE = START + np.array([[-0.3, 0, 0, 0, 0, 0.2], [1.3, 0, 0, 0, 0, 0], [0] * 6])
IN_TABLE[1] = -0.5
GOALS = np.array([NEAR, IN_TABLE, START - 0.1])


def by_hermite(motion, t):
    """From the knots' positions and velocities, where crocket uses their accelerations."""
    times, q, qd = motion.knot_t[: motion.knot_count], motion.knot_q, motion.knot_qd
    k = min(np.searchsorted(times, t, "right"), len(times) - 1)
    h, s = times[k] - times[k - 1], min(t, times[-1]) - times[k - 1]
    ends = [[1, 0, 0, 0], [0, 1, 0, 0], [1, h, h**2, h**3], [0, 1, 2 * h, 3 * h**2]]
    powers = [[1, s, s**2, s**3], [0, 1, 2 * s, 3 * s**2], [0, 0, 2, 6 * s]]
    return powers @ np.linalg.solve(ends, [q[k - 1], qd[k - 1], q[k], qd[k]])


def test_a_motion_is_the_commands(arm):
    motion = arm.plan_motion(START, BEYOND, scene=CELL)
    wanted = evaluated(UR5, "plan_motion", OPTIONS, {"q_from": [*START], "q_to": [*BEYOND]})
    assert motion and motion.explain() == "solved" and repr(motion).startswith("<crocket.Motion of")
    assert not arm.collision_edges(START, BEYOND, scene=CELL, movable_only=True)
    for name, array in motion._asdict().items():
        assert np.ravel(array).tolist() == wanted[name][0], name

    ends = "--from", ",".join(map(str, START)), "--to", ",".join(map(str, BEYOND))
    for rate, words in (None, ()), (125, ("--rate", 125)):
        text = command("crocket", "plan", UR5, *OPTIONS, *ends, *words)
        assert json.loads(text) == motion.joint_trajectory(rate)


def test_a_batch_is_indexed_sampled_and_explained(home, arm):
    motions = arm.plan_motion(home.put(START), home.put(GOALS), scene=CELL)
    assert home.get(motions.solved).tolist() == [True, False, True] and len(motions) == 3
    assert [bool(each) for each in motions] == [True, False, True]
    assert repr(motions) == "<crocket.Motion, a batch (3,), 2 solved>"
    summary, line = motions.explain().splitlines()
    assert summary == "2 of 3 problems are solved"
    assert line == f"problem 1: {motions[1].explain()}" and '"table" (obstacle 0)' in line

    good = motions[motions.solved]
    t, *state = map(home.get, good.sample(20))
    longest = home.get(good.duration).max()
    assert_close(t, np.arange(len(t)) / 20)
    assert t[-2] < longest <= t[-1]
    for place, goal in enumerate(GOALS[::2]):
        own = arm.plan_motion(START, goal, scene=CELL)
        wanted = np.array([by_hermite(own, time) for time in t])
        for order, rows in enumerate(state):
            assert_close(rows[place], wanted[:, order], 1e-7)
        assert good[place].joint_trajectory()["points"][-1]["positions"] == [*goal]
    assert_close(home.get(good.at(good.duration).q), GOALS[::2])
    assert_close(home.get(good.at(np.float32([0, 9])).q), [START, GOALS[2]])
    assert_close(home.get(good.q_end), GOALS[::2])


def test_what_is_not_solved_cannot_be_used_in_silence(arm, tmp_path):
    motions, paths = (f(START, GOALS, scene=CELL) for f in (arm.plan_motion, arm.plan_path))
    assert not motions[1] and "NOT SOLVED: at the goal" in repr(motions[1])
    for use in (
        motions.check,
        lambda: motions.at(0.1),
        lambda: motions.sample(10),
        motions[1].joint_trajectory,
        lambda: motions[1].save(tmp_path / "motion.json"),
        paths[1].trimmed,
        lambda: arm.time_path(paths),
    ):
        with pytest.raises(
            crocket.NotSolvedError, match=r'at the goal, link "\w+" touches "table"'
        ):
            use()
    assert not list(tmp_path.iterdir())
    assert_close(motions.at(9, allow_unsolved=True).q, [NEAR, START, GOALS[2]])
    for use in lambda: bool(motions), motions.joint_trajectory, paths.trimmed:
        with pytest.raises(ValueError, match=r"this is a batch \(3,\)"):
            use()
    with pytest.raises(TypeError, match="no batch"):
        list(motions[0])


def test_a_failure_names_what_was_there_at_the_time(arm):
    at = arm.frame_poses(NEAR, frame="wrist_2_link")[:3]
    far = crocket.Sphere(0.1, position=(5, 0, 0))
    scene = crocket.Scene.stack([[far], [far, crocket.Sphere(0.01, position=at, name='a "cup"')]])
    paths = arm.plan_path(START, NEAR, scene=scene, scene_index=[[0, 1], [1, 2]])
    scene.set([far, crocket.Box((0.01,) * 3, position=at)], 1)
    link = arm.collider_links[paths.pair[0, 1, 0]]
    wanted = f'at the goal, link "{link}" touches "a "cup"" (obstacle 1)'
    for each in (
        paths[0, 1],
        paths[1][0],
        paths[..., 0][-1],
        pickle.loads(pickle.dumps(paths))[0, 1],
    ):
        assert each.explain() == wanted
    assert paths[1, 1].explain().startswith("an input is not valid")
    again = arm.plan_path(START, NEAR, scene=scene, scene_index=1)
    assert again.explain().endswith("touches the box (obstacle 1)")
    bare = arm.plan_path(START, NEAR, scene=scene.table(START), scene_index=1)
    assert bare.explain().endswith("touches obstacle 1")


def test_grasps_and_via_points_are_counted_from_their_shapes(arm):
    poses = arm.frame_poses(np.array([IN_TABLE, NEAR, START + 0.1]), frame=TOOL)
    matrices = np.tile(np.eye(4), (3, 1, 1))
    matrices[:, :3, 3], matrices[:, :3, :3] = crocket.split_pose(poses)
    for frame, targets in (TOOL, matrices), ([TOOL], poses[:, None]):
        motion = arm.plan_motion(START, goals=targets[:2], via=targets[2:], frame=frame, scene=CELL)
        passed = arm.frame_poses(motion.sample(1000).q, frame=TOOL)
        assert motion.goal == 1 and np.abs(passed[-1] - poses[1]).max() < 1e-3
        assert np.abs(passed - poses[2]).max(1).min() < 2e-3
    motions = arm.plan_motion(START, goals=[[IN_TABLE, NEAR], [NEAR, IN_TABLE]], scene=CELL)
    assert motions.goal.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "one of q_to, target and goals"),
        ({"q_to": NEAR, "goals": GOALS}, "one of q_to, target and goals"),
        ({"target": [1, 0, 0, 0, 0, 0, 0]}, "target needs frame"),
        ({"q_to": NEAR, "frame": TOOL}, "line_frame"),
        ({"q_to": NEAR, "via": NEAR}, "need an axis to count them"),
        ({"q_to": NEAR, "max_aceleration": 1}, "did you mean 'max_acceleration'"),
    ],
)
def test_a_goal_that_is_not_clear_is_refused(arm, keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        arm.plan_motion(START, **keywords)


def test_a_motion_goes_on_from_another(arm):
    now = arm.plan_motion(START, NEAR, scene=CELL).at(0.3)
    onward = arm.plan_motion(now.q, GOALS[2], qd_from=now.qd, qdd_from=now.qdd, scene=CELL)
    assert np.abs(now.qd).max() > 0.1
    assert_close(np.array(onward.at(0)[1:]), now[1:])
    assert not arm.plan_motion(now.q, NEAR, qd_from=now.qd, scene=CELL).at(0).qdd.any()


def test_a_path_loses_its_padding_and_is_timed_in_its_own_scene(arm):
    scene = crocket.Scene(CELL.obstacles())
    load = {"attach": TOOL, "held": crocket.Sphere(0.03, position=(0, 0, 0.05)), "margin": 0.005}
    path = arm.plan_path(START, BEYOND, scene=scene, **load)
    rows = path.trimmed()
    assert 2 < len(rows) == path.waypoints and rows[[0, -1]].tolist() == [[*START], [*BEYOND]]
    assert_close(path.length, sum(np.linalg.norm(b - a) for a, b in pairwise(rows)))
    assert len(arm.plan_path(START, START, scene=scene, **load).trimmed()) == 1
    assert_close(arm.time_path(path).q_end, BEYOND)

    position, rotation = crocket.split_pose(arm.frame_poses(rows[1], frame=TOOL))
    scene.set([crocket.Sphere(0.001, position=position + 0.08 * rotation[:, 2], name="fly")])
    wanted = 'on the way to waypoint 1, the held object is within the margin of "fly" (obstacle 0)'
    assert arm.time_path(path).explain() == wanted
    assert arm.time_path(path, collision_free=False)


def test_a_line_that_is_cut_short_says_how_far_it_got(arm):
    target = arm.frame_poses(START, frame=TOOL) - 0.4 * np.eye(12)[2]
    line = arm.follow_line(START, target, frame=TOOL, scene=CELL)
    assert 0.2 < line.fraction < 0.6 and line.explain().startswith("on the line, link")
    assert_close(line.trimmed(allow_unsolved=True)[-1], line.path[-1])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_export_has_the_fields_of_ros(arm, tmp_path, dtype):
    motion = arm.plan_motion(START.astype(dtype), NEAR.astype(dtype), scene=CELL)
    motion.save(tmp_path / "motion.json", rate=50)
    sampled, at_knots = (
        json.loads((tmp_path / "motion.json").read_text()),
        motion.joint_trajectory(),
    )
    knots = motion.knot_t, motion.knot_q, motion.knot_qd, motion.knot_qdd
    for message, wanted in (
        (at_knots, [rows[: motion.knot_count] for rows in knots]),
        (sampled, motion.sample(50)),
    ):
        assert list(message) == ["header", "joint_names", "points"]
        assert message["joint_names"] == list(arm.joint_names)
        points, fields = message["points"], ("positions", "velocities", "accelerations")
        assert list(points[0]) == [*fields, "effort", "time_from_start"]
        times = [
            p["time_from_start"]["sec"] + p["time_from_start"]["nanosec"] / 1e9 for p in points
        ]
        found = np.array(times), *(np.array([p[field] for p in points]) for field in fields)
        for own, rows in zip(found, wanted, strict=True):
            assert_close(own, rows, 1e-5 if dtype == np.float32 else 1e-9)
    for rate in 0, -1, np.nan, 1e12:
        for use in motion.sample, motion.joint_trajectory:
            with pytest.raises(crocket.BadUsageError, match="rate"):
                use(rate)


def test_saving_loses_no_input(arm, tmp_path):
    CELL.save(path := tmp_path / "cell.json")
    (tmp_path / "link").symlink_to(path)
    motion = arm.plan_motion(START, NEAR, scene=crocket.Scene.load(path))
    with pytest.raises(crocket.BadUsageError, match="is an input of this plan"):
        motion.save(tmp_path / "link")
    assert crocket.Scene.load(path).obstacles() == CELL.obstacles()


def test_a_pose_is_a_target_as_it_is_a_base(arm):
    pose = crocket.Pose((0.45, -0.3, 0.25), rpy=(3, 0.2, -2.4))
    wanted = crocket.Robot(UR5, base=pose).frame_poses(START, frame="base")
    end = arm.plan_motion(START, target=pose, frame=TOOL, scene=CELL).q_end
    assert_close(arm.frame_poses(end, frame=TOOL), wanted, 1e-3)
    w, x, y, z, *position = arm.frame_poses(end, frame=TOOL, rotation="quaternion")
    lines = arm.follow_line(START, [crocket.Pose(position, quaternion=(w, x, y, z))], frame=TOOL)
    assert_close(arm.frame_poses(lines[0].trimmed()[-1], frame=TOOL), wanted, 2e-3)


def test_only_gives_a_plain_tuple(arm):
    assert arm.plan_path(START, NEAR, only="status")._fields == ("status",)


def test_a_motion_leaves_and_enters_a_function_of_jax(arm):
    jax = pytest.importorskip("jax")
    plan = jax.jit(
        jax.vmap(lambda goal, k: arm.plan_motion(START, goal, scene=CELL, scene_index=k))
    )
    motions = plan(jax.numpy.asarray(GOALS), jax.numpy.zeros(3, "int32"))
    assert motions.explain() == arm.plan_motion(START, GOALS, scene=CELL).explain()
    ends = jax.jit(lambda own: own.at(own.duration, allow_unsolved=True).q)(motions)
    assert_close(np.asarray(ends), [NEAR, START, GOALS[2]])
    with pytest.raises(TypeError, match="allow_unsolved"):
        jax.jit(lambda own: own.at(0.0))(motions)


def test_a_path_leaves_a_traced_scene_behind_and_says_so(arm):
    jax = pytest.importorskip("jax")
    paths = jax.jit(lambda scene: arm.plan_path(START, GOALS, scene=scene))(CELL)
    assert np.array_equal(paths.status, arm.plan_path(START, GOALS, scene=CELL).status)
    assert paths.explain()
    with pytest.raises(crocket.BadUsageError, match="passed through JAX"):
        arm.time_path(paths[0])
    arm.time_path(paths[0], scene=CELL).check()


@pytest.mark.slow
def test_a_motion_leaves_a_compiled_function_of_torch(arm):
    torch = pytest.importorskip("torch")

    @torch.compile(fullgraph=True, backend="aot_eager")
    def plan(start, goals):
        motions = arm.plan_motion(start, goals, scene=CELL)
        return motions, motions.at(motions.duration, allow_unsolved=True).q

    motions, ends = plan(torch.tensor(START), torch.tensor(GOALS))
    assert motions.explain() == arm.plan_motion(START, GOALS, scene=CELL).explain()
    assert_close(ends.numpy(), [NEAR, START, GOALS[2]])
