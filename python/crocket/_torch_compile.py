"""For torch.compile. Dynamo reads this file, and stops at functions that it may not look into; the
tracing that follows runs them, and records the operator that they call."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from crocket._description import robot_with_key
from crocket.kernel import kernel_with_key
from crocket.scene import Scene, scene_with_key


@torch.compiler.assume_constant_result
def _table(key: str, dtype: torch.dtype, device: torch.device) -> torch.Tensor:
    """The Scene's own tensor, so that the compiled code sees its changes."""
    return scene_with_key(key).table(torch.empty((), dtype=dtype, device=device))


def _for_graph(inputs: Sequence[Any], named: Mapping[str, Any]) -> dict[str, Any]:
    plain = {}
    for name, value in named.items():
        if isinstance(value, Scene):
            value._check_index(named.get("scene_index"))
            tensors = [t for t in (*inputs, *named.values()) if isinstance(t, torch.Tensor)]
            like = [tensor for tensor in tensors if tensor.is_floating_point()][0]  # noqa: RUF015
            value = _table(value._key, like.dtype, like.device)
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
    inputs, named = _constant(inputs), {name: _constant(value) for name, value in named.items()}
    if algorithm:
        kernel, named = robot_with_key(key)._resolve(algorithm, named)
    return (kernel if algorithm else kernel_with_key(key))._run(inputs, named)


def call_kernel(key: str, inputs: Sequence[Any], named: Mapping[str, Any]) -> Any:
    return _opaque_call(key, "", inputs, _for_graph(inputs, named))


def call_method(key: str, algorithm: str, inputs: Sequence[Any], named: Mapping[str, Any]) -> Any:
    return _opaque_call(key, algorithm, inputs, _for_graph(inputs, named))
