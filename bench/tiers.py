#!/usr/bin/env python3
"""Time every tier and the cost model's choice, and print a Markdown table for each robot.

It needs a GPU, and `make build/bench-many`."""

import argparse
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


def measure(program: str, cases: list[str]) -> dict[str, Timing]:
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
    """The fastest tier is in bold. One that was left out ran as another, and gets a dash."""
    times = {tier: t.microseconds for tier, t in by_tier.items() if t.tier == tier}
    cells = {tier: f"{time:.2f}" if time < 10 else f"{time:.1f}" for tier, time in times.items()}
    fastest = min(times, key=times.__getitem__)
    cells[fastest] = f"**{cells[fastest]}**"
    return [cells.get(tier, "-") for tier in TIERS] + [chosen.tier]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robots", nargs="+", type=Path)
    parser.add_argument("--layout", choices=("rows", "columns"), default="rows")
    parser.add_argument("--bench-many", default="build/bench-many")
    args = parser.parse_args()

    points = [(algorithm, batch) for algorithm in ALGORITHMS for batch in BATCHES]
    timings = measure(
        args.bench_many,
        [
            case(robot, *point, args.layout, tier)
            for robot in args.robots
            for point in reversed(points)  # the longest compilations start first
            for tier in (*TIERS, None)
        ],
    )
    for robot in args.robots:
        print(f"\n| {robot.stem} | batch | {' | '.join(TIERS)} | chosen |")
        print("|---|" + "--:|" * (1 + len(TIERS)) + "---|")
        for algorithm, batch in points:
            by_tier = {t: timings[case(robot, algorithm, batch, args.layout, t)] for t in TIERS}
            cells = row(by_tier, timings[case(robot, algorithm, batch, args.layout, None)])
            name = f"`{algorithm}`" if batch == BATCHES[0] else ""
            print(f"| {name} | {batch} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
