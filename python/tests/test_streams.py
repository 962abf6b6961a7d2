"""Order on a stream, and CUDA graphs."""

import gc
import weakref

import pytest

import crocket
from common import OBSTACLES, ROBOTS, assert_close, cupy_home, draw, states, torch_home
from crocket._bindings import lifetimes

pytestmark = pytest.mark.gpu

CYCLES = 200_000_000  # about 0.1 s


@pytest.fixture
def in_torch():
    with torch_home("cuda", on_side=True) as home:
        yield home


@pytest.fixture
def in_cupy():
    with cupy_home(on_side=True) as home:
        yield home


def check_order(home, robot, stall, is_busy):
    """The input is written only after a stall, which a launch on any other stream would not wait
    for, and a call that synchronised would."""
    q, later = home.put(draw(9, 6)), home.put(draw(9, 6, seed=1))
    q[...] = q + 0  # so that nothing is left to compile
    home.get(robot.crba(q))
    stall()
    q[...] = later
    found = robot.crba(q)
    assert is_busy()
    assert_close(home.get(found), robot.crba(draw(9, 6, seed=1)))


def test_torch_calls_queue_on_the_current_stream(in_torch, arm):
    import torch

    stream = torch.cuda.current_stream()
    check_order(in_torch, arm, lambda: torch.cuda._sleep(CYCLES), lambda: not stream.query())


def cupy_stall():
    import cupy

    source = f'extern "C" __global__ void stall() {{ auto t = clock64(); while (clock64() - t < {CYCLES}); }}'  # noqa: E501
    cupy.RawKernel(source, "stall")((1,), (1,), ())


def test_cupy_calls_queue_on_the_current_stream(in_cupy, arm):
    import cupy

    stream = cupy.cuda.get_current_stream()
    check_order(in_cupy, arm, cupy_stall, lambda: not stream.done)


def work(robot, q, scene):
    return robot.aba(q, q, q), robot.collision_distance(q, scene=scene).env_distance


def check_replays(home, robot, q, scene, outputs, replay):
    for step in range(1, 3):
        q[...] = home.put(draw(*q.shape, seed=step))
        scene.set(OBSTACLES[step:])
        replay()
        for found, wanted in zip(outputs, work(robot, home.get(q), scene), strict=True):
            assert_close(home.get(found), wanted)


def test_a_torch_graph_sees_new_inputs_and_obstacles(in_torch, arm):
    import torch

    q, scene, graph = in_torch.put(draw(9, 6)), crocket.Scene(OBSTACLES), torch.cuda.CUDAGraph()
    work(arm, q, scene)
    with torch.cuda.graph(graph):
        outputs = work(arm, q, scene)
    check_replays(in_torch, arm, q, scene, outputs, graph.replay)


def test_a_cupy_graph_sees_new_inputs_and_obstacles(in_cupy, arm):
    import cupy

    q, scene, stream = (
        in_cupy.put(draw(9, 6)),
        crocket.Scene(OBSTACLES),
        cupy.cuda.get_current_stream(),
    )
    work(arm, q, scene)
    stream.begin_capture()
    outputs = work(arm, q, scene)
    check_replays(in_cupy, arm, q, scene, outputs, stream.end_capture().launch)


def test_a_capture_needs_a_warm_call_or_a_tuning(in_torch, arm):
    import torch

    q, graph = in_torch.put(draw(9, 6)), torch.cuda.CUDAGraph()
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        q.add_(0)
        with pytest.raises(crocket.BadUsageError, match="make the same call once"):
            arm.crba(q, armature=0.125)
    crocket.tune(arm, {"crba": {"armature": 0.125}}, 9, dtype=q.dtype, effort="never")
    with torch.cuda.graph(graph):
        found = arm.crba(q, armature=0.125)
    graph.replay()
    assert_close(in_torch.get(found), arm.crba(draw(9, 6), armature=0.125))


def check_change_waits(home, robot, stall, elsewhere):
    """A check is held up on one stream while the scene changes on another."""
    q, scene = home.put(draw(9, 6)), crocket.Scene(OBSTACLES)
    wanted = robot.collision_distance(draw(9, 6), scene=scene).env_distance
    for _ in range(3):
        home.get(work(robot, q, scene)[1])
    stall()
    before = work(robot, q, scene)[1]
    with elsewhere:
        scene.set([])
    after = work(robot, q, scene)[1]
    assert_close(home.get(before), wanted)
    assert (home.get(after) == float("inf")).all()


def test_a_change_waits_for_torchs_other_streams(in_torch, arm):
    import torch

    elsewhere = torch.cuda.stream(torch.cuda.Stream())
    check_change_waits(in_torch, arm, lambda: torch.cuda._sleep(CYCLES), elsewhere)


def test_a_change_waits_for_cupys_other_streams(in_cupy, arm):
    import cupy

    check_change_waits(in_cupy, arm, cupy_stall, cupy.cuda.Stream(non_blocking=True))


def test_a_graph_keeps_its_kernel_and_refuses_a_change(in_torch, arm, monkeypatch):
    import torch

    monkeypatch.setattr(lifetimes, "KEPT_WITHOUT_ASKING", 0)
    robot = crocket.Robot(ROBOTS / "ur5_spheres.urdf", gravity=(3, 0, 0))
    q, scene, graph = in_torch.put(draw(9, 6)), crocket.Scene(OBSTACLES), torch.cuda.CUDAGraph()
    work(arm, q, scene)
    for _ in range(3):
        robot.crba(q)
    with torch.cuda.graph(graph):
        found = robot.crba(q)
        with pytest.raises(crocket.UnsupportedError, match="cannot be captured"):
            scene.set([])
    kernel = weakref.ref(robot.kernel("crba")._native)
    del robot
    gc.collect()
    lifetimes.free_retired()
    assert kernel() is not None
    graph.replay()
    assert_close(in_torch.get(found), arm.crba(draw(9, 6)))
    assert scene.obstacles() == OBSTACLES


def test_compiled_graphs_run_forward_and_backward(in_torch, arm):
    import torch

    torch.compiler.reset()
    torch._dynamo.utils.counters.clear()
    scene = crocket.Scene(OBSTACLES)

    def cost(q):
        qdd, distance = work(arm, q, scene)
        return qdd.sum() + distance.sum()

    compiled = torch.compile(cost, fullgraph=True, mode="reduce-overhead")
    for step, given in enumerate([*states(9, 6), draw(9, 6, seed=7)]):
        scene.set(OBSTACLES[step:])
        q = in_torch.put(given).requires_grad_()
        gradients = (torch.autograd.grad(function(q), q)[0] for function in (compiled, cost))
        assert_close(*map(in_torch.get, gradients))
    assert not torch._dynamo.utils.counters["inductor"]["cudagraph_skips"]
