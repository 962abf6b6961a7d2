"""From the arrays of a grid's update to its call, on the CPU or a GPU."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from crocket._bindings.assets import Asset
from crocket._bindings.library import ffi, lib
from crocket._bindings.mapper import NativeMapper
from crocket._bindings.structs import new_array, run_options
from crocket._constants import host_array, refuse_tracked
from crocket._dispatch.arrays import AddressableArrays
from crocket._dispatch.scene_state import SceneState
from crocket._dispatch.scene_tables import lock
from crocket.errors import BadUsageError, UnsupportedError

_SAMPLE_TYPES = {
    "float32": lib.CROCKET_SAMPLE_F32,
    "float64": lib.CROCKET_SAMPLE_F64,
    "uint16": lib.CROCKET_SAMPLE_U16,
}
_POSE_FORMS = {
    (7,): lib.CROCKET_POSE_QUATERNION,
    (12,): lib.CROCKET_POSE_COLUMNS,
    (4, 4): lib.CROCKET_POSE_MATRIX,
}


@dataclass
class Operands:
    """Brings an update's values to where it runs, and holds them until it is queued."""

    arrays: AddressableArrays
    lead: Any
    """An array of the precision, on the device."""
    known: dict[Hashable, Any]
    """The copies of host values that the update before made. A capture cannot make them."""
    copies: dict[Hashable, Any] = field(default_factory=dict)
    alive: list[Any] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.precision = str(self.arrays.dtype(self.lead))
        self.device = self.arrays.ordinal(self.lead)
        self.is_capturing = self.device is not None and self.arrays.is_capturing(self.device)

    def image(self, depth: Any, pose: Any, numbers: dict[str, Any]) -> dict[str, Any]:
        """The fields of a crocket_depth_image."""
        array = self._located(depth, "a depth image")
        if tuple(array.shape[2:]) == (1,):
            array = array[..., 0]
        if array.ndim != 2:
            raise ValueError(f"a depth image is (height, width), not {tuple(array.shape)}")
        if "int" in str(self.arrays.dtype(array)) and numbers["unit"] is None:
            raise TypeError("a depth image of integers needs its unit, as in unit=0.001")
        address, fields = self._samples(array, _SAMPLE_TYPES)
        shape = {"height": array.shape[0], "width": array.shape[1]}
        size = ffi.sizeof("crocket_depth_image")
        return {"size": size, "depths": address, **shape, **fields, **self._pose(pose), **numbers}

    def cloud(self, points: Any, pose: Any) -> dict[str, Any]:
        """The fields of a crocket_cloud."""
        array = self._located(points, "a cloud")
        if tuple(array.shape[-1:]) != (3,):
            raise ValueError(f"a cloud is (..., 3), not {tuple(array.shape)}")
        array = array.reshape(-1, 3)
        address, fields = self._samples(array, ("float32", "float64"))
        size = ffi.sizeof("crocket_cloud")
        return {"size": size, "points": address, "count": len(array), **fields, **self._pose(pose)}

    def reals(self, value: Any, what: str, shapes: Sequence[tuple[int, ...]]) -> Any:
        """As a dense array of the precision."""
        if self.device is not None and self.arrays.owns(value):
            array = self._located(value, what)
        else:
            array = self._copied(host_array(value, what).astype(self.precision, order="C"), what)
        if (shape := tuple(array.shape)) not in shapes:
            raise ValueError(f"{what} has the shape {shape}, not {' or '.join(map(str, shapes))}")
        if self.arrays.dtype(array) != self.precision:
            array = self.arrays.cast(array, self.precision)
        if self.arrays.strides(array) != (*shape[1:], 1):
            array = self.arrays.dense(array, shape, False)
        return array

    def pointer(self, array: Any) -> Any:
        self.alive.append(array)
        return ffi.cast("void *", self.arrays.address(array))

    def _located(self, value: Any, what: str) -> Any:
        if self.device is None:
            array = host_array(value, what)
            return array.astype(array.dtype.newbyteorder("="), copy=False)
        refuse_tracked(value, what)
        here = self.arrays.device(self.lead)
        if not self.arrays.owns(value) or self.arrays.device(value) != here:
            raise TypeError(f"{what} must be among the {self.arrays.name} on {here}, as another is")
        return value

    def _copied(self, values: np.ndarray[Any, Any], what: str) -> Any:
        if self.device is None:
            return values
        key = self.arrays.place(self.lead), values.shape, values.tobytes()
        if key not in self.copies:
            if key not in self.known and self.is_capturing:
                raise UnsupportedError(
                    f"{what} is on the host, and cannot be copied during a capture; put it on the "
                    "GPU, or make the same update just before the capture"
                )
            is_known = key in self.known
            self.copies[key] = (
                self.known[key] if is_known else self.arrays.lasting(values, self.lead)
            )
        return self.copies[key]

    def _samples(self, array: Any, types: Any) -> tuple[Any, dict[str, Any]]:
        dtype = str(self.arrays.dtype(array))
        if dtype not in types:
            if "int" not in dtype and "float" not in dtype:
                raise TypeError(f"depths and points are real numbers, not {dtype}")
            array, dtype = self.arrays.cast(array, "float32"), "float32"
        if not any(self.arrays.strides(array) or ()):  # which the library would take for dense
            array = self.arrays.dense(array, tuple(array.shape), False)
        fields = {"type": _SAMPLE_TYPES[dtype], "strides": self.arrays.strides(array)}
        return self.pointer(array), fields

    def _pose(self, pose: Any) -> dict[str, Any]:
        if pose is None:
            return {}
        array = self.reals(pose, "a pose", list(_POSE_FORMS))
        return {"pose": self.pointer(array), "pose_form": _POSE_FORMS[tuple(array.shape)]}


# The copies of host values that graphs read.
_captured: dict[int, Any] = {}


def update_grid(
    mapper: NativeMapper,
    scene: SceneState,
    index: int,
    grid: Asset,
    operands: Operands,
    fields: dict[str, Any],
) -> None:
    """`fields` are those of a crocket_grid_update that describe the views and the robot."""
    scene._store.fix_size()
    place = {"scenes": scene._store.handle, "scene": index, "grid": grid.handle}
    size = ffi.sizeof("crocket_grid_update")
    update = new_array("crocket_grid_update", [{"size": size, **place, **fields}])
    with lock:
        scratch_bytes = mapper.scratch_bytes(update)  # which also checks the update
    if operands.device is None:
        _update_on_cpu(mapper, scene, grid, operands, update)
    else:
        _update_on_gpu(mapper, scene, grid, operands, update, scratch_bytes)


def _update_on_cpu(
    mapper: NativeMapper, scene: SceneState, grid: Asset, operands: Operands, update: Any
) -> None:
    """In a table of its own, of which only the rows that it uses are ever touched."""
    store = scene._store
    with lock:
        first = store.span_of(grid).first_row
        table = np.zeros((first + grid.rows, lib.CROCKET_SCENE_WIDTH), operands.precision)
        span = store.span(update[0].scene)
        for start, count in (1 + update[0].scene, 1), (span.first_row, span.count), (first, 1):
            store.write(table[start : start + count], start)
        update[0].table = operands.pointer(table)
        lib.crocket_mapper_update(mapper.handle, run_options(None, operands.precision), update)
    store.fill(grid, table[first:])


def _update_on_gpu(
    mapper: NativeMapper,
    scene: SceneState,
    grid: Asset,
    operands: Operands,
    update: Any,
    scratch_bytes: int,
) -> None:
    arrays, device, store = operands.arrays, operands.device or 0, scene._store
    options = run_options(
        device, operands.precision, stream=ffi.cast("void *", arrays.stream(device))
    )
    mapper.keep()
    with lock:
        is_first = not store.is_on_device(grid)
    if is_first:
        if operands.is_capturing:
            raise BadUsageError("a Grid's first update cannot be captured; make it once before")
        lib.crocket_mapper_prepare(mapper.handle, options)
        store.move_to_device(grid, scene._home(arrays, operands.lead).live())
    live = scene._home(arrays, operands.lead).live()
    if operands.is_capturing:
        _captured.update({id(array): array for array in operands.copies.values()})
    options[0].scratch = operands.pointer(arrays.scratch(scratch_bytes, device))
    options[0].scratch_bytes = scratch_bytes
    with lock:
        update[0].table = operands.pointer(live.before_write())
        lib.crocket_mapper_update(mapper.handle, options, update)
