"""Finds a library's fastest right way of doing one cell, and times it."""

from dataclasses import dataclass

from . import timer
from .adapters.base import Candidate
from .cases import CLOCKS
from .checks import Check, Verdict
from .cupti import Recorder
from .model import Rows

# The seconds and the most calls that each clock may take.
PROBE, FULL = (0.0005, 5), (0.02, 200)


@dataclass(frozen=True)
class Timing:
    candidate: Candidate
    wall_us: float
    kernel_us: float | None
    verdict: Verdict

    def by(self, clock: str) -> float | None:
        if clock == "kernel":
            return self.kernel_us
        return self.wall_us if clock == self.candidate.clock else None


def fastest(
    candidates: list[Candidate], recorder: Recorder | None, check: Check, rows: Rows
) -> dict[str, Timing]:
    """The winner by each clock that has one. A wrong candidate wins only if all are wrong."""

    def timed(candidate: Candidate, effort: tuple[float, int]) -> Timing:
        candidate.select()
        candidate.call()
        kernel_us = timer.kernel_time(recorder, candidate.call, *effort) if recorder else None
        wall_us, output = timer.call_time(candidate.call, *effort)
        verdict = check(candidate.read(output, rows)) if effort is FULL else Verdict()
        return Timing(candidate, wall_us, kernel_us, verdict)

    probes, refusal = {}, RuntimeError("there is no candidate")
    for index, candidate in enumerate(candidates):
        try:
            probes[index] = timed(candidate, PROBE if len(candidates) > 1 else FULL)
        except RuntimeError as error:  # Such as a block size that this kernel cannot have.
            refusal = error
    if not probes:
        raise refusal

    finals = {} if len(candidates) > 1 else probes
    winners = {}
    for clock in CLOCKS:
        ranked = sorted((us, i) for i, probe in probes.items() if (us := probe.by(clock)))
        for place, (_, index) in enumerate(ranked):
            if index not in finals:
                finals[index] = timed(candidates[index], FULL)
            right = not finals[index].verdict.fault
            if right or place == 0:
                winners[clock] = finals[index]
            if right:
                break
    return winners
