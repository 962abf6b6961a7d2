"""Checks a call's values, and makes each an array of the right dtype on one device."""

import os
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from crocket._bindings.kernel import NativeKernel
from crocket._bindings.library import lib
from crocket._bindings.ports import SCENE, SCENE_INDEX, Port, Shape
from crocket._constants import holds_tracked
from crocket._dispatch.arrays import PRECISIONS, Arrays
from crocket._dispatch.scene_state import NO_OBSTACLES, SceneState
from crocket._dispatch.scene_tables import Home
from crocket.errors import BadUsageError, UnsupportedError
from crocket.obstacles import Obstacle


def scene_places(kernel: NativeKernel, values: Sequence[Any]) -> list[int]:
    """The operands that a Scene supplies, in the order of its arrays."""
    if not kernel.has_scene:
        return []
    index, table = kernel.places[SCENE_INDEX], kernel.places[SCENE]
    if isinstance(values[table], list | tuple | Obstacle | str | os.PathLike):
        raise TypeError(f"{kernel.name}: scene takes a crocket.Scene, or the table of one")
    if values[table] is not None and not isinstance(values[table], SceneState):
        return []
    return [table, table + 1, index] if values[index] is None else [table, table + 1]


def check_scene(kernel: NativeKernel, scene: SceneState, index: object) -> None:
    scene._check_index(index)
    if kernel.excludes_assets and scene._has_room_for_assets():
        raise BadUsageError(
            f"{kernel.name} was made with primitives_only, "
            "but this Scene has room for meshes, clouds or grids"
        )


def precision_of(arrays: Arrays, kernel: NativeKernel, values: Sequence[Any]) -> str:
    found: dict[str, str] = {}
    for port, value in zip(kernel.operands, values, strict=True):
        if port.dtype is None and arrays.owns(value) and (dtype := arrays.dtype(value)):
            if dtype not in PRECISIONS:
                raise TypeError(f"{kernel.name}: {port.name} is {dtype}, not float32 or float64")
            found.setdefault(dtype, port.name)
    if len(found) > 1:
        clash = ", but ".join(f"{name} is {dtype}" for dtype, name in found.items())
        raise TypeError(f"{kernel.name}: {clash}; give them one dtype")
    return next(iter(found), arrays.default_precision())


def _from_numbers(value: object, dtype: str, where: str) -> np.ndarray[Any, Any]:
    if holds_tracked(value):
        raise TypeError(
            f"{where} is a list of arrays, whose gradients would be lost; stack them into one"
        )
    try:
        numbers = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as problem:
        raise TypeError(f"{where} cannot be read as an array: {problem}") from None
    if numbers.dtype.kind not in ("iub" if dtype == "int32" else "iuf"):
        wanted = "integers" if dtype == "int32" else "real numbers"
        raise TypeError(f"{where} must hold {wanted}, not {numbers.dtype}")
    if dtype == "int32" and numbers.size and not -(2**31) <= numbers.min() <= numbers.max() < 2**32:
        raise ValueError(f"{where} does not fit in 32 bits")
    return numbers.astype(dtype)


def as_operand(arrays: Arrays, port: Port, value: Any, dtype: str, lead: Any, where: str) -> Any:
    """One number serves for all of a port's elements."""
    is_plain = isinstance(value, Real | list | tuple)
    if is_plain or (arrays.takes_numpy and isinstance(value, np.ndarray)):
        numbers = _from_numbers(value, dtype, where)
        is_spread = port.shape and not numbers.ndim
        return arrays.convert(np.broadcast_to(numbers, port.shape) if is_spread else numbers, lead)
    if not arrays.owns(value):
        kind = f"{type(value).__module__}.{type(value).__name__}".removeprefix("builtins.")
        raise TypeError(f"{where} is a {kind}, where this call takes {arrays.name} or numbers")
    if (device := arrays.device(value)) != arrays.device(lead):
        raise TypeError(f"{where} is on {device}, and an earlier one on {arrays.device(lead)}")
    if (given := arrays.dtype(value)) != dtype:
        if given and not (dtype == "int32" and ("int" in given or given == "bool")):
            raise TypeError(f"{where} is {given}, not {'integer' if dtype == 'int32' else dtype}")
        if given in ("int64", "uint64") and port.role == lib.CROCKET_ROLE_SCENE_INDEX:
            value = value.clip(-1 if given == "int64" else 0, 2**31 - 1)  # none may wrap into range
        value = arrays.cast(value, dtype)
    return arrays.spread(value, port.shape) if port.shape and not value.shape else value


def check_shape(port: Port, shape: Shape, where: str) -> None:
    leading = len(shape) - len(port.shape)
    fits = leading >= 0 if port.is_batched else leading == (port.kind == "table")
    if not fits or tuple(shape[leading:]) != port.shape:
        first = {"input": ["..."], "table": ["rows"]}.get(port.kind, [])
        wanted = ", ".join([*first, *map(str, port.shape)])
        raise ValueError(f"{where} has the shape {tuple(shape)}, and needs ({wanted})")


def conformed(
    arrays: Arrays,
    kernel: NativeKernel,
    values: Sequence[Any],
    lead: Any,
    table_of: Callable[[Home], Any] = Home.table,
) -> list[Any]:
    """The operands. `table_of` gives the array that stands for a Scene."""
    precision = precision_of(arrays, kernel, values)
    if places := scene_places(kernel, values):
        scene = NO_OBSTACLES if values[places[0]] is None else values[places[0]]
        check_scene(kernel, scene, values[kernel.places[SCENE_INDEX]])
        is_alike = arrays.owns(lead) and arrays.dtype(lead) == precision
        like = lead if is_alike else arrays.convert(np.zeros((), precision), lead)
        home = scene._home(arrays, like)
        supplied = dict(zip(places, (table_of(home), home.rows, home.first_index), strict=False))
        values = [supplied.get(place, value) for place, value in enumerate(values)]
    operands: list[Any] = []
    for port, value in zip(kernel.operands, values, strict=True):
        if value is None and port.is_row_count:
            value = int(operands[-1].shape[0])
        elif value is None and port.name == SCENE_INDEX and kernel.has_scene:
            value = 0
        elif value is None:
            raise TypeError(f"{kernel.name} needs the input {port.name}")
        where = f"{kernel.name}: {port.name}"
        operands.append(as_operand(arrays, port, value, port.dtype or precision, lead, where))
        check_shape(port, operands[-1].shape, where)
    batch_shape(kernel, operands)
    return operands


def leading_shape(port: Port, array: Any) -> Shape:
    return tuple(array.shape[: len(array.shape) - len(port.shape)]) if port.is_batched else ()


def batch_shape(kernel: NativeKernel, operands: Sequence[Any]) -> Shape:
    """By NumPy's rules of broadcasting. The sizes may be a compiler's symbols."""
    shapes = [leading_shape(*pair) for pair in zip(kernel.operands, operands, strict=True)]
    batch = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for axis, size in enumerate(shape, len(batch) - len(shape)):
            if batch[axis] == 1:
                batch[axis] = size
            elif size != 1 and size != batch[axis]:
                pairs = zip(kernel.operands, shapes, strict=True)
                given = ", ".join(f"{port.name} {shape}" for port, shape in pairs if shape)
                raise ValueError(f"{kernel.name}: the batch shapes do not broadcast: {given}")
    return tuple(batch)


def with_mapped_axis_first(
    kernel: NativeKernel,
    operands: Sequence[Any],
    axes: Sequence[int | None],
    move_axis: Callable[[Any, int, int], Any],
) -> list[Any]:
    """For vmap: its axis becomes the first of the batch, and operands that lack it broadcast."""
    triples = list(zip(kernel.operands, operands, axes, strict=True))
    ranks = [len(leading_shape(port, array)) - (axis is not None) for port, array, axis in triples]
    mapped = []
    for (port, array, axis), rank in zip(triples, ranks, strict=True):
        if axis is not None and not port.is_batched:
            hint = "; stack the scenes, and map over scene_index" if port.name == SCENE else ""
            raise UnsupportedError(f"{kernel.name}: vmap cannot map over {port.name}{hint}")
        padding = (slice(None), *[None] * (max(ranks) - rank))
        mapped.append(array if axis is None else move_axis(array, axis, 0)[padding])
    return mapped
