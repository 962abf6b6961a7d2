"""What a traced function gets in place of an array."""

import inspect
import operator
import sys
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from crocket._bindings.ports import Shape
from crocket._bindings.steps import Kind, Slot
from crocket._constants import Placeholder, holds_tracked, host_array
from crocket._tracing.tape import Bounds, Refusal, check_size, the_tape
from crocket.errors import TracingError

Function = TypeVar("Function", bound=Callable[..., Any])

# By NumPy's function. Those for indexing are under `operator`'s.
IMPLEMENTATIONS: dict[object, Callable[..., Any]] = {}

_KINDS = {"b": Kind.BOOL, "i": Kind.INT, "u": Kind.INT, "f": Kind.REAL}
_PYTHON_KINDS = {bool: Kind.BOOL, int: Kind.INT, float: Kind.REAL}

_METHODS = frozenset(  # that are NumPy's function of the same name
    "all any argmax argmin argsort clip conj cumprod cumsum diagonal dot max mean min prod ravel "  # noqa: SIM905
    "repeat round squeeze std sum swapaxes take trace var".split()
)

# For functions that users reach for, and we lack.
_INSTEAD = {
    "np.linalg.lstsq": "np.linalg.pinv(a) @ b",
    **dict.fromkeys(
        ("np.nonzero", "np.flatnonzero", "np.argwhere", "np.extract", "np.compress", "np.unique"),
        "np.where(mask, x, 0) or np.argmax, whose shapes do not depend on the values",
    ),
}

USE_STACK = (
    "Without like=, NumPy turns traced values into an array of objects, as it does a list of them; "
    "use np.stack, or np.array(..., like=q)"
)
NO_MASKS = "a traced mask would give a shape that is not known; use np.where"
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
        check_size(self._slots.size)
        self.scope: Any = the_tape().scope if base is None else base.scope
        self._base = None if base is None else base.owner
        # What is a view in NumPy, but cannot share its slots, is kept in step by `indexing`.
        self.origin: tuple[Tracer, Any] | None = None
        """The array and the traced index that chose this row."""
        self.followers: list[tuple[weakref.ref[Any], Callable[[Any], None]]] = []
        """Such views of this array, each with the function that renews it."""

    @property
    def owner(self) -> "Tracer":
        """The array that this is a view of, or itself."""
        return self if self._base is None else self._base

    @property
    def is_scalar(self) -> bool:
        """Like x[0], which `+=` replaces, and unlike the view x[..., 0], which it changes."""
        return not self.ndim and self._base is None and self.origin is None

    def add_follower(self, view: object, renew: Callable[[Any], None]) -> None:
        self.owner.followers.append((weakref.ref(view), renew))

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
        """After NumPy has rearranged them. It is a view where NumPy gave one."""
        is_view = not self.is_scalar and np.may_share_memory(slots, self._slots)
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
        return np.dtype(("bool", "int32", the_tape().precision)[self.kind])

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

    def copy(self, order: Any = "C") -> "Tracer":
        return Tracer(self.kind, self.slots.copy(order))

    __copy__ = copy

    def __deepcopy__(self, _: object) -> "Tracer":
        return self.copy()

    def astype(self, dtype: Any, *, copy: bool = True) -> "Tracer":
        converted = lift(self, kind_of_dtype(dtype))
        return converted.copy() if copy else converted

    def sort(self, axis: int = -1) -> None:
        self[...] = np.sort(self, axis)

    def __round__(self, digits: int | None = None) -> Any:
        return np.round(self).astype(int) if digits is None else np.round(self, digits)

    def fill(self, value: Any) -> None:
        self[...] = value

    def __getattr__(self, name: str) -> Any:
        """NumPy calls `x.sin()` for np.sin of a list of Tracers."""
        if name in _METHODS or isinstance(vars(np).get(name), np.ufunc):
            return partial(getattr(np, name), self)
        raise AttributeError(f"a traced array has no attribute {name!r}; use NumPy's functions")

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
            + (f". {USE_STACK}" if the_tape().gave_objects else "")
        )

    def __index__(self) -> NoReturn:
        if self.kind is Kind.BOOL:
            _refuse(NO_MASKS)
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
        if self.kind is Kind.BOOL:
            the_tape().bools_in_objects.update(self.flat_slots())
        objects = np.empty(self.shape, object)
        self._fill(objects, is_writable=bool(copy))
        if not copy and not self.is_scalar:
            self.add_follower(objects, self._fill)
        return objects

    def _fill(self, objects: NDArray[Any], is_writable: bool = False) -> None:
        """A change to np.asarray(x) would have to reach x, and so is refused."""
        objects.flags.writeable = True
        flat = objects.reshape(-1)
        for place, slot in enumerate(self.flat_slots()):
            flat[place] = Tracer(self.kind, slot)
        objects.flags.writeable = is_writable

    # ---- NumPy's protocols ----

    def __array_namespace__(self, api_version: object = None) -> Any:
        return np

    def __array_function__(self, function: Any, _: object, args: Any, keywords: Any) -> Any:
        name = f"{function.__module__}.{function.__name__}".replace("numpy", "np", 1)
        out = keywords.pop("out", None)
        result = _dispatch(name, IMPLEMENTATIONS.get(function), args, keywords)
        return result if out is None else _in_place(out, result)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        name = f"np.{ufunc.__name__}" if hasattr(np, ufunc.__name__) else ufunc.__name__
        outs = keywords.pop("out", ())
        implementation = IMPLEMENTATIONS.get(ufunc)
        if method != "__call__" and implementation:
            name, inputs = f"{name}.{method}", (ufunc, *inputs)
            implementation = IMPLEMENTATIONS.get(method)
        result = _dispatch(name, implementation, inputs, keywords)
        if len(outs) > 1:
            return tuple(map(_in_place, outs, result))
        return _in_place(outs[0], result) if outs else result

    @classmethod
    def __torch_function__(cls, function: Any, *_: object, **__: object) -> NoReturn:
        raise TracingError(
            f"a traced function is written with NumPy's functions, and not torch's "
            f"{function.__name__}; it can still be called with tensors"
        )


def _augmented(name: str) -> Callable[[Tracer, Any], Any]:
    """As in `x += y`, which replaces a scalar, and changes an array."""
    plain, in_place = getattr(operator, f"__{name}__"), vars(NDArrayOperatorsMixin)[f"__i{name}__"]
    return lambda x, y: (plain if x.is_scalar else in_place)(x, y)


for _name in "add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor":
    setattr(Tracer, f"__i{_name}__", _augmented(_name))


def _refuse(message: str) -> NoReturn:
    caller = sys._getframe(2)
    the_tape().refusal = Refusal(message, (id(caller), caller.f_lasti))
    raise TracingError(message)


@cache
def _misfit(implementation: Any, count: int, *keywords: str) -> str:
    """Why it cannot take so many arguments, and these keywords."""
    try:
        inspect.signature(implementation).bind(*range(count), **dict.fromkeys(keywords))
    except TypeError as problem:
        return str(problem)
    return ""


def _dispatch(name: str, implementation: Any, args: Any, keywords: dict[str, Any]) -> Any:
    if implementation is None:
        advice = f"; use {_INSTEAD[name]}" if name in _INSTEAD else ""
        raise TracingError(f"crocket cannot trace {name}{advice}")
    if problem := _misfit(implementation, len(args), *keywords):
        raise TracingError(f"crocket cannot trace {name} in this form: {problem}")
    result = implementation(*args, **keywords)
    if isinstance(result, Tracer) and not result.ndim and not result.is_scalar:
        is_view = any(isinstance(x, Tracer) and x.owner is result.owner for x in args)
        return result if is_view else result.copy()
    return result


def _in_place(out: Any, result: Tracer) -> Any:
    if out is None:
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
    if isinstance(value, np.ndarray) and np.any(getattr(value, "mask", False)):
        raise TracingError("a masked array would lose its mask; use its filled()")
    if (numbers := host_array(value, "an array")).dtype.kind not in _KINDS:
        raise TracingError(f"a {type(value).__name__} is no array of floats, integers or booleans")
    return numbers


def kind_of(value: object) -> Kind:
    if isinstance(value, Tracer):
        return value.kind
    if type(value) in _PYTHON_KINDS:
        return _PYTHON_KINDS[type(value)]
    if _is_nested(value):
        return max(map(kind_of, _items(value)), default=Kind.REAL)
    return _KINDS[_numbers(value).dtype.kind]


def lift(value: Any, kind: Kind | None = None) -> Tracer:
    """From a Tracer, numbers, or lists of both. `kind` converts it, as `astype` does."""
    kind = kind_of(value) if kind is None else kind
    if isinstance(value, Tracer):
        return value if value.kind is kind else IMPLEMENTATIONS["cast"](value, kind)
    if type(value) in _PYTHON_KINDS:
        return Tracer(kind, the_tape().constant(kind, value != 0 if kind is Kind.BOOL else value))
    if _is_nested(value):
        slots = np.array([lift(item, kind).slots for item in _items(value)])
        return Tracer(kind, slots.reshape(value.shape) if hasattr(value, "shape") else slots)
    tape, numbers = the_tape(), _numbers(value)
    check_size(numbers.size)
    listed = (numbers != 0 if kind is Kind.BOOL else numbers).ravel().tolist()
    return Tracer(kind, np.reshape([tape.constant(kind, x) for x in listed], numbers.shape))


def promoted(*values: Any, least: Kind = Kind.BOOL) -> list[Any]:
    kind = max([least, *map(kind_of, values)])
    return [lift(value, kind) for value in values]


def real(value: Any) -> Any:
    return lift(value, Kind.REAL)


def each(step: Callable[..., Slot], kind: Kind, *operands: Tracer) -> Any:
    """The results of a step on each element, after broadcasting."""
    if not any(operand.ndim for operand in operands):
        return Tracer(kind, step(*(operand.slots.item() for operand in operands)))
    try:
        together = np.broadcast_arrays(*(operand.slots for operand in operands))
    except ValueError:
        shapes = " and ".join(str(operand.shape) for operand in operands)
        raise ValueError(f"the shapes {shapes} do not broadcast") from None
    the_tape().expect(together[0].size)
    slots = list(map(step, *(array.ravel().tolist() for array in together)))
    return Tracer(kind, np.reshape(slots, together[0].shape))


def apply(operation: str, kind: Kind, *operands: Tracer) -> Any:
    """crocket_OPERATION of each element."""
    return each(partial(the_tape().apply, operation, kind), kind, *operands)
