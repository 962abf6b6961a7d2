#!/usr/bin/env python3
"""Time the three traced solvers beside hand-written CUDA, and print a Markdown table. It needs a
GPU, nvcc, and a folder with crocket, crocket-compile and libcrocket.so.0."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
ROBOT = ROOT / "robots/ur5.urdf"  # every kernel has a robot, though these make no use of it
SOLVERS = ("tree", "newton", "riccati")
SETTINGS = ("tier", "staging", "threads", "problems", "budget", "max_registers")


def run(*command: object, cache: Path | None = None) -> str:
    environment = {**os.environ, "CROCKET_CACHE_DIR": str(cache)} if cache else None
    words = [str(word) for word in command]
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True, env=environment)
    if done.returncode:
        raise SystemExit(f"failed: {' '.join(words)}")
    return done.stdout


def build(crocket: Path, folder: Path) -> None:
    """The plugin, and the program that times the hand-written kernels."""
    traces = [p for p in (ROOT / "tests/solvers").glob("*.c") if not p.stem.endswith("_test")]
    common = ["nvcc", "-O2", f"-I{ROOT}/include", "-D_GNU_SOURCE", HERE / "plugin.c", *traces]
    run(*common, "-shared", "-Xcompiler=-fPIC", "-cudart=none", "-o", folder / "solvers.so")
    library = [f"-L{crocket}", "-l:libcrocket.so.0", f"-Xlinker=-rpath={crocket}"]
    program = [HERE / "time_by_hand.cu", "-o", folder / "time_by_hand"]
    run(*common, "-std=c++17", "-arch=native", *program, *library)


def compile_seconds(command: list[object], winner: dict[str, Any], folder: Path) -> float:
    """The whole command that traces, compiles and checks the winner alone, with an empty cache."""
    settings = [f"--{key.replace('_', '-')}={winner[key]}" for key in SETTINGS if winner[key]]
    start = time.perf_counter()
    run(*command, *settings, "--tune=never", cache=Path(tempfile.mkdtemp(dir=folder)))
    return time.perf_counter() - start


def row(crocket: Path, folder: Path, solver: str, batch: int, options: list[str]) -> list[str]:
    job = [ROBOT, solver, f"--plugin={folder}/solvers.so", f"--batch={batch}"]
    traced = json.loads(run(crocket, "bench", *job, "--json", *options, cache=folder / "cache"))
    by_hand = json.loads(run(folder / "time_by_hand", ROBOT, solver, batch))
    return [
        solver,
        str(batch),
        f"{traced['microseconds']:.1f}",
        f"{by_hand['microseconds']:.1f}",
        f"{traced['microseconds'] / by_hand['microseconds']:.2f}",
        f"{traced['tier']}, {traced['threads']}",
        str(by_hand["threads"]),
        f"{compile_seconds([crocket, 'tune', *job], traced, folder):.1f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other options, such as --tune=never, go to crocket bench."
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="that folder")
    parser.add_argument("--solvers", nargs="+", choices=SOLVERS, default=SOLVERS)
    parser.add_argument("--batches", nargs="+", type=int, default=[1, 1024])
    given, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as name:
        build(given.build.resolve(), Path(name))
        print(
            "| solver | batch | traced, µs | by hand, µs | ratio | tier, threads"
            " | threads by hand | compiling, s |\n|---|--:|--:|--:|--:|---|--:|--:|"
        )
        for solver in given.solvers:
            for batch in given.batches:
                cells = row(given.build / "crocket", Path(name), solver, batch, options)
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
