"""Tuning ahead of the first call."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from crocket._bindings.kernel import NativeKernel
from crocket._bindings.library import decoded, ffi, lib, listed
from crocket._bindings.lifetimes import free_retired
from crocket._bindings.ports import SCENE, SCENE_INDEX, Port
from crocket._bindings.structs import new_array, run_options
from crocket._dispatch.implied import with_switch_for_scene
from crocket._dispatch.operands import check_shape, leading_shape
from crocket._jobs import (
    Algorithms,
    as_robot,
    chosen,
    each_job,
    native_of,
    precision_named,
    resolved,
)
from crocket.kernel import Kernel
from crocket.robot import Robot
from crocket.scene import Scene

_EFFORTS = {
    "once": lib.CROCKET_TUNE_ONCE,
    "never": lib.CROCKET_TUNE_NEVER,
    "again": lib.CROCKET_TUNE_AGAIN,
    "everything": lib.CROCKET_TUNE_EVERYTHING,
}

_anywhere = ffi.new("uint32_t *")  # of an address, preparing only asks whether it is null


@dataclass(frozen=True)
class Candidate:
    """One way to run a kernel. The options of these names ask for it; 0 is no budget or cap."""

    tier: str
    formulation: str
    staging: str
    threads: int
    problems: int
    budget: int
    max_registers: int
    verdict: str
    """What became of it."""
    microseconds: float | None
    """For one launch, if it was timed."""


@dataclass(frozen=True)
class Tuning:
    """What `tune` found for one kernel and one batch size."""

    name: str
    """The kernel's."""
    device: str
    """The GPU's name."""
    batch: int
    """At which the candidates were timed."""
    batches: range
    """The sizes that it serves."""
    seconds: float
    """That the tuning took."""
    is_from_cache: bool
    candidates: tuple[Candidate, ...]
    """The winner comes first."""

    def __repr__(self) -> str:
        best = self.candidates[0]
        time = "untimed" if best.microseconds is None else f"{best.microseconds:.2f} µs"
        return f"<{self.name} of {self.batch} on {self.device}: {time} in the {best.tier} tier>"


def tune(
    robot: Robot | str | os.PathLike[str],
    algorithms: Algorithms,
    batch: int | Sequence[int] = 1024,
    *,
    dtype: object = "float32",
    device: int = 0,
    effort: Literal["once", "never", "again", "everything"] = "once",
    seconds: float | None = None,
) -> list[Tuning]:
    """Does now, on a GPU, what the first call would do. It gives a Tuning for each algorithm and
    batch size, and leaves them in the cache.

        crocket.tune(robot, {"rnea": {}, "ik_solve": {"frame": "tool0", "scene": scene}}, [1, 4096])

    Args:
        algorithms: their options are the keywords of Robot's methods, or those of `Robot.kernel`.
            Any input may be among them, by name: its values are what the timing uses in place of
            random ones, and without batch axes it is tuned as shared by all problems.
        device: CUDA's ordinal.
        effort: "once" takes the cache's result if there is one, "never" times nothing, "again"
            replaces the cache's result, and "everything" also prunes no candidate.
        seconds: the budget of each tuning; by default 20.
    """
    robot, precision, mode = (
        as_robot(robot),
        precision_named(dtype),
        chosen("effort", effort, _EFFORTS),
    )
    options = partial(run_options, device, precision, tune=mode, tune_seconds=seconds)
    sizes = np.ravel(batch).tolist()
    if not all(isinstance(size, int) and size > 0 for size in sizes):
        raise ValueError(f"a batch is a positive integer, not {batch!r}")
    jobs = [
        (native_of(robot, name, given), given)
        if isinstance(name, Kernel)
        else resolved(robot, name, _as_for_a_call(name, given))
        for name, given in each_job(algorithms)
    ]
    return [_tune(kernel, inputs, size, options) for kernel, inputs in jobs for size in sizes]


def _as_for_a_call(algorithm: str, keywords: Mapping[str, Any]) -> Mapping[str, Any]:
    if isinstance(path := keywords.get(SCENE), str | os.PathLike):
        keywords = {**keywords, SCENE: Scene.load(path)}
    return with_switch_for_scene(algorithm, keywords)


def _on_host(kernel: NativeKernel, port: Port, value: Any) -> np.ndarray[Any, Any]:
    if isinstance(value, Scene):
        return value._table("float64")
    array = np.array(value.tolist() if hasattr(value, "tolist") else value, np.float64)
    if not array.shape:
        array = np.full(port.shape, array)
    check_shape(port, array.shape, f"{kernel.name}: {port.name}")
    return array


def _tune(
    kernel: NativeKernel, given: Mapping[str, Any], batch: int, options: Callable[..., Any]
) -> Tuning:
    if kernel.has_scene:
        given = {SCENE_INDEX: 0, **given}
    ports = kernel.inputs + kernel.outputs
    buffers = [
        {"data": _anywhere, "problem_stride": port.width, "element_stride": 1, "rows": _anywhere}
        for port in ports
    ]
    samples: list[dict[str, Any]] = [{} for _ in ports]
    for place, port in enumerate(kernel.inputs):
        if port.name in given:
            array = _on_host(kernel, port, given[port.name])
            if not leading_shape(port, array):
                buffers[place]["problem_stride"] = 0
            stored = np.array(array.swapaxes(-1, -2) if port.is_transposed else array, order="C")
            values = ffi.from_buffer("double[]", stored)
            samples[place] = {"values": values, "count": array.size // max(port.width, 1)}
    kernel.lifetime.keep_if_early()
    kernel.lifetime.waits["tuned"] = lambda: None  # so that it is not unloaded during a capture
    free_retired()
    made = ffi.new("crocket_tuning **")
    in_c = new_array("crocket_buffer", buffers)
    lib.crocket_kernel_prepare(kernel.handle, options(samples=samples), batch, in_c, made)

    tuning = made[0]
    info = lib.crocket_tuning_describe(tuning)
    return Tuning(
        name=kernel.name,
        device=decoded(info.device),
        batch=info.batch,
        batches=range(info.least_batch, info.most_batch + 1),
        seconds=info.seconds,
        is_from_cache=info.is_from_cache,
        candidates=tuple(map(_candidate, listed(lib.crocket_tuning_candidate, tuning))),
    )


def _candidate(info: Any) -> Candidate:
    verdict = decoded(lib.crocket_verdict_name(info.verdict))
    return Candidate(
        tier=decoded(lib.crocket_tier_name(info.tier)),
        formulation=decoded(info.formulation),
        staging=decoded(info.staging),
        threads=info.threads,
        problems=info.problems,
        budget=info.budget,
        max_registers=info.max_registers,
        verdict=verdict,
        microseconds=info.microseconds if verdict == "timed" else None,
    )
