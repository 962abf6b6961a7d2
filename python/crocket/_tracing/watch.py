"""Tells cheaply whether a function would still record the same.

What a function computes can depend on all that it reaches: its code, its defaults, the variables
that it closes over, the globals that it names, and the same for each function, container and object
among those. A Watch lists them once, and then only compares. Of an object it takes the attributes
whose names occur in that code. Where state is hidden, as in a random generator, it never trusts.

That takes in too much for an object, whose `__init__` and other methods name all that it has. So a
later Watch is told which functions ran during the last recording, and passes over the others.
"""

import dis
import gc
import pickle
import sys
from collections import deque, namedtuple
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import is_dataclass
from enum import Enum
from functools import cache, cached_property, partial
from importlib.util import resolve_name
from operator import is_
from pathlib import PurePath
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
    WrapperDescriptorType,
)
from typing import Any, NamedTuple, TypeVar

import numpy as np

from crocket._constants import holds_tracked, host_array
from crocket._dispatch.scene_state import SceneState
from crocket._tracing.fingerprint import fingerprint

MOST_PROBES = 5000

T = TypeVar("T")

# Things with the names by which the user knows them.
Named = Sequence[tuple[str, object]]

# The code of functions, by its id.
Codes = dict[int, CodeType]

_MISSING = object()
_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, type(...))
_IMMUTABLE = (*_PLAIN, np.number, np.bool_, np.dtype, np.ufunc)
_FIELD_OF_TUPLE = type(vars(namedtuple("Any", "field"))["field"])
_STATELESS = (object, CodeType, MemberDescriptorType, MethodDescriptorType, _FIELD_OF_TUPLE)
_CACHE = type(cache(id))
_CONTAINERS = (tuple, list, set, frozenset, deque, dict, MappingProxyType)

# Modules whose objects hold nothing of the user's that a result depends on.
_INERT = "crocket._", "dataclasses.", "logging.", "re.", "typing."


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Packages whose functions depend only on their arguments, apart from those with the names below.
_PURE = _words(
    "_abc _bisect _collections _functools _operator _warnings abc bisect builtins collections "
    "contextlib copy crocket dataclasses enum functools itertools logging math numbers numpy "
    "operator re scipy typing warnings"
)
_WITH_STATE = _words("collections contextlib enum functools numpy scipy")  # in their objects
_LIBRARY_FUNCTIONS = _words("_ArrayFunctionDispatcher cython_function_or_method")
_IMPURE = _words(
    "__import__ eval exec fromfile genfromtxt globals input io load loadtxt memmap open random "
    "stats"
)

# Methods and attributes of a Scene, a path and a tensor that read what a Watch does not compare.
_OF_SCENES = _words("obstacles table")
_OF_PATHS = _words("exists glob is_dir is_file iterdir open read_bytes read_text rglob stat")
_OF_TENSORS = _words("bernoulli grad multinomial")

# With one of these in its code, a function may read any attribute.
_REFLECTION = _words("__dict__ attrgetter getattr methodcaller vars")

# Methods that no computation depends on.
_IDLE = _words("__annotations__ __del__ __dict__ __repr__ __weakref__")

# Where a torch.nn.Module keeps the attributes that its __getattr__ gives.
_TORCH_STORES = "_buffers", "_modules", "_parameters"


@contextmanager
def _noting_what_runs() -> Iterator[Codes | None]:
    """None under a profiler, since Python has room for only one."""
    if sys.getprofile():
        yield None
        return
    ran: Codes = {}

    def note(frame: Any, event: str, _: object) -> None:
        if event == "call":
            ran[id(frame.f_code)] = frame.f_code

    sys.setprofile(note)
    try:
        yield ran
    finally:
        sys.setprofile(None)


class Watch:
    def __init__(self, roots: Named, ran: Codes | None = None) -> None:
        """`roots` are the function and its static arguments. With `ran`, only those functions are
        followed, so ask `covers` after the recording."""
        self._ran, self._names = ran, set[str]()
        known = -1
        while known != len(self._names):  # new names reach further attributes
            known = len(self._names)
            self.hidden = ""
            """The name of something whose changes cannot be seen."""
            self._forget()
            self._queue += roots
            while self._queue and not self.hidden:
                self._visit(*self._queue.popleft())
        if self.hidden:  # it has no use for them, and one may be a tracer of JAX
            self._forget()

    def change(self) -> str:
        """The name of something that is not as it was, or ""."""
        for probe, expected, name in self._probes:
            if (now := probe()) is not expected and fingerprint(now) != fingerprint(expected):
                return name
        return self.hidden

    def reaches(self, value: object) -> bool:
        return id(value) in self._seen

    def covers(self, ran: Codes | None) -> bool:
        """Whether it passed over no function that has run."""
        return not self._passed_over or (ran is not None and self._passed_over.isdisjoint(ran))

    def _forget(self) -> None:
        self._probes: list[tuple[Callable[[], object], object, str]] = []
        self._seen: dict[int, object] = {}
        self._passed_over: set[int] = set()
        self._queue: deque[tuple[str, object]] = deque()

    def _watch(self, name: str, probe: Callable[[], object]) -> None:
        self._probes.append((probe, value := probe(), name))
        self._queue.append((name, value))
        if len(self._probes) > MOST_PROBES:
            self.hidden = name

    def _watch_state(self, name: str, state: Callable[[], object]) -> None:
        """`state` gives a new copy each time."""
        kept = state()
        self._watch(name, lambda: state() == kept)

    def _watch_items(self, name: str, items: Callable[[], list[Any]]) -> None:
        self._watch(name, partial(_has_items, items, kept := items()))
        self._queue += ((name, item) for item in kept if type(item) not in _PLAIN)

    def _hide_if(self, name: str, is_hidden: object) -> None:
        self.hidden = name if is_hidden else self.hidden

    def _visit(self, name: str, value: Any) -> None:
        if type(value) in _PLAIN or value is _MISSING or id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if isinstance(value, ModuleType):
            self._visit_module(name, value)
        elif isinstance(value, MethodType | BuiltinFunctionType):
            self._visit_method(name, value)
        elif _is_from_library(value):
            self._visit_library(name, value, f"{value.__module__}.{value.__name__}")
        elif isinstance(value, FunctionType):
            self._visit_function(value)
        elif isinstance(value, type):
            self._visit_class(name, value)
            self._queue.append((name, type(value)))
        elif isinstance(value, partial):
            self._queue += ((name, part) for part in (value.func, value.args, value.keywords))
        elif isinstance(value, property | cached_property | staticmethod | classmethod):
            self._queue += ((name, getattr(value, a, None)) for a in ("fget", "func", "__func__"))
        elif isinstance(value, _CACHE):
            self._visit_cache(name, value)
        elif isinstance(value, SceneState):  # a kernel follows it, but not what is read now
            self._hide_if(name, self._names & _OF_SCENES or value._frozen)
        elif isinstance(value, PurePath):
            self._hide_if(name, self._names & _OF_PATHS)
        elif isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ())):
            self._visit_tensor(name, value)
        elif not _is_inert(value):
            self._visit_object(name, value)

    # ---- Code ----

    def _visit_function(self, function: FunctionType) -> None:
        name, code = function.__name__, function.__code__
        self._visit_attributes(name, vars(function))
        if self._ran is not None and id(code) not in self._ran:
            self._passed_over.add(id(code))
            return
        for attribute in "__code__", "__defaults__", "__kwdefaults__":
            self._watch(name, partial(getattr, function, attribute))
        for own, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            self._watch(own, partial(_contents, cell))
        for own_code in _codes_in(code):
            self._visit_code(own_code, function.__globals__)

    def _visit_code(self, code: CodeType, scope: dict[str, Any]) -> None:
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for place, step in enumerate(steps):
            own = step.argval
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                self._watch(own, partial(scope.get, own, _MISSING))
                self._names |= _REFLECTION & {own}
                self._hide_if(own, own in _IMPURE and own not in scope)
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM"):
                self._names.add(own)
            elif step.opname == "MATCH_CLASS":  # which reads attributes without naming them
                self._names.add("getattr")
            elif step.opname == "IMPORT_NAME":
                self._visit_import("." * steps[place - 2].argval + own, scope.get("__package__"))

    def _visit_import(self, module: str, package: str | None) -> None:
        with suppress(ImportError):
            module = resolve_name(module, package)
        for own in {module, module.partition(".")[0]}:
            self._watch(own, partial(sys.modules.get, own))

    def _visit_method(self, name: str, method: Any) -> None:
        if isinstance(method, MethodType):
            self._queue += (name, method.__func__), (name, method.__self__)
        elif not isinstance(method.__self__, ModuleType | type | None):
            self._queue.append((name, method.__self__))
        elif _package_of(owner := method if method.__module__ else method.__self__) in _PURE:
            self._visit_library(name, method, f"{owner.__module__}.{method.__name__}")
        else:
            self.hidden = name

    def _visit_module(self, name: str, module: ModuleType) -> None:
        if _is_pure_module(module):
            self._visit_library(name, module, module.__name__)
        else:
            self._visit_attributes(name, vars(module), ["__getattr__"])

    def _visit_library(self, name: str, value: object, path: str) -> None:
        """A module, a class or a function of a pure package."""
        self._hide_if(name, _IMPURE.intersection(path.split(".")))
        for own in sorted(_IMPURE & self._names):
            self._hide_if(f"{name}.{own}", hasattr(value, own))
        if isinstance(value, ModuleType):  # for scipy.spatial.transform.Rotation.random
            inner = (vars(value).get(own) for own in sorted(self._names))
            self._queue += ((name, x) for x in inner if _is_pure_module(x) or _is_from_library(x))

    def _visit_class(self, name: str, kind: type) -> None:
        for base in kind.__mro__:
            if _package_of(base) in _PURE or base in (SimpleNamespace, MappingProxyType):
                continue
            self._hide_if(name, _is_written_in_c(base))
            own = {key for key, x in vars(base).items() if key.startswith("__") and _is_code(x)}
            idle = {"__getattr__"} if base is _torch_module() else set()
            self._visit_attributes(base.__name__, vars(base), own - _IDLE - idle)

    def _visit_cache(self, name: str, function: Any) -> None:
        """Until it is full, a call that runs the function changes what it holds."""
        self._watch_items(name, partial(_held_by, function))
        if (info := function.cache_info()).currsize == info.maxsize:
            self._queue.append((name, function.__wrapped__))

    # ---- Data ----

    def _visit_tensor(self, name: str, tensor: Any) -> None:
        """To read one on a GPU, every call would have to wait for it."""
        if self._names & _OF_TENSORS or _state_of_tensor(tensor) is None:
            self.hidden = name
        else:
            self._watch_state(name, partial(_state_of_tensor, tensor))

    def _visit_object(self, name: str, value: Any) -> None:
        if isinstance(value, np.ndarray | np.void | bytearray):
            self._watch_state(name, partial(_bytes_of, value))
            if getattr(value, "dtype", None) == np.dtype(object):
                self._watch_items(name, partial(_items_of, np.ravel(value)))
        elif isinstance(value, tuple | frozenset):
            self._queue += ((name, item) for item in value if type(item) not in _PLAIN)
        elif isinstance(value, _CONTAINERS):
            self._watch_items(name, partial(_items_of, value))
        elif isinstance(value, np.ufunc):  # np.frompyfunc's holds a function of the user's
            self._hide_if(name, value.ntypes == 1 and "O" in value.types[0])
        elif isinstance(value, slice):
            self._queue.append((name, (value.start, value.stop, value.step)))
        elif _package_of(type(value)) in _PURE - {"crocket"} and not isinstance(value, _IMMUTABLE):
            self._visit_library_object(name, value)
        self._visit_class(name, type(value))
        self._visit_state(name, value)

    def _visit_library_object(self, name: str, value: Any) -> None:
        """Such as SciPy's Rotation. Where its state is in C, only a pickle shows it."""
        self._queue.append((name, kind := type(value)))
        if isinstance(value, Iterator):
            self.hidden = name
        elif any(map(_is_written_in_c, kind.__mro__[:-1])):
            self._hide_if(name, _pickled(value) is None)
            self._watch_state(name, partial(_pickled, value))

    def _visit_state(self, name: str, value: Any) -> None:
        """Library code may read all fields of a dataclass, and all attributes of its own objects,
        and calls what a wrapper holds."""
        kind = type(value)
        always = {"__wrapped__", *(value.__dataclass_fields__ if is_dataclass(value) else ())}
        if isinstance(value, Enum):
            always.add("_value_")
        elif any(_package_of(base) in _WITH_STATE for base in kind.__mro__):
            always.update(own for own in dir(value) if not own.startswith("__"))
        for base in kind.__mro__:
            for own in self._wanted(vars(base), always):
                if isinstance(vars(base)[own], MemberDescriptorType):
                    self._watch(f"{name}.{own}", partial(getattr, value, own, _MISSING))
        if kind.__dictoffset__:
            self._probes.append((partial(_is_made_of, value, kind, vars(value)), True, name))
            self._visit_attributes(name, vars(value), always)
        if isinstance(value, _torch_module() or ()):
            for store in _TORCH_STORES:
                self._visit_attributes(name, vars(value)[store])

    def _wanted(self, attributes: Mapping[str, object], always: Iterable[str]) -> list[str]:
        if _REFLECTION.isdisjoint(self._names):
            return sorted(attributes.keys() & {*self._names, *always})
        return [own for own in attributes if own in always or not own.startswith("__")]

    def _visit_attributes(
        self, name: str, attributes: Mapping[str, object], always: Iterable[str] = ()
    ) -> None:
        """One that is added later may hide a class's, so their number counts too."""
        self._watch(name, attributes.__len__)
        for own in self._wanted(attributes, always):
            self._watch(f"{name}.{own}", partial(attributes.get, own, _MISSING))


class Guard(NamedTuple):
    watch: Watch
    ran: Codes | None
    """What ran during the recording, if that was noted."""
    hidden: str
    """What will have it recorded again at every call, if anything."""


def guarded(roots: Named, record: Callable[[], T], last: Guard | None) -> tuple[T, Guard]:
    """It records, with a Watch that is made first, since the function may change what it reads.
    `last` is of the recording that this one replaces. Noting what runs is slow, so it is left out
    where it cannot help."""
    watch = Watch(roots, last.ran if last else None)
    if not last and not watch.hidden:
        return record(), Guard(watch, None, "")
    if last and last.hidden and watch.hidden:
        return record(), Guard(watch, last.ran, watch.hidden)
    whole = Watch(roots) if last and last.ran else watch
    with _noting_what_runs() as ran:
        result = record()
    watch = watch if watch.covers(ran) else whole
    return result, Guard(watch, ran, watch.hidden and Watch(roots, ran).hidden)


def _package_of(value: object) -> str:
    return (getattr(value, "__module__", None) or "").partition(".")[0]


def _is_pure_module(value: object) -> bool:
    return isinstance(value, ModuleType) and value.__name__.partition(".")[0] in _PURE


def _torch_module() -> type | None:
    return getattr(sys.modules.get("torch.nn"), "Module", None)


def _is_from_library(value: Any) -> bool:
    """A function or a class of a pure package. NumPy's and Cython's functions have types of their
    own, and functools.wraps makes a function of the user's claim to be the one that it wraps."""
    if _package_of(value) not in _PURE or not hasattr(value, "__name__"):
        return False
    if isinstance(value, FunctionType):
        return value.__globals__.get("__name__", "").partition(".")[0] in _PURE
    return isinstance(value, type) or type(value).__name__ in _LIBRARY_FUNCTIONS


def _is_code(value: object) -> bool:
    return isinstance(value, FunctionType | property | staticmethod | classmethod | _CACHE)


def _is_written_in_c(kind: type) -> bool:
    """Then its objects may have state that no attribute shows."""
    in_c = MethodDescriptorType | WrapperDescriptorType
    return isinstance(vars(kind).get("__new__"), BuiltinFunctionType) or any(
        isinstance(own, in_c) and own.__objclass__ is kind for own in vars(kind).values()
    )


def _is_inert(value: object) -> bool:
    kind = type(value)
    return (
        kind in _STATELESS or f"{kind.__module__}.".startswith(_INERT) or _is_constant_array(value)
    )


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


def _is_made_of(value: object, kind: type, attributes: object) -> bool:
    """Reloading a module in a notebook gives its objects new classes."""
    return type(value) is kind and vars(value) is attributes


def _items_of(container: Any) -> list[Any]:
    is_mapping = isinstance(container, dict | MappingProxyType)
    return [*container, *container.values()] if is_mapping else [*container]


def _held_by(function: Any) -> list[Any]:
    """The keys and the results in a cache of functools, whose order changes with every hit."""
    is_bounded = function.cache_info().maxsize is not None
    held = [x for x in gc.get_referents(function) if x is not function.__wrapped__]
    own = [x for x in held if x is not vars(function) and not isinstance(x, type)]
    return sorted((x for x in own if not (is_bounded and _is_of_links(x))), key=id)


def _is_of_links(value: object) -> bool:
    """The index of a bounded cache, and not a result."""
    first = next(iter(value.values()), None) if type(value) is dict else None
    return type(first).__name__ == "_lru_list_elem"


def _has_items(items: Callable[[], list[Any]], kept: list[Any]) -> bool:
    if len(now := items()) != len(kept):
        return False
    return all(map(is_, now, kept)) or fingerprint(now) == fingerprint(kept)


def _bytes_of(array: Any) -> object:
    if isinstance(array, bytearray):
        return bytes(array)
    return array.shape, array.dtype, array.tobytes()


def _state_of_tensor(tensor: Any) -> object:
    """None if it cannot be read at once."""
    with suppress(RuntimeError, TypeError):
        if tensor.is_cpu:
            return holds_tracked(tensor), _bytes_of(host_array(tensor.detach(), "a tensor"))
    return None


def _pickled(value: object) -> bytes | None:
    with suppress(TypeError, AttributeError, pickle.PicklingError):
        return pickle.dumps(value)
    return None
