"""A kernel's ports, as arrays show them."""

from dataclasses import dataclass, field, replace
from math import prod
from typing import Any, Literal

from crocket._bindings.library import decoded, decoded_or_none, lib
from crocket._bindings.settings import Settings

Shape = tuple[int, ...]

# Python's own names for the table of scenes, which takes a Scene, and for the index into it.
SCENE, SCENE_INDEX = "scene", "scene_index"

# The input that takes obstacles, and the one to which the spheres that cover a Mesh go.
HELD, ATTACHED = "held", "attached"

_KINDS: dict[int, Literal["input", "output", "shared", "table"]] = {
    lib.CROCKET_INPUT: "input",
    lib.CROCKET_OUTPUT: "output",
    lib.CROCKET_SHARED: "shared",
    lib.CROCKET_TABLE: "table",
}
_DTYPES = {
    lib.CROCKET_REAL: None,
    lib.CROCKET_F32: "float32",
    lib.CROCKET_F64: "float64",
    lib.CROCKET_U32: "int32",
}

# The role of the operand that holds a table's length. C has no such port.
ROW_COUNT = -1


@dataclass(frozen=True)
class Port:
    """An input or an output of a kernel."""

    name: str
    kind: Literal["input", "output", "shared", "table"]
    shape: Shape
    """Of one problem, or of one row of a table."""
    strides: Shape
    """In elements, as the kernel holds them."""
    dtype: str | None
    """None is the precision of the call."""
    role: int = field(default=0, repr=False, compare=False)
    """What its numbers mean, as a crocket_port_role."""

    @property
    def is_real(self) -> bool:
        """Whether it holds reals, and not integers or booleans."""
        return self.dtype not in ("int32", "bool")

    @property
    def width(self) -> int:
        """The number of elements in `shape`."""
        return prod(self.shape)

    @property
    def is_transposed(self) -> bool:
        """Whether its last two axes are column-major."""
        return len(self.shape) >= 2 and self.strides[-2] < self.strides[-1]

    @property
    def is_row_count(self) -> bool:
        """Whether it is the length of the table before it."""
        return self.role == ROW_COUNT

    @property
    def is_batched(self) -> bool:
        """Whether each problem has its own."""
        return self.kind in ("input", "output")


def _axes_of(info: Any, settings: Settings) -> tuple[Shape, Shape]:
    """Its shape and strides. A name as an option gives no axis, and a sequence of names always
    gives one. An axis of length one moves nothing in memory."""
    shape, strides = list(info.shape[0 : info.rank]), list(info.strides[0 : info.rank])
    if (names := dict(settings).get(decoded_or_none(info.item_setting) or "")) is not None:
        axis, is_wanted = info.item_axis, isinstance(names, tuple)
        if is_wanted and not info.has_item_axis:
            strides.insert(axis, prod(shape[axis:]))
            shape.insert(axis, 1)
        elif info.has_item_axis and not is_wanted and shape[axis] == 1:
            del shape[axis], strides[axis]
    return tuple(shape), tuple(strides)


def ports_of(described: list[Any], settings: Settings) -> list[Port]:
    """From the crocket_port_info of each."""
    ports = []
    for info in described:
        dtype = "bool" if info.role == lib.CROCKET_ROLE_TRUTH else _DTYPES[info.type]
        shape, strides = _axes_of(info, settings)
        ports.append(Port(decoded(info.name), _KINDS[info.kind], shape, strides, dtype, info.role))
    names = {lib.CROCKET_ROLE_SCENE_TABLE: SCENE, lib.CROCKET_ROLE_SCENE_INDEX: SCENE_INDEX}
    if not names.keys() <= {port.role for port in ports}:
        return ports
    return [replace(port, name=names.get(port.role, port.name)) for port in ports]


def with_row_counts(inputs: list[Port]) -> tuple[Port, ...]:
    """The arrays of a launch. A table's length lies in device memory too, and follows it."""
    operands = []
    for port in inputs:
        operands.append(port)
        if port.kind == "table":
            operands.append(Port(f"{port.name} rows", "shared", (), (), "int32", ROW_COUNT))
    return tuple(operands)
