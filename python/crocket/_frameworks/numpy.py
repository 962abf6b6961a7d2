"""NumPy's arrays, on the CPU, and what CuPy's have in common with them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from crocket._bindings.ports import Shape
from crocket._dispatch.launch import EagerFramework, Signature, token
from crocket.native.shortcut import make_allocator, make_layout_test, numpy_address


class LikeNumPy(EagerFramework):
    xp: Any

    def owns(self, value: object) -> bool:
        return isinstance(value, self.xp.ndarray)

    def default_precision(self) -> str:
        return "float64"

    def spread(self, array: Any, shape: Shape) -> Any:
        return self.xp.broadcast_to(array, shape)

    def strides(self, array: Any) -> Shape | None:
        if not getattr(array.flags, "aligned", True) or any(
            stride % array.itemsize for stride in array.strides
        ):
            return None
        return tuple(stride // array.itemsize for stride in array.strides)

    def dense(self, array: Any, shape: Shape, is_transposed: bool) -> Any:
        blueprint = self.blueprint(shape, is_transposed, str(array.dtype))
        (copy,) = self.allocate([blueprint], self.ordinal(array))
        copy[...] = array
        return copy

    def blueprint(self, shape: Shape, is_transposed: bool, dtype: str) -> Any:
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


class NumPy(LikeNumPy):
    name = "NumPy arrays"
    xp = np
    address: Any = staticmethod(numpy_address)

    def device(self, array: Any) -> str:
        return "cpu"

    def convert(self, values: np.ndarray[Any, Any], lead: Any) -> Any:
        return values.copy()

    def wrapping(self, values: np.ndarray[Any, Any], lead: Any) -> Any:
        return values

    def overwrite(self, table: Any, first: int, rows: np.ndarray[Any, Any]) -> None:
        table[first : first + len(rows)] = rows

    def read_only(self, table: Any) -> Any:
        """Through a memoryview, so that its flag cannot be set again."""
        return np.asarray(memoryview(table).toreadonly())

    def signature(self, values: Sequence[Any]) -> Signature:
        return tuple(
            [
                (v.shape, v.strides, v.dtype, v.flags.aligned)
                if isinstance(v, np.ndarray)
                else token(v)
                for v in values
            ]
        )

    def guard(self, array: Any) -> Any:
        return make_layout_test(array)

    def allocator(self, blueprint: Any, device: int | None) -> Callable[[], Any]:
        allocate: Callable[[], Any] = make_allocator(self.allocate([blueprint], device)[0])
        return allocate


framework = NumPy()
