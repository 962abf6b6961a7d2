"""Powers, logarithms and angles, from the few that the library has."""

from collections.abc import Callable
from math import factorial, log, pi
from typing import Any

import numpy as np

from crocket._bindings.steps import Kind
from crocket._tracing.elementwise import detach, is_known, mul_add, where
from crocket._tracing.tape import the_tape
from crocket._tracing.tracer import Tracer, apply, implements, promoted, real
from crocket.errors import TracingError


def _of_reals(*names: str) -> Callable[[Callable[..., Any]], Any]:
    return lambda function: implements(*names)(lambda *operands: function(*map(real, operands)))


for _name in "sqrt", "sin", "cos", "exp", "log":
    _of_reals(_name)(lambda x, name=_name: apply(name, Kind.REAL, x))

# ---- Angles ----

_of_reals("arctan2")(lambda y, x: apply("atan2", Kind.REAL, y, x))
_of_reals("tan")(lambda x: np.sin(x) / np.cos(x))
_of_reals("arctan")(lambda x: np.arctan2(np.clip(x, -1e18, 1e18), 1.0))
_of_reals("arcsin")(lambda x: np.arctan2(x, np.sqrt((1 - x) * (1 + x))))
_of_reals("arccos")(lambda x: np.arctan2(np.sqrt((1 - x) * (1 + x)), x))
_of_reals("deg2rad", "radians")(lambda x: x * (pi / 180))
_of_reals("rad2deg", "degrees")(lambda x: x * (180 / pi))


@_of_reals("hypot")
def _hypot(x: Any, y: Any) -> Any:
    """Scaled, so that no square overflows or vanishes."""
    scale = detach(np.fmax(abs(x), abs(y)))
    scale = where((scale > 0) & (scale < np.inf), scale, 1.0)
    x, y = x / scale, y / scale
    return scale * np.sqrt(mul_add(x, x, y * y))


@implements("unwrap")
def _unwrap(p: Any, *, axis: int = -1, period: float = 2 * pi) -> Any:
    rows = np.moveaxis(real(p), axis, 0).copy()
    steps = rows[1:] - rows[:-1]
    turns = np.sign(steps) * np.ceil(abs(steps) / period - 0.5)
    rows[1:] -= turns.cumsum(0) * period
    return np.moveaxis(rows, 0, axis)


@implements("polyval")
def _polynomial(p: Any, x: Any) -> Any:
    """By Horner's rule, with the highest power first."""
    total = 0
    for coefficient in p:
        total = mul_add(total, x, coefficient)
    return total


def _near_zero(x: Any, radius: float, series: Callable[[Any], Any], otherwise: Any) -> Any:
    """The series never sees a large x, whose overflow would turn a gradient into NaN."""
    is_near = abs(x) < radius
    return where(is_near, series(where(is_near, x, 0.0)), otherwise)


@_of_reals("sinc")
def _sinc(x: Any) -> Any:
    """Near zero it is a series, so that its derivatives are right there too."""
    angle = pi * x
    series = [(-1) ** k / factorial(2 * k + 1) for k in reversed(range(8))]
    return _near_zero(angle, 0.5, lambda a: _polynomial(series, a * a), np.sin(angle) / angle)


# ---- Exponentials and logarithms ----

_of_reals("exp2")(lambda x: np.exp(x * log(2)))
_of_reals("log2")(lambda x: np.log(x) / log(2))
_of_reals("log10")(lambda x: np.log(x) / log(10))


@_of_reals("expm1")
def _expm1(x: Any) -> Any:
    series = [1 / factorial(k) for k in reversed(range(1, 13))]
    return _near_zero(x, 0.25, lambda y: _polynomial(series, y) * y, np.exp(x) - 1)


@_of_reals("log1p")
def _log1p(x: Any) -> Any:
    """The second term restores what rounding 1 + x lost."""
    rounded = 1 + x
    return np.log(rounded) + where(abs(x) < 0.5, (x - (rounded - 1)) / rounded, 0.0)


@_of_reals("logaddexp")
def _logaddexp(a: Any, b: Any) -> Any:
    """Both come from one comparison, so that a tie has the right derivatives."""
    larger, smaller = where(a < b, b, a), where(a < b, a, b)
    is_settled = np.isinf(larger) & ~np.isnan(smaller)
    return where(is_settled, larger, larger + np.log1p(np.exp(smaller - larger)))


@_of_reals("tanh")
def _tanh(x: Any) -> Any:
    grown = np.expm1(2 * np.clip(x, -20, 20))  # beyond which it rounds to 1
    return grown / (grown + 2)


@_of_reals("arcsinh")
def _arcsinh(x: Any) -> Any:
    def near(size: Any) -> Any:
        return np.log1p(size + size * size / (1 + np.sqrt(1 + size * size)))

    return where(x < 0, -1.0, 1.0) * _near_zero(abs(x), 1e9, near, np.log(abs(x)) + log(2))


_of_reals("sinh")(lambda x: (np.expm1(x) - np.expm1(-x)) / 2)
_of_reals("cosh")(lambda x: (np.exp(x) + np.exp(-x)) / 2)
_of_reals("arccosh")(lambda x: np.arcsinh(np.sqrt(x - 1) * np.sqrt(x + 1)))
_of_reals("arctanh")(lambda x: (np.log1p(x) - np.log1p(-x)) / 2)

# ---- Powers ----

LARGEST_PRODUCT = 64


def _whole_power(x: Any, n: int) -> Any:
    """By squaring."""
    if n < 2:
        return x.copy() if n else np.ones_like(x)
    half = _whole_power(x, n // 2)
    return half * half * x if n % 2 else half * half


def _real_power(x: Any, y: Any) -> Any:
    """exp(y log |x|), apart from where that takes 0 times infinity, or x is negative."""
    size = np.exp(y * np.log(abs(x)))
    is_even, is_odd = (y % 2 == 0) | np.isinf(y), y % 2 == 1
    of_negative = where(is_odd, -size, where(is_even | np.isinf(x), size, np.nan))
    of_zero = where(y == 1, x, where(y == 2, x * x, where(y > 0, 0.0, size)))  # for their slopes
    is_one = (size != size) & ((y == 0) | (x == 1) | ((x == -1) & np.isinf(y)))
    return where(is_one, 1.0, where(x == 0, of_zero, where(x < 0, of_negative, size)))


def _known_power(x: Tracer, y: float) -> Any:
    if x.kind is not Kind.REAL and y < 0:
        raise ValueError("an integer has no negative power")
    if y % 1 == 0 and (abs(y) <= LARGEST_PRODUCT or x.kind is not Kind.REAL):
        return _whole_power(x, int(y)) if y >= 0 else 1 / _whole_power(x, -int(y))
    if abs(y) == 0.5:
        return np.sqrt(x) if y > 0 else 1 / np.sqrt(x)
    return _real_power(x, real(y))


@implements("power")
def _power(x: Any, y: Any) -> Any:
    x, y = promoted(x, y, least=Kind.INT)
    if is_known(y) and y.size > 1:
        x, y = np.broadcast_arrays(x, y)
        return np.stack([a**b for a, b in zip(x, y, strict=True)])
    if is_known(y) and y.size == 1:
        power = _known_power(x, the_tape().known[y.flat_slots()[0]])
        return power.reshape(np.broadcast_shapes(x.shape, y.shape))
    if x.kind is Kind.INT:
        raise TracingError("an integer has no traced power; make the base a float")
    return _real_power(x, y)


_of_reals("float_power")(_power)
_of_reals("cbrt")(lambda x: np.copysign(abs(x) ** (1 / 3), x))
