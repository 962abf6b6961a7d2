"""Algorithms of your own, written in C against trace.h."""

import os
from pathlib import Path

from crocket._bindings.library import LIBRARY, NATIVE, Library, decoded, lib, listed
from crocket._bindings.rules import rules_of
from crocket._bindings.settings import known_settings
from crocket.errors import BadInputError

loaded_plugins: set[Path] = set()


def include_dir() -> Path:
    """The folder to give a C compiler for <crocket/trace.h>."""
    return NATIVE / "include"


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Registers a shared library's algorithms, once. `Robot.kernel` then runs them."""
    if (path := Path(path).resolve()) in loaded_plugins:
        return
    Library(LIBRARY, os.RTLD_GLOBAL)  # a plugin need not link to it
    try:
        start = Library(path).crocket_plugin
    except (OSError, AttributeError) as problem:
        raise BadInputError(f"cannot load the plugin: {problem}") from None
    try:
        start()
    finally:
        known_settings.cache_clear()
        rules_of.cache_clear()
    loaded_plugins.add(path)


def algorithms() -> dict[str, str]:
    """Each algorithm's name and summary: those built in, and then those of plugins."""
    return {decoded(info.name): decoded(info.summary) for info in listed(lib.crocket_algorithm)}
