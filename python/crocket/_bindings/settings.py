"""The registry's settings as keywords, and from keyword arguments to the library's settings."""

import difflib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from crocket._bindings.library import decoded, decoded_or_none, encoded, ffi, lib, listed
from crocket._bindings.srdf import Srdf, read_srdf
from crocket._constants import refuse_tracked

# Each value as text. A tuple is a setting that was given as a sequence, and repeats.
Setting = tuple[str, str | Srdf | tuple[str, ...]]
Settings = tuple[Setting, ...]


class KnownSetting(NamedTuple):
    key: str
    kind: int
    """A crocket_value_kind."""
    repeats: bool
    may_be_input: bool
    cancelled_by: str | None
    """The keyword of a switch that leaves it without effect."""
    excludes_assets: bool

    @property
    def is_switch(self) -> bool:
        return bool(self.kind == lib.CROCKET_VALUE_SWITCH)


def keyword_of(key: str) -> str:
    return "name" if key == "as" else key.replace("-", "_")  # Python reserves `as`


def _described(info: Any) -> KnownSetting:
    traits = lib.crocket_setting_describe(info.key)
    switch = decoded_or_none(traits.cancelled_by)
    key, cancelled_by = decoded(info.key), switch and keyword_of(switch)
    return KnownSetting(
        key, traits.kind, info.repeats, traits.may_be_input, cancelled_by, traits.excludes_assets
    )


@cache
def known_settings(algorithm: str | None = None) -> Mapping[str, KnownSetting]:
    """By keyword: those of an algorithm, or else of all."""
    return {
        keyword_of(decoded(info.key)): _described(info)
        for info in listed(lib.crocket_known_setting)
        if algorithm is None
        or lib.crocket_algorithm_takes(encoded(algorithm), [info.key, ffi.NULL])
    }


def keywords_of_kind(algorithm: str | None, *kinds: int) -> list[str]:
    return [name for name, known in known_settings(algorithm).items() if known.kind in kinds]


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
        setting = known[keyword]
        refuse_tracked(value, f"the option {keyword}")
        if setting.repeats and isinstance(value, list | tuple):
            if not value:
                raise ValueError(f"the option {keyword} is an empty sequence")
            settings.append((setting.key, tuple(_text(keyword, item) for item in value)))
        elif setting.is_switch and not isinstance(value, str):
            settings += [(setting.key, "")] if value else []
        elif value is not None and value is not False:
            is_srdf = setting.kind == lib.CROCKET_VALUE_SRDF_FILE
            settings.append((setting.key, read_srdf(value) if is_srdf else _text(keyword, value)))
    return tuple(settings)


@contextmanager
def settings_in_c(settings: Settings) -> Iterator[dict[str, Any]]:
    """The fields of a crocket_settings. Its files last until the context ends."""
    with ExitStack() as files:
        items = []
        for key, given in settings:
            values = files.enter_context(given.as_file()) if isinstance(given, Srdf) else given
            for value in values if isinstance(values, tuple) else (values,):
                items.append({"key": encoded(key), "value": encoded(value)})
        yield {"items": items, "count": len(items)}
