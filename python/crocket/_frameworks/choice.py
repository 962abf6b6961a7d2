"""Which framework a call belongs to."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from crocket._bindings.kernel import NativeKernel
from crocket._dispatch.framework import Framework
from crocket._dispatch.scene_state import SceneState
from crocket._frameworks import dlpack, numpy
from crocket._frameworks.libraries import JAX, LIBRARIES, framework_of

_by_type: dict[type, Framework | None] = {}


def is_compiling() -> bool:
    """Whether torch.compile is reading this code instead of running it."""
    try:
        return "torch" in sys.modules and sys.modules["torch"].compiler.is_dynamo_compiling()
    except AttributeError:  # it is old, or another thread is still importing it
        return False


def _claimant(value: object) -> Framework | None:
    for library in LIBRARIES:
        if library.owns(value):
            return framework_of(library)
    return dlpack.framework if dlpack.is_foreign(value) else None


def choose(values: Sequence[Any]) -> tuple[Framework, Any]:
    """That of the first array that is not NumPy's, and that array. A frozen Scene counts last."""
    for value in values:
        try:
            framework = _by_type[type(value)]
        except KeyError:
            framework = _by_type[type(value)] = _claimant(value)
        if framework:
            return framework, value
    for value in values:
        if isinstance(value, SceneState) and value._frozen:
            return framework_of(JAX), value._frozen.table
    return numpy.framework, next(filter(numpy.framework.owns, values), None)


def run(kernel: NativeKernel, inputs: Sequence[Any], named: Mapping[str, Any]) -> Any:
    """A call without a shortcut. It gives what the user gets."""
    values = kernel.in_order(inputs, named)
    framework, lead = choose(values)
    outputs = framework.run(kernel, values, lead)
    return tuple.__new__(kernel.result, outputs) if kernel.gives_tuple else outputs[0]
