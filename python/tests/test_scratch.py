"""A kernel that needs scratch gets its own at each call, from the framework's allocator."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import crocket
from common import ROBOTS, assert_close, cupy_home, load, python, torch_home
from test_streams import CYCLES, cupy_stall
from test_tuning import with_stand_in

SUM_OF_ROWS = sum(range(5000))


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    path, source = tmp_path_factory.mktemp("plugin") / "long.so", Path(__file__).parent
    line = ["cc", "-shared", "-fPIC", f"-I{crocket.include_dir()}", "long_table.c", "-o", path]
    subprocess.run(line, cwd=source, check=True)
    crocket.load_plugin(path)
    return path


@pytest.fixture
def kernel(plugin):
    made = load("ur5").kernel("long_table")
    assert made._native.scratch_bytes("float64", 1) >= 5000 * 8
    return made


def numbers(count, first=1):
    return np.arange(first, first + count, dtype=float)[:, None]


def check(home, found, x, pick=7):
    assert_close(home.get(found.total), SUM_OF_ROWS * x, 0)
    assert_close(home.get(found.picked), pick * x, 0)


def test_every_framework_supplies_it(home, kernel):
    for count in (70, 70, 70, 1, 0):  # the third takes a shortcut
        x = numbers(count)
        check(home, kernel(home.put(x), home.put(np.int32(7))), x)


ON_THE_STAND_IN = """
import crocket, ctypes, math, weakref, numpy as np
from crocket._frameworks import choice, numpy
driver, scratches = ctypes.CDLL("libcuda.so.1"), []
context = ctypes.c_void_p()
driver.cuInit(0)
driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
driver.cuCtxPushCurrent_v2(context)

class OnDevice(np.ndarray):
    pass

def empty(shape, dtype):
    address, size = ctypes.c_void_p(), math.prod(shape) * np.dtype(dtype).itemsize
    assert driver.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(size)) == 0
    return OnDevice(shape, dtype, (ctypes.c_char * size).from_address(address.value))

class StandIn(numpy.NumPy):
    allocator = numpy.LikeNumPy.allocator
    def ordinal(self, array):
        return 0
    def allocate(self, blueprints, device):
        return [empty(shape, dtype) for shape, dtype, *_ in blueprints]
    def scratch(self, size, device):
        array = super().scratch(size, device)
        array[:] = 0xFF
        scratches.append((weakref.ref(array), array.base))
        return array

choice._by_type[OnDevice] = StandIn()
crocket.load_plugin({plugin!r})
kernel = crocket.Robot({urdf!r}).kernel("long_table", tier="thread")
x, pick = empty((40, 1), float), empty((), np.int32)
for call in range(4):
    x[:, 0], pick[...] = np.arange(40) + call, call
    total, picked = kernel(x, pick)
    assert (total == x * sum(range(5000))).all() and (picked == x * call).all()
assert kernel._shortcuts.newest_first
for array, memory in scratches:
    print(len(memory), array() is None, set(bytes(memory)) != {{0xFF}})
"""


def test_each_call_allocates_it_uses_it_and_lets_it_go(kernel, plugin, tmp_path):
    script = ON_THE_STAND_IN.format(plugin=str(plugin), urdf=str(ROBOTS / "ur5.urdf"))
    printed = python(script, env=with_stand_in(tmp_path) | {"CROCKET_TUNE": "off"})
    assert printed.splitlines() == [f"{kernel._native.scratch_bytes('float64', 64)} True True"] * 4


def test_xla_allocates_it_only_on_a_gpu(kernel):
    jax = pytest.importorskip("jax")
    traced = jax.jit(jax.vmap(kernel)).trace(numbers(33), np.arange(33, dtype=np.int32))
    size = kernel._native.scratch_bytes("float64", 64)
    assert f"tensor<{size}xui8>" in traced.lower(lowering_platforms=("cuda",)).as_text()
    assert "ui8" not in traced.lower(lowering_platforms=("cpu",)).as_text()


def check_two_streams(home, kernel, streams, stall):
    """Both stall first, so that their launches run at the same time."""
    inputs, pick = [numbers(64, first) for first in (1, 100)], home.put(np.int32(7))
    given, found = [home.put(x) for x in inputs], []
    check(home, kernel(given[0], pick), inputs[0])
    for x, stream in zip(given, streams, strict=True):
        with stream():
            stall()
            found.append([kernel(x, pick) for _ in range(20)])
    for x, stream, results in zip(inputs, streams, found, strict=True):
        with stream():
            for result in results:
                check(home, result, x)


def check_replay(home, x, found, replay):
    """Meanwhile the allocator hands out arrays of the scratch's size, which must lie elsewhere."""
    bystanders = [home.put(np.ones(64 * 5000 + more)) for more in (0, 0, 64, 512)]
    x[...] = home.put(numbers(64, 5))
    replay()
    check(home, found, numbers(64, 5))
    assert all((home.get(bystander) == 1).all() for bystander in bystanders)


@pytest.mark.gpu
def test_torchs_streams_and_graphs(kernel):
    with torch_home("cuda", on_side=True) as home:
        import torch

        streams = [lambda s=s: torch.cuda.stream(s) for s in (torch.cuda.Stream() for _ in "ab")]
        check_two_streams(home, kernel, streams, lambda: torch.cuda._sleep(CYCLES))
        x, pick, graph = home.put(numbers(64)), home.put(np.int32(7)), torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            found = kernel(x, pick)
        check_replay(home, x, found, graph.replay)


@pytest.mark.gpu
def test_torchs_compiler_with_its_graphs(kernel):
    with torch_home("cuda") as home:
        import torch

        compiled = torch.compile(kernel, fullgraph=True, mode="reduce-overhead")
        for first in range(4):
            found = compiled(home.put(numbers(64, first)), home.put(np.int32(7)))
            check(home, found, numbers(64, first))


@pytest.mark.gpu
def test_cupys_streams_and_graphs(kernel):
    with cupy_home(on_side=True) as home:
        import cupy

        streams = [lambda s=s: s for s in (cupy.cuda.Stream(non_blocking=True) for _ in "ab")]
        check_two_streams(home, kernel, streams, cupy_stall)
        x, pick, stream = (
            home.put(numbers(64)),
            home.put(np.int32(7)),
            cupy.cuda.get_current_stream(),
        )
        cupy.get_default_memory_pool().free_all_blocks()
        stream.begin_capture()
        found = kernel(x, pick)
        check_replay(home, x, found, stream.end_capture().launch)
