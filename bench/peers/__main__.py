"""Time crocket and its peers, check their results, and report them.

With --data it measures, and adds to the results file. With --docs it reports that file, which
needs neither a GPU nor the peers. The peers' pinned versions need Python 3.12 and CUDA 13:

    pip install . -r bench/peers/requirements.txt
    python -m bench.peers --data DATA --out bench/peers/results.json --docs docs

A whole run takes several hours of processor time, nearly all of it in the peers' compilers.
docs/performance.md says where the robots come from. The folder DATA holds:

    robots/NAME.urdf           panda, baxter, g1 and go2; for collisions also baxter_spherized
    robots/NAME.srdf           the pairs that self collision leaves out, for panda and baxter
    workloads/NAME.boxes.json  a scene of boxes, for the same two
    workloads/NAME.ik.json     {"target": [[qw, qx, qy, qz, x, y, z], ...]}, for all but go2

GRiD needs nvcc. For VAMP, unpack the source distribution of vamp-planner 0.6.4, name its folder in
VAMP_SOURCE, and install the headers of Eigen and pdqsort. VAMP_ARCH replaces -march=native.
"""

import argparse
import math
import signal
import sys
import time
from collections import Counter
from pathlib import Path

from . import hardware
from .cases import BATCHES, ROBOTS, WORK
from .jobs import Selection, narrowed, plan, tuning_jobs
from .libraries import LIBRARIES
from .results import Results
from .scheduler import Scheduler, Setup
from .standings import Limits
from .tables import write_page


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m bench.peers",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--out", type=Path, required=True, help="the results file")

    add = parser.add_argument_group("measuring").add_argument
    add("--data", type=Path, help="the folder that holds robots/ and workloads/")
    add("--peers", nargs="+", choices=LIBRARIES, default=list(LIBRARIES))
    add("--robots", nargs="+", choices=ROBOTS, default=list(ROBOTS))
    add("--work", nargs="+", choices=WORK, default=list(WORK))
    add("--batches", nargs="+", type=int, default=list(BATCHES), metavar="N")
    add("--every-batch", action="store_true", help="even where each costs a long compilation")
    add("--resume", action="store_true", help="leave out the cells that the file has times for")
    add("--cpu-for-gpu", action="store_true", help="without a GPU, test the adapters on the CPU")
    add("--seconds", type=float, default=math.inf, help="the budget of the whole run")
    add("--job-seconds", type=float, default=1800, help="the budget of one worker's compiling")
    add("--tune-seconds", type=float, default=60, help="crocket's budget for one tuning")
    add("--processes", type=int, default=hardware.cores(), help="how many workers compile at once")

    add = parser.add_argument_group("reporting").add_argument
    add("--docs", type=Path, help="the folder of performance.md and peers.svg")
    add("--launch", type=float, default=0.57, help="an empty kernel, in µs (%(default)s)")
    add("--bandwidth", type=float, default=4.2e12, help="in bytes a second (%(default)g)")
    add("--peak", type=float, default=31.4e12, help="in multiply-adds a second (%(default)g)")

    args = parser.parse_args()
    if not (args.data or args.docs):
        parser.error("give --data to measure, or --docs to report")
    if args.data and not (args.data / "robots").is_dir():
        parser.error(f"{args.data} has no folder robots")
    if not args.data and not args.out.is_file():
        parser.error(f"there are no results in {args.out}")
    if min(*args.batches, args.processes) < 1:
        parser.error("--batches and --processes must be positive")
    return args


def measure(args: argparse.Namespace, results: Results) -> bool:
    """Whether crocket gave right answers throughout."""
    gpu, deadline = hardware.gpu_name(), time.monotonic() + args.seconds
    chosen = Selection(
        args.peers,
        args.robots,
        args.work,
        args.batches,
        args.every_batch,
        args.resume,
        args.cpu_for_gpu,
    )
    jobs = plan(chosen, bool(gpu), results)
    results.save(args.out)
    setup = Setup(args.data, args.out, gpu, deadline, args.job_seconds, args.tune_seconds)
    scheduler = Scheduler(setup, results)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that the workers are ended too.
    scheduler.run(tuning_jobs(jobs) if gpu else [], args.processes)
    scheduler.run([job for job in jobs if not job.suits_bulky_company], args.processes)
    scheduler.run([job for job in jobs if job.suits_bulky_company], args.processes)

    # A peer may have failed only because another worker held the GPU's memory, so it goes alone.
    keys = [key for job in jobs for key in job.cells()]
    failed = {key for key in keys if results.cells[key].status == "failed"} - scheduler.overdue
    scheduler.run(narrowed([job for job in jobs if not LIBRARIES[job.library].ours], failed), 1)

    cells = [results.cells[key] for key in keys]
    counts = Counter(cell.status for cell in cells)
    scheduler.log(", ".join(f"{n} {status}" for status, n in counts.items()) or "nothing to do")
    ours = [cell for cell in cells if LIBRARIES[cell.library].ours]
    return not any(cell.status in ("wrong", "failed") for cell in ours)


def main() -> int:
    args = arguments()
    results = Results.load(args.out) if args.out.exists() else Results()
    passed = measure(args, results) if args.data else True
    if args.docs:
        from .plots import write_plot  # Only this needs matplotlib.

        limits = Limits(args.launch, args.bandwidth, args.peak)
        args.docs.mkdir(parents=True, exist_ok=True)
        write_page(args.docs / "performance.md", results)
        write_plot(args.docs / "peers.svg", results, limits)
    return 0 if passed else 1


if __name__ == "__main__":
    raise SystemExit(main())
