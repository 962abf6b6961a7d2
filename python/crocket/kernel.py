"""One algorithm, folded for one robot."""

import weakref
from typing import Any

from crocket._bindings.kernel import NativeKernel, native_kernel
from crocket._bindings.model import Model
from crocket._bindings.ports import SCENE, Port
from crocket._bindings.settings import Settings
from crocket._dispatch.implied import kernel_for_scene
from crocket._dispatch.shortcuts import Shortcuts
from crocket._frameworks import choice
from crocket._tracing import calls
from crocket._tracing.tape import current_tape

_by_key: "weakref.WeakValueDictionary[str, Kernel]" = weakref.WeakValueDictionary()

# They outlast a Kernel that is made for one call, as in robot.kernel(name)(q).
_shortcuts: "weakref.WeakKeyDictionary[NativeKernel, Shortcuts]" = weakref.WeakKeyDictionary()


class Kernel:
    """What `Robot.kernel` gives. Call it with its inputs, by position or by name; `scene_index`
    goes only by name."""

    name: str
    inputs: tuple[Port, ...]
    """In the order of a call."""
    outputs: tuple[Port, ...]
    """In the order of its result."""
    operations: int
    """For each problem. A fused multiply-add is one, and a loop's body counts once."""

    def __init__(self, native: NativeKernel) -> None:
        self.name, self.operations = native.name, native.operations
        self.inputs, self.outputs = native.inputs, native.outputs
        self._native, self._key = native, native.key
        self._shortcuts = _shortcuts.setdefault(
            native, Shortcuts(choice.choose, holds_kernels=False)
        )

    def __call__(self, *inputs: Any, **named: Any) -> Any:
        """A lone output as it is; several, or those of `only`, as a named tuple."""
        if choice.is_compiling():
            from crocket._frameworks.torch_compile import call_kernel

            return call_kernel(self._key, inputs, named)
        if current_tape.get() and calls.is_recorded(inputs, named):
            return calls.call_kernel(self._native, inputs, named)
        for shortcut in self._shortcuts.newest_first:
            if (result := shortcut(inputs, named)) is not None:
                return result
        native = self._native
        if native.has_scene:
            native = kernel_for_scene(native, native.in_order(inputs, named)[native.places[SCENE]])
        result = choice.run(native, inputs, named)
        self._shortcuts.note_miss(native, inputs, named, named)
        return result

    def __repr__(self) -> str:
        return repr(self._native)

    def __reduce__(self) -> tuple[object, ...]:
        return kernel_for, (self._native.model, self._native.source, self._native.settings)

    def __deepcopy__(self, _: object) -> "Kernel":
        return self


def public_kernel(native: NativeKernel) -> Kernel:
    return _by_key.get(native.key) or _by_key.setdefault(native.key, Kernel(native))


def kernel_for(model: Model, algorithm: str, settings: Settings) -> Kernel:
    """Pickles name this function."""
    return public_kernel(native_kernel(model, algorithm, settings))
