"""The comparison with other libraries, on the CPU: its command, its judges and its pages."""

import importlib
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import crocket
from common import ROBOTS, ROOT, TOOL, draw, load

pytest.importorskip("pinocchio")
pytestmark = pytest.mark.skipif(sys.version_info < (3, 11), reason="the benchmark needs 3.11")


@pytest.fixture
def data(tmp_path):
    """Sample robots under the names that the benchmark looks for."""
    robots, workloads = tmp_path / "robots", tmp_path / "workloads"
    robots.mkdir(), workloads.mkdir()
    for ours, theirs, frame, their_frame in [
        ("ur5_spheres", "panda", TOOL, "panda_grasptarget"),
        ("quadruped", "go2", "fl_foot", "FL_foot"),
    ]:
        text = (ROBOTS / f"{ours}.urdf").read_text()
        (robots / f"{theirs}.urdf").write_text(text.replace(f'"{frame}"', f'"{their_frame}"'))
    shutil.copy(ROBOTS / "ur5.srdf", robots / "panda.srdf")
    box = {"type": "box", "half_extents": (0.1, 0.2, 0.3), "position": (0.5, 0.1, 0.3)}
    (workloads / "panda.boxes.json").write_text(json.dumps({"obstacles": [box]}))
    targets = load("ur5").frame_poses(draw(4, 6), frame=TOOL, rotation="quaternion")
    (workloads / "panda.ik.json").write_text(json.dumps({"target": targets.tolist()}))
    return tmp_path


@pytest.fixture
def verdict(data, monkeypatch):
    """On crocket's answers, after one has been spoilt."""
    monkeypatch.syspath_prepend(ROOT)
    checks, model, problems, adapter = (
        importlib.import_module(f"bench.peers.{name}")
        for name in ("checks", "model", "problems", "adapters.crocket_numpy")
    )

    def judge(work, output, spoil):
        robot = model.Model(data, "panda")
        inputs = problems.draw(robot, work, 8)
        (candidate,) = adapter.Runner(robot, on_gpu=False).candidates(work, inputs)
        found = candidate.read(candidate.call(), np.arange(8))
        check = checks.check_for(robot, work, inputs)
        assert not check(found).fault
        found[output].flat[-1] = spoil(found[output].flat[-1])
        return check(found)

    return judge


def run_benchmark(*arguments):
    line = [sys.executable, "-m", "bench.peers", *map(str, arguments)]
    done = subprocess.run(line, cwd=ROOT, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr


def test_a_run_times_and_checks_every_cell(data):
    out = data / "results.json"
    chosen = ["--peers", "crocket-cpu", "pin", "--robots", "panda", "go2", "--batches", "1", "20"]
    run_benchmark("--data", data, "--out", out, *chosen)
    first = json.loads(out.read_text())
    untimed = [cell for cell in first["cells"] if cell["status"] != "ok" or not cell["call_us"]]
    assert len(first["cells"]) == 2 * (9 + 7) * 2
    assert {(cell["library"], cell["work"], cell["status"]) for cell in untimed} == {
        ("pin", "ik", "skipped"),
        ("pin", "collision", "skipped"),
    }
    assert first["versions"]["crocket-cpu"] == [crocket.__version__]

    run_benchmark("--data", data, "--out", out, *chosen, "--resume")
    assert json.loads(out.read_text()) == first


def test_a_processor_is_named_while_its_times_remain(data):
    out = data / "results.json"
    chosen = ["--peers", "crocket-cpu", "--robots", "panda", "--work", "rnea", "--batches"]

    def processors_after(*batches):
        run_benchmark("--data", data, "--out", out, *chosen, *batches)
        return json.loads(out.read_text())["hardware"]["crocket-cpu"]

    (ours,) = processors_after(1, 2)
    out.write_text(out.read_text().replace(json.dumps(ours), '"another"'))
    assert processors_after(1) == ["another", ours]
    assert processors_after(1, 2) == [ours]


@pytest.mark.parametrize(
    ("work", "output", "spoil", "fault"),
    [
        ("crba", "M", lambda x: x + 0.01, "its error is over"),
        ("aba", "qdd", lambda _: np.nan, "not finite"),
        ("collision", "free", np.logical_not, "verdicts differ"),
        ("ik", "q", lambda x: x + 0.01, "calls unsolved targets solved"),
    ],
)
def test_one_wrong_element_fails_a_cell(verdict, work, output, spoil, fault):
    assert fault in verdict(work, output, spoil).fault


def test_the_published_tables_are_those_of_the_results(tmp_path):
    pytest.importorskip("matplotlib")
    page = ROOT / "docs" / "performance.md"
    shutil.copy(page, tmp_path)
    run_benchmark("--out", ROOT / "bench" / "peers" / "results.json", "--docs", tmp_path)
    assert (tmp_path / page.name).read_text() == page.read_text()
    assert (tmp_path / "peers.svg").stat().st_size


def test_the_planners_are_timed_and_judged(tmp_path, monkeypatch):
    start = [2.2, -1.3, 1.9, -2.2, -1.6, 0]
    near, beyond, in_table = [2, *start[1:]], [3.5, *start[1:]], [2.2, 0, *start[2:]]
    goals = [near, in_table]
    (tmp_path / "ends.json").write_text(json.dumps({"q_from": start, "q_to": goals}))
    words = ROBOTS / "ur5_spheres.urdf", "--srdf", ROBOTS / "ur5.srdf", "--frame", TOOL
    files = "--scene", ROOT / "examples" / "cell.json", "--input", tmp_path / "ends.json"
    line = [sys.executable, "-m", "bench.planning", *words, *files, "--repeats", "1"]
    line += ["--device", "cpu", "--only", "paths", "poses"]
    table = subprocess.run(line, cwd=ROOT, text=True, capture_output=True, check=True).stdout
    rows = [row.split(" | ") for row in table.splitlines()[4:]]
    assert [(row[1], row[7]) for row in rows] == [("1 of 2", "0")] * 2

    monkeypatch.syspath_prepend(ROOT)
    planning = importlib.import_module("bench.planning")
    robot, scene = load("ur5_spheres", srdf=words[2]), crocket.Scene.load(files[1])
    problems, ends = planning.Problems(robot, scene, None, None, [0]), np.array([start, beyond])
    assert problems.touches(0, planning.densely(ends)) and not problems.touches(0, ends)
