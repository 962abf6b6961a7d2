"""The library that XLA's programs call, from python/xla/."""

import atexit
import ctypes
import sys
import traceback
from contextlib import suppress
from typing import Any

import jax
from jax.extend.backend import backends

from crocket._bindings.library import NATIVE, Library, ffi
from crocket.native.shortcut import abandon_other_threads

RUN_TARGET, SCENE_TARGET = "crocket_run", "crocket_scene"

handler = Library(NATIVE / "libcrocket-xla.so")


def _register_target(target: str, platform: str, function: Any) -> None:
    address = int(ffi.cast("uintptr_t", function))
    capsule = jax.ffi.pycapsule(ctypes.c_void_p(address))  # which takes only a pointer of ctypes
    jax.ffi.register_ffi_target(target, capsule, platform)


_register_target(RUN_TARGET, "cpu", handler.crocket_xla_on_cpu)
_register_target(RUN_TARGET, "CUDA", handler.crocket_xla_on_cuda)
_register_target(SCENE_TARGET, "cpu", handler.crocket_xla_scene_on_cpu)
_register_target(SCENE_TARGET, "CUDA", handler.crocket_xla_scene_on_cuda)


@atexit.register
def _stop_after_ctrl_c() -> None:
    """Or else XLA would finish its programs before the process could end."""
    if isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        abandon_other_threads()


def _is_called_by_a_program() -> bool:
    modules = {frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None)}
    return not modules.isdisjoint(("jax._src.callback", "jax._src.debugging"))


def wait_for_programs() -> None:
    """JAX returns before a program has run, and has no wait for all of them but through their
    results. A program's own callback would wait for itself."""
    if _is_called_by_a_program():
        return
    for platform in backends():
        for array in jax.live_arrays(platform):
            with suppress(RuntimeError):  # it was donated, or has an error for its owner to see
                array.block_until_ready()
