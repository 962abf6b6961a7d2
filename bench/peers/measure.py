"""Finds a library's fastest right way of doing one cell, and times it."""

from collections.abc import Callable
from dataclasses import dataclass

from . import timer
from .adapters.base import Candidate
from .checks import Check, Verdict
from .cupti import Recorder
from .model import Rows

# The seconds and the most calls that each clock may take.
PROBE, FULL = (0.0005, 5), (0.02, 200)


@dataclass(frozen=True)
class Timing:
    candidate: Candidate
    call_us: float
    kernel_us: float | None
    verdict: Verdict

    @property
    def device_us(self) -> float:
        return self.call_us if self.kernel_us is None else self.kernel_us


def fastest(
    candidates: list[Candidate], recorder: Recorder | None, check: Check, rows: Rows
) -> tuple[Timing, Timing]:
    """The winners by kernel time and by call time. A wrong one wins only if all are wrong."""

    def timed(candidate: Candidate, effort: tuple[float, int]) -> Timing:
        candidate.select()
        candidate.call()
        kernel_us = timer.kernel_time(recorder, candidate.call, *effort) if recorder else None
        call_us, output = timer.call_time(candidate.call, *effort)
        verdict = check(candidate.read(output, rows)) if effort is FULL else Verdict()
        return Timing(candidate, call_us, kernel_us, verdict)

    if len(candidates) == 1:
        only = timed(candidates[0], FULL)
        return only, only

    probes, refusal = [], RuntimeError("there is no candidate")
    for candidate in candidates:
        try:
            probes.append(timed(candidate, PROBE))
        except RuntimeError as error:  # Such as a block size that this kernel cannot have.
            refusal = error
    if not probes:
        raise refusal

    finals: dict[str, Timing] = {}

    def winner(clock: Callable[[Timing], float]) -> Timing:
        for probe in sorted(probes, key=clock):
            name = probe.candidate.name
            if name not in finals:
                finals[name] = timed(probe.candidate, FULL)
            if not finals[name].verdict.fault:
                break
        return min(finals.values(), key=lambda final: (bool(final.verdict.fault), clock(final)))

    by_kernel = winner(lambda timing: timing.device_us)
    if not by_kernel.candidate.from_python:
        return by_kernel, by_kernel
    return by_kernel, winner(lambda timing: timing.call_us)
