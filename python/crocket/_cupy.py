"""CuPy's arrays, on the current stream of their device."""

from collections.abc import Sequence
from typing import Any

import cupy
import numpy as np

from crocket._launch import Signature, token
from crocket._numpy import LikeNumPy
from crocket._ports import Shape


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

    def overwrite(self, array: Any, values: np.ndarray[Any, Any]) -> Any:
        with array.device:
            array[...] = cupy.array(values, blocking=True)
        return array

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

    def address(self, array: Any, /) -> int:
        return int(array.data.ptr)

    def ordinal(self, array: Any) -> int:
        return int(array.data.device_id)

    def stream(self, device: int, /) -> int:
        return int(cupy.cuda.get_current_stream(device).ptr)

    def is_capturing(self, device: int) -> bool:
        return bool(cupy.cuda.get_current_stream(device).is_capturing())


framework = CuPy()
