"""Sorts a method's keyword arguments into options and inputs. An input implies the option that
gives the kernel its port."""

import os
from collections.abc import Container, Hashable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from crocket._bindings.ports import SCENE
from crocket._bindings.rules import rules_of
from crocket._bindings.settings import known_settings

_PLAIN = frozenset((str, bool, int, float, type(None)))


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


def _length_of(algorithm: str, name: str, value: Any) -> int:
    shape = value.shape if _is_array(value) else shape_of(value)
    if len(shape) < 2:
        raise ValueError(
            f"{algorithm}: {name} has the shape {tuple(shape)}, and needs an axis of "
            f"{rules_of(algorithm).lengths[name]} before its last"
        )
    return int(shape[-2])


def asks_for_port(algorithm: str, name: str, value: object) -> bool:
    """Without giving its values, as in margin=True, boxes=11 or random_seed="input"."""
    is_length = name in rules_of(algorithm).lengths and isinstance(value, Integral)
    return is_length or isinstance(value, bool | str | os.PathLike)


def sort_keywords(
    algorithm: str,
    keywords: Mapping[str, Any],
    as_options: Container[str],
    as_inputs: Container[str],
) -> tuple[Hashable, dict[str, Any]]:
    """What decides the kernel, as a key, and the inputs."""
    known, rules = known_settings(algorithm), rules_of(algorithm)
    key: list[object] = [algorithm]
    inputs = {}
    for name, value in keywords.items():
        is_option = name in known and (name not in rules.always_inputs or name in as_options)
        is_option = is_option and name not in as_inputs
        if value is None:
            continue
        if is_option and type(value) in _PLAIN:
            key.append((name, value, type(value)))
        elif is_option and not _is_array(value):
            key.append((name, _frozen(value)))
        else:
            inputs[name] = value
            is_sized = name in rules.lengths
            key.append((name, _length_of(algorithm, name, value)) if is_sized else name)
    return tuple(key), inputs


def _with_item(given: str | Sequence[str], item: str) -> str | Sequence[str]:
    """Unless it is there already, alone or as in ITEM:NAME."""
    items = [given] if isinstance(given, str) else list(given)
    return given if any(str(each).partition(":")[0] == item for each in items) else [*items, item]


def options_of(
    algorithm: str, keywords: Mapping[str, Any], inputs: Mapping[str, Any]
) -> dict[str, Any]:
    known, rules = known_settings(algorithm), rules_of(algorithm)
    options = {n: value for n, value in keywords.items() if n not in inputs and value is not None}
    for name, value in inputs.items():
        if name in rules.needs and keywords.get(rules.needs[name]) is None:
            raise TypeError(f"{algorithm}: {name} needs {rules.needs[name]}")
        for switch in rules.switches.get(name, ()):
            if not options.setdefault(switch, True):
                raise TypeError(f"{algorithm}: {name} cannot go with {switch}=False")
        if name in rules.listed_in:
            option, item = rules.listed_in[name]
            options[option] = _with_item(options.get(option, ()), item)
        if name in rules.lengths:
            options.setdefault(rules.lengths[name], _length_of(algorithm, name, value))
        elif name in known and name != SCENE:
            if not known[name].is_switch and not known[name].may_be_input:
                raise TypeError(f"{algorithm}: the option {name} cannot be an array")
            options[name] = True if known[name].is_switch else "input"
    return options
