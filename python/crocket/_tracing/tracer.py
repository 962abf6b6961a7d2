"""What a traced function gets in place of an array."""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from crocket._bindings.ports import Shape
from crocket._bindings.recording import Kind, Slot
from crocket._constants import Placeholder, holds_tracked, host_array
from crocket._tracing.tape import Bounds, Refusal, the_tape
from crocket.errors import TracingError

Function = TypeVar("Function", bound=Callable[..., Any])

# By NumPy's function. Those for indexing are under `operator`'s.
IMPLEMENTATIONS: dict[object, Callable[..., Any]] = {}

_DTYPES = {Kind.BOOL: np.dtype(bool), Kind.INT: np.dtype(np.int32), Kind.REAL: np.dtype(float)}
_KINDS = {"b": Kind.BOOL, "i": Kind.INT, "u": Kind.INT, "f": Kind.REAL}

_METHODS = frozenset(  # that are NumPy's function of the same name
    "all any argmax argmin clip conj cumprod cumsum diagonal dot max mean min prod ravel repeat "  # noqa: SIM905
    "round squeeze std sum swapaxes take trace var".split()
)

_USE_LIKE = (
    "a NumPy array of numbers cannot hold traced values; "
    "make it with np.stack, np.zeros_like or like=, as in np.zeros(3, like=q)"
)


def implements(*names: str) -> Callable[[Function], Function]:
    """By their names in NumPy. An older NumPy may lack some."""

    def register(function: Function) -> Function:
        for name in names:
            module = np.linalg if name.startswith("linalg.") else np
            if original := getattr(module, name.removeprefix("linalg."), None):
                IMPLEMENTATIONS[original] = function
        return function

    return register


class Tracer(NDArrayOperatorsMixin, Placeholder):
    """It holds an array of slots. So NumPy itself reshapes and indexes it, with its own rules for
    what is a view."""

    def __init__(self, kind: Kind, slots: Any, base: "Tracer | None" = None) -> None:
        self.kind = kind
        self._slots: NDArray[np.int32] = np.asarray(slots, np.int32)
        self.scope: Any = the_tape().scope if base is None else base.scope
        self.write_back: Callable[[], None] | None = None if base is None else base.write_back
        """Of a row that a traced index chose, which must act as a view."""

    @property
    def slots(self) -> NDArray[np.int32]:
        if self.scope not in the_tape().scopes:
            raise TracingError(
                "this array belongs to another loop, branch or traced function; "
                "a value leaves one only by being returned"
            )
        return self._slots

    def flat_slots(self) -> tuple[Slot, ...]:
        return tuple(self.slots.ravel().tolist())

    def with_slots(self, slots: Any) -> "Tracer":
        """After NumPy has rearranged them. One element is a copy, as NumPy's scalars are."""
        is_view = np.ndim(slots) > 0 and np.may_share_memory(slots, self._slots)
        return Tracer(self.kind, slots if is_view else np.array(slots), self if is_view else None)

    def bounds(self) -> Bounds:
        """Of all its integers."""
        each = [the_tape().bounds(slot) for slot in self.flat_slots()] or [(0, 0)]
        return min(low for low, _ in each), max(high for _, high in each)

    # ---- As an ndarray ----

    @property
    def shape(self) -> Shape:
        return self._slots.shape

    @property
    def ndim(self) -> int:
        return self._slots.ndim

    @property
    def size(self) -> int:
        return self._slots.size

    @property
    def dtype(self) -> np.dtype[Any]:
        return _DTYPES[self.kind]

    @property
    def T(self) -> "Tracer":
        return self.transpose()

    @property
    def mT(self) -> "Tracer":
        return self.with_slots(self.slots.swapaxes(-1, -2))

    def reshape(self, *shape: Any, order: Any = "C") -> "Tracer":
        return self.with_slots(self.slots.reshape(*shape, order=order))

    def transpose(self, *axes: Any) -> "Tracer":
        return self.with_slots(self.slots.transpose(*axes))

    def flatten(self, order: Any = "C") -> "Tracer":
        return Tracer(self.kind, self.slots.flatten(order))

    def copy(self) -> "Tracer":
        return Tracer(self.kind, self.slots.copy())

    __copy__ = copy

    def __deepcopy__(self, _: object) -> "Tracer":
        return self.copy()

    def astype(self, dtype: Any) -> "Tracer":
        return lift(self, kind_of_dtype(dtype)).copy()

    def fill(self, value: Any) -> None:
        self[...] = value

    def __getattr__(self, name: str) -> Any:
        """NumPy calls `x.sin()` for np.sin of a list of Tracers."""
        if name in _METHODS or isinstance(vars(np).get(name), np.ufunc):
            return partial(getattr(np, name), self)
        raise AttributeError(f"a traced array has no attribute {name!r}")

    def __len__(self) -> int:
        return len(self._slots)

    def __iter__(self) -> Iterator["Tracer"]:
        return map(self.with_slots, self.slots)

    def __getitem__(self, index: Any) -> "Tracer":
        found: Tracer = IMPLEMENTATIONS["getitem"](self, index)
        return found

    def __setitem__(self, index: Any, value: Any) -> None:
        IMPLEMENTATIONS["setitem"](self, index, value)

    def __repr__(self) -> str:
        return f"<traced {self.kind.name.lower()} array of the shape {self.shape}>"

    def __format__(self, _: str) -> str:
        return repr(self)

    # ---- What needs values ----

    def __bool__(self) -> NoReturn:
        _refuse(
            "Python's if, while, and, or, not, min and max need a value, and this one is not known "
            "until the kernel runs; use np.where, &, |, ~, np.minimum, np.maximum or crocket.branch"
        )

    def __index__(self) -> NoReturn:
        _refuse(
            "this needs a Python integer, and got a traced one. To count or to slice, name the "
            "argument in static=. To index a NumPy array, write np.asarray(table, like=q)[k]"
        )

    def __float__(self) -> NoReturn:
        _refuse(
            "a traced value is no Python number, so use NumPy's functions and not math's; and "
            + _USE_LIKE
        )

    __int__ = __complex__ = item = tolist = __float__

    def __array__(self, dtype: Any = None, copy: object = None) -> NDArray[Any]:
        """np.array([x, y]) asks no Tracer, so it gives an array of objects. Most functions work on
        that, and `lift` takes it back."""
        if dtype is not None and np.dtype(dtype) != object:
            _refuse(_USE_LIKE)
        the_tape().gave_objects = True
        objects = np.empty(self.size, object)
        for place, slot in enumerate(self.flat_slots()):
            objects[place] = Tracer(self.kind, slot)
        return objects.reshape(self.shape)

    # ---- NumPy's protocols ----

    def __array_namespace__(self, api_version: object = None) -> Any:
        return np

    def __array_function__(self, function: Any, _: object, args: Any, keywords: Any) -> Any:
        name = f"{function.__module__}.{function.__name__}".replace("numpy", "np", 1)
        return _dispatch(name, IMPLEMENTATIONS.get(function), args, keywords)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        name, (out,) = f"np.{ufunc.__name__}", keywords.pop("out", (None,))[:1]
        implementation = IMPLEMENTATIONS.get(ufunc)
        if method != "__call__" and implementation:
            name, inputs = f"{name}.{method}", (ufunc, *inputs)
            implementation = IMPLEMENTATIONS.get(method)
        result = _dispatch(name, implementation, inputs, keywords)
        return result if out is None else _in_place(out, result)

    @classmethod
    def __torch_function__(cls, function: Any, *_: object, **__: object) -> NoReturn:
        raise TracingError(
            f"a traced function is written with NumPy's functions, and not torch's "
            f"{function.__name__}; it can still be called with tensors"
        )


def _refuse(message: str) -> NoReturn:
    caller = sys._getframe(2)
    the_tape().refusal = Refusal(message, (id(caller), caller.f_lasti))
    raise TracingError(message)


_signature = cache(inspect.signature)


def _dispatch(name: str, implementation: Any, args: Any, keywords: dict[str, Any]) -> Any:
    if implementation is None:
        raise TracingError(f"crocket cannot trace {name}")
    try:
        _signature(implementation).bind(*args, **keywords)
    except TypeError as problem:
        raise TracingError(f"crocket cannot trace {name} in this form: {problem}") from None
    return implementation(*args, **keywords)


def _in_place(out: Any, result: Tracer) -> Any:
    """As in `out += x`. A NumPy scalar is not changed by that, but replaced."""
    if isinstance(out, Tracer) and not out.ndim:
        return result
    if isinstance(out, Tracer) and result.kind > out.kind:
        raise TracingError(f"an array of {out.dtype} cannot take {result.dtype} in place")
    if np.broadcast_shapes(out.shape, result.shape) != out.shape:
        raise ValueError(f"a result of the shape {result.shape} does not fit in {out.shape}")
    out[...] = result
    return out


# ---- From anything to a Tracer ----


def kind_of_dtype(dtype: Any) -> Kind:
    if (letter := np.dtype(dtype).kind) not in _KINDS:
        raise TracingError(f"traced arrays hold floats, integers or booleans, and not {dtype}")
    return _KINDS[letter]


def _is_nested(value: object) -> bool:
    is_of_objects = isinstance(value, np.ndarray) and value.dtype == object
    return is_of_objects or isinstance(value, list | tuple)


def _items(nested: Any) -> Iterable[Any]:
    return nested.flat if isinstance(nested, np.ndarray) else nested


def holds_tracer(value: object) -> bool:
    return any(map(holds_tracer, _items(value))) if _is_nested(value) else isinstance(value, Tracer)


def _numbers(value: object) -> NDArray[Any]:
    if holds_tracked(value):
        raise TracingError(
            "an array that a framework follows is used without being an argument, "
            "so its gradient would be lost; pass it as an argument"
        )
    if (numbers := host_array(value, "an array")).dtype.kind not in _KINDS:
        raise TracingError(f"a {type(value).__name__} is no array of floats, integers or booleans")
    return numbers


def kind_of(value: object) -> Kind:
    if _is_nested(value):
        return max(map(kind_of, _items(value)), default=Kind.REAL)
    return value.kind if isinstance(value, Tracer) else _KINDS[_numbers(value).dtype.kind]


def lift(value: Any, kind: Kind | None = None) -> Tracer:
    """From a Tracer, numbers, or lists of both. `kind` converts it, as `astype` does."""
    kind = kind_of(value) if kind is None else kind
    if isinstance(value, Tracer):
        return value if value.kind is kind else IMPLEMENTATIONS["cast"](value, kind)
    if _is_nested(value):
        slots = np.array([lift(item, kind).slots for item in _items(value)])
        return Tracer(kind, slots.reshape(value.shape) if hasattr(value, "shape") else slots)
    tape, numbers = the_tape(), _numbers(value)
    listed = (numbers != 0 if kind is Kind.BOOL else numbers).ravel().tolist()
    return Tracer(kind, np.reshape([tape.constant(kind, x) for x in listed], numbers.shape))


def promoted(*values: Any, least: Kind = Kind.BOOL) -> list[Any]:
    kind = max([least, *map(kind_of, values)])
    return [lift(value, kind) for value in values]


def real(value: Any) -> Any:
    return lift(value, Kind.REAL)


def each(step: Callable[..., Slot], kind: Kind, *operands: Tracer) -> Any:
    """The results of a step on each element, after broadcasting."""
    try:
        together = np.broadcast_arrays(*(operand.slots for operand in operands))
    except ValueError:
        shapes = " and ".join(str(operand.shape) for operand in operands)
        raise ValueError(f"the shapes {shapes} do not broadcast") from None
    slots = list(map(step, *(array.ravel().tolist() for array in together)))
    return Tracer(kind, np.reshape(slots, together[0].shape))


def apply(operation: str, kind: Kind, *operands: Tracer) -> Any:
    """crocket_OPERATION of each element."""
    return each(partial(the_tape().apply, operation, kind), kind, *operands)
