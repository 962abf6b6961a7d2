"""Time the planners on your problems, and print a Markdown table:

    python -m bench.planning ROBOT.urdf --srdf FILE --scene FILE --input FILE [--frame TOOL]

The input has q_from, q_to and scene, as for `crocket eval`. With --frame, the poses of q_to are
goals too. It runs in float32 through PyTorch, on a GPU if there is one. For a Panda, VAMP runs
beside it if $VAMP_SOURCE is set; see vamp_source.py.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

import crocket
from bench import vamp_source
from bench.peers import hardware
from bench.vamp_planner import Vamp

# Paths are checked in float64 at samples so many radians apart. They touch if they are deeper in
# an obstacle, or in the robot, than float32 rounds.
SPACING, ROUNDING = 0.005, 2e-6
MOTION_SAMPLES = 2000

Planner = Callable[..., Any]
Tensors = list[torch.Tensor]


@dataclass
class Problems:
    robot: crocket.Robot
    scene: crocket.Scene
    q_from: Any
    q_to: Any
    index: Any

    def touches(self, problem: int, q: Any) -> bool:
        distances = self.robot.collision_distance(
            q.astype(float), scene=self.scene, scene_index=self.index[problem], movable_only=True
        )
        return not min(distances.env_distance.min(), distances.self_distance.min()) >= -ROUNDING


@dataclass
class Row:
    name: str
    alone: Any
    """The microseconds of each problem, as are those of `calls`."""
    paths: dict[int, Any]
    """Of the problems that are solved: waypoints, or close samples of a motion."""
    calls: Any = None
    batch: float = np.nan
    first: float = np.nan
    durations: list[float] = field(default_factory=list)


def read_problems(args: argparse.Namespace) -> Problems:
    given = json.loads(args.input.read_text())
    q_from, q_to, index = (
        np.atleast_2d(rows) for rows in (given["q_from"], given["q_to"], given.get("scene", 0))
    )
    count = max(len(q_from), len(q_to), len(index))
    q_from, q_to, index = (
        np.broadcast_to(rows, (count, rows.shape[1]))[:: args.every].copy()
        for rows in (q_from, q_to, index)
    )
    robot, scene = crocket.Robot(args.urdf, srdf=args.srdf), crocket.Scene.load(args.scene)
    return Problems(robot, scene, q_from, q_to, index[:, 0].astype(np.int32))


def call_time(planner: Planner, inputs: Tensors) -> float:
    """From Python, until the status is on the host."""
    start = time.perf_counter()
    planner(*inputs).status.cpu()
    return 1e6 * (time.perf_counter() - start)


def device_times(planner: Planner, launches: list[Tensors]) -> Any:
    """Between two events, about the replay of a CUDA graph."""
    slots = [tensor.clone() for tensor in launches[0]]
    planner(*slots)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        planner(*slots)
    new_event: Any = torch.cuda.Event
    events = [(new_event(enable_timing=True), new_event(enable_timing=True)) for _ in launches]
    for inputs, (start, end) in zip(launches, events, strict=True):
        for slot, tensor in zip(slots, inputs, strict=True):
            slot.copy_(tensor)
        start.record()
        graph.replay()
        end.record()
    torch.cuda.synchronize()
    return np.array([1e3 * start.elapsed_time(end) for start, end in events])


def times_of(planner: Planner, launches: list[Tensors], repeats: int) -> tuple[Any, Any]:
    """The median of each launch on the device, and as a call. The CPU has only the second."""
    calls = np.median([[call_time(planner, x) for x in launches] for _ in range(repeats)], axis=0)
    if not launches[0][0].is_cuda:
        return calls, calls
    on_device = device_times(planner, launches * repeats)
    return np.median(on_device.reshape(repeats, -1), axis=0), calls


def measured(name: str, planner: Planner, inputs: Tensors, repeats: int) -> Row:
    each = [[tensor[k] for tensor in inputs] for k in range(len(inputs[0]))]
    first = call_time(planner, each[0])
    alone, calls = times_of(planner, each, repeats)
    plans = planner(*inputs)
    row = Row(name, alone, {}, calls, times_of(planner, [inputs], repeats)[0][0], first)
    for k in np.flatnonzero(plans.solved.cpu()).tolist():
        if isinstance(plan := plans[k], crocket.JointPath):
            row.paths[k] = plan.trimmed().cpu().numpy()
        else:
            shares = torch.linspace(0, 1, MOTION_SAMPLES, device=plan.duration.device)
            row.paths[k] = plan.at(shares * plan.duration).q.cpu().numpy()
            row.durations.append(float(plan.duration))
    return row


def own_rows(problems: Problems, args: argparse.Namespace) -> Iterator[Row]:
    robot, scene = problems.robot, problems.scene
    limits = {"max_acceleration": args.max_acceleration, "max_jerk": args.max_jerk}

    def to_path(q: Any, goal: Any, index: Any) -> Any:
        return robot.plan_path(q, goal, scene=scene, scene_index=index)

    def to_configuration(q: Any, goal: Any, index: Any) -> Any:
        return robot.plan_motion(q, goal, scene=scene, scene_index=index, **limits)

    def to_pose(q: Any, goal: Any, index: Any) -> Any:
        return robot.plan_motion(
            q, target=goal, frame=args.frame, scene=scene, scene_index=index, **limits
        )

    jobs = {
        "paths": ("`plan_path`", to_path, problems.q_to),
        "motions": ("`plan_motion` to configurations", to_configuration, problems.q_to),
    }
    if args.frame:
        poses = robot.frame_poses(problems.q_to, frame=args.frame, rotation="quaternion")
        jobs["poses"] = "`plan_motion` to poses", to_pose, poses
    for name, planner, goals in (job for key, job in jobs.items() if key in args.only):
        arrays = problems.q_from.astype(np.float32), goals.astype(np.float32), problems.index
        inputs = [torch.tensor(array, device=args.device) for array in arrays]
        yield measured(name, planner, inputs, args.repeats)


def vamp_row(root: Path, problems: Problems, repeats: int) -> Row:
    vamp = Vamp(root, problems.robot)
    results = [
        vamp.plan(problems.scene.obstacles(index), start, goal, repeats)
        for start, goal, index in zip(problems.q_from, problems.q_to, problems.index, strict=True)
    ]
    times = np.array([microseconds for _, microseconds in results])
    paths = {k: path for k, (path, _) in enumerate(results) if path is not None}
    return Row(f"{vamp.name}, one core", times[np.isfinite(times)], paths, batch=np.nansum(times))


def lengths_of(path: Any) -> Any:
    return np.linalg.norm(np.diff(path.astype(float), axis=0), axis=1)


def densely(path: Any) -> Any:
    along = np.append(0, np.cumsum(lengths_of(path)))
    stops = np.union1d(along, np.arange(0, along[-1], SPACING))
    return np.column_stack([np.interp(stops, along, column) for column in path.T])


def figure(value: Any, digits: int) -> str:
    return "" if np.isnan(value) else f"{value:.{digits}f}"


def spread(times: Any) -> str:
    if times is None or not len(times):
        return ""
    return " / ".join(f"{x:.0f}" for x in (*np.percentile(times, [50, 95, 100]), times.mean()))


def cells_of(row: Row, problems: Problems) -> list[str]:
    lengths = [lengths_of(path).sum() for path in row.paths.values()]
    touching = sum(
        problems.touches(k, path if row.durations else densely(path))
        for k, path in row.paths.items()
    )
    return [
        row.name,
        f"{len(row.paths)} of {len(problems.index)}",
        spread(row.alone),
        spread(row.calls),
        figure(row.batch / 1e3, 1),
        figure(np.mean(lengths or np.nan), 2),
        figure(np.mean(row.durations or np.nan), 2),
        str(touching),
        figure(row.first / 1e6, 1),
    ]


def arguments() -> argparse.Namespace:
    kinds = ["paths", "motions", "poses", "vamp"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("urdf", type=Path)
    parser.add_argument("--srdf", type=Path)
    parser.add_argument("--scene", type=Path, required=True)
    parser.add_argument("--input", type=Path, required=True)
    parser.add_argument("--frame")
    parser.add_argument("--max-acceleration", type=float, default=15)
    parser.add_argument("--max-jerk", type=float, default=500)
    parser.add_argument("--only", nargs="+", choices=kinds, default=kinds)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each Nth problem")
    parser.add_argument("--repeats", type=int, default=3, help="of which the median counts")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--times", type=Path, help="a JSON file for each problem's microseconds")
    return parser.parse_args()


def all_rows(problems: Problems, args: argparse.Namespace) -> Iterator[Row]:
    yield from own_rows(problems, args)
    if "vamp" in args.only and (root := vamp_source.root()):
        yield vamp_row(root, problems, args.repeats)
    elif "vamp" in args.only:
        print("VAMP is left out, since VAMP_SOURCE is not set.", file=sys.stderr)


def main() -> None:
    args = arguments()
    problems, times = read_problems(args), {}
    gpu = f"{torch.cuda.get_device_name(args.device)}; " if args.device != "cpu" else ""
    print(f"{gpu}{hardware.cpu_name()}. Times in µs are the median / 95% / worst / mean.\n")
    print(
        "| planner | solved | alone, µs | a call from Python, µs | all, ms | length, rad "
        "| motion, s | touch | first call, s |\n|---|" + "--:|" * 8
    )
    for row in all_rows(problems, args):
        print(f"| {' | '.join(cells_of(row, problems))} |", flush=True)
        times[row.name] = row.alone.round(1).tolist()
    if args.times:
        args.times.write_text(json.dumps(times))


if __name__ == "__main__":
    main()
