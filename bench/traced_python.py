#!/usr/bin/env python3
"""Times the cost of examples/sampling_mpc.py on a GPU: as one traced kernel, as its twin in C, and
under torch.compile and jax.jit, where each of the robot's methods is a kernel of its own."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import crocket

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "examples"))
from sampling_mpc import plan_cost, scene  # noqa: E402

STEPS_PER_KNOT = 12

TWIN = """
#define main unused_main
#include "sampling_mpc.c"
crocket_status crocket_plugin(void) {
    crocket_algorithm_definition twin = {sizeof twin, "plan_cost", .function = trace_plan_cost};
    return crocket_register(&twin);
}
"""

Call = Callable[[], Any]


def twin_in_c(robot: crocket.Robot) -> Callable[..., Any]:
    with tempfile.TemporaryDirectory() as folder:
        flags = "-shared", "-fPIC", f"-I{crocket.include_dir()}", f"-I{ROOT / 'examples'}"
        command = ["cc", *flags, "-x", "c", "-", "-o", f"{folder}/twin.so"]
        subprocess.run(command, input=TWIN, text=True, check=True)
        crocket.load_plugin(f"{folder}/twin.so")
    return partial(robot.kernel("plan_cost"), scene=scene)


def step_in(xp: Any, robot: crocket.Robot, goal: Any, lower: Any, upper: Any) -> Any:
    """The example's step for a whole batch, with the functions of `xp`."""

    def step(state: Any, velocity: Any) -> Any:
        q, qd, cost = state
        rest = xp.zeros_like(q)
        tau = 10 * (velocity - qd) + robot.rnea(q, rest, rest)
        q, qd = (x[:, 0] for x in robot.rollout(q, qd, tau[:, None], 0.03, armature=0.3))
        apart = robot.frame_poses(q, frame="panda_hand_tcp")[:, :3] - goal
        near = robot.collision_distance(q, scene=scene, no_self_collision=True, only="env_distance")
        beyond = (q - (upper - 0.05)).clip(0) + ((lower + 0.05) - q).clip(0)
        excess = (0.03 - near.env_distance).clip(0) + beyond.sum(-1)
        return q, qd, cost + xp.sqrt((apart * apart).sum(-1)) + 100 * excess

    return step


def under_torch_compile(robot: crocket.Robot, state: Any, goal: Any, plans: Any) -> Call:
    import torch

    limits = (torch.tensor(x).to(plans) for x in (robot.lower, robot.upper))
    step = torch.compile(step_in(torch, robot, goal, *limits), fullgraph=True, dynamic=False)
    start = *(x.repeat(len(plans), 1) for x in state.chunk(2)), plans.new_zeros(len(plans))
    knots = [knot.contiguous() for knot in plans.unbind(1)]

    def call() -> Any:
        now = start
        for k in range(STEPS_PER_KNOT * len(knots)):
            now = step(now, knots[k // STEPS_PER_KNOT])
        return now[2]

    return call


def under_jax_jit(robot: crocket.Robot, *given: Any) -> Call:
    import jax
    import jax.numpy as jnp

    def total(state: Any, goal: Any, plans: Any) -> Any:
        step = step_in(jnp, robot, goal, jnp.array(robot.lower), jnp.array(robot.upper))
        q, qd = (jnp.tile(x, (len(plans), 1)) for x in jnp.split(state, 2))
        rows = plans.swapaxes(0, 1).repeat(STEPS_PER_KNOT, axis=0)
        start = q, qd, jnp.zeros(len(plans))
        return jax.lax.scan(lambda now, row: (step(now, row), None), start, rows)[0][2]

    compiled, arrays = jax.jit(total), [*map(jnp.array, given)]
    return lambda: compiled(*arrays).block_until_ready()


def microseconds(call: Call) -> float:
    times = []
    for _ in range(60):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times[10:])


def times_in_torch(call: Call) -> tuple[float, float]:
    """Of a call with the wait for its end, and of one among ten in a CUDA graph."""
    import torch

    def waited(work: Call) -> None:
        work()
        torch.cuda.synchronize()

    eager, graph = microseconds(partial(waited, call)), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(10):
            call()
    return eager, microseconds(partial(waited, graph.replay)) / 10


def prepared(way: str, robot: crocket.Robot, given: list[Any], device: str) -> Call:
    if way == "jax.jit":
        return under_jax_jit(robot, *given)
    import torch

    tensors = [torch.tensor(x, device=device) for x in given]
    if way == "torch.compile":
        return under_torch_compile(robot, *tensors)
    function = twin_in_c(robot) if way == "C" else partial(plan_cost, robot)
    return lambda: function(*tensors)[0]


def main() -> None:
    ways = "crocket.trace", "C", "torch.compile", "jax.jit"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--way", choices=ways, action="append")
    parser.add_argument("--batch", type=int, default=4096)
    parser.add_argument("--device", default="cuda", help="with cpu, it only checks the costs")
    args = parser.parse_args()
    robot = crocket.Robot(ROOT / "robots/panda_spheres.urdf", lock={"panda_finger_joint1": 0.04})
    plans = np.random.default_rng(0).uniform(-1.5, 1.5, (args.batch, 2, 7))
    state = [-0.9, 0.1, 0, -2.1, 0, 2.2, 0.8, *[0] * 7]
    given = [np.array(x, np.float32) for x in (state, [0.35, 0.42, 0.2], plans)]

    start = time.perf_counter()
    plan_cost.kernel(robot, *given)
    print(f"Tracing and planning took {time.perf_counter() - start:.3f} s.\n")
    wanted = plan_cost(robot, *given)[0]
    print("| way | call, µs | in a CUDA graph, µs |\n|---|--:|--:|")
    for way in args.way or ways:
        call = prepared(way, robot, given, args.device)
        np.testing.assert_allclose(np.ravel(call().tolist()), wanted, rtol=1e-3, err_msg=way)
        if args.device != "cpu" and way == "jax.jit":
            print(f"| {way} | {microseconds(call):.0f} | |")
        elif args.device != "cpu":
            print("| {} | {:.0f} | {:.1f} |".format(way, *times_in_torch(call)))


if __name__ == "__main__":
    main()
