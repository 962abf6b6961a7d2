#!/usr/bin/env python3
"""Time crocket-gen on the given robots, and on RNEA for chains of growing length."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

REPEATS = 7
CHAIN_LENGTHS = (25, 50, 100, 175, 250)


def chain(joints: int) -> str:
    parts = ['<robot name="chain"><link name="l0"/>']
    for j in range(1, joints + 1):
        parts.append(
            f'<link name="l{j}"><inertial><origin xyz=".1 .02 .03"/><mass value="1"/>'
            '<inertia ixx=".01" ixy="0" ixz="0" iyy=".02" iyz="0" izz=".02"/></inertial></link>'
            f'<joint name="j{j}" type="continuous"><parent link="l{j - 1}"/><child link="l{j}"/>'
            f'<origin xyz=".3 0 0"/><axis xyz="0 {j % 2} {1 - j % 2}"/></joint>'
        )
    return "\n".join([*parts, "</robot>"])


def median_milliseconds(command: list[str]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def peak_megabytes(command: list[str]) -> float:
    """Measured by GNU time: a child of this process would start at Python's own size."""
    done = subprocess.run(["time", "-f", "%M", *command], check=True, capture_output=True)
    return int(done.stderr.split()[-1]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robots", nargs="*", type=Path)
    parser.add_argument("--crocket-gen", default="build/crocket-gen")
    args = parser.parse_args()

    def report(label: str, *words: str) -> None:
        command = [args.crocket_gen, *words, "-o", os.devnull]
        print(
            f"{label:28} {median_milliseconds(command):8.1f} ms {peak_megabytes(command):6.0f} MB"
        )

    for robot in args.robots:
        report(robot.name, str(robot))
    with tempfile.TemporaryDirectory() as folder:
        for joints in CHAIN_LENGTHS:
            path = Path(folder) / "chain.urdf"
            path.write_text(chain(joints))
            report(f"rnea, {joints} joints", str(path), "--alg", "rnea")


if __name__ == "__main__":
    main()
