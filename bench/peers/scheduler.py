"""Runs many workers at once, and suspends all the others while one of them is timed.

Compiling takes most of a run, so it uses every core. Yet each timing has the machine to itself.
"""

import json
import os
import selectors
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from . import hardware
from .jobs import Job
from .libraries import LIBRARIES
from .results import Cell, Key, Results

LONGEST_TURN = 60.0  # Seconds.
MOST_BULKY = 3
ENVIRONMENT = {
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    "TORCHINDUCTOR_COMPILE_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONWARNINGS": "ignore",
}


@dataclass(frozen=True)
class Setup:
    data: Path
    out: Path
    gpu: str
    deadline: float  # By time.monotonic.
    job_seconds: float
    tune_seconds: float


@dataclass(eq=False)
class Running:
    job: Job
    process: "subprocess.Popen[bytes]"
    owed: set[Key]
    unread: bytes = b""
    free_seconds: float = 0.0  # In which it was neither suspended nor waiting.
    timed_seconds: float = 0.0
    killed_for: str = ""
    waiting: bool = False

    def signal(self, number: int) -> None:
        """The worker leads a process group, which holds its compilers too."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self, reason: str) -> None:
        self.killed_for = reason
        self.signal(signal.SIGKILL)


class Scheduler:
    def __init__(self, setup: Setup, results: Results) -> None:
        self.setup, self.results = setup, results
        self.selector = selectors.DefaultSelector()
        self.running: list[Running] = []
        self.turn: Running | None = None
        self.overdue: set[Key] = set()  # The cells of workers that were killed as too slow.
        self.started = self.turn_started = time.monotonic()

    def run(self, jobs: list[Job], processes: int) -> None:
        pending, last = list(jobs), time.monotonic()
        try:
            while (pending or self.running) and last < self.setup.deadline:
                for job in list(pending):
                    if self.has_room(job, processes):
                        pending.remove(job)
                        self.start(job)
                self.grant_turn()
                events = self.selector.select(timeout=0.5)
                now = time.monotonic()
                self.count(now - last)
                last = now
                for key, _ in events:
                    self.receive(key.data, os.read(key.fd, 1 << 16))
        finally:
            for worker in self.running:
                worker.signal(signal.SIGKILL)
                self.log(f"{worker.job} was cut off after {worker.free_seconds:.0f} s")
            self.running.clear()
            self.results.save(self.setup.out)

    def has_room(self, job: Job, processes: int) -> bool:
        is_crowded = sum(worker.job.is_bulky for worker in self.running) >= MOST_BULKY
        return not self.turn and len(self.running) < processes and not (job.is_bulky and is_crowded)

    def start(self, job: Job) -> None:
        order = {"job": asdict(job), "data": str(self.setup.data), "has_gpu": bool(self.setup.gpu)}
        process = subprocess.Popen(
            [sys.executable, "-m", f"{__package__}.worker", json.dumps(order)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=ENVIRONMENT | dict(os.environ) | {"CROCKET_TUNE": f"{self.setup.tune_seconds:g}"},
            process_group=0,
        )
        worker = Running(job, process, set() if job.tune_only else set(job.cells()))
        assert process.stdout
        self.selector.register(process.stdout, selectors.EVENT_READ, worker)
        self.running.append(worker)

    def grant_turn(self) -> None:
        worker = next((worker for worker in self.running if worker.waiting), None)
        # One that owes nothing is about to end, and may still hold much of the GPU's memory.
        if self.turn or not worker or not all(other.owed for other in self.running):
            return
        for other in self.running:
            if other is not worker:
                other.signal(signal.SIGSTOP)
        self.turn, self.turn_started, worker.waiting = worker, time.monotonic(), False
        assert worker.process.stdin
        with suppress(BrokenPipeError):
            worker.process.stdin.write(b"\n")

    def end_turn(self) -> None:
        self.turn = None
        for worker in self.running:
            worker.signal(signal.SIGCONT)
        self.results.save(self.setup.out)

    def count(self, seconds: float) -> None:
        if self.turn:
            self.turn.timed_seconds += seconds
            if time.monotonic() - self.turn_started > LONGEST_TURN:
                self.turn.kill(f"its timing took over {LONGEST_TURN:.0f} s")
            return
        for worker in self.running:
            worker.free_seconds += 0 if worker.waiting else seconds
            if worker.free_seconds > self.setup.job_seconds:
                worker.kill(f"it compiled for over {self.setup.job_seconds:.0f} s")

    def receive(self, worker: Running, received: bytes) -> None:
        if not received:
            self.finish(worker)
            return
        *lines, worker.unread = (worker.unread + received).split(b"\n")
        for line in lines:
            kind, _, text = line.decode().partition(" ")
            if kind == "turn":
                worker.waiting = True
            elif kind == "done":
                self.end_turn()
            elif kind == "version":
                on_gpu = self.setup.gpu and LIBRARIES[worker.job.library].gpu
                processor = self.setup.gpu if on_gpu else hardware.cpu_name()
                self.results.describe(worker.job.library, text, processor)
            elif kind == "cell":
                cell = Cell(**json.loads(text))
                worker.owed.discard(cell.key)
                self.results.add(cell)
                if cell.status in ("wrong", "failed"):
                    self.log(f"{' '.join(map(str, cell.key))}: {cell.status}: {cell.reason}")

    def finish(self, worker: Running) -> None:
        assert worker.process.stdin and worker.process.stdout
        self.selector.unregister(worker.process.stdout)
        worker.signal(signal.SIGKILL)  # Any compiler that it has left behind.
        status = worker.process.wait()
        worker.process.stdin.close()
        worker.process.stdout.close()
        self.running.remove(worker)
        reason = worker.killed_for or f"its process ended with status {status}"
        for key in worker.owed:
            self.results.add(Cell(*key, "failed", reason))
        if worker.killed_for:
            self.overdue |= worker.owed
        if worker is self.turn:
            self.end_turn()
        spent = f"{worker.free_seconds:.1f} s preparing, {worker.timed_seconds:.1f} s timed"
        self.log(f"{worker.job}: {spent}" + (f"; {reason}" if status else ""))

    def log(self, text: str) -> None:
        print(f"[{time.monotonic() - self.started:4.0f} s] {text}", file=sys.stderr, flush=True)
