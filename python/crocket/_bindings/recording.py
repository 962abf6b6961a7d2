"""The tracing calls that a Python function made, and how the library gets them.

The library runs a trace function again for each formulation and each derivative, perhaps long after
the user's variables have changed. So it is given this list of calls, and never the function itself.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from crocket._bindings.control_replay import ControlReplay
from crocket._bindings.library import encoded, ffi, lib
from crocket._bindings.model import Model, digest
from crocket._bindings.replay import guarded
from crocket._bindings.steps import (
    Step,
)
from crocket.errors import CrocketError

TraceFunction = Callable[[Any], object]


class Recording:
    def __init__(self, name: str, steps: Sequence[Step], excludes_assets: bool) -> None:
        self.name, self.steps, self.excludes_assets = name, steps, excludes_assets

    def make_kernel(self, model: Model, settings: Any, made: Any) -> None:
        """In the place of crocket_kernel_create."""
        _trace(model, self.name, lambda trace: ControlReplay(trace).run(self.steps), settings, made)

    @cached_property
    def _digest(self) -> str:
        return digest(self.name, self.steps)

    def __repr__(self) -> str:
        """Kernels' keys are made from it."""
        return f"Recording({self._digest})"

    def __reduce__(self) -> tuple[object, ...]:
        raise TypeError(f"the kernel {self.name} cannot be pickled; pickle the traced function")


def _trace(model: Model, name: str, function: TraceFunction, settings: Any, made: Any) -> None:
    raised: list[BaseException] = []
    callback = ffi.callback(
        "crocket_trace_function", guarded(lambda trace, _: function(trace), raised)
    )
    try:
        lib.crocket_kernel_trace(model.handle, encoded(name), callback, ffi.NULL, settings, made)
    except CrocketError:
        if not raised:
            raise
    if raised:
        raise raised[0]


class _Recorded(Exception):
    """Ends a trace before the library compiles it."""


def try_steps(model: Model, steps: Sequence[Step]) -> None:
    """Raises whatever error these steps give a trace."""

    def record(trace: Any) -> None:
        ControlReplay(trace).run(steps)
        if not lib.crocket_trace_failed(trace):
            raise _Recorded

    try:
        _trace(model, "trial", record, ffi.NULL, ffi.new("crocket_kernel **"))
    except _Recorded:
        return
