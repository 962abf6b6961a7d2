#!/usr/bin/env python3
"""Time every candidate, and print a Markdown table for each robot: each tier's best, and how far
the tuner's pick and the cost model's are from the best of all. It needs a GPU."""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

TIERS = ("thread", "split", "warp", "block")
SETTINGS = ("tier", "formulation", "staging", "threads", "problems", "budget", "max_registers")

Candidate = dict[str, Any]


def tune(command: list[str], mode: str) -> list[Candidate]:
    done = subprocess.run([*command, "--json", "--tune", mode], capture_output=True, text=True)
    if done.returncode or "warning" in done.stderr:
        raise SystemExit(done.stderr)
    candidates: list[Candidate] = json.loads(done.stdout)["candidates"]
    return candidates


def excess(pick: Candidate, everything: list[Candidate]) -> str:
    """By the times of one run, since those of two differ by more than close candidates do."""
    same = next(c for c in everything if all(c[key] == pick[key] for key in SETTINGS))
    return f"{same['microseconds'] / everything[0]['microseconds'] - 1:.0%}"


def best_of(tier: str, everything: list[Candidate]) -> str:
    best = next((c for c in everything if c["tier"] == tier), None)
    if not best:
        return "-"
    time = best["microseconds"]
    cell = f"{time:.2f}" if time < 10 else f"{time:.1f}"
    return f"**{cell}**" if best is everything[0] else cell


def row(command: list[str]) -> list[str]:
    estimated, tuned, everything = (tune(command, m) for m in ("never", "again", "everything"))
    return [
        *(best_of(tier, everything) for tier in TIERS),
        f"{len(tuned)} of {len(everything)}",
        excess(tuned[0], everything),
        excess(estimated[0], everything),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robots", nargs="+", type=Path)
    parser.add_argument(
        "--algorithms", nargs="+", default=["rnea", "crba", "aba", "rnea_derivatives"]
    )
    parser.add_argument("--batches", nargs="+", default=["1", "128", "1024", "16384"])
    parser.add_argument("--layout", choices=("rows", "columns"), default="rows")
    parser.add_argument("--crocket", type=Path, default=Path("build/crocket"))
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as cache:
        os.environ["CROCKET_CACHE_DIR"] = cache
        for robot in args.robots:
            print(f"\n| {robot.stem} | batch | {' | '.join(TIERS)} | tried | tuner | model |")
            print("|---|" + "--:|" * (4 + len(TIERS)))
            for algorithm in args.algorithms:
                for batch in args.batches:
                    command = [str(args.crocket), "tune", str(robot), algorithm]
                    cells = row([*command, "--batch", batch, "--layout", args.layout])
                    name = f"`{algorithm}`" if batch == args.batches[0] else ""
                    print(f"| {name} | {batch} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
