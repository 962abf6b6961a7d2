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

RUN_TARGET, SCENE_TARGET, PLAIN_SCENE_TARGET = "crocket_run", "crocket_scene", "crocket_plain_scene"

handler = Library(NATIVE / "libcrocket-xla.so")


def _capsule(function: Any) -> Any:
    address = int(ffi.cast("uintptr_t", function))
    return jax.ffi.pycapsule(ctypes.c_void_p(address))  # which takes only a pointer of ctypes


def _in_two_stages(function: Any) -> dict[str, Any]:
    """For a handler that XLA may capture, and that so gets ready beforehand."""
    return dict.fromkeys(("initialize", "execute"), _capsule(function))


_register = jax.ffi.register_ffi_target
_register(RUN_TARGET, _capsule(handler.crocket_xla_on_cpu), "cpu")
_register(RUN_TARGET, _in_two_stages(handler.crocket_xla_on_cuda), "CUDA")
_register(SCENE_TARGET, _capsule(handler.crocket_xla_scene_on_cpu), "cpu")
_register(SCENE_TARGET, _capsule(handler.crocket_xla_scene_on_cuda), "CUDA")
_register(PLAIN_SCENE_TARGET, _capsule(handler.crocket_xla_scene_on_cpu), "cpu")
_register(PLAIN_SCENE_TARGET, _in_two_stages(handler.crocket_xla_plain_scene_on_cuda), "CUDA")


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
