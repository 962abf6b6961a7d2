"""Functions that only make or move elements, so that NumPy can do them on the slots."""

from collections.abc import Callable
from functools import partial
from math import prod
from typing import Any

import numpy as np

from crocket._bindings.steps import Kind
from crocket._tracing import indexing
from crocket._tracing.tape import check_size, the_tape
from crocket._tracing.tracer import (
    Tracer,
    holds_tracer,
    implements,
    kind_of,
    kind_of_dtype,
    lift,
    promoted,
)
from crocket.errors import TracingError

_MOVING = """
    array_split atleast_1d atleast_2d atleast_3d broadcast_to copy delete diagonal expand_dims flip
    fliplr flipud hsplit matrix_transpose moveaxis ravel repeat reshape roll rot90 split squeeze
    swapaxes tile transpose unstack vsplit
""".split()  # noqa: SIM905
_JOINING = "block", "column_stack", "concatenate", "dstack", "hstack", "stack", "vstack"
_ADDING_ZEROS = "diag", "diagflat", "tril", "triu"


def _move(name: str, a: Any, *args: Any, **keywords: Any) -> Any:
    if name.startswith("atleast") and args:
        return tuple(_move(name, x) for x in (a, *args))
    if holds_tracer([*args, *keywords.values()]):
        raise TracingError(f"np.{name} takes constants after its array, and no traced values")
    moved = getattr(np, name)((a := lift(a)).slots, *args, **keywords)
    return (
        type(moved)(map(a.with_slots, moved))
        if type(moved) in (list, tuple)
        else a.with_slots(moved)
    )


def _join(name: str, arrays: Any, *axis: int, dtype: Any = None, **keywords: Any) -> Tracer:
    if keywords.keys() - {"axis"}:
        raise TracingError(f"a traced np.{name} takes no option but axis and dtype")

    def slots_of(value: Any) -> Any:
        is_block = name == "block" and isinstance(value, list)
        return [*map(slots_of, value)] if is_block else lift(value, kind).slots

    kind = _kind(dtype, kind_of(arrays))
    return Tracer(kind, getattr(np, name)([*map(slots_of, arrays)], *axis, **keywords))


def _add_zeros(name: str, a: Tracer, k: int = 0) -> Tracer:
    """No value has the slot 0."""
    slots = getattr(np, name)(a.slots, k)
    return Tracer(a.kind, np.where(slots, slots, the_tape().constant(a.kind, 0)))


for _names, _function in (_MOVING, _move), (_JOINING, _join), (_ADDING_ZEROS, _add_zeros):
    for _name in _names:
        implements(_name)(partial(_function, _name))

implements("shape")(lambda a: a.shape)
implements("ndim")(lambda a: a.ndim)
implements("size")(lambda a, axis=None: np.size(a.slots, axis))
implements("astype")(lambda x, dtype, *, copy=True: x.astype(dtype, copy=copy))
implements("diag_indices_from")(lambda arr: np.diag_indices_from(arr.slots))
implements("take")(lambda a, indices, axis=None: indexing.take(a, indices, axis))


@implements("take_along_axis")
def _take_along_axis(arr: Any, indices: Any, axis: int = -1) -> Any:
    arr = lift(arr)
    if np.ndim(indices) != arr.ndim:
        raise ValueError("np.take_along_axis needs indices with as many axes as the array")
    index: list[Any] = [*np.indices(arr.shape, sparse=True)]
    index[axis] = indices
    return arr[tuple(index)]


@implements("fill_diagonal")
def _fill_diagonal(a: Any, val: Any) -> None:
    value, count = lift(val), min(a.shape)
    np.fill_diagonal(np.empty(a.shape, bool), True)  # so that NumPy checks the shape
    a[(np.arange(count),) * a.ndim] = Tracer(value.kind, np.resize(value.slots, count))


@implements("meshgrid")
def _meshgrid(*vectors: Any, indexing: Any = "xy") -> tuple[Any, ...]:
    lifted = [*map(lift, vectors)]
    check_size(prod(x.size for x in lifted))
    grids = np.meshgrid(*(x.slots for x in lifted), indexing=indexing)
    return tuple(Tracer(x.kind, grid) for x, grid in zip(lifted, grids, strict=True))


@implements("insert")
def _insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> Tracer:
    if holds_tracer(obj):
        raise TracingError("np.insert takes constants for its places, and no traced values")
    arr = lift(arr)
    return Tracer(arr.kind, np.insert(arr.slots, obj, lift(values, arr.kind).slots, axis))


@implements("broadcast_arrays")
def _broadcast_arrays(*arrays: Any) -> tuple[Any, ...]:
    lifted = [*map(lift, arrays)]
    shape = np.broadcast_shapes(*(x.shape for x in lifted))
    return tuple(x.with_slots(np.broadcast_to(x.slots, shape)) for x in lifted)


@implements("append")
def _append(arr: Any, values: Any, axis: int | None = None) -> Tracer:
    arr, values = promoted(arr, values)
    return Tracer(arr.kind, np.append(arr.slots, values.slots, axis))


@implements("pad")
def _pad(array: Any, pad_width: Any, mode: Any = "constant", *, constant_values: Any = 0) -> Tracer:
    array = lift(array)
    if mode not in ("constant", "edge", "reflect", "symmetric", "wrap"):
        raise TracingError(f"crocket cannot trace np.pad with the mode {mode!r}")
    filler = (
        {"constant_values": lift(constant_values, array.kind).slots} if mode == "constant" else {}
    )
    return Tracer(array.kind, np.pad(array.slots, pad_width, mode, **filler))


# ---- New arrays. Those that take no array come here with like=. ----


def _kind(dtype: Any, otherwise: Kind) -> Kind:
    return otherwise if dtype is None else kind_of_dtype(dtype)


@implements("full")
def _full(shape: Any, fill_value: Any, dtype: Any = None, order: str = "C") -> Any:
    value = lift(fill_value, _kind(dtype, kind_of(fill_value)))
    return Tracer(value.kind, np.broadcast_to(value.slots, shape)).copy()


@implements("full_like")
def _full_like(a: Any, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Any:
    return _full(a.shape if shape is None else shape, lift(fill_value, _kind(dtype, a.kind)))


implements("zeros_like", "empty_like")(
    lambda a, dtype=None, *, shape=None: _full_like(a, 0, dtype, shape=shape)
)
implements("ones_like")(lambda a, dtype=None, *, shape=None: _full_like(a, 1, dtype, shape=shape))
implements("asarray")(lambda a, dtype=None: lift(a, _kind(dtype, kind_of(a))))
implements("array")(lambda object, dtype=None: lift(object, _kind(dtype, kind_of(object))).copy())
implements("empty")(lambda shape, dtype=float: lift(np.zeros(shape, dtype)))


def _constants(function: Callable[..., Any], *args: Any, **keywords: Any) -> Tracer:
    return lift(function(*args, **keywords))


for _name in "arange", "eye", "identity", "ones", "zeros":
    implements(_name)(partial(_constants, getattr(np, _name)))


@implements("linspace")
def _linspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True, *, axis: int = 0) -> Any:
    start, stop = np.broadcast_arrays(*promoted(start, stop, least=Kind.REAL))
    check_size(num)
    shares = np.linspace(0, 1, num, endpoint).tolist()
    return np.stack([stop if s == 1 else start + s * (stop - start) for s in shares], axis)
