"""Gives `help` and `inspect.signature` the keywords that `**options: Unpack[...]` stands for.

The functions themselves stay as they are written. Python would otherwise fill in dozens of defaults
at each call, and the call would have to sift them out again.
"""

import inspect
from typing import Any, NamedTuple, TypeVar

from crocket.native import signatures

T = TypeVar("T")


class Default(NamedTuple):
    """In `Annotated`: the value that the library takes for a keyword that is left out."""

    value: object


def spelt_out(definition: T) -> T:
    """Decorates a function, or a class for its methods."""
    members: Any = vars(definition).values() if isinstance(definition, type) else [definition]
    for member in members:
        function: Any = member.__func__ if isinstance(member, classmethod) else member
        if inspect.isfunction(function):
            _adopt_declaration(function)
    return definition


def _adopt_declaration(function: Any) -> None:
    name = f"{function.__module__}.{function.__qualname__}".replace(".", "_")
    if declared := getattr(signatures, name, None):
        declared.__defaults__ = function.__defaults__
        declared.__kwdefaults__.update(function.__kwdefaults__ or {})
        function.__signature__, function.__doc__ = inspect.signature(declared), declared.__doc__
