"""Time crocket on one core beside Pinocchio, VAMP and MuJoCo, and print Markdown tables:

    python -m bench.cpu dynamics URDF...
    python -m bench.cpu collision PANDA.urdf --srdf FILE --scene FILE --input FILE
    python -m bench.cpu simulation MODEL.xml --input FILE

Dynamics needs `make build/bench-cpu_calls`. Collision needs $VAMP_SOURCE (see vamp_source.py), and
takes the problems of bench/planning.py. The input of a simulation has rows of qpos, qvel and ctrl.

Times are the thread's CPU time. The contenders take turns, and each one's best turn counts.
"""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from timeit import Timer
from typing import Any

import numpy as np

import crocket
from bench import vamp_source
from bench.peers import hardware
from bench.vamp_planner import Vamp

BATCH = 4096
IN_C = Path(__file__).parents[1] / "build" / "bench-cpu_calls"

Call = Callable[[], Any]


def best_times(calls: Sequence[Call | Timer], turns: int = 25) -> Any:
    """In microseconds. A turn lasts a millisecond, or one call."""
    timers = [c if isinstance(c, Timer) else Timer(c, timer=time.thread_time) for c in calls]
    for timer in timers:
        timer.timeit(3)  # which makes the code and the shortcut
    counts = [int(3e-3 / timer.timeit(3)) + 1 for timer in timers]
    rounds = [[t.timeit(n) / n for t, n in zip(timers, counts, strict=True)] for _ in range(turns)]
    return 1e6 * np.min(rounds, axis=0)


def statement(text: str, **names: Any) -> Timer:
    """As a user would write it, without the cost of a lambda around it."""
    return Timer(text, timer=time.thread_time, globals=names)


def print_table(header: str, rows: Iterator[list[object]]) -> None:
    print(f"| {header} |\n|---|" + "--:|" * header.count("|"))
    for row in rows:
        cells = (
            f"{cell:.3g}"
            if isinstance(cell, float) and cell < 999
            else f"{cell:.0f}"
            if isinstance(cell, float)
            else str(cell)
            for cell in row
        )
        print(f"| {' | '.join(cells)} |", flush=True)
    print()


# ---- Dynamics ----


def from_c(urdf: Path, algorithm: str, batch: int, dtype: str) -> tuple[float, float]:
    """The milliseconds to generate the code, and the microseconds of a problem."""
    words = subprocess.check_output([IN_C, urdf, algorithm, str(batch), dtype]).split()
    return float(words[1]), float(words[2])


def dynamics_rows(urdf: Path, algorithm: str) -> Iterator[list[object]]:
    import pinocchio as pin

    robot, model = crocket.Robot(urdf), pin.buildModelFromUrdf(str(urdf))
    own_order = [model.joints[model.getJointId(name)].idx_v for name in robot.joint_names]
    theirs = np.random.default_rng(0).uniform(-1, 1, (3, BATCH, model.nv))
    ours = np.ascontiguousarray(theirs[..., own_order])
    answers, data = np.zeros_like(theirs[0]), model.createData()
    loop = partial(
        getattr(pin, f"{algorithm}InParallel"),
        1,
        pin.ModelPool(model, 1),
        *(x.T for x in theirs),
        answers.T,
    )
    loop()
    found = getattr(robot, algorithm)(*ours)
    np.testing.assert_allclose(found, answers[:, own_order], rtol=1e-7, atol=1e-7)

    def call(owner: object, first: str, rows: Any) -> Timer:
        names = dict(zip("abc", rows, strict=True))
        return statement(
            f"owner.{algorithm}({first}a, b, c)", owner=owner, m=model, d=data, **names
        )

    single = ours.astype(np.float32)
    alone = best_times(
        [
            call(pin, "m, d, ", theirs[:, 0]),
            call(robot, "", ours[:, 0]),
            call(robot, "", single[:, 0]),
        ],
        turns=100,
    )
    together = best_times([loop, call(robot, "", ours), call(robot, "", single)], turns=9) / BATCH
    for batch, times in (1, alone), (BATCH, together):
        in_c = [from_c(urdf, algorithm, batch, dtype)[1] for dtype in ("f64", "f32")]
        yield [f"{urdf.stem}, `{algorithm}`", batch, *times, *(times[0] / times[1:]), *in_c]


def dynamics(args: argparse.Namespace) -> None:
    print("µs for each problem. Pinocchio computes in double, and loops over a batch in C++.\n")
    print_table(
        "robot | batch | Pinocchio | `double` | `float` | speedup, `double` | speedup, `float` "
        "| from C, `double` | from C, `float`",
        (
            row
            for urdf in args.urdf
            for name in ("rnea", "aba")
            for row in dynamics_rows(urdf, name)
        ),
    )
    print_table(
        "generating the code, ms | one problem | a batch",
        (
            [f"{urdf.stem}, `{name}`", *(from_c(urdf, name, batch, "f32")[0] for batch in (1, 8))]
            for urdf in args.urdf
            for name in ("rnea", "rnea_derivatives", "aba_derivatives")
        ),
    )


# ---- Collision and planning ----

CHECKS, EDGES, EDGE_LENGTH = 1024, 256, 1.0


def random_edges(robot: crocket.Robot, scene: crocket.Scene, seed: int) -> tuple[Any, Any, Any]:
    """Configurations, and edges of a tree's usual length from those that are free."""
    random = np.random.default_rng(seed)
    q = random.uniform(robot.lower, robot.upper, (CHECKS, robot.n_q)).astype(np.float32)
    q_from = np.resize(q[robot.collision_check(q, scene=scene)], (EDGES, robot.n_q))
    step = random.normal(size=q_from.shape)
    step *= EDGE_LENGTH / np.linalg.norm(step, axis=1, keepdims=True)
    return q, q_from, (q_from + step).astype(np.float32)


def check_rows(robot: crocket.Robot, vamp: Vamp, scenes: Sequence[Any]) -> Iterator[list[object]]:
    times, free = [], []
    for seed, obstacles in enumerate(scenes):
        scene = crocket.Scene(obstacles)
        q, *edges = random_edges(robot, scene, seed)
        calls: list[Call] = [
            vamp.checker(obstacles, q),
            partial(robot.collision_check, q, scene=scene),
            vamp.checker(obstacles, *edges),
            partial(robot.collision_edges, *edges, scene=scene, samples=32),
            partial(robot.collision_edges, *edges, scene=scene),
        ]
        times.append(best_times(calls, turns=5) / [CHECKS, CHECKS, EDGES, EDGES, EDGES])
        free.append([100 * call().mean() for call in calls])
    t, share = np.mean(times, axis=0), np.mean(free, axis=0)
    jobs = ("a configuration", 0, 1), ("an edge, 32 samples", 2, 3), ("an edge, proved", 2, 4)
    for name, theirs, ours in jobs:
        yield [name, t[theirs], t[ours], t[theirs] / t[ours], share[theirs], share[ours]]


def plan_rows(robot: crocket.Robot, vamp: Vamp, problems: Sequence[Any]) -> Iterator[list[object]]:
    def ours(obstacles: Any, start: Any, goal: Any, **options: Any) -> tuple[Any, float]:
        plan = partial(robot.plan_path, start, goal, scene=crocket.Scene(obstacles), **options)
        path = found.trimmed() if (found := plan()).solved else None
        return path, 1e6 * min(Timer(plan, timer=time.thread_time).repeat(2, 1))

    planners: dict[str, Callable[..., tuple[Any, float]]] = {
        vamp.name: partial(vamp.plan, repeats=3),
        "`plan_path`": ours,
        "`plan_path`, one search": partial(ours, searches=1),
    }
    results = [[planner(*problem) for planner in planners.values()] for problem in problems]
    for name, own in zip(planners, zip(*results, strict=True), strict=True):
        times = [microseconds for path, microseconds in own if path is not None]
        lengths = [
            np.linalg.norm(np.diff(p, axis=0), axis=1).sum() for p, _ in own if p is not None
        ]
        yield [
            name,
            f"{len(times)} of {len(own)}",
            *np.percentile(times, [50, 95]),
            np.mean(times),
            float(np.mean(lengths)),
        ]


def collision(args: argparse.Namespace) -> None:
    if not (root := vamp_source.root()):
        raise SystemExit("VAMP_SOURCE must name VAMP's unpacked source distribution")
    robot, scenes = crocket.Robot(args.urdf, srdf=args.srdf), crocket.Scene.load(args.scene)
    vamp, given = Vamp(root, robot), json.loads(args.input.read_text())
    problems = [
        (scenes.obstacles(int(np.ravel(index)[0])), np.float32(start), np.float32(goal))
        for index, start, goal in zip(given["scene"], given["q_from"], given["q_to"], strict=True)
    ][:: args.every]
    some_scenes = [obstacles for obstacles, _, _ in problems[:: max(1, len(problems) // 14)]]
    print_table(
        "µs, in a batch | VAMP | crocket | speedup | free by VAMP, % | free by crocket, %",
        check_rows(robot, vamp, some_scenes),
    )
    print_table(
        "one problem, µs | solved | median | 95% | mean | length, rad",
        plan_rows(robot, vamp, problems),
    )


# ---- Simulation ----

WORLDS, STEPS = 256, 5


def simulation_rows(path: Path, given: Any) -> Iterator[list[object]]:
    import mujoco
    from mujoco import rollout

    spec = mujoco.MjSpec.from_file(str(path))
    shown = [g for g in spec.geoms if g.meshname and not (g.contype or g.conaffinity)]
    for each in (*shown, *spec.meshes):  # so their files need not be there
        spec.delete(each)
    model, robot = spec.compile(), crocket.Robot(path)
    qpos, qvel, ctrl = (
        np.resize(given[key], (WORLDS, len(given[key][0]))) for key in ("qpos", "qvel", "ctrl")
    )
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_SENSOR
    theirs = partial(
        rollout.rollout,
        model,
        mujoco.MjData(model),
        np.hstack([np.zeros((WORLDS, 1)), qpos, qvel]),
        np.repeat(ctrl[:, None], STEPS, axis=1),
    )
    ours = [
        partial(robot.simulate, *(x.astype(dtype) for x in (qpos, qvel, ctrl)), steps=STEPS)
        for dtype in (np.float64, np.float32)
    ]
    wanted = theirs()[0][:, -1, 1 : 1 + model.nq]
    times = best_times([theirs, *ours], turns=9) / (WORLDS * STEPS)
    errors = [np.zeros(1), *(np.abs(call()[0] - wanted).max(axis=1) for call in ours)]
    names = f"MuJoCo {mujoco.__version__}", "`simulate`, `double`", "`simulate`, `float`"
    for name, own, error in zip(names, times, errors, strict=True):
        yield [name, 1e3 / own, times[0] / own, float(np.median(error)), float(error.max())]


def simulation(args: argparse.Namespace) -> None:
    print_table(
        f"{WORLDS} worlds, {STEPS} steps a call | 1000 steps a second | speedup "
        "| error in qpos, median | worst",
        simulation_rows(args.model, json.loads(args.input.read_text())),
    )


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parts = parser.add_subparsers(required=True)
    of = {part: parts.add_parser(part.__name__) for part in (dynamics, collision, simulation)}
    for part, own in of.items():
        own.set_defaults(part=part)
    of[dynamics].add_argument("urdf", type=Path, nargs="+")
    of[collision].add_argument("urdf", type=Path)
    for option in "--srdf", "--scene", "--input":
        of[collision].add_argument(option, type=Path, required=True)
    of[collision].add_argument("--every", type=int, default=1, help="take each Nth problem")
    of[simulation].add_argument("model", type=Path)
    of[simulation].add_argument("--input", type=Path, required=True)
    return parser.parse_args()


def main() -> None:
    args = arguments()
    print(f"On one core of this: {hardware.cpu_name()}.\n")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    args.part(args)


if __name__ == "__main__":
    main()
