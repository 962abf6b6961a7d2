"""libcrocket's functions, and how their errors and warnings reach Python."""

import ctypes
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint32, c_void_p
from itertools import count
from pathlib import Path
from typing import Any

from crocket import _structs as c
from crocket import errors

PACKAGE = Path(__file__).parent
NATIVE = PACKAGE / "native"
LIBRARY = NATIVE / "libcrocket.so.0"

# Each function's result, then its arguments. None as a result is a status, which is checked.
_P = c_void_p
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "last_error": (c_char_p,),
    "version": (c_char_p,),
    "free": (c_int, _P),
    "robot_load": (None, c_char_p, _P, _P),
    "robot_parse": (None, c_char_p, c_size_t, _P, _P),
    "cell_urdf": (None, c_char_p, c_char_p, c_size_t, _P, _P),
    "robot_destroy": (c_int, _P),
    "robot_describe": (POINTER(c.RobotInfo), _P),
    "robot_link": (POINTER(c.LinkInfo), _P, c_int),
    "robot_coordinate": (POINTER(c.JointInfo), _P, c_int),
    "robot_collider": (POINTER(c.ColliderInfo), _P, c_int),
    "algorithm": (POINTER(c.AlgorithmInfo), c_int),
    "known_setting": (POINTER(c.SettingInfo), c_int),
    "algorithm_takes": (c_bool, c_char_p, c.Setting),
    "tier_name": (c_char_p, c_int),
    "verdict_name": (c_char_p, c_int),
    "kernel_create": (None, _P, c_char_p, _P, _P),
    "kernel_destroy": (c_int, _P),
    "kernel_describe": (POINTER(c.KernelInfo), _P),
    "kernel_warning": (c_char_p, _P, c_int),
    "kernel_port": (POINTER(c.PortInfo), _P, c_int),
    "kernel_prepare": (None, _P, _P, c_size_t, _P, _P),
    "tuning_describe": (POINTER(c.TuningInfo), _P),
    "tuning_candidate": (POINTER(c.Candidate), _P, c_int),
    "scenes_create_unequal": (None, c_size_t, _P, _P),
    "scenes_save": (None, _P, c_char_p),
    "scenes_load": (None, c_char_p, c_size_t, _P),
    "scenes_destroy": (c_int, _P),
    "scenes_set": (None, _P, c_size_t, _P, c_size_t),
    "scenes_count": (c_size_t, _P),
    "scenes_obstacle": (POINTER(c.Obstacle), _P, c_size_t, c_size_t),
    "scenes_rows": (c_uint32, _P),
    "scenes_note": (c_char_p, _P, c_size_t, c_size_t, c_int),
    "scenes_set_note": (None, _P, c_size_t, c_size_t, c_int, c_char_p),
    "scenes_span": (POINTER(c.SceneSpan), _P, c_size_t),
    "scenes_write_rows": (None, _P, c_int, c_size_t, c_size_t, _P),
    "generate": (None, _P, _P, _P),
}

_ERRORS: dict[int, type[BaseException]] = {
    1: errors.BadInputError,
    2: errors.BadUsageError,
    3: errors.UnsupportedError,
    4: errors.NoCudaError,
    5: errors.CudaError,
    6: MemoryError,
    7: KeyboardInterrupt,
}

# In this package's terms, for messages that are in those of C.
_ADVICE = {
    "--skip-shapes": "From Python, that is skip_shapes=True",
    "has no derivative": "Detach its inputs, or stop their gradients",
    "is being captured": "From Python, make the same call once before the capture",
}

# A callback cannot raise, so warnings wait here, by thread, until the call has returned.
held_warnings: dict[int, list[str]] = {}


hold_warning = c.WarningHandler(
    lambda message, _: held_warnings.setdefault(threading.get_ident(), []).append(decoded(message))
)


def warn(message: str) -> None:
    """Attributes it to the first caller outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and Path(frame.f_code.co_filename).parent == PACKAGE:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, errors.CrocketWarning, stacklevel=level)


def check(status: int, *_: object) -> None:
    message = decoded(lib.crocket_last_error()) if status else ""
    if _ERRORS.get(status) is KeyboardInterrupt:
        _in_python.crocket_raise_interruption(None)  # whatever the signal's handler raised
    for held in held_warnings.pop(threading.get_ident(), ()):
        warn(held)
    if status:
        advice = [text for sign, text in _ADVICE.items() if sign in message]
        raise _ERRORS.get(status, errors.CrocketError)(". ".join([message, *advice]))


def encoded(text: str | os.PathLike[str]) -> bytes:
    data = os.fsencode(text)
    if b"\0" in data:
        raise ValueError(f"{text!r} holds a null character")
    return data


def decoded(text: bytes) -> str:
    return text.decode(errors="replace")


def listed(function: Callable[..., Any], *arguments: object) -> Iterator[Any]:
    """What a function gives for the indices from 0, up to its first null."""
    for index in count():
        if not (item := function(*arguments, index)):
            return
        yield item if isinstance(item, bytes) else item.contents


def function_maker(name: str) -> Callable[[object], Callable[..., Any]]:
    """From python/shortcut/. It makes a Python function, in C, that is bound to its argument."""
    prototype = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)
    return prototype((name, _in_python))


def _load() -> ctypes.CDLL:
    if not LIBRARY.exists():
        raise ImportError(f"{LIBRARY} is missing; install crocket with pip, or run `make python`")
    library = ctypes.CDLL(str(LIBRARY))
    for name, (result, *arguments) in _PROTOTYPES.items():
        function = getattr(library, f"crocket_{name}")
        function.restype, function.argtypes = result or c_int, arguments
        if result is None:
            function.errcheck = check
    return library


lib = _load()
_in_python = ctypes.PyDLL(str(NATIVE / "libcrocket-shortcut.so"))
abandon_other_threads = _in_python.crocket_abandon_other_threads
is_interrupted = ctypes.cast(_in_python.crocket_python_is_interrupted, c_void_p)
