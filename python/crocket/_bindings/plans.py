"""The library's words for a planner's failure, and its export of a motion."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from crocket._bindings.library import decoded, encoded, ffi, lib, precision_in_c
from crocket._bindings.model import Model
from crocket._bindings.structs import new_array

# An obstacle's geometry, and its name if it has one.
Label = tuple[int, bytes | None]


def _text_from(function: Callable[..., None], *arguments: object) -> str:
    made = ffi.new("char **")
    function(*arguments, made)
    try:
        return decoded(made[0])
    finally:
        lib.crocket_free(made[0])


def _struct(kind: str, fields: Mapping[str, Any]) -> Any:
    return new_array(kind, [{"size": ffi.sizeof(kind), **fields}])


def _own(kind: str, outputs: Mapping[str, Any]) -> list[str]:
    """The outputs that have a field in this struct."""
    return [name for name, _ in ffi.typeof(kind).fields if name in outputs]


def outcome_fields(outputs: Mapping[str, Any]) -> list[str]:
    return _own("crocket_plan_outcome", outputs)


def knot_fields(outputs: Mapping[str, Any]) -> list[str]:
    return _own("crocket_knots", outputs)


def explained(
    model: Model, algorithm: str, outputs: Mapping[str, Any], label: Label | None, has_margin: bool
) -> str:
    """`outputs` are one problem's, as NumPy's integers."""
    fields = {name: value.astype(np.uint32).tolist() for name, value in outputs.items()}
    obstacle = label and [{"geometry": label[0], "name": label[1]}]
    fields |= {"algorithm": encoded(algorithm), "obstacle": obstacle, "has_margin": has_margin}
    outcome = _struct("crocket_plan_outcome", fields)
    return _text_from(lib.crocket_plan_explain, model.handle, outcome)


def exported(model: Model, outputs: Mapping[str, Any], rate: float) -> str:
    """`outputs` are one problem's, as NumPy's arrays."""
    fields: dict[str, Any] = {"precision": precision_in_c("float64")}
    for name, array in outputs.items():
        if array.dtype.kind == "f":
            fields["precision"] = precision_in_c(array.dtype.name)
            fields[name] = ffi.from_buffer(np.ascontiguousarray(array))
        else:
            fields[name] = [int(array)]
    return _text_from(
        lib.crocket_knots_export, model.handle, _struct("crocket_knots", fields), rate
    )
