"""Arrays of libraries that crocket knows only through DLPack."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

import crocket
from common import SCENE, TOOL, assert_close, draw, states

FRAMEWORK = ("numpy", "torch-cuda", "cupy")


class Bare:
    """An array with DLPack and a shape, of a library that cannot import one."""

    def __init__(self, array):
        self.array, self.shape = array, tuple(array.shape)

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def standard_array(home):
    """A class whose arrays hold those of the home, and have the array API's `from_dlpack`."""

    class Standard(Bare):
        def __array_namespace__(self):
            importer = sys.modules[home.name].from_dlpack
            return SimpleNamespace(from_dlpack=lambda array: Standard(importer(array)))

    return Standard


def test_results_come_back_as_the_librarys_own_dense_arrays(home, arm):
    kind, (q, qd, qdd) = standard_array(home), states(5, 6)
    given = [kind(home.put(q)[::2]), kind(home.put(qd[0])), qdd[::2].tolist()]
    for _ in range(3):
        found = arm.rnea_derivatives(*given)
    for array, wanted in zip(found, arm.rnea_derivatives(q[::2], qd[0], qdd[::2]), strict=True):
        assert type(array) is kind
        assert_close(home.get(array.array), wanted)
    free = arm.collision_check(kind(home.put(3 * q)), scene=SCENE).array
    assert home.get(free).tolist() == arm.collision_check(3 * q, scene=SCENE).tolist()
    assert home.get(free).strides == (1,)


def test_shapes_imply_options(home, arm):
    kind, q = standard_array(home), draw(2, 6)
    target, armature = arm.frame_poses(q, frame=TOOL), draw(2, 6) ** 2
    cost = arm.ik_pose_cost(kind(home.put(q + 0.1)), kind(home.put(target)), frame=TOOL)
    assert_close(home.get(cost.array), arm.ik_pose_cost(q + 0.1, target, frame=TOOL))
    mass = arm.crba(kind(home.put(q)), armature=kind(home.put(armature)))
    assert_close(home.get(mass.array), arm.crba(q) + armature[:, None] * np.eye(6))


def test_a_library_that_imports_nothing_gets_the_carriers_arrays(home, arm):
    q = Bare(home.put(draw(3, 6)))
    found = arm.collision_distance(q, scene=SCENE.table(q)).env_distance
    assert hasattr(found, "__dlpack__")
    wanted = arm.collision_distance(draw(3, 6), scene=SCENE).env_distance
    assert_close(np.array(found.tolist()), wanted)


def test_the_array_apis_reference_library(arm):
    xp = pytest.importorskip("array_api_strict")
    q, qd, _ = states(4, 6)
    tau = arm.rnea(xp.asarray(q), qd, 0)
    assert type(tau) is type(xp.asarray(q))
    assert_close(np.from_dlpack(tau), arm.rnea(q, qd, 0))
    with pytest.raises(TypeError, match="q is int64"):
        arm.crba(xp.ones(6, dtype=xp.int64))


def test_what_cannot_be_carried_is_named(arm, monkeypatch):
    q = Bare(draw(6))
    torch = pytest.importorskip("torch")
    with pytest.raises(TypeError, match=r"qd is a torch\.Tensor"):  # its gradient would be lost
        arm.rnea(q, torch.zeros(6, dtype=torch.float64, requires_grad=True), 0)
    q.__dlpack_device__ = lambda: (8, 0)  # Metal
    with pytest.raises(TypeError, match="this Bare is on neither"):
        arm.crba(q)
    q.__dlpack_device__ = lambda: (2, 0)
    for name in ("cupy", "torch"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(crocket.UnsupportedError, match="needs CuPy or PyTorch"):
        arm.crba(q)
