"""NumPy's arrays, on the CPU. CuPy has the same interface, and builds on this."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from crocket._launch import EagerFramework, Signature, token
from crocket._ports import Shape


class NumPy(EagerFramework):
    name = "NumPy arrays"
    xp: Any = np

    def owns(self, value: object) -> bool:
        return isinstance(value, self.xp.ndarray)

    def device(self, array: Any) -> str:
        return "cpu"

    def default_precision(self) -> str:
        return "float64"

    def spread(self, array: Any, shape: Shape) -> Any:
        return self.xp.broadcast_to(array, shape)

    def convert(self, values: np.ndarray[Any, Any], lead: Any) -> Any:
        return values.copy()

    def overwrite(self, array: Any, values: np.ndarray[Any, Any]) -> Any:
        array[...] = values
        return array

    def signature(self, values: Sequence[Any]) -> Signature:
        return tuple(
            [
                (v.shape, v.strides, v.dtype, v.flags.aligned)
                if isinstance(v, np.ndarray)
                else token(v)
                for v in values
            ]
        )

    def strides(self, array: Any) -> Shape | None:
        if not getattr(array.flags, "aligned", True) or any(
            stride % array.itemsize for stride in array.strides
        ):
            return None
        return tuple(stride // array.itemsize for stride in array.strides)

    def dense(self, array: Any, shape: Shape, is_transposed: bool) -> Any:
        blueprint = self.blueprint(shape, is_transposed, str(array.dtype), array)
        (copy,) = self.allocate([blueprint], self.ordinal(array))
        copy[...] = array
        return copy

    def blueprint(self, shape: Shape, is_transposed: bool, dtype: str, lead: Any) -> Any:
        stored = (*shape[:-2], shape[-1], shape[-2]) if is_transposed else shape
        is_bool = dtype == "bool"
        return (*stored, 4) if is_bool else stored, np.dtype(dtype), is_transposed, is_bool

    def allocate(self, blueprints: Sequence[Any], device: int | None) -> list[Any]:
        arrays = []
        for shape, dtype, is_transposed, is_bool in blueprints:
            array = self.xp.empty(shape, dtype)
            array = array[..., 0] if is_bool else array
            arrays.append(array.swapaxes(-1, -2) if is_transposed else array)
        return arrays

    def address(self, array: Any, /) -> int:
        return int(array.ctypes.data)


framework = NumPy()
