"""How a warm call gets the operands that its values are not: a Scene's arrays, a table's length,
and numbers or arrays that need converting. `conformed` has checked the first such call."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from crocket._bindings.kernel import NativeKernel
from crocket._bindings.ports import Port
from crocket._dispatch.arrays import Arrays
from crocket._dispatch.operands import as_operand, scene_places
from crocket._dispatch.scene_state import NO_OBSTACLES

Maker = Callable[[Sequence[Any]], Any]

# Never freed, since a CUDA graph may read them.
_integers: dict[Hashable, Any] = {}


def makers_for(
    arrays: Arrays, kernel: NativeKernel, values: Sequence[Any], operands: Sequence[Any]
) -> dict[int, Maker]:
    """By place. None holds on to an array of the caller's."""
    from_scene, makers = scene_places(kernel, values), {}
    lead = next((place for place, value in enumerate(values) if arrays.owns(value)), 0)
    for place, (port, array) in enumerate(zip(kernel.operands, operands, strict=True)):
        if place in from_scene:
            home = arrays.place(operands[from_scene[0]])
            makers[place] = _from_scene(from_scene[0], home, from_scene.index(place))
        elif values[place] is None:
            number = len(operands[place - 1]) if port.is_row_count else 0
            makers[place] = _constant(arrays, number, array)
        elif values[place] is not array:
            where, dtype = f"{kernel.name}: {port.name}", str(arrays.dtype(array))
            makers[place] = _converter(arrays, port, place, dtype, lead, where)
    return makers


def _from_scene(place: int, home: Hashable, which: int) -> Maker:
    def make(values: Sequence[Any]) -> Any:
        own = (NO_OBSTACLES if values[place] is None else values[place])._homes[home]
        return own.table() if which == 0 else own.rows if which == 1 else own.first_index

    return make


def _constant(arrays: Arrays, number: int, like: Any) -> Maker:
    if (key := (arrays.place(like), number)) not in _integers:
        _integers.setdefault(key, arrays.lasting(np.array(number, np.int32), like))
    return lambda _: _integers[key]


def _converter(arrays: Arrays, port: Port, place: int, dtype: str, lead: int, where: str) -> Maker:
    return lambda values: as_operand(arrays, port, values[place], dtype, values[lead], where)


def followed_by(maker: Maker | None, place: int, step: Callable[[Any], Any]) -> Maker:
    return lambda values: step(maker(values) if maker else values[place])
