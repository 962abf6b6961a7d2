"""Checks a call's values, and makes each an array of the right dtype on one device."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from crocket._constants import holds_tracked
from crocket._frameworks import Framework
from crocket._ports import Port, Shape
from crocket.errors import UnsupportedError
from crocket.obstacles import Obstacle
from crocket.scene import Scene

if TYPE_CHECKING:
    from crocket.kernel import Kernel

PRECISIONS = ("float32", "float64")

NO_OBSTACLES = Scene()


def scene_places(kernel: Kernel, values: Sequence[Any]) -> list[int]:
    """The operands that a Scene supplies, in the order of its arrays."""
    if not kernel._has_scene:
        return []
    index, table = kernel._places["scene_index"], kernel._places["scene"]
    if isinstance(values[table], list | tuple | Obstacle | str | os.PathLike):
        raise TypeError(f"{kernel.name}: scene takes a crocket.Scene, or the table of one")
    if values[table] is not None and not isinstance(values[table], Scene):
        return []
    return [table, table + 1, index] if values[index] is None else [table, table + 1]


def precision_of(framework: Framework, kernel: Kernel, values: Sequence[Any]) -> str:
    found: dict[str, str] = {}
    for port, value in zip(kernel._operands, values, strict=True):
        if port.dtype is None and framework.owns(value) and (dtype := framework.dtype(value)):
            if dtype not in PRECISIONS:
                raise TypeError(f"{kernel.name}: {port.name} is {dtype}, not float32 or float64")
            found.setdefault(dtype, port.name)
    if len(found) > 1:
        clash = ", but ".join(f"{name} is {dtype}" for dtype, name in found.items())
        raise TypeError(f"{kernel.name}: {clash}; give them one dtype")
    return next(iter(found), framework.default_precision())


def _from_numbers(value: object, dtype: str, where: str) -> np.ndarray[Any, Any]:
    if holds_tracked(value):
        raise TypeError(
            f"{where} is a list of arrays, whose gradients would be lost; stack them into one"
        )
    try:
        numbers = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as problem:
        raise TypeError(f"{where} cannot be read as an array: {problem}") from None
    if numbers.dtype.kind not in ("iu" if dtype == "int32" else "iuf"):
        wanted = "integers" if dtype == "int32" else "real numbers"
        raise TypeError(f"{where} must hold {wanted}, not {numbers.dtype}")
    if dtype == "int32" and numbers.size and not -(2**31) <= numbers.min() <= numbers.max() < 2**32:
        raise ValueError(f"{where} does not fit in 32 bits")
    return numbers.astype(dtype)


def as_operand(
    framework: Framework, port: Port, value: Any, dtype: str, lead: Any, where: str
) -> Any:
    """One number serves for all of a port's elements."""
    is_plain = isinstance(value, Real | list | tuple)
    if is_plain or (framework.takes_numpy and isinstance(value, np.ndarray)):
        numbers = _from_numbers(value, dtype, where)
        is_spread = port.shape and not numbers.ndim
        return framework.convert(
            np.broadcast_to(numbers, port.shape) if is_spread else numbers, lead
        )
    if not framework.owns(value):
        kind = f"{type(value).__module__}.{type(value).__name__}".removeprefix("builtins.")
        raise TypeError(f"{where} is a {kind}, where this call takes {framework.name} or numbers")
    if (device := framework.device(value)) != framework.device(lead):
        raise TypeError(f"{where} is on {device}, and an earlier one on {framework.device(lead)}")
    if (given := framework.dtype(value)) != dtype:
        if given and not (dtype == "int32" and "int" in given):
            raise TypeError(f"{where} is {given}, not {'integer' if dtype == 'int32' else dtype}")
        if given in ("int64", "uint64") and port.name == "scene_index":
            value = value.clip(-1 if given == "int64" else 0, 2**31 - 1)  # none may wrap into range
        value = framework.cast(value, dtype)
    return framework.spread(value, port.shape) if port.shape and not value.shape else value


def check_shape(port: Port, shape: Shape, where: str) -> None:
    leading = len(shape) - len(port.shape)
    fits = leading >= 0 if port.is_batched else leading == (port.kind == "table")
    if not fits or tuple(shape[leading:]) != port.shape:
        first = {"input": ["..."], "table": ["rows"]}.get(port.kind, [])
        wanted = ", ".join([*first, *map(str, port.shape)])
        raise ValueError(f"{where} has the shape {tuple(shape)}, and needs ({wanted})")


def conformed(framework: Framework, kernel: Kernel, values: Sequence[Any], lead: Any) -> list[Any]:
    precision = precision_of(framework, kernel, values)
    if places := scene_places(kernel, values):
        scene = NO_OBSTACLES if values[places[0]] is None else values[places[0]]
        scene._check_index(values[kernel._places["scene_index"]])
        is_alike = framework.owns(lead) and framework.dtype(lead) == precision
        like = lead if is_alike else framework.convert(np.zeros((), precision), lead)
        home = scene._home(framework, like)
        arrays = framework.table_for_call(home), home.rows, home.first_index
        supplied = dict(zip(places, arrays, strict=False))
        values = [supplied.get(place, value) for place, value in enumerate(values)]
    operands: list[Any] = []
    for port, value in zip(kernel._operands, values, strict=True):
        if value is None and port.is_row_count:
            value = int(operands[-1].shape[0])
        elif value is None and port.name == "scene_index" and kernel._has_scene:
            value = 0
        elif value is None:
            raise TypeError(f"{kernel.name} needs the input {port.name}")
        where = f"{kernel.name}: {port.name}"
        operands.append(as_operand(framework, port, value, port.dtype or precision, lead, where))
        check_shape(port, operands[-1].shape, where)
    batch_shape(kernel, operands)
    return operands


def leading_shape(port: Port, array: Any) -> Shape:
    return tuple(array.shape[: len(array.shape) - len(port.shape)]) if port.is_batched else ()


def batch_shape(kernel: Kernel, operands: Sequence[Any]) -> Shape:
    """By NumPy's rules of broadcasting. The sizes may be a compiler's symbols."""
    shapes = [leading_shape(*pair) for pair in zip(kernel._operands, operands, strict=True)]
    batch = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for axis, size in enumerate(shape, len(batch) - len(shape)):
            if batch[axis] == 1:
                batch[axis] = size
            elif size != 1 and size != batch[axis]:
                pairs = zip(kernel._operands, shapes, strict=True)
                given = ", ".join(f"{port.name} {shape}" for port, shape in pairs if shape)
                raise ValueError(f"{kernel.name}: the batch shapes do not broadcast: {given}")
    return tuple(batch)


def with_mapped_axis_first(
    kernel: Kernel,
    operands: Sequence[Any],
    axes: Sequence[int | None],
    move_axis: Callable[[Any, int, int], Any],
) -> list[Any]:
    """For vmap: its axis becomes the first of the batch, and operands that lack it broadcast."""
    triples = list(zip(kernel._operands, operands, axes, strict=True))
    ranks = [len(leading_shape(port, array)) - (axis is not None) for port, array, axis in triples]
    mapped = []
    for (port, array, axis), rank in zip(triples, ranks, strict=True):
        if axis is not None and not port.is_batched:
            hint = "; stack the scenes, and map over scene_index" if port.name == "scene" else ""
            raise UnsupportedError(f"{kernel.name}: vmap cannot map over {port.name}{hint}")
        padding = (slice(None), *[None] * (max(ranks) - rank))
        mapped.append(array if axis is None else move_axis(array, axis, 0)[padding])
    return mapped
