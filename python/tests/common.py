"""Sample robots and inputs, and the places where arrays can live."""

import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

import crocket

ROOT = Path(__file__).parents[2]
ROBOTS = ROOT / "robots"
NATIVE = crocket.include_dir().parent
TOOL = "tool0"
BUILT_IN = tuple(crocket.algorithms())  # before any test loads a plugin

OBSTACLES = [
    crocket.Box((0.1, 0.2, 0.3), position=(0.5, 0.1, 0.3), quaternion=(2, 0, 0, 1), groups=[1]),
    crocket.Sphere(0.2, position=(-0.4, 0.3, 0.5), name="ball"),
    crocket.Capsule(0.05, 0.3, position=(0, -0.5, 0.4)),
    crocket.Cylinder(0.1, 0.2, position=(-0.3, -0.4, 0.7)),
    crocket.Plane(position=(0, 0, -0.4)),
]
SCENE = crocket.Scene(OBSTACLES)

# Functions of a robot, and of q (2, 6), a shared x (6,) and y (2, 6).
DIFFERENTIABLE = {
    "rnea": lambda r, q, x, y: r.rnea(q, x, y),
    "aba": lambda r, q, x, y: r.aba(q, y, y, armature=x * x, force_frame=TOOL, f_ext=y),
    "crba": lambda r, q, x, y: r.crba(q),
    "rnea_derivatives": lambda r, q, x, y: r.rnea_derivatives(q, x, y).dtau_dq,
    "frame_jacobian": lambda r, q, x, y: tuple(r.frame_jacobian(q, frame=[TOOL])),
    "rollout": lambda r, q, x, y: tuple(r.rollout(q, x, y, 0.01)),
    "collision_distance": lambda r, q, x, y: r.collision_distance(q, scene=SCENE, closest=True)[0],
}


@cache
def load(name, **options):
    return crocket.Robot(ROBOTS / f"{name}.urdf", **options)


def draw(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).uniform(-1, 1, shape)


def states(*shape):
    return [draw(*shape, seed=seed) for seed in range(3)]


def assert_close(actual, wanted, tolerance=1e-9):
    """Element by element, against the largest; unlike NumPy's own check, it does not broadcast."""
    wanted = np.asarray(wanted)
    assert actual.shape == wanted.shape
    scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=1)
    np.testing.assert_allclose(actual, wanted, rtol=0, atol=tolerance * scale, equal_nan=False)


def command(program, *arguments, given=None):
    line = [NATIVE / program, *map(str, arguments)]
    return subprocess.run(line, input=given, text=True, capture_output=True, check=True).stdout


def evaluated(robot, algorithm, options, inputs):
    """By `crocket eval`, which shares no code with the package."""
    line = ["eval", robot, algorithm, "--input", "-", *options]
    return json.loads(command("crocket", *line, given=json.dumps(inputs)))


def python(script, **options):
    done = subprocess.run([sys.executable, "-c", script], text=True, capture_output=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@dataclass
class Home:
    name: str
    put: Callable
    get: Callable
    is_gpu: bool = False


@contextmanager
def numpy_home():
    yield Home("numpy", np.array, np.array)


@contextmanager
def torch_home(device, on_side=False):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch finds no GPU")

    def get(tensor):
        assert tensor.device.type == device
        return tensor.detach().cpu().numpy()

    with torch.cuda.stream(torch.cuda.Stream()) if on_side else nullcontext():
        yield Home("torch", partial(torch.tensor, device=device), get, device == "cuda")


@contextmanager
def jax_home(platform):
    jax = pytest.importorskip("jax")
    if platform == "gpu" and jax.default_backend() != "gpu":
        pytest.skip("JAX finds no GPU")
    device = jax.devices(platform)[0]

    def get(array):
        assert array.devices() == {device}
        return np.asarray(array)

    with jax.default_device(device):
        yield Home("jax", jax.numpy.array, get, platform == "gpu")


@contextmanager
def cupy_home(on_side=False):
    cupy = pytest.importorskip("cupy")
    if not cupy.cuda.is_available():
        pytest.skip("CuPy finds no GPU")
    with cupy.cuda.Stream(non_blocking=True) if on_side else nullcontext():
        yield Home("cupy", cupy.array, cupy.ndarray.get, True)


GPU_HOMES = {
    "torch-cuda": partial(torch_home, "cuda"),
    "torch-cuda-side": partial(torch_home, "cuda", on_side=True),
    "jax-cuda": partial(jax_home, "gpu"),
    "cupy": cupy_home,
    "cupy-side": partial(cupy_home, on_side=True),
}
HOMES = {
    "numpy": numpy_home,
    "torch-cpu": partial(torch_home, "cpu"),
    "jax-cpu": partial(jax_home, "cpu"),
    **GPU_HOMES,
}
