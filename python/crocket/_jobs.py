"""How `generate` and `tune` name robots, algorithms and precisions."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from crocket._bindings.kernel import NativeKernel
from crocket._bindings.library import lib
from crocket._dispatch.implied import with_implied
from crocket._dispatch.keywords import asks_for_port
from crocket.kernel import Kernel
from crocket.robot import Robot

Algorithm = str | Kernel
Algorithms = (
    Algorithm | Sequence[Algorithm] | Mapping[Any, Mapping[str, Any] | Sequence[Mapping[str, Any]]]
)
"""A name or a Kernel, several, or each with its options, or with a list of sets of options."""

LAYOUTS = {"rows": lib.CROCKET_ROWS, "columns": lib.CROCKET_COLUMNS}


def as_robot(robot: Robot | str | os.PathLike[str]) -> Robot:
    return robot if isinstance(robot, Robot) else Robot(robot)


def each_job(algorithms: Algorithms) -> Iterator[tuple[Algorithm, Mapping[str, Any]]]:
    if not isinstance(algorithms, Mapping):
        names = [algorithms] if isinstance(algorithms, str) or callable(algorithms) else algorithms
        algorithms = {name: {} for name in names}
    for name, given in algorithms.items():
        if not isinstance(name, Algorithm):
            raise TypeError(
                f"{name!r} is no algorithm's name and no Kernel; "
                "a traced function gives its Kernel with .kernel(robot, *examples)"
            )
        for options in given if isinstance(given, list | tuple) else [given]:
            if not isinstance(options, Mapping):
                raise TypeError(f"the options of {name} must be a dict, not {options!r}")
            yield name, options


def resolved(
    robot: Robot, algorithm: str, keywords: Mapping[str, Any], *folded: str
) -> tuple[NativeKernel, Mapping[str, Any]]:
    """The kernel and the inputs, from the keywords of a method or the options of a command."""
    keywords = with_implied(algorithm, (), keywords)
    ports = [name for name, value in keywords.items() if asks_for_port(algorithm, name, value)]
    return robot._resolver.for_keywords(algorithm, keywords, (*ports, *folded))


def native_of(robot: Robot, kernel: Kernel, inputs: Mapping[str, Any]) -> NativeKernel:
    """A Kernel has its options already, so only inputs can go with it."""
    if kernel._native.model.key != robot._model.key:
        raise ValueError(f"the kernel {kernel.name} was made for another robot")
    kernel._native.in_order((), inputs)
    return kernel._native


def chosen(option: str, value: str, choices: Mapping[str, Any]) -> Any:
    if value not in choices:
        raise ValueError(f"{option} is one of {', '.join(choices)}, not {value!r}")
    return choices[value]


def precision_named(dtype: object) -> str:
    """From a string, or a dtype of any framework."""
    name = getattr(dtype, "__name__", str(dtype)).removeprefix("torch.")
    chosen("dtype", name, dict.fromkeys(("float32", "float64")))
    return name
