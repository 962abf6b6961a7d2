"""Runs one job. It compiles at will, but times only in a turn that the scheduler has granted.

Its messages are lines on standard output: `turn`, `done`, `version TEXT` and `cell JSON`.
"""

import importlib
import json
import os
import sys
import traceback
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from . import problems
from .adapters.base import Adapter, Candidate, Unavailable
from .cases import CLOSED_FORM, LARGE_BATCH
from .checks import Check, check_for
from .cupti import Recorder
from .jobs import Job
from .libraries import LIBRARIES
from .measure import fastest
from .model import Model
from .results import Cell

COSTLY_CALL_US, SLOWEST_CALL_US = 2e4, 1e6
# From here on a call's time grows with the batch, so that the next one's can be foreseen.
STEADY_BATCH = 1024


@dataclass(frozen=True)
class Prepared:
    candidates: list[Candidate]
    check: Check


class Worker:
    def __init__(self, job: Job, data: Path, has_gpu: bool) -> None:
        self.job, self.data, self.library = job, data, LIBRARIES[job.library]
        self.on_gpu = has_gpu and self.library.gpu
        self.adapter = cache(self._adapter)
        # Copies count only against crocket, which errs in the peers' favour.
        self.recorder = cache(lambda: Recorder(with_copies=self.library.ours))
        # Libraries print to standard output too, so the messages get it to themselves.
        self.messages = os.fdopen(os.dup(sys.stdout.fileno()), "w")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def send(self, *words: str) -> None:
        print(*words, file=self.messages, flush=True)

    def _adapter(self, spheres: bool) -> Adapter:
        module = importlib.import_module(f".adapters.{self.library.adapter}", __package__)
        adapter: Adapter = module.Runner(Model(self.data, self.job.robot, spheres), self.on_gpu)
        self.send("version", adapter.version(self.library.package))
        return adapter

    def run(self, work: str, batches: list[int]) -> None:
        ready = {}
        for batch in batches:
            try:
                ready[batch] = self.prepare(work, batch)
            except Exception as error:
                self.report_failure(work, batch, error)
        if not ready or self.job.tune_only:
            return

        self.send("turn")
        if not sys.stdin.readline():
            raise SystemExit("the scheduler has gone")
        history: list[tuple[int, float]] = []
        winners: set[str] = set()
        for batch in list(ready):
            try:
                self.send(
                    "cell", self.time(work, batch, ready.pop(batch), history, winners).as_json()
                )
            except Exception as error:
                self.report_failure(work, batch, error)
        self.adapter(work == "collision").release()
        self.send("done")

    def prepare(self, work: str, batch: int) -> Prepared:
        adapter = self.adapter(work == "collision")
        inputs, rows = problems.draw(adapter.model, work, batch), problems.rows_to_check(batch)
        checked = {name: values[rows] for name, values in inputs.items()}
        return Prepared(adapter.candidates(work, inputs), check_for(adapter.model, work, checked))

    def time(
        self,
        work: str,
        batch: int,
        prepared: Prepared,
        history: list[tuple[int, float]],
        winners: set[str],
    ) -> Cell:
        """`history` and `winners` carry what the smaller batches have shown."""
        key = self.job.library, self.job.robot, work, batch
        if foreseen_us(history, batch) > SLOWEST_CALL_US:
            return Cell(*key, "skipped", "by the smaller batches, a call would take over a second")

        # Past a batch that fills the processor or takes long, only its winners are tried.
        candidates = [one for one in prepared.candidates if one.name in winners]
        recorder = self.recorder() if self.on_gpu else None
        rows = problems.rows_to_check(batch)
        best = fastest(candidates or prepared.candidates, recorder, prepared.check, rows)
        times = {clock: timing.by(clock) for clock, timing in best.items()}
        first = next(iter(best.values()))
        history.append((batch, first.wall_us))
        if batch >= LARGE_BATCH or first.wall_us > COSTLY_CALL_US:
            winners.update(timing.candidate.name for timing in best.values())

        fault = max(timing.verdict.fault for timing in best.values())
        cost = self.adapter(False).cost(work) if work in CLOSED_FORM else None
        return Cell(
            *key,
            "wrong" if fault else "ok",
            fault,
            kernel_us=times.get("kernel"),
            call_us=times.get("call"),
            graph_us=times.get("graph"),
            setting=first.candidate.name,
            error=first.verdict.error,
            solved=first.verdict.solved,
            port_bytes=cost[0] if cost else None,
            operations=cost[1] if cost else None,
        )

    def report_failure(self, work: str, batch: int, error: Exception) -> None:
        key = self.job.library, self.job.robot, work, batch
        if isinstance(error, Unavailable):
            cell = Cell(*key, "skipped", str(error))
        else:
            traceback.print_exception(error)
            text = str(error).partition("\n")[0]
            exhausted = "RESOURCE_EXHAUSTED" in text or "out of memory" in text.lower()
            reason = "out of memory" if exhausted else f"{type(error).__name__}: {text[:160]}"
            cell = Cell(*key, "failed", reason)
        if not self.job.tune_only:
            self.send("cell", cell.as_json())


def foreseen_us(history: list[tuple[int, float]], batch: int) -> float:
    if not history or history[-1][0] < STEADY_BATCH:
        return 0
    (small, small_us), (large, large_us) = [(0, 0.0), *history][-2:]
    return large_us + (large_us - small_us) / (large - small) * (batch - large)


def main() -> None:
    order = json.loads(sys.argv[1])
    job = Job(**order["job"])
    worker = Worker(job, Path(order["data"]), order["has_gpu"])
    for work, batches in job.batches.items():
        worker.run(work, batches)
    sys.stdout.flush()
    os._exit(0)  # The frameworks take seconds to shut down.


if __name__ == "__main__":
    main()
