"""The library that XLA's programs call, from python/xla/."""

import atexit
import ctypes
import sys
import traceback
from contextlib import suppress
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_void_p

import jax
from jax.extend.backend import backends

from crocket import _structs as c
from crocket._library import NATIVE, abandon_other_threads

RUN_TARGET, SCENE_TARGET = "crocket_run", "crocket_scene"

handler = ctypes.CDLL(str(NATIVE / "libcrocket-xla.so"))

for _name, (_result, *_arguments) in {
    "register": (c_bool, c_char_p, c_void_p, c.WarningHandler, c_void_p),
    "unregister": (None, c_char_p, c_void_p),
    "add_scene": (c_void_p, c_char_p, c_void_p, c_int),
    "update_scene": (c_int, c_void_p, c_void_p, c_void_p, c_size_t),
    "remove_scene": (None, c_void_p),
}.items():
    _function = getattr(handler, f"crocket_xla_{_name}")
    _function.restype, _function.argtypes = _result, _arguments

for _target, _prefix in ((RUN_TARGET, "crocket_xla"), (SCENE_TARGET, "crocket_xla_scene")):
    for _platform in ("cpu", "CUDA"):
        _function = getattr(handler, f"{_prefix}_on_{_platform.lower()}")
        jax.ffi.register_ffi_target(_target, jax.ffi.pycapsule(_function), _platform)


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
