import os
import signal
from functools import cache

import pytest

import crocket
from common import GPU_HOMES, HOMES, ROBOTS, load
from crocket._dispatch import shortcuts

os.environ.setdefault("CROCKET_TUNE", "off")
os.environ.setdefault("JAX_ENABLE_X64", "1")
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "4")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

# A job in the background ignores Ctrl-C, and so would the programs that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_generate_tests(metafunc):
    """A test with the argument `home` runs in each framework, on each device, and on a side
    stream. A module's FRAMEWORK keeps it to one framework, or a few."""
    if "home" in metafunc.fixturenames:
        names = [
            name for name in HOMES if name.startswith(getattr(metafunc.module, "FRAMEWORK", ""))
        ]
        marks = {name: [pytest.mark.gpu] * (name in GPU_HOMES) for name in names}
        metafunc.parametrize(
            "home", [pytest.param(n, marks=marks[n]) for n in names], indirect=True
        )


@pytest.fixture
def home(request):
    with HOMES[request.param]() as opened:
        yield opened


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    if "CROCKET_CACHE_DIR" not in os.environ:
        monkeypatch.setenv("CROCKET_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(autouse=True)
def early_shortcuts(monkeypatch):
    """So that any call that a test repeats also tests its shortcut."""
    monkeypatch.setattr(shortcuts, "PERIOD", 1)


@cache
def _arm():
    return crocket.Robot(ROBOTS / "ur5_spheres.urdf", srdf=ROBOTS / "ur5.srdf")


@pytest.fixture
def arm():
    return _arm()


@pytest.fixture
def panda():
    return load("panda")
