"""What crocket needs of an array library, and which one a call belongs to."""

from __future__ import annotations

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from crocket.errors import UnsupportedError

if TYPE_CHECKING:
    import numpy as np

    from crocket._scene_store import Home
    from crocket.kernel import Kernel


class Library(NamedTuple):
    name: str
    module: str
    array_class: str
    oldest: tuple[int, int]
    """The oldest version whose arrays work. An older one may still be imported."""


# None is imported on our account.
LIBRARIES = (
    Library("PyTorch", "torch", "Tensor", (2, 4)),
    Library("JAX", "jax", "Array", (0, 6)),
    Library("CuPy", "cupy", "ndarray", (13, 0)),
)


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

    def wrapping(self, values: np.ndarray[Any, Any], lead: Any) -> Any:
        """Like `lasting`, but it may refer to `values`, which then do not change."""
        return self.lasting(values, lead)

    def is_on_device(self, array: Any) -> bool:
        """Whether we launch on it ourselves, in a queue that runs later."""
        return False

    def table_for_call(self, home: Home) -> Any:
        return home.table()

    def table_to_show(self, home: Home) -> Any:
        return home.lend()

    def place(self, array: Any) -> Hashable:
        """Its dtype and device, quickly."""
        return self, array.dtype, self.device(array)


def is_compiling() -> bool:
    """Whether torch.compile is reading this code instead of running it."""
    try:
        return "torch" in sys.modules and sys.modules["torch"].compiler.is_dynamo_compiling()
    except AttributeError:  # it is old, or another thread is still importing it
        return False


_by_type: dict[type, Framework | None] = {}


@cache
def _loaded(module: str) -> Framework:
    framework: Framework = import_module(f"crocket.{module}").framework
    return framework


def _refuse_old(library: Library) -> None:
    version = str(sys.modules[library.module].__version__)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < library.oldest:
        raise UnsupportedError(
            f"crocket needs {library.name} {library.oldest[0]}.{library.oldest[1]} or later for "
            f"its arrays, and this is {version}; upgrade it, or pass NumPy arrays"
        )


def _framework_of(value: object) -> Framework | None:
    for library in LIBRARIES:
        if isinstance(value, getattr(sys.modules.get(library.module), library.array_class, ())):
            _refuse_old(library)
            return _loaded(f"_{library.module}")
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
