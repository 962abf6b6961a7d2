#!/usr/bin/env python3
"""Time a depth image's way to a grid of 1 cm over a 2 m cube, and check the grid against the CPU's,
bit for bit. It needs PyTorch and a GPU; with --device cpu it times the CPU alone.

    bench/camera.py robots/panda_spheres.urdf DEPTH.npy CAMERA.json

The files are as for examples/depth_to_ik.py."""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

import crocket

UPDATES, REPLAYS = 10, 9
HOME = [0, -0.785, 0, -2.356, 0, 1.571, 0.785]


def prepared(args: argparse.Namespace, device: str) -> tuple[crocket.Mapper, Callable[[], None]]:
    """A mapper that has made its update once, and that update."""
    robot, depth = crocket.Robot(args.urdf), np.load(args.depth)
    camera = json.loads(args.camera.read_text())
    reals = partial(torch.tensor, dtype=torch.float32, device=device)
    image = crocket.DepthImage(
        torch.from_numpy(depth).to(device),
        [camera[key] for key in ("fx", "fy", "cx", "cy")],
        reals([*camera["quaternion"], *camera["position"]]),
        unit=1 if depth.dtype.kind == "f" else 0.001,
    )
    scene = crocket.Scene([crocket.Grid((1, 1, 1), args.voxel, position=(0.2, 0, 0.5))])
    mapper = crocket.Mapper(scene, robot)
    update = partial(mapper.update, image, q=reals((HOME + [0] * robot.n_q)[: robot.n_q]))
    update()
    return mapper, update


def on_cpu(update: Callable[[], None]) -> float:
    start = time.perf_counter()
    update()
    return 1000 * (time.perf_counter() - start)


def on_gpu(graph: Any) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))  # type: ignore[no-untyped-call]
    start.record()
    graph.replay()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / UPDATES


def print_kernels(graph: Any) -> None:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        on_gpu(graph)
    for event in profile.key_averages():
        if event.device_time_total:
            print(f"  {event.key:28} {event.device_time_total / UPDATES:7.1f} µs")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("urdf", "depth", "camera"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--voxel", type=float, default=0.01)
    parser.add_argument("--device", default="cuda", choices=("cuda", "cpu"))
    parser.add_argument("--kernels", action="store_true", help="also time each kernel")
    args = parser.parse_args()
    if args.device == "cuda" and not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU")

    reference, update = prepared(args, "cpu")
    expected = reference.distances()
    print(f"{expected.size} values, of which {(expected <= 0).mean():.1%} are occupied")
    print(f"CPU: {statistics.median(on_cpu(update) for _ in range(3)):.0f} ms")
    if args.device == "cpu":
        return

    mapper, update = prepared(args, "cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        for _ in range(UPDATES):
            update()
    # So that the check sees what the replays wrote.
    mapper.update(crocket.Scan(torch.zeros(1, 3, device="cuda")), q=update.keywords["q"])  # type: ignore[attr-defined]
    times = [on_gpu(graph) for _ in range(1 + REPLAYS)][1:]
    if wrong := np.count_nonzero(mapper.distances() != expected):
        raise SystemExit(f"{wrong} values differ from the CPU's")
    print(f"{torch.cuda.get_device_name()}: {statistics.median(times):.3f} ms, with the CPU's bits")
    if args.kernels:
        print_kernels(graph)


if __name__ == "__main__":
    main()
