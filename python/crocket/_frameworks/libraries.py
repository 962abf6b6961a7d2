"""The array libraries that have a module of their own, apart from NumPy."""

import re
import sys
from typing import NamedTuple

from crocket._dispatch.framework import Framework
from crocket.errors import UnsupportedError


class Library(NamedTuple):
    name: str
    module: str
    array_class: str
    oldest: tuple[int, int]
    """The oldest version whose arrays work. An older one may still be imported."""

    def owns(self, value: object) -> bool:
        """This imports nothing."""
        return isinstance(value, getattr(sys.modules.get(self.module), self.array_class, ()))

    def refuse_old(self) -> None:
        version = str(sys.modules[self.module].__version__)
        if tuple(map(int, re.findall(r"\d+", version)[:2])) < self.oldest:
            raise UnsupportedError(
                f"crocket needs {self.name} {self.oldest[0]}.{self.oldest[1]} or later for "
                f"its arrays, and this is {version}; upgrade it, or pass NumPy arrays"
            )


TORCH = Library("PyTorch", "torch", "Tensor", (2, 4))
JAX = Library("JAX", "jax", "Array", (0, 6))
CUPY = Library("CuPy", "cupy", "ndarray", (13, 0))
LIBRARIES = TORCH, JAX, CUPY


def framework_of(library: Library) -> Framework:
    """The library must be imported already."""
    library.refuse_old()
    if library is TORCH:
        from crocket._frameworks.torch import framework as for_torch

        return for_torch
    if library is JAX:
        from crocket._frameworks.jax import framework as for_jax

        return for_jax
    from crocket._frameworks.cupy import framework as for_cupy

    return for_cupy
