"""Arrays in host memory, as the buffer protocol shows them to C."""

from collections.abc import Callable
from typing import Any, NamedTuple

from crocket._library import function_maker

_test_for = function_maker("crocket_layout_test")

address: Callable[[Any], int] = function_maker("crocket_address_reader")(None)


class Layout(NamedTuple):
    kind: type
    format: bytes
    """NumPy's also tells whether the elements are aligned."""
    shape: tuple[int, ...] | None
    strides: tuple[int, ...] | None


def is_laid_out_like(array: Any) -> Callable[[object], bool]:
    with memoryview(array) as view:
        return _test_for(Layout(type(array), view.format.encode(), view.shape, view.strides))
