"""A kernel's ports, as arrays show them."""

from dataclasses import dataclass, replace
from math import prod
from typing import Literal

from crocket import _structs as c
from crocket._library import decoded
from crocket._settings import Settings

Shape = tuple[int, ...]

_KINDS: dict[int, Literal["input", "output", "shared", "table"]] = {
    c.INPUT: "input",
    c.OUTPUT: "output",
    c.SHARED: "shared",
    c.TABLE: "table",
}
_DTYPES = {c.REAL: None, c.F32: "float32", c.F64: "float64", c.U32: "int32"}
_CHECKS = ("collision_check", "collision_edges")

# The ports that have an axis over a repeating option, and how many axes follow that one.
_ITEM_AXES = {
    "frame": {
        **dict.fromkeys(("poses", "pose", "velocity", "bias_acceleration"), 1),
        **{"jacobian": 2, "target": 1, "axis_weights": 1, "pos_err": 0, "ori_err": 0},
    },
    "force-frame": {"f_ext": 1},
    "inertia-link": {"inertias": 1},
    "attach": {"attached": 2, "held": 2},
    "touch": {"may_touch": 0},
}
_ALWAYS_STACKED = ("poses", "f_ext", "inertias", "may_touch")  # in C, also for one item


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

    @property
    def is_real(self) -> bool:
        return self.dtype not in ("int32", "bool")

    @property
    def width(self) -> int:
        return prod(self.shape)

    @property
    def is_transposed(self) -> bool:
        """Whether its last two axes are column-major."""
        return len(self.shape) >= 2 and self.strides[-2] < self.strides[-1]

    @property
    def is_row_count(self) -> bool:
        return self.name.endswith(" rows")

    @property
    def is_batched(self) -> bool:
        return self.kind in ("input", "output")


def _with_item_axis(port: Port, base: str, after: int, is_wanted: bool) -> Port:
    """Adds or drops an axis of length one, which moves nothing in memory."""
    has_axis, at = base in _ALWAYS_STACKED, len(port.shape) - after
    shape, strides = list(port.shape), list(port.strides)
    if is_wanted and not has_axis and at >= 0:
        shape.insert(at, 1)
        strides.insert(at, prod(port.shape[at:]))
    elif has_axis and not is_wanted and at > 0 and shape[at - 1] == 1:
        del shape[at - 1], strides[at - 1]
    return replace(port, shape=tuple(shape), strides=tuple(strides))


def port_of(info: c.PortInfo, algorithm: str, settings: Settings) -> Port:
    """A name as an option gives no axis, and a sequence of names always gives one."""
    name, rank, parts = decoded(info.name), info.rank, algorithm.split("+")
    shape, strides = tuple(info.shape[:rank]), tuple(info.strides[:rank])
    port = Port(name, _KINDS[info.kind], shape, strides, _DTYPES[info.type])

    base = name
    for prefix in ("grad", "d", *parts):
        base = base.removeprefix(f"{prefix}_")
    for key, value in settings:
        if base in _ITEM_AXES.get(key, ()) and (not isinstance(value, tuple) or len(value) == 1):
            is_matrix = base == "target" and ("target-format", "matrix") in settings
            after = _ITEM_AXES[key][base] + is_matrix
            port = _with_item_axis(port, base, after, isinstance(value, tuple))
    if base == "free" and port.kind == "output" and any(part in _CHECKS for part in parts):
        port = replace(port, dtype="bool")
    return port


def with_scene_names(ports: list[Port]) -> list[Port]:
    """`scene` is the obstacles in Python, where C has the table `scenes` and the index `scene`."""
    names = {"scene": "scene_index", "scenes": "scene"}
    if not names.keys() <= {port.name for port in ports}:
        return ports
    return [replace(port, name=names.get(port.name, port.name)) for port in ports]


def with_row_counts(inputs: list[Port]) -> tuple[Port, ...]:
    """The arrays of a launch. A table's length lies in device memory too, and follows it."""
    operands = []
    for port in inputs:
        operands.append(port)
        if port.kind == "table":
            operands.append(Port(f"{port.name} rows", "shared", (), (), "int32"))
    return tuple(operands)
