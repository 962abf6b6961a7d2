#!/usr/bin/env python3
"""Compare ik_solve's ways of seeding, and time one iteration, on generated chains or on your own
problems. It prints a Markdown table, and needs a GPU."""

import argparse
import json
import random
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TARGETS = 1024
SEEDINGS = ("random", "descent")
FEW_ITERATIONS, MANY_ITERATIONS = 16, 80
LIMIT = 2.6


@dataclass
class Workload:
    crocket: Path
    robot: Path
    inputs: Path
    options: list[str]

    def run(self, command: str, *more: str) -> Any:
        line = [str(self.crocket), command, str(self.robot), "ik_solve", *self.options, *more]
        return json_from([*line, "--tune", "never"])

    def solve(self, seeding: str) -> Any:
        how = ["--backend", "cuda", "--dtype", "f32", "--iterations-used"]
        return self.run("eval", "--input", str(self.inputs), "--seeding", seeding, *how)

    def time(self, batch: int, inputs: Path, *more: str) -> float:
        result = self.run("bench", "--json", "--batch", str(batch), "--input", str(inputs), *more)
        return float(result["microseconds"])


def json_from(command: list[str], given: str = "") -> Any:
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def chain_urdf(joints: int) -> str:
    """1.2 m long; its joints roll and pitch in turn."""
    parts = ['<robot name="chain"><link name="l0"/>']
    for j in range(1, joints + 1):
        parts.append(
            f'<link name="l{j}"/><joint name="j{j}" type="revolute"><parent link="l{j - 1}"/>'
            f'<child link="l{j}"/><origin xyz="0 0 {1.2 / joints}"/>'
            f'<axis xyz="0 {1 - j % 2} {j % 2}"/><limit lower="{-LIMIT}" upper="{LIMIT}"/></joint>'
        )
    return "".join([*parts, "</robot>"])


def chain_workload(crocket: Path, folder: Path, joints: int) -> Workload:
    robot, inputs = folder / f"chain of {joints}.urdf", folder / f"{joints}.json"
    robot.write_text(chain_urdf(joints))
    draw, frame = random.Random(joints), ["--frame", f"l{joints}"]
    q = [[draw.uniform(-LIMIT, LIMIT) for _ in range(joints)] for _ in range(TARGETS)]
    command = [str(crocket), "eval", str(robot), "frame_poses", *frame, "--rotation", "quaternion"]
    poses = json_from([*command, "--input", "-"], json.dumps({"q": q}))["poses"]
    inputs.write_text(json.dumps({"target": poses}))
    return Workload(crocket, robot, inputs, frame)


def iteration_time(work: Workload, folder: Path) -> float:
    """From two budgets, both of which a target out of reach uses up."""
    times = []
    for budget in (FEW_ITERATIONS, MANY_ITERATIONS):
        far = folder / f"{work.robot.stem} {budget}.json"
        far.write_text(json.dumps({"target": [1, 0, 0, 0, 99, 0, 0], "iterations": [budget]}))
        times.append(work.time(1, far, "--iterations", "input"))
    return (times[1] - times[0]) / (MANY_ITERATIONS - FEW_ITERATIONS)


def row(work: Workload, seeding: str, answers: Any, folder: Path) -> str:
    count, solved = len(answers["status"]), answers["status"].count([0])
    used = [iterations for (iterations,) in answers["iterations_used"]]
    cells = [work.robot.stem, seeding, f"{solved} of {count}"]
    cells += [f"{sum(used) / count:.1f}", str(max(used))]
    cells += [f"{work.time(batch, work.inputs, '--seeding', seeding):.1f}" for batch in (count, 1)]
    cells.append(f"{iteration_time(work, folder):.2f}" if seeding == "random" else "")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chains", nargs="*", type=int, default=[7, 12, 18, 24], metavar="JOINTS")
    parser.add_argument("--crocket", type=Path, default=Path("build/crocket"))
    parser.add_argument("--own", nargs=argparse.REMAINDER, help="ROBOT.urdf INPUT.json OPTION...")
    args = parser.parse_args()
    if args.own is not None and len(args.own) < 3:
        parser.error("--own takes a robot, its problems, and at least --frame")

    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        folder = Path(name)
        workloads = [chain_workload(args.crocket, folder, joints) for joints in args.chains]
        if args.own:
            robot, inputs, *options = args.own
            workloads.append(Workload(args.crocket, Path(robot), Path(inputs), options))
        cases = [(work, seeding) for work in workloads for seeding in SEEDINGS]
        # Benchmarks take turns at the GPU by themselves, but nothing else may run beside them.
        answers = list(pool.map(lambda case: case[0].solve(case[1]), cases))
        print(
            "| robot | seeding | solved | iterations | most | all, µs | one, µs | iteration, µs |"
        )
        print("|---|---|" + "--:|" * 6)
        for line in pool.map(
            lambda case, found: row(case[0], case[1], found, folder), cases, answers
        ):
            print(line, flush=True)


if __name__ == "__main__":
    main()
