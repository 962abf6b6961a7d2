"""CuPy's arrays, on the current stream of their device."""

from collections.abc import Sequence
from typing import Any

import cupy
import numpy as np

from crocket._bindings.ports import Shape
from crocket._dispatch.launch import Signature, token
from crocket._dispatch.scene_tables import EDITED
from crocket._frameworks.numpy import LikeNumPy

# A graph of CuPy's, unlike PyTorch's, does not own the memory that its capture allocated.
_captured_scratch: list[Any] = []


class ReadOnly(cupy.ndarray):  # type: ignore[misc]
    """CuPy has no flag for this. Views inherit the refusal, and copies do not."""

    _memory: Any = None

    def __array_finalize__(self, source: Any) -> None:
        self._memory = getattr(source, "_memory", None)


def _refusing(name: str) -> Any:
    def change(array: Any, *arguments: Any, **keywords: Any) -> Any:
        if array._memory is array.data.mem:
            raise ValueError(EDITED)
        return getattr(cupy.ndarray, name)(array, *arguments, **keywords)

    return change


_CHANGES = "__setitem__ __iadd__ __isub__ __imul__ __itruediv__ __ipow__ fill put set sort"
for _name in _CHANGES.split():
    setattr(ReadOnly, _name, _refusing(_name))


class CuPy(LikeNumPy):
    name = "CuPy arrays"
    xp = cupy

    def device(self, array: Any) -> str:
        return f"cuda:{array.data.device_id}"

    def convert(self, values: np.ndarray[Any, Any], lead: Any) -> Any:
        with lead.device:
            if any(values.strides) or not values.size:
                return cupy.array(values)
            return cupy.full(values.shape, values.flat[0], values.dtype)

    def cast(self, array: Any, dtype: str) -> Any:
        with array.device:
            return array.astype(dtype)

    def lasting(self, values: np.ndarray[Any, Any], lead: Any) -> Any:
        with lead.device:
            return cupy.array(values, blocking=True)

    def is_on_device(self, array: Any) -> bool:
        return True

    def overwrite(self, table: Any, first: int, rows: np.ndarray[Any, Any]) -> None:
        with table.device:
            table[first : first + len(rows)] = cupy.array(rows, blocking=True)
            cupy.cuda.get_current_stream().synchronize()

    def read_only(self, table: Any) -> Any:
        view = table.view(type=ReadOnly)
        view._memory = table.data.mem
        return view

    def synchronize(self, device: int) -> None:
        cupy.cuda.Device(device).synchronize()

    def signature(self, values: Sequence[Any]) -> Signature:
        return tuple(
            [
                (v.data.device_id, v.shape, v.strides, v.dtype)
                if isinstance(v, cupy.ndarray)
                else token(v)
                for v in values
            ]
        )

    def dense(self, array: Any, shape: Shape, is_transposed: bool) -> Any:
        with array.device:
            return super().dense(array, shape, is_transposed)

    def allocate(self, blueprints: Sequence[Any], device: int | None) -> list[Any]:
        with cupy.cuda.Device(device):
            return super().allocate(blueprints, device)

    def scratch(self, size: int, device: int | None) -> Any:
        array = super().scratch(size, device)
        if self.is_capturing(array.data.device_id):
            _captured_scratch.append(array)
        return array

    def address(self, array: Any, /) -> int:
        return int(array.data.ptr)

    def ordinal(self, array: Any) -> int:
        return int(array.data.device_id)

    def stream(self, device: int, /) -> int:
        return int(cupy.cuda.get_current_stream(device).ptr)

    def is_capturing(self, device: int) -> bool:
        return bool(cupy.cuda.get_current_stream(device).is_capturing())


framework = CuPy()
