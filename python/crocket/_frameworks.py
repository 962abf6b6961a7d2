"""What crocket needs of an array library, and which one a call belongs to."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np

    from crocket.kernel import Kernel

# A library's module, its class of arrays, and our module for it. None is imported on our account.
_LIBRARIES = (("torch", "Tensor", "_torch"), ("jax", "Array", "_jax"), ("cupy", "ndarray", "_cupy"))


class Framework(ABC):
    name: str
    takes_numpy = False

    @abstractmethod
    def run(self, kernel: Kernel, values: Sequence[Any], lead: Any) -> Sequence[Any]:
        """`values` are as the user gave them, and `lead` is the first of this framework's."""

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

    @abstractmethod
    def overwrite(self, array: Any, values: np.ndarray[Any, Any]) -> Any:
        """In place, where arrays can change."""

    def is_staging(self) -> bool:
        """Whether the values that a call uses become constants of a compiled program."""
        return False

    def place(self, array: Any) -> Hashable:
        """Its dtype and device, quickly."""
        return self, array.dtype, self.device(array)


def is_compiling() -> bool:
    """Whether torch.compile is reading this code instead of running it."""
    return "torch" in sys.modules and sys.modules["torch"].compiler.is_dynamo_compiling()


_by_type: dict[type, Framework | None] = {}


@cache
def _loaded(module: str) -> Framework:
    framework: Framework = import_module(f"crocket.{module}").framework
    return framework


def _framework_of(value: object) -> Framework | None:
    for library, array_class, module in _LIBRARIES:
        if isinstance(value, getattr(sys.modules.get(library), array_class, ())):
            return _loaded(module)
    return None


def choose(values: Sequence[Any]) -> tuple[Framework, Any]:
    """That of the first array that is not NumPy's, and that array."""
    for value in values:
        try:
            framework = _by_type[type(value)]
        except KeyError:
            framework = _by_type[type(value)] = _framework_of(value)
        if framework:
            return framework, value
    framework = _loaded("_numpy")
    return framework, next(filter(framework.owns, values), None)
