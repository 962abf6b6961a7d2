"""Arithmetic, comparisons, logic and choices."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from crocket._bindings.steps import Kind
from crocket._tracing.tape import Bounds, the_tape
from crocket._tracing.tracer import (
    IMPLEMENTATIONS,
    USE_STACK,
    Tracer,
    apply,
    each,
    implements,
    lift,
    promoted,
    real,
)
from crocket.errors import TracingError

BOOL, INT, REAL = Kind.BOOL, Kind.INT, Kind.REAL

Binary = Callable[[Any, Any], Any]


def within(x: Tracer, bounds: Bounds) -> Any:
    """Says what is known of integers that were just computed."""
    for slot in x.flat_slots():
        the_tape().set_bounds(slot, bounds)
    return x


def _has_sign(*values: Tracer) -> bool:
    """Whether the library's operations on u32 would misread one."""
    return any(x.kind is INT and x.bounds()[0] < 0 for x in values)


def is_known(x: Tracer) -> bool:
    return all(slot in the_tape().known for slot in x.flat_slots())


def _cast(x: Any, kind: Kind) -> Any:
    def unsigned(x: Tracer) -> Any:
        return each(lambda slot: the_tape().value("cast", slot, kind), kind, x)

    if x.kind is BOOL and kind is INT:
        return within(unsigned(x), (0, 1))
    if kind is not BOOL and (x.kind is REAL or _has_sign(x)):
        return _signed(unsigned(abs(x)), x < 0)
    return unsigned(x)


IMPLEMENTATIONS["cast"] = _cast


@implements("where")
def where(condition: Any, x: Any, y: Any) -> Any:
    x, y = promoted(x, y)
    return apply("select", x.kind, lift(condition, BOOL), x, y)


# ---- Arithmetic ----


def _is_in_objects(x: Tracer) -> bool:
    return not x.ndim and x.flat_slots()[0] in the_tape().bools_in_objects


def _arithmetic(operation: str, on_bools: str, a: Any, b: Any) -> Any:
    a, b = promoted(a, b)
    if a.kind is BOOL and not on_bools:
        raise TracingError("booleans cannot be subtracted; use ^, or convert one with astype")
    if a.kind is BOOL and operation == "add" and (_is_in_objects(a) or _is_in_objects(b)):
        raise TracingError(f"booleans as objects would be joined by or, not counted. {USE_STACK}")
    return apply(on_bools if a.kind is BOOL else operation, a.kind, a, b)


implements("add")(partial(_arithmetic, "add", "or"))
implements("subtract")(partial(_arithmetic, "sub", ""))
implements("multiply")(partial(_arithmetic, "mul", "and"))
implements("divide")(lambda a, b: apply("div", REAL, real(a), real(b)))
implements("reciprocal")(lambda x: 1 / x if x.kind is REAL else (1 / x).astype(int))
implements("positive", "conjugate")(lambda x: x.copy())
implements("real")(lambda val: val)
implements("square")(lambda x: x * x)


def mul_add(a: Any, b: Any, c: Any) -> Any:
    a, b, c = promoted(a, b, c)
    return apply("mul_add", REAL, a, b, c) if a.kind is REAL else a * b + c


def detach(x: Tracer) -> Any:
    return apply("detach", REAL, x) if x.kind is REAL else x.copy()


@implements("negative")
def _negative(x: Any) -> Any:
    if x.kind is BOOL:
        raise TracingError("a boolean has no negative; use ~")
    return apply("neg", x.kind, x)


@implements("absolute")
def _absolute(x: Any) -> Any:
    if x.kind is REAL:
        return apply("abs", REAL, x)
    return where(x < 0, -x, x) if _has_sign(x) else x.copy()


implements("fabs")(lambda x: abs(real(x)))
implements("sign")(
    lambda x: where(x > 0, 1, where(x < 0, -1, x if x.kind is INT else _zero_or_nan(x)))
)
implements("signbit")(lambda x: (x < 0) | (1 / real(x) < 0))  # the second for -0
implements("copysign")(lambda x, y: _signed(abs(real(x)), np.signbit(real(y))))
implements("heaviside")(lambda x, at_zero: where(real(x) == 0, at_zero, (np.sign(real(x)) + 1) / 2))


def _signed(size: Any, is_negative: Any) -> Any:
    return where(is_negative, -size, size)


def _zero_or_nan(x: Tracer) -> Any:
    return where(x == x, 0.0, np.nan)


# ---- Rounding and remainders ----


def _truncated_size(x: Tracer) -> Any:
    """The whole part of |x|. A cast gives that only below 2^32, so it takes 26 bits at a time."""

    def whole(y: Tracer) -> Any:
        tape = the_tape()
        return each(lambda s: tape.value("cast", tape.value("cast", s, INT), REAL), REAL, y)

    size = detach(abs(x))
    upper = whole(size * 2.0**-26) * 2.0**26
    return where(size < 2.0**52, upper + whole(size - upper), size)


def _rounding(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda x: function(x) if x.kind is REAL else x.copy()


def _floor(x: Any) -> Any:
    toward_zero = np.trunc(x)
    return where(x < toward_zero, toward_zero - 1, toward_zero)


def _to_nearest_even(x: Any) -> Any:
    whole = _truncated_size(x)
    rest, is_odd = abs(x) - whole, _truncated_size(whole * 0.5) * 2 != whole
    return _signed(where((rest > 0.5) | ((rest == 0.5) & is_odd), whole + 1, whole), x < 0)


implements("trunc", "fix")(_rounding(lambda x: _signed(_truncated_size(x), x < 0)))
implements("floor")(_rounding(_floor))
implements("ceil")(_rounding(lambda x: -_floor(-x)))
implements("rint")(lambda x: _to_nearest_even(real(x)))


@implements("round", "around")
def _round(a: Any, decimals: int = 0) -> Any:
    if a.kind is not REAL and decimals >= 0:
        return a.copy()
    scale = 10.0 ** abs(decimals)
    rounded = np.rint(a * scale) / scale if decimals >= 0 else np.rint(a / scale) * scale
    return lift(rounded, a.kind)


def _whole_quotient(a: Any, b: Any) -> tuple[Any, Any]:
    """Toward zero, with its remainder. As in NumPy, both are 0 where b is."""
    (_, most), (low, high) = a.bounds(), b.bounds()
    if low <= 0 <= high:
        a, b = where(b == 0, 0, a), where(b == 0, 1, b)
    if _has_sign(a, b):
        quotient = _signed(apply("div", INT, abs(a), abs(b)), (a < 0) ^ (b < 0))
        return quotient, a - quotient * b
    quotient = within(apply("div", INT, a, b), (0, max(most, 0) // max(low, 1)))
    return quotient, within(a - quotient * b, (0, max(high, 1) - 1))


@implements("divmod")
def _divmod(a: Any, b: Any) -> tuple[Any, Any]:
    """The remainder has the sign of b."""
    a, b = promoted(a, b, least=INT)
    if a.kind is REAL:
        quotient = np.trunc(a / b)
        rest = mul_add(-quotient, where(np.isinf(b), 0.0, b), a)  # exact: it is rounded only once
    else:
        quotient, rest = _whole_quotient(a, b)
        if not _has_sign(a, b):
            return quotient, rest
    is_over = (rest != 0) & ((rest < 0) ^ (b < 0))
    return where(is_over, quotient - 1, quotient), where(is_over, rest + b, rest)


implements("floor_divide")(lambda a, b: _divmod(a, b)[0])
implements("remainder")(lambda a, b: _divmod(a, b)[1])


@implements("fmod")
def _fmod(a: Any, b: Any) -> Any:
    a, b = promoted(a, b, least=INT)
    return _signed(abs(a) % abs(b), a < 0)


# ---- Comparisons ----


def _compare(operation: str, a: Any, b: Any) -> Any:
    a, b = promoted(a, b, least=INT)
    if operation != "equal" and _has_sign(a, b):
        a, b = a ^ -(2**31), b ^ -(2**31)  # which orders them as u32
    return apply(operation, BOOL, a, b)


implements("less")(partial(_compare, "less"))
implements("less_equal")(partial(_compare, "less_equal"))
implements("equal")(partial(_compare, "equal"))
implements("greater")(lambda a, b: _compare("less", b, a))
implements("greater_equal")(lambda a, b: _compare("less_equal", b, a))
implements("not_equal")(lambda a, b: ~_compare("equal", a, b))
implements("isfinite")(lambda x: apply("is_finite", BOOL, real(x)))
implements("isnan")(lambda x: x != x)
implements("isinf")(lambda x: abs(real(x)) == np.inf)


@implements("isclose")
def _isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    a, b = real(a), real(b)
    return (a == b) | (np.isfinite(b) & (abs(a - b) <= atol + rtol * abs(b)))


implements("allclose")(lambda a, b, rtol=1e-5, atol=1e-8: _isclose(a, b, rtol, atol).all())
implements("array_equal")(lambda a, b: np.shape(a) == np.shape(b) and (lift(a) == lift(b)).all())


@implements("select")
def _select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    for condition, choice in reversed([*zip(condlist, choicelist, strict=True)]):
        default = where(condition, choice, default)
    return default


def _extreme(operation: str, keeps_nan: bool, a: Any, b: Any) -> Any:
    a, b = promoted(a, b)
    if a.kind is not REAL:
        chosen = where(a < b, a, b) if operation == "min" else where(a < b, b, a)
        pick = min if operation == "min" else max
        low, high = map(pick, a.bounds(), b.bounds())
        return within(chosen, (low, high)) if a.kind is INT else chosen
    chosen = apply(operation, REAL, a, b)
    for x in (a, b) if keeps_nan else ():
        if not is_known(x) or np.isnan([the_tape().known[s] for s in x.flat_slots()]).any():
            chosen = where(x == x, chosen, x)
    return chosen


implements("minimum")(partial(_extreme, "min", True))
implements("maximum")(partial(_extreme, "max", True))
implements("fmin")(partial(_extreme, "min", False))
implements("fmax")(partial(_extreme, "max", False))


@implements("clip")
def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high, a = a_min if min is None else min, a_max if max is None else max, lift(a).copy()
    a = a if low is None else np.maximum(a, low)
    return a if high is None else np.minimum(a, high)


@implements("nan_to_num")
def _nan_to_num(x: Any, *, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    if x.kind is not REAL:
        return x.copy()
    # A kernel serves both precisions. This is the largest float64, and overflows in float32.
    largest = where(np.isinf(x), 2.0**127, 0.0) ** 8 * 2.0**7 * (2 - 2.0**-52)
    largest = where(np.isfinite(largest), largest, float(np.finfo(np.float32).max))
    found = where(x == np.inf, largest if posinf is None else posinf, x)
    found = where(x == -np.inf, -largest if neginf is None else neginf, found)
    return where(x == x, found, nan)


# ---- Logic ----


def _logical(operation: str, *operands: Any) -> Any:
    return apply(operation, BOOL, *(lift(x, BOOL) for x in operands))


def _bitwise(operation: str, *operands: Any) -> Any:
    alike = promoted(*operands)
    if alike[0].kind is REAL:
        raise TracingError("&, |, ^ and ~ take no floats; put each comparison in brackets")
    return apply(operation, alike[0].kind, *alike)


for _name in "and", "or", "xor", "not":
    implements(f"logical_{_name}")(partial(_logical, _name))
    implements(f"bitwise_{_name}")(partial(_bitwise, _name))
