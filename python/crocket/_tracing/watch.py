"""Tells cheaply whether a function would still record the same.

What a function computes can depend on all that it reaches: its code, its defaults, the variables
that it closes over, the globals that it names, and the same for each function, container and object
among those. A Watch lists them once, and then only compares. Of an object it takes the attributes
whose names occur in that code. Where state is hidden, as in a random generator, it never trusts.
"""

import dis
import sys
from collections import deque, namedtuple
from collections.abc import Callable, Iterable, Mapping
from dataclasses import is_dataclass
from functools import cached_property, partial
from operator import is_
from pathlib import PurePath
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

from crocket._dispatch.scene_state import SceneState

MOST_PROBES = 5000

_MISSING = object()
_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, slice, type(...))
_IMMUTABLE = (*_PLAIN, np.number, np.bool_, np.dtype, np.ufunc)
_FIELD_OF_TUPLE = type(vars(namedtuple("Any", "field"))["field"])
_STATELESS = (object, CodeType, MemberDescriptorType, MethodDescriptorType, _FIELD_OF_TUPLE)
_INERT = "crocket._", "dataclasses", "typing"  # modules whose objects hold nothing of the user's
_CONTAINERS = (tuple, list, set, frozenset, deque)

# Packages whose functions depend only on their arguments, apart from those with the names below.
_PURE = frozenset(
    "_abc _collections _functools _operator abc builtins collections copy crocket dataclasses enum "  # noqa: SIM905
    "functools itertools math numpy operator scipy typing".split()
)
_IMPURE = frozenset(
    "__import__ eval exec fromfile genfromtxt globals input load loadtxt memmap open random "  # noqa: SIM905
    "stats".split()
)

# With one of these in its code, a function may read any attribute.
_REFLECTION = frozenset(("getattr", "attrgetter", "methodcaller", "vars", "__dict__"))

# Methods that no computation depends on.
_IDLE = frozenset(
    f"__{name}__" for name in ("annotations", "del", "dict", "repr", "str", "weakref")
)


class Watch:
    def __init__(self, roots: Mapping[str, object]) -> None:
        """`roots` are the function and its static arguments, by name."""
        self._names: set[str] = set()
        known = -1
        while known != len(self._names):  # new names reach further attributes
            known = len(self._names)
            self.hidden = ""
            """The name of something whose changes cannot be seen."""
            self._probes: list[tuple[Callable[[], object], object, str]] = []
            self._seen: dict[int, object] = {}
            self._queue = deque(roots.items())
            while self._queue and not self.hidden:
                self._visit(*self._queue.popleft())

    def change(self) -> str:
        """The name of something that is not as it was, or ""."""
        for probe, expected, name in self._probes:
            if probe() is not expected:
                return name
        return self.hidden

    def reaches(self, value: object) -> bool:
        return id(value) in self._seen

    def _watch(self, name: str, probe: Callable[[], object]) -> None:
        self._probes.append((probe, value := probe(), name))
        self._queue.append((name, value))
        if len(self._probes) > MOST_PROBES:
            self.hidden = name

    def _visit(self, name: str, value: Any) -> None:
        if type(value) in _PLAIN or value is _MISSING or id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if isinstance(value, ModuleType):
            self._visit_module(name, value)
        elif isinstance(value, MethodType | BuiltinFunctionType):
            self._visit_method(name, value)
        elif _is_from_library(value):
            if not _IMPURE.isdisjoint([*value.__module__.split("."), value.__name__]):
                self.hidden = name
        elif isinstance(value, FunctionType):
            self._visit_function(value)
        elif isinstance(value, type):
            self._visit_class(name, value)
        elif isinstance(value, partial):
            self._queue += ((name, part) for part in (value.func, value.args, value.keywords))
        elif isinstance(value, property | cached_property | staticmethod | classmethod):
            self._queue += ((name, getattr(value, a, None)) for a in ("fget", "func", "__func__"))
        elif not _is_constant_array(value):
            self._visit_object(name, value)

    def _visit_function(self, function: FunctionType) -> None:
        name = function.__name__
        for attribute in "__code__", "__defaults__", "__kwdefaults__":
            self._watch(name, partial(getattr, function, attribute))
        self._visit_attributes(name, vars(function))
        for own, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            self._watch(own, partial(_contents, cell))
        for code in _codes_in(function.__code__):
            self._names.update(code.co_names)
            for instruction in dis.get_instructions(code):
                own = instruction.argval
                if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                    self._watch(own, partial(function.__globals__.get, own, _MISSING))
                    if own in _IMPURE and own not in function.__globals__:
                        self.hidden = own
                elif instruction.opname == "IMPORT_NAME":
                    self._watch(own, partial(sys.modules.get, own))
                    self.hidden = self.hidden if own in sys.modules else own

    def _visit_method(self, name: str, method: Any) -> None:
        if isinstance(method, MethodType):
            self._queue += (name, method.__func__), (name, method.__self__)
        elif isinstance(method.__self__, ModuleType | None):
            if _package_of(method) not in _PURE or method.__name__ in _IMPURE:
                self.hidden = name
        else:
            self._queue.append((name, method.__self__))

    def _visit_module(self, name: str, module: ModuleType) -> None:
        package, *inner = module.__name__.split(".")
        if package not in _PURE:
            self._visit_attributes(name, vars(module))
            self._watch(name, partial(vars(module).get, "__getattr__"))
        elif not _IMPURE.isdisjoint(inner):
            self.hidden = name
        elif impure := [own for own in _IMPURE & self._names if hasattr(module, own)]:
            self.hidden = f"{name}.{min(impure)}"

    def _visit_class(self, name: str, kind: type) -> None:
        for base in kind.__mro__:
            if _package_of(base) not in _PURE and base is not SimpleNamespace:
                if isinstance(vars(base).get("__new__"), BuiltinFunctionType):
                    self.hidden = name  # its state is in C
                special = {own for own in vars(base) if own.startswith("__")} - _IDLE
                methods = {own for own in special if isinstance(vars(base)[own], FunctionType)}
                self._visit_attributes(base.__name__, vars(base), methods)

    def _visit_object(self, name: str, value: Any) -> None:
        kind = type(value)
        if isinstance(value, np.ndarray | np.void | bytearray):
            self._watch(name, partial(_has_bytes, value, _bytes_of(value)))
            if getattr(value, "dtype", None) == np.dtype(object):
                self._queue += ((name, item) for item in np.ravel(value))
        elif isinstance(value, (*_CONTAINERS, dict)):
            if not isinstance(value, tuple | frozenset):
                self._watch(name, partial(_has_items, value, _items_of(value)))
            self._queue += ((name, item) for item in _items_of(value) if type(item) not in _PLAIN)
        elif isinstance(value, SceneState):  # a kernel follows it, but these read it now
            if not self._names.isdisjoint(("obstacles", "table")):
                self.hidden = name
            return
        elif (
            isinstance(value, PurePath) or kind in _STATELESS or kind.__module__.startswith(_INERT)
        ):
            return
        elif _package_of(kind) in _PURE - {"crocket"} and not isinstance(value, _IMMUTABLE):
            self.hidden = name  # such as an iterator
        self._visit_class(name, kind)
        self._visit_state(name, value)

    def _visit_state(self, name: str, value: Any) -> None:
        """Library code may read all fields of a dataclass, and calls what a wrapper holds."""
        kind = type(value)
        always = {"__wrapped__", *(value.__dataclass_fields__ if is_dataclass(value) else ())}
        for base in kind.__mro__:
            for own in self._wanted(vars(base), always):
                if isinstance(vars(base)[own], MemberDescriptorType):
                    self._watch(f"{name}.{own}", partial(getattr, value, own, _MISSING))
        if kind.__dictoffset__:
            self._probes.append((partial(vars, value), vars(value), name))
            self._visit_attributes(name, vars(value), always)

    def _wanted(self, attributes: Mapping[str, object], always: Iterable[str]) -> list[str]:
        if _REFLECTION.isdisjoint(self._names):
            return sorted(attributes.keys() & {*self._names, *always})
        return [own for own in attributes if own in always or not own.startswith("__")]

    def _visit_attributes(
        self, name: str, attributes: Mapping[str, object], always: Iterable[str] = ()
    ) -> None:
        """One that is added later may hide a class's, so their number counts too."""
        self._watch(name, partial(_has_length, attributes, len(attributes)))
        for own in self._wanted(attributes, always):
            self._watch(f"{name}.{own}", partial(attributes.get, own, _MISSING))


def _package_of(value: object) -> str:
    return (getattr(value, "__module__", None) or "").partition(".")[0]


def _is_from_library(value: object) -> bool:
    """A function or a class of a pure package. NumPy's functions have a type of their own."""
    is_numpys = _package_of(type(value)) == "numpy" and callable(value)
    is_named = hasattr(value, "__name__") and _package_of(value) in _PURE
    return is_named and (is_numpys or isinstance(value, FunctionType | type))


def _is_constant_array(value: object) -> bool:
    jax: Any = sys.modules.get("jax")
    return bool(jax) and isinstance(value, jax.Array) and not isinstance(value, jax.core.Tracer)


def _codes_in(code: CodeType) -> list[CodeType]:
    inner = [item for item in code.co_consts if isinstance(item, CodeType)]
    return [code, *(found for item in inner for found in _codes_in(item))]


def _contents(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:  # not assigned yet
        return _MISSING


def _items_of(container: Any) -> list[Any]:
    return [*container, *container.values()] if isinstance(container, dict) else [*container]


def _has_items(container: Any, items: list[Any]) -> bool:
    now = _items_of(container)
    return len(now) == len(items) and all(map(is_, now, items))


def _has_length(container: Any, length: int) -> bool:
    return len(container) == length


def _bytes_of(array: Any) -> object:
    return (
        bytes(array)
        if isinstance(array, bytearray)
        else (array.shape, array.dtype, array.tobytes())
    )


def _has_bytes(array: Any, kept: object) -> bool:
    return _bytes_of(array) == kept
