"""Powers, logarithms and angles, from the few that the library has."""

from collections.abc import Callable
from math import factorial, log, pi
from typing import Any

import numpy as np

from crocket._bindings.recording import Kind
from crocket._tracing.elementwise import is_known, mul_add, where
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
_of_reals("hypot")(lambda x, y: np.sqrt(mul_add(x, x, y * y)))
_of_reals("deg2rad", "radians")(lambda x: x * (pi / 180))
_of_reals("rad2deg", "degrees")(lambda x: x * (180 / pi))


@implements("polyval")
def _polynomial(p: Any, x: Any) -> Any:
    """By Horner's rule, with the highest power first."""
    total = 0
    for coefficient in p:
        total = mul_add(total, x, coefficient)
    return total


@_of_reals("sinc")
def _sinc(x: Any) -> Any:
    """Near zero it is a series, so that its derivatives are right there too."""
    angle = pi * x
    series = [(-1) ** k / factorial(2 * k + 1) for k in reversed(range(8))]
    return where(abs(angle) < 0.5, _polynomial(series, angle * angle), np.sin(angle) / angle)


# ---- Exponentials and logarithms ----

_of_reals("exp2")(lambda x: np.exp(x * log(2)))
_of_reals("log2")(lambda x: np.log(x) / log(2))
_of_reals("log10")(lambda x: np.log(x) / log(10))


@_of_reals("expm1")
def _expm1(x: Any) -> Any:
    series = [1 / factorial(k) for k in reversed(range(1, 13))]
    return where(abs(x) < 0.25, _polynomial(series, x) * x, np.exp(x) - 1)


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
    size = abs(x)
    near = np.log1p(size + size * size / (1 + np.sqrt(1 + size * size)))
    return np.copysign(1.0, x) * where(size < 1e9, near, np.log(size) + log(2))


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
    size = where(y == 0, 1.0, np.exp(y * np.log(abs(x))))
    size = where(x == 0, where(y > 0, 0.0, where(y == 0, 1.0, np.inf)), size)
    sign = where(y % 2 == 0, 1.0, where(y % 2 == 1, -1.0, np.nan))
    return where(x < 0, sign * size, size)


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
    if is_known(y) and (y.ndim or x.ndim) and y.size > 1:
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
