"""The few operations on arrays that crocket needs of a library."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from crocket._bindings.ports import Shape
from crocket.errors import UnsupportedError

PRECISIONS = ("float32", "float64")


class Arrays(ABC):
    """Enough to check and convert the values of a call."""

    name: str
    takes_numpy = False

    @abstractmethod
    def owns(self, value: object) -> bool: ...

    @abstractmethod
    def device(self, array: Any) -> str: ...

    def default_precision(self) -> str:
        return "float32"

    def dtype(self, array: Any) -> str | None:
        """None if it adapts to the others, as a Python number does."""
        return str(array.dtype)

    @abstractmethod
    def convert(self, values: np.ndarray[Any, Any], lead: Any) -> Any:
        """A copy beside `lead`. One number that is broadcast is filled in, which unlike a copy
        can be captured in a graph."""

    @abstractmethod
    def spread(self, array: Any, shape: tuple[int, ...]) -> Any:
        """Broadcasts it."""

    def cast(self, array: Any, dtype: str) -> Any:
        return array.astype(dtype)

    def lasting(self, values: np.ndarray[Any, Any], lead: Any) -> Any:
        """A copy that later calls can use, on any stream."""
        return self.convert(values, lead)

    def wrapping(self, values: np.ndarray[Any, Any], lead: Any) -> Any:
        """Like `lasting`, but it may refer to `values`, which then do not change."""
        return self.lasting(values, lead)

    def is_on_device(self, array: Any) -> bool:
        """Whether we launch on it ourselves, in a queue that runs later."""
        return False

    def place(self, array: Any) -> Hashable:
        """Its dtype and device, quickly."""
        return self, array.dtype, self.device(array)


class AddressableArrays(Arrays):
    """Those that we launch on ourselves."""

    @abstractmethod
    def strides(self, array: Any) -> Shape | None:
        """In elements; None if the kernel cannot address them."""

    @abstractmethod
    def dense(self, array: Any, shape: Shape, is_transposed: bool) -> Any:
        """A copy, broadcast to the shape; row-major but for the last two axes if transposed."""

    @abstractmethod
    def blueprint(self, shape: Shape, is_transposed: bool, dtype: str) -> Any:
        """What `allocate` needs. A bool is the first byte of the four that the kernel stores."""

    @abstractmethod
    def allocate(self, blueprints: Sequence[Any], device: int | None) -> list[Any]: ...

    def scratch(self, size: int, device: int | None) -> Any:
        """So many bytes for one launch, which may let go of them as soon as it is queued. The
        library's allocator reuses them only on the same stream, and so after that launch."""
        return self.allocate([self.blueprint((size,), False, "uint8")], device)[0]

    @abstractmethod
    def address(self, array: Any, /) -> int: ...

    @abstractmethod
    def overwrite(self, table: Any, first: int, rows: np.ndarray[Any, Any]) -> None:
        """Changes rows in place, and waits until they have changed."""

    @abstractmethod
    def read_only(self, table: Any) -> Any:
        """A view that refuses changes; or else the table, which then has an `edit_detector`."""

    def alias(self, table: Any) -> Any:
        """Another array on the same memory."""
        return table.view()

    def edit_detector(self, table: Any) -> Callable[[], bool] | None:
        """Tells whether the table has been written to since now."""
        return None

    def synchronize(self, device: int) -> None:
        """Waits for all of its streams."""

    def wait_for_device(self, table: Any) -> None:
        """Before a live table changes."""
        if self.is_on_device(table) and (device := self.ordinal(table)) is not None:
            if self.is_capturing(device):
                raise UnsupportedError("Scene.set cannot be captured; call it between replays")
            self.synchronize(device)

    def ordinal(self, array: Any) -> int | None:
        """Of its GPU."""
        return None

    def stream(self, device: int, /) -> int:
        return 0

    def is_capturing(self, device: int) -> bool:
        return False
