"""How `generate` and `tune` name robots, algorithms and precisions."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from crocket._bindings.kernel import NativeKernel
from crocket._bindings.library import lib
from crocket._dispatch.implied import with_implied
from crocket._dispatch.keywords import asks_for_port
from crocket.robot import Robot

Algorithms = str | Sequence[str] | Mapping[str, Mapping[str, Any] | Sequence[Mapping[str, Any]]]
"""A name, several, or each name with its options, or with a list of sets of options."""

LAYOUTS = {"rows": lib.CROCKET_ROWS, "columns": lib.CROCKET_COLUMNS}


def as_robot(robot: Robot | str | os.PathLike[str]) -> Robot:
    return robot if isinstance(robot, Robot) else Robot(robot)


def each_job(algorithms: Algorithms) -> Iterator[tuple[str, Mapping[str, Any]]]:
    if not isinstance(algorithms, Mapping):
        names = [algorithms] if isinstance(algorithms, str) else algorithms
        algorithms = {name: {} for name in names}
    for name, given in algorithms.items():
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


def chosen(option: str, value: str, choices: Mapping[str, Any]) -> Any:
    if value not in choices:
        raise ValueError(f"{option} is one of {', '.join(choices)}, not {value!r}")
    return choices[value]


def precision_named(dtype: object) -> str:
    """From a string, or a dtype of any framework."""
    name = getattr(dtype, "__name__", str(dtype)).removeprefix("torch.")
    chosen("dtype", name, dict.fromkeys(("float32", "float64")))
    return name
