"""C structs from Python values. cffi frees memory with its last Python reference, even if a struct
still points to it, so these functions keep such memory for as long as the struct."""

import weakref
from collections.abc import Sequence
from functools import cache
from typing import Any

from crocket._bindings.library import (
    ffi,
    hold_warning,
    is_interrupted,
    lib,
    precision_in_c,
    show_progress,
)

_pointed_to: "weakref.WeakKeyDictionary[Any, list[Any]]" = weakref.WeakKeyDictionary()


def new_array(kind: str, items: Sequence[Any]) -> Any:
    """A struct is a dict, in which None stands for zero. A pointer is bytes, or a list of what it
    points to."""
    array, held = ffi.typeof(f"{kind}[]"), list[Any]()
    made = ffi.new(array, _initializer(array, items, held))
    _pointed_to[made] = held
    return made


def new_options(kind: str, **fields: Any) -> Any:
    """An array of one struct of options, which has its size and the handler of warnings."""
    return new_array(kind, [{"size": ffi.sizeof(kind), "warn": hold_warning, **fields}])


def run_options(device: int | None, precision: str, **fields: Any) -> Any:
    """On the GPU with this ordinal, or for None on the CPU."""
    return new_options(
        "crocket_run_options",
        backend=lib.CROCKET_CPU if device is None else lib.CROCKET_CUDA,
        device=None if device is None else _lasting_ordinal(device),
        precision=precision_in_c(precision),
        is_interrupted=is_interrupted,
        progress=show_progress,
        **fields,
    )


@cache
def _lasting_ordinal(device: int) -> Any:
    """So that a copy of the options may outlive them."""
    return ffi.new("int *", device)


@cache
def _indirect_fields(struct: Any) -> dict[str, Any]:
    """The types of those that are, or may hold, a pointer to data."""
    return {name: f.type for name, f in struct.fields if f.type.kind in ("pointer", "struct")}


def _initializer(kind: Any, value: Any, held: list[Any]) -> Any:
    """What `ffi.new` takes. The memory that it points to is added to `held`."""
    if kind.kind == "struct":
        indirect = _indirect_fields(kind)
        return {
            name: _initializer(indirect[name], field, held) if name in indirect else field
            for name, field in value.items()
            if field is not None
        }
    if kind.kind == "array" and not isinstance(value, bytes):
        return [_initializer(kind.item, item, held) for item in value]
    if kind.kind == "pointer":
        if not isinstance(value, ffi.CData):
            array = ffi.typeof(ffi.getctype(kind.item, "[]"))
            value = ffi.new(array, _initializer(array, value, held))
        held.append(value)
    return value
