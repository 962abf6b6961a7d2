"""The two clocks that every library is timed by. Both give medians, in microseconds."""

import statistics
import time
from collections.abc import Callable
from typing import Any

from .cupti import Recorder, Span

FEWEST_CALLS = 3
ONE_CALL_SUFFICES = 0.05  # Seconds.


def repeat(call: Callable[[], Any], seconds: float, most: int) -> tuple[list[float], Any]:
    """The time of each call, and the last one's output."""
    times: list[float] = []
    total = 0.0
    while True:
        start = time.perf_counter()
        output = call()
        times.append(time.perf_counter() - start)
        total += times[-1]
        enough = len(times) >= FEWEST_CALLS or min(times) > ONE_CALL_SUFFICES
        if len(times) == most or (enough and total > seconds):
            return times, output
        del output  # So that the next call can have its memory.


def call_time(call: Callable[[], Any], seconds: float, most: int) -> tuple[float, Any]:
    times, output = repeat(call, seconds, most)
    return statistics.median(times) * 1e6, output


def kernel_time(recorder: Recorder, call: Callable[[], Any], seconds: float, most: int) -> float:
    with recorder.recording() as spans:
        calls = len(repeat(call, seconds, most)[0])
    if len(spans) < calls or any(end <= start for start, end in spans):
        raise RuntimeError(f"the profiler's {len(spans)} records of {calls} calls are incomplete")
    spans.sort()
    ends = [len(spans) * index // calls for index in range(calls + 1)]
    return statistics.median(busy(spans[ends[i] : ends[i + 1]]) for i in range(calls)) / 1e3


def busy(spans: list[Span]) -> int:
    """Neither the gaps between kernels count, nor twice the time in which two overlap."""
    total = reached = 0
    for start, end in spans:
        total += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return total
