#!/usr/bin/env python3
"""The host time of a warm eager call from each framework on a GPU, and the whole time of a step of
JAX's scan. It prints Markdown tables."""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import crocket

BATCH = 128
CALLS, ROUNDS = 200, 25  # so few at a time that the launch queue never fills
STEPS = 1000
SMALL_GRAPHS = {"xla_gpu_graph_min_graph_size": 1}


def host_microseconds(call: Callable[[], Any], wait: Callable[[Any], Any]) -> float:
    times = []
    for _ in range(ROUNDS + 1):
        start = time.perf_counter()
        for _ in range(CALLS):
            result = call()
        times.append((time.perf_counter() - start) / CALLS * 1e6)
        wait(result)
    return statistics.median(times[1:])


def calls(robot: crocket.Robot, frame: str, q: Any) -> dict[str, Callable[[], Any]]:
    scene = crocket.Scene([crocket.Box((0.1, 0.1, 0.1), position=(0.5, 0, 0.3))])
    target = robot.frame_poses(q, frame=frame, rotation="quaternion")
    return {
        "rnea": lambda: robot.rnea(q, q, q),
        "crba": lambda: robot.crba(q),
        "rnea_derivatives": lambda: robot.rnea_derivatives(q, q, q),
        "frame_jacobian": lambda: robot.frame_jacobian(q, frame=frame),
        "collision_check": lambda: robot.collision_check(q, scene=scene),
        "ik_solve": lambda: robot.ik_solve(target, frame=frame, collision_free=False),
    }


def step_microseconds(step: Callable[[Any], Any], q: Any, unroll: int, options: Any) -> float:
    import jax

    def scan(q: Any) -> Any:
        return jax.lax.scan(lambda at, _: (step(at), None), q, length=STEPS, unroll=unroll)[0]

    compiled, times = jax.jit(scan, compiler_options=options), []
    for _ in range(ROUNDS + 1):
        start = time.perf_counter()
        compiled(q).block_until_ready()
        times.append((time.perf_counter() - start) / STEPS * 1e6)
    return statistics.median(times[1:])


def print_scans(robot: crocket.Robot, q: Any) -> None:
    import jax

    scene = crocket.Scene([crocket.Box((0.1, 0.1, 0.1), position=(0.5, 0, 0.3))])
    steps: dict[str, Callable[[Any], Any]] = {
        "`sin`, without crocket": jax.numpy.sin,
        "`sin` of `rnea`": lambda at: jax.numpy.sin(robot.rnea(at, at, at)),
        "`sin` and `collision_check`": lambda at: (
            jax.numpy.sin(at) + robot.collision_check(at, scene=scene)[:, None]
        ),
    }
    print(
        "\n| a step of `scan` | by default | `unroll=10` | with small graphs |\n|---|--:|--:|--:|"
    )
    for name, step in steps.items():
        ways = (1, None), (10, None), (1, SMALL_GRAPHS)
        cells = [f"{step_microseconds(step, q, *way):.1f}" for way in ways]
        print(f"| {name} | {' | '.join(cells)} |")


def main() -> None:
    import cupy
    import jax
    import torch

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--urdf", default="robots/panda_spheres.urdf")
    parser.add_argument("--srdf", default="robots/panda.srdf")
    parser.add_argument("--frame", default="panda_hand_tcp")
    args = parser.parse_args()
    robot = crocket.Robot(args.urdf, srdf=args.srdf)
    q = np.random.default_rng(0).uniform(robot.lower, robot.upper, (BATCH, robot.n_q))
    q = q.astype(np.float32)

    def synchronize(_: object) -> None:
        torch.cuda.synchronize()

    tensor = torch.tensor(q, device="cuda")
    columns: dict[str, tuple[Any, Callable[[Any], Any], Callable[[Any], Any]]] = {
        "PyTorch": (tensor, lambda call: call, synchronize),
        "with autograd": (tensor.clone().requires_grad_(), lambda call: call, synchronize),
        "CuPy": (cupy.array(q), lambda call: call, synchronize),
        "JAX, in `jit`": (jax.numpy.array(q), jax.jit, jax.block_until_ready),
    }
    rows: dict[str, list[str]] = {}
    for array, wrap, wait in columns.values():
        for name, call in calls(robot, args.frame, array).items():
            rows.setdefault(name, []).append(f"{host_microseconds(wrap(call), wait):.1f}")
    print(f"| call | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name, cells in rows.items():
        print(f"| `{name}` | {' | '.join(cells)} |")
    own = host_microseconds(lambda: torch.sin(tensor), synchronize)
    print(f"\ntorch.sin takes {own:.1f} µs on {torch.cuda.get_device_name()}.")
    print_scans(robot, jax.numpy.array(q))


if __name__ == "__main__":
    main()
