"""The arrays of every other library, through DLPack. A carrier borrows their memory and makes the
call: NumPy on the CPU, and CuPy or PyTorch on a GPU. DLPack then hands the results back.

The carriers have modules of their own because DLPack only describes an array: it cannot allocate
one, name the current stream or pass on a gradient. Nor would it pay to describe their arrays with
it. PyTorch 2.11 takes 3 µs to export a tensor, where a whole warm call on the CPU takes 5; NumPy
before 2.1 refuses to export a read-only array; and CuPy would save only 0.2 µs an array.
"""

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, cast

import numpy as np

from crocket._bindings.kernel import NativeKernel
from crocket._dispatch.framework import Framework
from crocket._dispatch.launch import EagerFramework
from crocket._dispatch.scene_state import SceneState
from crocket._frameworks import numpy
from crocket._frameworks.libraries import CUPY, LIBRARIES, TORCH, framework_of
from crocket.errors import UnsupportedError

# DLPack's types of device: the CPU and pinned memory; CUDA and managed memory.
_ON_CPU, _ON_GPU = (1, 3), (2, 13)


def is_foreign(value: object) -> bool:
    """Whether it is an array that only DLPack can show us."""
    is_known = isinstance(value, np.ndarray | np.generic) or any(x.owns(value) for x in LIBRARIES)
    return hasattr(type(value), "__dlpack__") and not is_known


def _carrier_of(array: Any) -> tuple[EagerFramework, Callable[[Any], Any]]:
    """A framework for the array's device, and that framework's `from_dlpack`."""
    device, name = int(array.__dlpack_device__()[0]), type(array).__name__
    if device in _ON_CPU:
        return numpy.framework, np.from_dlpack
    if device not in _ON_GPU:
        raise TypeError(
            f"crocket runs on the CPU and on NVIDIA's GPUs, and this {name} is on neither"
        )
    imported = [library for library in (CUPY, TORCH) if sys.modules.get(library.module)]
    for library in imported or [x for x in (CUPY, TORCH) if find_spec(x.module)]:
        module = import_module(library.module)
        return cast(EagerFramework, framework_of(library)), module.from_dlpack
    raise UnsupportedError(f"crocket needs CuPy or PyTorch to read a {name} on a GPU; install one")


def _importer_of(array: Any) -> Callable[[Any], Any] | None:
    """The `from_dlpack` of the array's own library."""
    if hasattr(array, "__array_namespace__"):
        return getattr(array.__array_namespace__(), "from_dlpack", None)
    package = sys.modules.get(type(array).__module__.partition(".")[0])
    return getattr(package, "from_dlpack", None)


class DLPack(Framework):
    def run(self, kernel: NativeKernel, values: Sequence[Any], lead: Any) -> Sequence[Any]:
        borrowed = [_carrier_of(v)[1](v) if is_foreign(v) else v for v in values]
        carrier, _ = _carrier_of(lead)
        first = next(filter(carrier.owns, borrowed))
        outputs = carrier.run(kernel, borrowed, first)
        if (importer := _importer_of(lead)) is None:
            # Nothing else stops the library from reusing an input's memory too early.
            if (device := carrier.ordinal(first)) is not None:
                carrier.synchronize(device)
            return outputs
        # Many libraries take only row-major arrays without gaps.
        return [
            importer(
                carrier.dense(array, tuple(array.shape), is_transposed=False)
                if port.is_transposed or port.dtype == "bool"
                else array
            )
            for port, array in zip(kernel.outputs, outputs, strict=True)
        ]

    def table_to_show(self, scene: SceneState, like: Any) -> Any:
        """The carrier's, which may stand beside the arrays that it carries."""
        carrier, borrow = _carrier_of(like)
        return carrier.table_to_show(scene, borrow(like))


framework = DLPack()
