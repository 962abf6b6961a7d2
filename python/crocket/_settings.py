"""From keyword arguments to the library's settings."""

import difflib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np

from crocket import _structs as c
from crocket._constants import refuse_tracked
from crocket._library import decoded, encoded, lib, listed
from crocket._srdf import Srdf, read_srdf

# Each value as text. A tuple is a setting that was given as a sequence, and repeats.
Setting = tuple[str, str | Srdf | tuple[str, ...]]
Settings = tuple[Setting, ...]

_RENAMED = {"as": "name"}  # which Python reserves


@cache
def known_settings(algorithm: str | None = None) -> Mapping[str, c.SettingInfo]:
    """By keyword: those of an algorithm, or else of all."""
    return {
        _RENAMED.get(key := decoded(info.key), key).replace("-", "_"): info
        for info in listed(lib.crocket_known_setting)
        if algorithm is None or lib.crocket_algorithm_takes(encoded(algorithm), c.Setting(info.key))
    }


def unknown_keyword(function: str, keyword: str, known: Iterable[str]) -> TypeError:
    close = difflib.get_close_matches(keyword, list(known), n=1)
    guess = f"; did you mean {close[0]!r}?" if close else ""
    return TypeError(f"{function} has no option or input {keyword!r}{guess}")


def _text(keyword: str, value: object) -> str:
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, Real):
        return repr(float(value))
    if isinstance(value, list | tuple):
        return ",".join(_text(keyword, item) for item in value)
    raise TypeError(f"the option {keyword} cannot be of type {type(value).__name__}")


def settings_of(algorithm: str | None, options: Mapping[str, Any]) -> Settings:
    """None and False leave an option out."""
    known = known_settings(algorithm)
    settings: list[Setting] = []
    for keyword, value in sorted(options.items()):
        if not known:
            break  # an unknown algorithm, which the library will name
        if keyword not in known:
            raise unknown_keyword(algorithm or "crocket", keyword, known)
        key = decoded(known[keyword].key)
        refuse_tracked(value, f"the option {keyword}")
        if known[keyword].repeats and isinstance(value, list | tuple):
            if not value:
                raise ValueError(f"the option {keyword} is an empty sequence")
            settings.append((key, tuple(_text(keyword, item) for item in value)))
        elif not known[keyword].value_name and not isinstance(value, str):
            settings += [(key, "")] if value else []
        elif value is not None and value is not False:
            settings.append((key, read_srdf(value) if key == "srdf" else _text(keyword, value)))
    return tuple(settings)


@contextmanager
def settings_in_c(settings: Settings) -> Iterator[c.Settings]:
    with ExitStack() as files:
        items = []
        for key, given in settings:
            values = files.enter_context(given.as_file()) if isinstance(given, Srdf) else given
            for value in values if isinstance(values, tuple) else (values,):
                items.append(c.Setting(encoded(key), encoded(value)))
        yield c.Settings((c.Setting * len(items))(*items), len(items))
