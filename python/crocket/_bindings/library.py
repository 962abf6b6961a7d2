"""libcrocket through cffi, and how its errors and warnings reach Python.

`lib` has every function and constant of the public headers, and `ffi` every type. The build reads
them from the headers themselves, with python/declare.py.
"""

import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from crocket import errors

PACKAGE = Path(errors.__file__).parent
NATIVE = PACKAGE / "native"
LIBRARY = NATIVE / "libcrocket.so.0"

if not LIBRARY.exists():
    raise ImportError(f"{LIBRARY} is missing; install crocket with pip, or run `make python`")

from crocket.native.declarations import ffi as ffi  # noqa: E402
from crocket.native.shortcut import IS_INTERRUPTED, SHOW_PROGRESS, raise_interruption  # noqa: E402


class Library:
    """A shared library. Where one of its functions returns a status, a failure raises instead."""

    def __init__(self, path: Path, flags: int = os.RTLD_LOCAL) -> None:
        # Never unloaded, since other threads may be in it until the process ends.
        self._opened = ffi.dlopen(str(path), flags | os.RTLD_NOW | os.RTLD_NODELETE)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._opened, name)
        if callable(found) and ffi.typeof(found).result is ffi.typeof("crocket_status"):
            found = _checked(found)
        setattr(self, name, found)
        return found


def _checked(function: Callable[..., int]) -> Callable[..., None]:
    return lambda *arguments: check(function(*arguments))


lib = Library(LIBRARY)

_ERRORS: dict[int, type[BaseException]] = {
    lib.CROCKET_BAD_INPUT: errors.BadInputError,
    lib.CROCKET_BAD_USAGE: errors.BadUsageError,
    lib.CROCKET_UNSUPPORTED: errors.UnsupportedError,
    lib.CROCKET_NO_CUDA: errors.NoCudaError,
    lib.CROCKET_CUDA_FAILED: errors.CudaError,
    lib.CROCKET_OUT_OF_MEMORY: MemoryError,
    lib.CROCKET_INTERRUPTED: KeyboardInterrupt,
}

# In this package's terms, for messages that are in those of C.
_ADVICE = {
    "--skip-shapes": "From Python, that is skip_shapes=True",
    "has no derivative": "Detach its inputs, or stop their gradients",
    "is being captured": "From Python, make the same call once before the capture",
}

# A callback cannot raise, so warnings wait here, by thread, until the call has returned.
held_warnings: dict[int, list[str]] = {}

hold_warning = ffi.callback(
    "crocket_warning_handler",
    lambda message, _: held_warnings.setdefault(threading.get_ident(), []).append(decoded(message)),
)
is_interrupted = ffi.cast("bool (*)(void *)", IS_INTERRUPTED)
show_progress = ffi.cast("bool (*)(crocket_progress *, void *)", SHOW_PROGRESS)


def warn(message: str) -> None:
    """Attributes it to the first caller outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and Path(frame.f_code.co_filename).is_relative_to(PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, errors.CrocketWarning, stacklevel=level)


def check(status: int) -> None:
    message = decoded(lib.crocket_last_error()) if status else ""
    if status == lib.CROCKET_INTERRUPTED:
        raise_interruption()  # whatever the signal's handler raised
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


def decoded(text: Any) -> str:
    """From a `char *` that is not null."""
    return str(ffi.string(text), errors="replace")


def decoded_or_none(text: Any) -> str | None:
    return decoded(text) if text else None


def listed(function: Callable[..., Any], *arguments: object) -> Iterator[Any]:
    """What a function gives for the indices from 0, up to its first null."""
    for index in count():
        if not (item := function(*arguments, index)):
            return
        yield item


def precision_in_c(dtype: str) -> Any:
    return lib.CROCKET_F64 if dtype == "float64" else lib.CROCKET_F32
