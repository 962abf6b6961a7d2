"""Algorithms of your own, written in C against trace.h."""

import ctypes
import os
from pathlib import Path

from crocket._library import LIBRARY, NATIVE, check, decoded, lib, listed
from crocket._settings import known_settings
from crocket.errors import BadInputError

loaded_plugins: set[Path] = set()


def include_dir() -> Path:
    """The folder to give a C compiler for <crocket/trace.h>."""
    return NATIVE / "include"


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Registers a shared library's algorithms, once. `Robot.kernel` then runs them."""
    if (path := Path(path).resolve()) in loaded_plugins:
        return
    ctypes.CDLL(str(LIBRARY), ctypes.RTLD_GLOBAL)  # a plugin need not link to it
    try:
        start = ctypes.CDLL(str(path)).crocket_plugin
    except (OSError, AttributeError) as problem:
        raise BadInputError(f"cannot load the plugin: {problem}") from None
    status = start()
    known_settings.cache_clear()
    check(status)
    loaded_plugins.add(path)


def algorithms() -> dict[str, str]:
    """Each algorithm's name and summary: those built in, and then those of plugins."""
    return {decoded(info.name): decoded(info.summary) for info in listed(lib.crocket_algorithm)}
