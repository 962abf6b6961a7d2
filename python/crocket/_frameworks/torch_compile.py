"""For torch.compile. Dynamo reads this file, and stops at functions that it may not look into; the
tracing that follows runs them, and records the operator that they call."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from crocket._bindings.kernel import kernel_with_key
from crocket._bindings.ports import HELD, SCENE, SCENE_INDEX
from crocket._bindings.rules import rules_of
from crocket._dispatch.held import grips_of, with_grips
from crocket._dispatch.implied import kernel_for_scene, switch_for_scene
from crocket._dispatch.resolver import resolver_with_key
from crocket._dispatch.scene_state import SceneState, scene_with_key
from crocket._frameworks import choice
from crocket._frameworks.torch import framework, is_autocasting, widened


@torch.compiler.assume_constant_result
def _attribute_for_table(key: str, dtype: torch.dtype, device: torch.device) -> str:
    scene, name = scene_with_key(key), re.sub(r"\W", "_", f"_table_{dtype}_{device}")
    like = torch.empty((), dtype=dtype, device=device)
    setattr(scene, name, scene._home(framework, like).live().table)
    return name


def table_of(scene: SceneState, like: Any) -> Any:
    """Read as an attribute, it becomes an input of the graph, which so sees the Scene's changes."""
    like = widened([like])[0] if is_autocasting(like) else like
    return getattr(scene, _attribute_for_table(scene._key, like.dtype, like.device))


@torch.compiler.assume_constant_result
def _option_for_held(algorithm: str) -> str:
    return rules_of(algorithm).needs.get(HELD, "")


@torch.compiler.assume_constant_result
def _switch_for_scene(algorithm: str, key: str) -> str:
    return switch_for_scene(algorithm, scene_with_key(key))


@torch.compiler.assume_constant_result
def _kernel_for_scene(key: str, scene_key: str) -> str:
    return kernel_for_scene(kernel_with_key(key), scene_with_key(scene_key)).key


def _for_graph(algorithm: str, inputs: Sequence[Any], named: Mapping[str, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    scene = named.get(SCENE)
    is_method = algorithm and isinstance(scene, SceneState)
    if is_method and (switch := _switch_for_scene(algorithm, named[SCENE]._key)):
        plain[switch] = True
    for name, value in named.items():
        if isinstance(value, SceneState):
            value._check_index(named.get(SCENE_INDEX))
            tensors = [t for t in (*inputs, *named.values()) if isinstance(t, torch.Tensor)]
            tensors = widened(tensors) if is_autocasting(tensors[0]) else tensors
            like = [tensor for tensor in tensors if tensor.is_floating_point()][0]  # noqa: RUF015
            value = table_of(value, like)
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
def _opaque_call(
    key: str,
    algorithm: str,
    inputs: Sequence[Any],
    named: dict[str, Any],
    grips: Sequence[Any] = (),
) -> Any:
    """`key` is a robot's, or without an algorithm a kernel's."""
    foldable = rules_of(algorithm or kernel_with_key(key).algorithm).foldable
    for name in (*foldable, SCENE_INDEX):  # inputs, so one graph serves every value
        if isinstance(named.get(name), torch.SymInt):
            lead = choice.choose([*inputs, *named.values()])[1]
            named = {**named, name: lead.new_full((), named[name], dtype=torch.int64)}
    inputs, named = _constant(inputs), {name: _constant(value) for name, value in named.items()}
    if not algorithm:
        return choice.run(kernel_with_key(key), inputs, named)
    keywords = with_grips(_option_for_held(algorithm), named, _constant(grips))
    kernel, named = resolver_with_key(key).for_call(algorithm, inputs, keywords)
    return choice.run(kernel, inputs, named)


def call_kernel(key: str, inputs: Sequence[Any], named: Mapping[str, Any]) -> Any:
    if isinstance(scene := named.get(SCENE), SceneState):
        key = _kernel_for_scene(key, scene._key)
    return _opaque_call(key, "", inputs, _for_graph("", inputs, named))


def call_method(key: str, algorithm: str, inputs: Sequence[Any], named: Mapping[str, Any]) -> Any:
    option = _option_for_held(algorithm) if HELD in named else ""
    grips = grips_of(option, named) if option else []
    named = {**named, HELD: None} if grips else named
    return _opaque_call(key, algorithm, inputs, _for_graph(algorithm, inputs, named), grips)
