"""Sorts a method's keyword arguments into options and inputs. An input implies the option that
gives the kernel its port."""

import os
from collections.abc import Container, Hashable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from crocket._settings import known_settings

_PLAIN = frozenset((str, bool, int, float, type(None)))

# Inputs even as Python numbers. Every keyword that is no option is one too.
_ALWAYS_INPUTS = frozenset(
    ("scene", "margin", "resolution", "random_seed", "attached", "held", "boxes")
)

# The switches that an input turns on, if the algorithm has them.
_SWITCHES = {
    "scene": ("collision_free", "contact"),
    "q_start": ("start",),
    **dict.fromkeys(("q_target", "kp", "kd"), ("pd",)),
}

# The options that are the length of an input's last axis but one.
_LENGTHS = {"boxes": "boxes", "attached": "attached", "held": "held", "tau": "steps"}

# The options that an input needs, and cannot imply.
NEEDS = {
    "f_ext": "force_frame",
    "inertias": "inertia_link",
    "may_touch": "touch",
    "attached": "attach",
    "held": "attach",
    "scene_index": "scene",
}


def _frozen(value: Any) -> object:
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    if _is_array(value) or not isinstance(value, Hashable):
        return None  # no kernel has it, and making one says why
    return value if isinstance(value, np.generic | os.PathLike) else (type(value), value)


def _is_array(value: object) -> bool:
    return hasattr(value, "shape") and not isinstance(value, np.generic)


def shape_of(value: Any) -> tuple[int, ...]:
    """Of lists, by their first items: converting them checks the rest."""
    if isinstance(value, list | tuple):
        return (len(value), *shape_of(value[0])) if value else (0,)
    return tuple(getattr(value, "shape", ()))


def length_of(algorithm: str, name: str, value: Any) -> int:
    shape = value.shape if _is_array(value) else shape_of(value)
    if len(shape) < 2:
        raise ValueError(
            f"{algorithm}: {name} has the shape {tuple(shape)}, and needs an axis of "
            f"{_LENGTHS[name]} before its last"
        )
    return int(shape[-2])


def asks_for_port(name: str, value: object) -> bool:
    """Without giving its values, as in margin=True, boxes=11 or random_seed="input"."""
    is_length = name in _LENGTHS and isinstance(value, Integral)
    return is_length or isinstance(value, bool | str | os.PathLike)


def sort(
    algorithm: str,
    keywords: Mapping[str, Any],
    as_options: Container[str],
    as_inputs: Container[str],
) -> tuple[Hashable, dict[str, Any]]:
    """What decides the kernel, as a key, and the inputs."""
    known = known_settings(algorithm)
    key: list[object] = [algorithm]
    inputs = {}
    for name, value in keywords.items():
        is_option = name in known and (name not in _ALWAYS_INPUTS or name in as_options)
        is_option = is_option and name not in as_inputs
        if value is None:
            continue
        if is_option and type(value) in _PLAIN:
            key.append((name, value, type(value)))
        elif is_option and not _is_array(value):
            key.append((name, _frozen(value)))
        else:
            inputs[name] = value
            is_sized = name in _LENGTHS and _LENGTHS[name] in known
            key.append((name, length_of(algorithm, name, value)) if is_sized else name)
    return tuple(key), inputs


def options_of(
    algorithm: str, keywords: Mapping[str, Any], inputs: Mapping[str, Any]
) -> dict[str, Any]:
    known = known_settings(algorithm)
    options = {n: value for n, value in keywords.items() if n not in inputs and value is not None}
    for name, value in inputs.items():
        if name in NEEDS and NEEDS[name] in known and keywords.get(NEEDS[name]) is None:
            raise TypeError(f"{algorithm}: {name} needs {NEEDS[name]}")
        for switch in known.keys() & _SWITCHES.get(name, ()):
            if not options.setdefault(switch, True):
                raise TypeError(f"{algorithm}: {name} cannot go with {switch}=False")
        if _LENGTHS.get(name) in known:
            options[_LENGTHS[name]] = length_of(algorithm, name, value)
        elif name in known and name != "scene":
            form = known[name].value_name
            if form and b"input" not in form:
                raise TypeError(f"{algorithm}: the option {name} cannot be an array")
            options[name] = "input" if form else True
    return options
