"""Tuning, on a GPU or on the stand-in for CUDA that the C tests use."""

import json
import os

import pytest

import crocket
from common import ROBOTS, ROOT, load, python

SCRIPT = f"""
import crocket, numpy as np
robot = crocket.Robot({str(ROBOTS / "ur5.urdf")!r})
fixed = {{"tier": "thread", "threads": 64, "staging": "none"}}
jobs = {{"crba": {{"q": np.ones((3, 6)), **fixed}}}}
small, large = crocket.tune(robot, jobs, [5, 100], seconds=2)
best = small.candidates[0]
assert (small.batch, small.batches, large.batches) == (5, range(1, 33), range(33, 129)), small
assert (best.tier, best.threads, best.verdict) == ("thread", 64, "timed") and best.microseconds > 0
header = crocket.generate(robot, "crba", tuned=True, batch=5, **fixed)
assert small.device in header
print(small.is_from_cache)
"""


def with_tuning(tmp_path):
    return os.environ | {"CROCKET_CACHE_DIR": str(tmp_path / "cache"), "CROCKET_TUNE": ""}


def with_stand_in(tmp_path):
    fake = ROOT / os.environ.get("CROCKET_BUILD", "build") / "fake"
    if not (fake / "libcuda.so.1").exists():
        pytest.skip("the stand-in for CUDA is not built")
    paths = {"LD_LIBRARY_PATH": str(fake), "CROCKET_NVRTC": str(fake / "libnvrtc.so")}
    return with_tuning(tmp_path) | paths


@pytest.mark.parametrize("is_real", [False, pytest.param(True, marks=pytest.mark.gpu)])
def test_a_tuning_is_kept_for_the_next_process(tmp_path, is_real):
    environment = with_tuning(tmp_path) if is_real else with_stand_in(tmp_path)
    assert [python(SCRIPT, env=environment).strip() for _ in range(2)] == ["False", "True"]


def test_wrong_arguments_are_named():
    for arguments, message in [
        ({"batch": 0}, "positive integer"),
        ({"batch": [4, 1.5]}, "positive integer"),
        ({"dtype": "float16"}, "dtype is one of float32, float64"),
        ({"effort": "some"}, "effort is one of"),
    ]:
        with pytest.raises(ValueError, match=message):
            crocket.tune(load("ur5"), "rnea", **arguments)
    with pytest.raises(ValueError, match=r"q has the shape \(2,\)"):
        crocket.tune(load("ur5"), {"rnea": {"q": [1, 2]}})
    with pytest.raises(crocket.NoCudaError):
        crocket.tune(load("ur5"), {"rnea": {"qd": 0}}, device=999)  # one number is no fault


WATCHED = f"""
import crocket, io, json, signal, sys
from crocket._bindings import progress
progress.PERIOD = 1e-9

class Screen(io.StringIO):
    is_terminal = is_impatient = False
    def isatty(self):
        return self.is_terminal
    def flush(self):
        if self.is_impatient:
            signal.raise_signal(signal.SIGINT)

def shown(**state):
    sys.stderr = Screen()
    vars(sys.stderr).update(state)
    fixed = {{"tier": "thread", "threads": 64, "staging": "none"}}
    try:
        crocket.tune({str(ROBOTS / "ur5.urdf")!r}, {{"crba": fixed}}, 5, seconds=2, effort="again")
    except KeyboardInterrupt:
        return "interrupted"
    return sys.stderr.getvalue()

print(json.dumps([shown(is_terminal=True, is_impatient=True), shown(is_terminal=True), shown()]))
"""


def test_a_tuning_shows_its_progress_only_to_someone_who_watches(tmp_path):
    stopped, watched, logged = json.loads(python(WATCHED, env=with_stand_in(tmp_path)))
    assert watched.startswith("\rcompiling crba [") and watched.endswith(" \r")
    assert (stopped, logged) == ("interrupted", "")
