"""For torch.compile. Dynamo reads this file, and stops at functions that it may not look into; the
tracing that follows runs them, and records the operator that they call."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from crocket._description import robot_with_key
from crocket._frameworks import choose
from crocket._implied import held_as_rows
from crocket._torch import framework
from crocket.kernel import kernel_with_key
from crocket.scene import Scene, scene_with_key


@torch.compiler.assume_constant_result
def _attribute_for_table(key: str, dtype: torch.dtype, device: torch.device) -> str:
    scene, name = scene_with_key(key), re.sub(r"\W", "_", f"_table_{dtype}_{device}")
    like = torch.empty((), dtype=dtype, device=device)
    setattr(scene, name, scene._home(framework, like).live().table)
    return name


def table_of(scene: Scene, like: Any) -> Any:
    """Read as an attribute, it becomes an input of the graph, which so sees the Scene's changes."""
    return getattr(scene, _attribute_for_table(scene._key, like.dtype, like.device))


def _for_graph(inputs: Sequence[Any], named: Mapping[str, Any]) -> dict[str, Any]:
    plain = {}
    for name, value in named.items():
        if isinstance(value, Scene):
            value._check_index(named.get("scene_index"))
            tensors = [t for t in (*inputs, *named.values()) if isinstance(t, torch.Tensor)]
            like = [tensor for tensor in tensors if tensor.is_floating_point()][0]  # noqa: RUF015
            value = table_of(value, like)
        elif name == "held":
            value = held_as_rows(value, named.get("attach"))
        plain[name] = str(value) if isinstance(value, os.PathLike) else value
    return plain


def _constant(value: Any) -> Any:
    """Dynamo makes a symbol of a number that it has seen change. Reading it undoes that."""
    if isinstance(value, list | tuple):
        return [_constant(item) for item in value]
    if isinstance(value, torch.SymInt):
        return int(value)
    return float(value) if isinstance(value, torch.SymFloat) else value


@torch.compiler.allow_in_graph
def _opaque_call(key: str, algorithm: str, inputs: Sequence[Any], named: dict[str, Any]) -> Any:
    for name in ("random_seed", "scene_index"):  # inputs, so one graph serves every value
        if isinstance(named.get(name), torch.SymInt):
            lead = choose([*inputs, *named.values()])[1]
            named = {**named, name: lead.new_full((), named[name], dtype=torch.int64)}
    inputs, named = _constant(inputs), {name: _constant(value) for name, value in named.items()}
    if algorithm:
        kernel, named = robot_with_key(key)._resolve_call(algorithm, inputs, named)
    return (kernel if algorithm else kernel_with_key(key))._run(inputs, named)


def call_kernel(key: str, inputs: Sequence[Any], named: Mapping[str, Any]) -> Any:
    return _opaque_call(key, "", inputs, _for_graph(inputs, named))


def call_method(key: str, algorithm: str, inputs: Sequence[Any], named: Mapping[str, Any]) -> Any:
    return _opaque_call(key, algorithm, inputs, _for_graph(inputs, named))
