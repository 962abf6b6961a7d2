"""Products and linear systems, unrolled. They suit matrices of a robot's size."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np

from crocket._tracing.elementwise import mul_add, where
from crocket._tracing.reductions import keeping, terms
from crocket._tracing.tape import the_tape
from crocket._tracing.tracer import Tracer, implements, lift, promoted, real
from crocket.errors import TracingError

# ---- Products ----


def _sum_of_products(a: Any, b: Any) -> Any:
    """Over the first axis, from first to last. The others broadcast."""
    shape = np.broadcast_shapes(a.shape[1:], b.shape[1:])
    the_tape().expect(len(a) * prod(shape))
    total = np.zeros_like(promoted(a, b)[0], shape=shape)
    for x, y in zip(a, b, strict=True):
        total = mul_add(x, y, total)
    return total


def _contract(a: Any, b: Any, given: Sequence[Tracer]) -> Any:
    """Over the last axis. `given` are the user's operands."""
    if a.shape[-1] != b.shape[-1]:
        shapes = " and ".join(str(each.shape) for each in given)
        raise ValueError(f"the shapes {shapes} do not fit for this product")
    return _sum_of_products(np.moveaxis(a, -1, 0), np.moveaxis(b, -1, 0))


@implements("matmul", "linalg.matmul")
def _matmul(a: Any, b: Any) -> Any:
    a, b = given = promoted(a, b)
    if not a.ndim or not b.ndim:
        raise ValueError("@ takes no scalars; use *")
    if b.ndim == 1:
        return _contract(a, b, given)
    if a.ndim == 1:
        return _contract(a, b.mT, given)
    return _contract(a[..., None, :], b.mT[..., None, :, :], given)


@implements("tensordot")
def _tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    a, b = promoted(a, b)
    of_a, of_b = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
    of_a, of_b = (np.ravel(own).astype(int).tolist() for own in (of_a, of_b))
    if [a.shape[axis] for axis in of_a] != [b.shape[axis] for axis in of_b]:
        raise ValueError(f"the shapes {a.shape} and {b.shape} do not fit for this product")
    a, b = terms(a, np.array(of_a, int)), terms(b, np.array(of_b, int))
    return _sum_of_products(a.reshape(a.shape + (1,) * (b.ndim - 1)), b)


@implements("dot")
def _dot(a: Any, b: Any) -> Any:
    a, b = promoted(a, b)
    return _tensordot(a, b, (-1, max(b.ndim - 2, 0))) if a.ndim and b.ndim else a * b


@implements("inner")
def _inner(a: Any, b: Any) -> Any:
    a, b = promoted(a, b)
    return _tensordot(a, b, (-1, -1)) if a.ndim and b.ndim else a * b


@implements("vecdot", "linalg.vecdot")
def _vecdot(a: Any, b: Any, *, axis: int = -1) -> Any:
    given = promoted(a, b)
    return _contract(np.moveaxis(given[0], axis, -1), np.moveaxis(given[1], axis, -1), given)


implements("vdot")(lambda a, b: _vecdot(lift(a).ravel(), lift(b).ravel()))
implements("matvec")(lambda a, b: _matmul(a, lift(b)[..., None])[..., 0])
implements("vecmat")(lambda a, b: _matmul(lift(a)[..., None, :], b)[..., 0, :])
implements("outer", "linalg.outer")(lambda a, b: lift(a).reshape(-1, 1) * lift(b).ravel())
implements("linalg.multi_dot")(lambda arrays: reduce(_matmul, arrays))
implements("trace")(lambda a, offset=0, axis1=0, axis2=1: a.diagonal(offset, axis1, axis2).sum(-1))


@implements("kron")
def _kron(a: Any, b: Any) -> Any:
    a, b = promoted(a, b)
    left, right = np.kron(a.slots, np.ones_like(b.slots)), np.kron(np.ones_like(a.slots), b.slots)
    return Tracer(a.kind, left) * Tracer(b.kind, right)


@implements("cross", "linalg.cross")
def _cross(a: Any, b: Any, *, axis: int = -1) -> Any:
    a, b = (np.moveaxis(x, axis, -1) for x in promoted(a, b))
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        raise ValueError(f"a cross product takes vectors of 3, not {a.shape} and {b.shape}")
    i, j = [1, 2, 0], [2, 0, 1]
    return np.moveaxis(a[..., i] * b[..., j] - a[..., j] * b[..., i], -1, axis)


def _labels_of(subscripts: str, operands: Sequence[Tracer]) -> tuple[list[str], str]:
    """Those of each operand and of the result. The axes of "..." get digits."""
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    given, digits = inputs.split(","), "9876543210"
    if not arrow:
        counts = Counter(label for label in inputs if label.isalpha())
        output = "..." + "".join(sorted(label for label in counts if counts[label] == 1))
    spare = [x.ndim - len(own.replace("...", "")) for own, x in zip(given, operands, strict=True)]
    spelt = [own.replace("...", digits[10 - n :]) for own, n in zip(given, spare, strict=True)]
    return spelt, output.replace("...", digits[10 - max(spare) :])


def _along(labels: str, x: Tracer, own: str) -> Any:
    """With an axis for each of `labels`, of length 1 where it has none."""
    present = "".join(label for label in labels if label in own)
    letters = {ord(label): chr(ord("a") + i) for i, label in enumerate(present)}
    arranged = x.with_slots(np.einsum(f"{own}->{present}".translate(letters), x.slots))
    return arranged[tuple(slice(None) if label in own else None for label in labels)]


@implements("einsum")
def _einsum(subscripts: Any, *given: Any, optimize: object = False) -> Any:
    """It multiplies from left to right, and sums each label as soon as it can."""
    if not isinstance(subscripts, str):
        raise TracingError("a traced np.einsum takes its subscripts as a string")
    operands = promoted(*given)
    np.einsum_path(subscripts, *(x.slots for x in operands), optimize=False)  # to check them
    labels, output = _labels_of(subscripts, operands)
    if len(operands) == 1 and set(labels[0]) == set(output):  # which NumPy gives as a view
        return _along(output, operands[0], labels[0])
    total, held = lift(1, operands[0].kind), ""
    for place, (x, own) in enumerate(zip(operands, labels, strict=True)):
        later, both = output + "".join(labels[place + 1 :]), dict.fromkeys(held + own)
        summed = "".join(label for label in both if label not in later)
        kept = "".join(label for label in both if label in later)
        pair = np.broadcast_arrays(
            _along(summed + kept, total, held), _along(summed + kept, x, own)
        )
        axes = np.arange(len(summed))
        total, held = _sum_of_products(terms(pair[0], axes), terms(pair[1], axes)), kept
    return _along(output, total, held)


@implements("linalg.norm")
def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    rows = terms(x := real(x), axis)
    is_vector = (x.ndim if axis is None else np.size(axis)) == 1
    if ord is None or ord == ("fro", 2)[is_vector]:
        return keeping(np.sqrt(_sum_of_products(rows, rows)), x, axis, keepdims)
    if not is_vector or isinstance(ord, str) or ord == 0:
        raise TracingError(f"crocket cannot trace np.linalg.norm with ord={ord!r} for this shape")
    if np.isinf(ord):
        return (np.max if ord > 0 else np.min)(abs(x), axis, keepdims=keepdims)
    return (abs(x) ** ord).sum(axis, keepdims=keepdims) ** (1 / ord)


@implements("linalg.vector_norm")
def _vector_norm(x: Any, *, axis: Any = None, keepdims: bool = False, ord: Any = 2) -> Any:
    return keeping(_norm(terms(x, axis), ord, 0), x, axis, keepdims)


# ---- Systems ----


def _square(a: Any) -> Any:
    if (a := real(a)).ndim < 2 or a.shape[-1] != a.shape[-2]:
        raise ValueError(f"this needs a square matrix, and not the shape {a.shape}")
    the_tape().expect(a.size * a.shape[-1] // 6)  # what a Cholesky factor takes, the cheapest
    return a


def _for_each_matrix(function: Callable[..., Any], *stacks: Any) -> Any:
    batch = np.broadcast_shapes(*(x.shape[:-2] for x in stacks))
    spread = [np.broadcast_to(x, batch + x.shape[-2:]) for x in stacks]
    results = np.stack([function(*(x[i] for x in spread)) for i in np.ndindex(batch)])
    return results.reshape(batch + results.shape[1:])


def _largest_first(rows: Sequence[Any], size: Callable[[Any], Any]) -> tuple[Any, list[Any], Any]:
    """The row of the largest size, the others, and whether it took an odd number of swaps."""
    (first, *others), is_odd = rows, lift(False)
    for i, row in enumerate(others):
        swaps = size(row) > size(first)
        first, others[i] = where(swaps, row, first), where(swaps, first, row)
        is_odd ^= swaps
    return first, others, is_odd


def _eliminate_column(rows: Sequence[Any]) -> tuple[Any, list[Any], Any]:
    """A step of Gaussian elimination with partial pivoting. The others lose their first column."""
    pivot, rows, is_odd = _largest_first(rows, lambda row: abs(row[0]))
    inverse = where(pivot[0] == 0, 0.0, 1 / pivot[0])  # the column is clear already
    return pivot, [mul_add(-(row[0] * inverse), pivot[1:], row[1:]) for row in rows], is_odd


def _eliminate(matrix: Any) -> tuple[list[Any], Any]:
    """Each row from the diagonal on, and whether the rows were swapped an odd number of times."""
    the_tape().expect(len(matrix) ** 3)
    rows, done, is_odd = [*matrix], [], lift(False)
    while rows:
        pivot, rows, flips = _eliminate_column(rows)
        done.append(pivot)
        is_odd ^= flips
    return done, is_odd


def _solve_one(a: Any, b: Any) -> Any:
    solved: list[Any] = []
    for row in reversed(_eliminate(np.concatenate([a, b], axis=1))[0]):
        rest = row[1 + len(solved) :]
        for entry, x in zip(row[1:], solved, strict=False):
            rest = mul_add(-entry, x, rest)
        solved.insert(0, rest * (1 / row[0]))
    return np.stack(solved)


@implements("linalg.solve")
def _solve(a: Any, b: Any) -> Any:
    a, b = _square(a), real(b)
    columns = b[:, None] if b.ndim == 1 else b
    if columns.shape[-2:-1] != a.shape[-1:]:
        raise ValueError(f"the shapes {a.shape} and {b.shape} are no linear system")
    x = _for_each_matrix(_solve_one, a, columns)
    return x[..., 0] if b.ndim == 1 else x


implements("linalg.inv")(lambda a: _solve(a, np.eye(_square(a).shape[-1])))


@implements("linalg.matrix_power")
def _matrix_power(a: Any, n: int) -> Any:
    """By squaring."""
    if n < 0:
        return _matrix_power(np.linalg.inv(a), -n)
    if n < 2:
        identity = lift(np.broadcast_to(np.eye(_square(a).shape[-1]), a.shape), a.kind)
        return a if n else identity
    half = _matrix_power(a, n // 2)
    return half @ half @ a if n % 2 else half @ half


def _without(rows: Sequence[Any], unit: Any) -> list[Any]:
    """A step of modified Gram-Schmidt."""
    return [mul_add(-(row @ unit), unit, row) for row in rows]


def _pseudoinverse_of_one(a: Any) -> Any:
    """Q' (P A Q')^-1 P, where the rows of Q span those of A, and the rows of P its columns. Rows
    past the rank are zero in both."""
    if len(a) > len(a.T):
        return _pseudoinverse_of_one(a.T).T
    the_tape().expect(a.size * len(a))
    noise = np.linalg.norm(a) * (max(a.shape) * np.finfo(a.dtype).eps)
    rows, q, p, is_lost = [*a], [], [], []
    while rows:
        row, rows, _ = _largest_first(rows, lambda row: row @ row)
        is_lost.append(np.linalg.norm(row) <= noise)
        q.append(_unit(row, is_lost[-1]))
        rows = _without(rows, q[-1])
    rows = [*(np.stack(q) @ a.T)]
    for lost in is_lost:
        p.append(_unit(rows[0], lost))
        rows = _without(rows[1:], p[-1])
    left, right = np.stack(p), np.stack(q).T
    return right @ _solve_one(left @ a @ right + np.diag(np.stack(is_lost)), left)


def _unit(row: Any, is_lost: Any) -> Any:
    return where(is_lost, 0.0, row) / np.sqrt(where(is_lost, 1.0, row @ row))


@implements("linalg.pinv")
def _pseudoinverse(a: Any) -> Any:
    if a.ndim < 2:
        raise ValueError(f"this needs a matrix, and not the shape {a.shape}")
    return _for_each_matrix(_pseudoinverse_of_one, real(a))


def _determinant_of_one(a: Any) -> Any:
    """Complete pivoting leaves any zero pivots to the last 3 x 3, which is a polynomial. So the
    derivatives are right for a singular matrix too."""
    if len(a) < 3:
        return a[0, 0] * a[1, 1] - a[0, 1] * a[1, 0] if len(a) == 2 else a[0, 0]
    if len(a) == 3:
        return a[0] @ np.cross(a[1], a[2])
    the_tape().expect(2 * len(a) ** 3)
    column, others, is_odd = _largest_first(a.T, lambda column: np.fmax.reduce(abs(column)))
    pivot, rows, flips = _eliminate_column([*np.stack([column, *others], 1)])
    return where(is_odd ^ flips, -pivot[0], pivot[0]) * _determinant_of_one(np.stack(rows))


class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any


def _slogdet_of_one(a: Any) -> Any:
    rows, is_odd = _eliminate(a)
    pivots = np.stack([row[0] for row in rows])
    return np.stack([where(is_odd, -1.0, 1.0) * np.sign(pivots).prod(), np.log(abs(pivots)).sum()])


@implements("linalg.slogdet")
def _slogdet(a: Any) -> SlogdetResult:
    return SlogdetResult(*np.moveaxis(_for_each_matrix(_slogdet_of_one, _square(a)), -1, 0))


def _cholesky_of_one(a: Any) -> Any:
    lower = np.zeros_like(a)
    for j in range(len(a)):
        column = a[j:, j] - lower[j:, :j] @ lower[j, :j]
        lower[j, j] = np.sqrt(column[0])
        lower[j + 1 :, j] = column[1:] * (1 / lower[j, j])
    return lower


implements("linalg.det")(lambda a: _for_each_matrix(_determinant_of_one, _square(a)))
implements("linalg.cholesky")(lambda a: _for_each_matrix(_cholesky_of_one, _square(a)))
