#!/usr/bin/env python3
"""Time every tier and the cost model's choice, and print a Markdown table for each robot.

It needs a GPU, and `make build/bench-many`."""

import argparse
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

ALGORITHMS = ("rnea", "crba", "aba", "rnea_derivatives")
TIERS = ("thread", "split", "warp", "block")
BATCHES = (1, 128, 1024, 16384)


class Timing(NamedTuple):
    microseconds: float
    tier: str


def case(robot: Path, algorithm: str, batch: int, layout: str, tier: str | None) -> str:
    return f"{robot} {algorithm} {batch} {layout}" + (f" tier={tier}" if tier else "")


def measure(program: Path, cases: list[str]) -> dict[str, Timing]:
    done = subprocess.run(
        [program], input="\n".join(cases), stdout=subprocess.PIPE, text=True, check=True
    )
    timings = {}
    for line in done.stdout.splitlines():
        label, result, *details = line.split("\t")
        if not details:
            raise SystemExit(f"{label}: {result}")
        timings[label] = Timing(float(result), details[0])
    return timings


def row(by_tier: dict[str, Timing], chosen: Timing) -> list[str]:
    """The fastest tier is in bold. One that was left out gets a dash."""
    times = {tier: t.microseconds for tier, t in by_tier.items() if t.tier == tier}
    cells = {tier: f"{time:.2f}" if time < 10 else f"{time:.1f}" for tier, time in times.items()}
    fastest = min(times, key=times.__getitem__)
    cells[fastest] = f"**{cells[fastest]}**"
    return [cells.get(tier, "-") for tier in TIERS] + [chosen.tier]


def offered_tiers(build: Path, robot: Path, algorithm: str) -> list[str]:
    """Without those too long to compile, for which the thread tier would only be timed again."""
    command = [
        str(build / "crocket-gen"),
        str(robot),
        "--alg",
        algorithm,
        "--report",
        "-o",
        os.devnull,
    ]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [line.split()[0] for line in report.splitlines()[1:] if "statements" not in line]


def print_table(build: Path, robot: Path, layout: str) -> None:
    tiers = {algorithm: offered_tiers(build, robot, algorithm) for algorithm in ALGORITHMS}
    points = [(algorithm, batch) for algorithm in ALGORITHMS for batch in BATCHES]
    cases = [case(robot, a, batch, layout, t) for a, batch in points for t in (*tiers[a], None)]
    timings = measure(build / "bench-many", cases)
    print(f"\n| {robot.stem} | batch | {' | '.join(TIERS)} | chosen |")
    print("|---|" + "--:|" * (1 + len(TIERS)) + "---|")
    for algorithm, batch in points:
        by_tier = {t: timings[case(robot, algorithm, batch, layout, t)] for t in tiers[algorithm]}
        cells = row(by_tier, timings[case(robot, algorithm, batch, layout, None)])
        name = f"`{algorithm}`" if batch == BATCHES[0] else ""
        print(f"| {name} | {batch} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robots", nargs="+", type=Path)
    parser.add_argument("--layout", choices=("rows", "columns"), default="rows")
    parser.add_argument("--build", type=Path, default=Path("build"))
    args = parser.parse_args()

    for robot in args.robots:
        print_table(args.build, robot, args.layout)


if __name__ == "__main__":
    main()
