"""What a traced function computes with NumPy, against NumPy itself."""

import numpy as np
import pytest

import crocket
from common import assert_close, draw, load

# x and y are (4,), m is (4, 4), i and j are (4,) integers, and k is one integer from -4 to 3.
SMOOTH = """
    x + y; x - 1; 2 * x; x / y; -x; +x; abs(x); np.square(x); np.reciprocal(x); x[:, None] * y
    x**2; x**7; x**-3; x**0; abs(x)**0.5; abs(x)**-0.5; abs(x)**1.7; 2**x; abs(x)**y
    x**[1, 2, 3, 4]; np.sqrt(abs(x)); np.cbrt(x); np.hypot(x, y); np.float_power(abs(x), 2.5)
    np.polyval(y, x); np.sin(x); np.cos(x); np.tan(x); np.arcsin(x); np.arccos(x); np.arctan(9 * x)
    np.arctan2(x, y); np.exp(x); np.exp2(x); np.expm1(x); np.log(x * x); np.log2(x * x)
    np.log10(x * x); np.log1p(x); np.sinh(x); np.cosh(x); np.tanh(3 * x); np.arcsinh(9 * x)
    np.arccosh(2 + x); np.arctanh(x); np.logaddexp(x, y); np.sinc(x); np.deg2rad(x); np.degrees(x)
    np.copysign(x, y); np.fabs(x); np.minimum(x, y); np.maximum(x, 0); np.fmin(x, 0.2)
    np.fmax(x, y); x.clip(-0.3, y + 1); np.clip(x, None, 0.1); np.where(x > y, x, 2); x % 0.3
    x % y; np.fmod(x, y); np.nan_to_num(x); m.sum(); m.sum(0)
    np.sum(m, axis=(1, 0), keepdims=True); x.prod(); m.max(1); np.amin(m); sum(x); m.mean(-1)
    np.average(m, 1, weights=y * y); m.var(0, ddof=1); x.std(); np.ptp(x); x[:0].sum(); m.cumsum()
    m.cumsum(-1); x.cumprod(); np.diff(m, 2, axis=0); np.sort(m, 0); x.max(initial=0)
    np.add.reduce(m); np.maximum.accumulate(x); np.subtract.outer(x, y)
    np.interp(x, [-.5, 0, .5], y[:3]); m @ x; x @ m; x @ y; m @ m.T; m.reshape(2, 2, 4) @ m[:, :3]
    np.ones((2, 4)) @ x; m.dot(x); np.dot(2, x); np.dot(m, m.reshape(2, 4, 2)); np.inner(m, m[:2])
    np.outer(x, y); np.vdot(m, m); np.trace(m); np.tensordot(m, m); np.tensordot(x, y, 0)
    np.tensordot(m, m, (0, 1)); np.kron(m[:2, :3], x); np.cross(x[:3], y[1:])
    np.cross(m[:, :3], [0, 0, 1]); np.einsum('i,ij,j', x, m, y); np.einsum('ii', m)
    np.einsum('...i,i->...', m, x); np.einsum('ij,kj->kij', m, m); np.einsum('ba', m)
    np.einsum('ii->i', m); np.linalg.norm(x); np.linalg.norm(m, axis=0, keepdims=True)
    np.linalg.norm(m, 'fro'); np.linalg.norm(x, 1); np.linalg.norm(x, np.inf); np.linalg.norm(x, 3)
    np.linalg.norm(np.array([x[0], 1.0])); np.linalg.solve(m + 3 * np.eye(4)[::-1], x)
    np.linalg.solve(m + 4 * np.eye(4), m[:, :2])
    np.linalg.inv(m.reshape(4, 2, 2) + [[0, 3], [3, 0]]); np.linalg.det(m)
    np.linalg.det(m[1:, 1:]); np.linalg.det(m[:2, :2]); np.linalg.cholesky(m @ m.T + np.eye(4))
    np.linalg.det(m[:1, :1]); m.T; m.reshape(2, -1); m.transpose(1, 0); m.ravel(); m.flatten('F')
    m[::-1, 1:3]; m[[0, 2], [1, 1]]; m[..., None, 1]; m[np.eye(4) > 0]
    np.stack([x, y, [1, 2, 3, 4]], 1); np.concatenate([x, [0.5]]); np.hstack([x, 1])
    np.vstack([m, x]); np.column_stack([x, y]); np.block([[m, m], [np.eye(4), m]])
    np.append(x, y[0]); np.roll(x, 1); np.flip(m); np.tile(x, 2); x.repeat(2); np.delete(x, 1)
    np.split(x, 2)[1]; np.diag(x); np.diag(m, 1); np.triu(m); np.pad(x, 1)
    np.pad(x, (0, 2), 'edge'); np.broadcast_to(x, (2, 4)); np.moveaxis(m[None], 0, 2)
    np.zeros_like(m) + x; np.full_like(x, y[0]); np.eye(4, like=x) * y; np.array([x[0], 2], like=x)
    np.linspace(x, y, 3); np.array([[x[0], 0], [1, y[1]]]); np.sin(np.array([x[0], y[1]]))
    np.array([x, y]) @ m; np.r_[x, 1.0]; np.take(m, [1, 3], axis=1); x[k]; m[k]; m[:, k]
    m[k, i[0] % 4]; (m * 2)[k, ::2]; m[i % 4]; m[..., i % 4]; m[i % 4, j % 4]; x[::-1][k]
    m[[1, 2, 3, 0], i % 4]; x[k % 2 + np.arange(3)]; np.asarray([3.0, 1, 4, 1], like=x)[k] * x
    y[x.argmin()]; x.take(k); x * i; x + (i > 0); crocket.mul_add(x, y, 2)
    np.heaviside(x, 0.5) * y; np.linalg.pinv(m[:2]); np.linalg.pinv(m[:, :3] + 3 * np.eye(4, 3))
    np.linalg.pinv(np.outer([1, -2, 4], y)); np.linalg.pinv(np.stack([x + 2, 0 * x, y, 2 * y]))
    np.linalg.matrix_power(m, 5); np.linalg.matrix_power(m + 4 * np.eye(4), -2)
    np.linalg.multi_dot([x, m, y]); np.linalg.slogdet(m + 3 * np.eye(4)[::-1])[1]; np.unwrap(9 * x)
    np.median(m, 0); np.median(x[:3]); np.sort(m.ravel()[:13]); np.gradient(m, 0.1, axis=1)
    np.diff(m, axis=0, prepend=y[0], append=m[:2]); np.insert(m, 1, x, axis=0); np.nanmean(m, 0)
    np.take_along_axis(m, m.argsort(1)[:, :2], 1); np.meshgrid(x, y[:2])[1]; np.real(x)
    np.select([x > 0, y > 0], [x, y], 3); m.reshape(2, 4, 2)[k % 2, :, i % 2]
    np.concatenate([x, i], dtype=float); np.ptp(m, 0, keepdims=True); m[np.diag_indices_from(m)]
    (getattr(np, 'trapezoid', None) or np.trapz)(m, y, axis=0); np.unwrap(x[:1])
"""
EXACT = """
    x < y; x <= 0; x > y; x >= y; x == x; x != y; (x > 0) & (y > 0); (x > 0) | (y > 0); ~(x > 0)
    (x > 0) ^ (i > 0); (x > 0) + (y > 0); (x > 0) * (y > 0); np.logical_and(x, i)
    np.logical_not(i); (m > 0).any(0); (m > -0.9).all(); (x > 0).sum(); np.count_nonzero(i)
    (x > 0).max(); (x > 0).argmax(); np.isclose(x, y, atol=0.5); np.allclose(x, x); np.isfinite(i)
    x.astype(bool); (9 * x).astype(int); np.floor(9 * x); np.ceil(9 * x); np.trunc(9 * x)
    np.rint(i / 2); np.floor(x * 2**40); np.sign(x); np.round(i * 1.0, -1); (9 * x) // 2
    m.argmin(); m.argmax(1); np.sort(i); np.argsort(x); i + j; i - j; i * j; -i; abs(i); i // j
    i % j; abs(i) // abs(j); abs(i) % 3; np.fmod(i, j); i < j; i >= 0; i == j; np.minimum(i, j)
    i.max(); i.clip(0, 3); i**2; i / j; i @ j; i & j; i | 5; ~i; np.sign(i); i.astype(float)
    i.cumsum(); np.diff(i > 0); np.tril(i[:, None] * j); i[k]; (i > 0)[k]; x + y; x * y - 3; x / y
    np.sqrt(abs(x)); i // (j % 2); i % (j % 2 * j); abs(i) % (k % 2); np.round(i + 2**25)
    np.linalg.slogdet(m)[0]; np.searchsorted(np.sort(j), i); np.searchsorted([-2, 1], j, 'right')
    np.argsort(np.concatenate([j, i, j])[:11], kind='stable'); np.array_equal(i > 0, j > 0)
    round(9 * x[0]); np.linalg.matrix_power(i.reshape(2, 2), 0)
"""
# x and y go through every pair of special values.
SPECIAL = """
    np.minimum(x, y); np.maximum(x, y); np.maximum(x, 0); np.fmin(x, y); np.clip(x, -1, 1); x < y
    x != y; np.isnan(x); np.isinf(x); np.isfinite(x); np.isclose(x, y); np.sign(x); np.floor(x)
    np.ceil(x); np.rint(x); np.tanh(x); np.arctan(x); np.expm1(x); np.log1p(x); np.arcsinh(x)
    np.logaddexp(x, y); np.exp(x); np.stack([x, y]).argmax(); np.stack([x, y]).argmin()
    np.sort(np.stack([x, y])); x**3; np.nan_to_num(x, posinf=3, neginf=-3); np.arcsin(x)
    np.arctanh(x); np.sinh(x); np.heaviside(x, 0.5); np.hypot(x, 1e-30); np.nan_to_num(x)
    np.copysign(2, np.nan_to_num(x)); np.median(np.stack([x, y, x])); np.nansum(np.stack([x, y]))
    np.fmod(np.tanh(x), np.inf); np.hypot(x * 1e10, 1e25)
"""


def listed(table):
    return [text.strip() for line in table.splitlines() for text in line.split(";") if text.strip()]


def function_of(texts):
    codes = [compile(text, text, "eval") for text in texts]

    def function(robot, x, y, m, i, j, k):
        names = dict(np=np, crocket=crocket, x=x, y=y, m=m, i=i, j=j, k=k)
        return [eval(code, names) for code in codes]

    return function


def problems(dtype=np.float64, count=40):
    rng = np.random.default_rng(1)
    x, y, m = (a.astype(dtype) for a in (draw(count, 4), draw(count, 4, seed=1), draw(count, 4, 4)))
    i, j = rng.integers(-20, 20, (count, 4)), rng.choice([-7, -2, -1, 1, 3, 8], (count, 4))
    return x, y, m, i, j, rng.integers(-4, 4, count)


def results(texts, arguments, **ranks):
    """Each expression's text, traced result and NumPy's result."""
    for start in range(0, len(texts), 25):
        function = function_of(own := texts[start : start + 25])
        with pytest.warns(crocket.CrocketWarning, match="eval"):
            traced = crocket.trace(function, ranks={"m": 2, "k": 0, **ranks})
            found = traced(load("ur5"), *arguments)
        with np.errstate(all="ignore"):
            wanted = [function(None, *problem) for problem in zip(*arguments, strict=True)]
        for text, mine, theirs in zip(own, found, zip(*wanted, strict=True), strict=True):
            theirs = np.array(theirs)
            theirs = theirs.astype(float) if theirs.dtype == object else theirs
            assert (mine.shape, mine.dtype.kind) == (theirs.shape, theirs.dtype.kind), text
            yield text, mine, theirs


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-13), (np.float32, 1e-5)])
def test_real_results_are_numpys(dtype, tolerance):
    for text, mine, theirs in results(listed(SMOOTH), problems(dtype)):
        np.testing.assert_allclose(mine, theirs, tolerance, tolerance, err_msg=text)


def test_integers_logic_and_plain_arithmetic_are_exact():
    for text, mine, theirs in results(listed(EXACT), problems()):
        np.testing.assert_array_equal(mine, theirs, err_msg=text)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-14), (np.float32, 1e-6)])
def test_tiny_huge_infinite_and_nan_values(dtype, tolerance):
    sizes = [0, 1e-20, 1e-9, 0.24, 0.26, 0.5, 1, 1.5, 2.5, 30, 2**31 + 0.5, 2.0**60, np.inf]
    values = np.array([*sizes, *np.negative(sizes), np.nan], dtype)
    x, y = (grid.ravel() for grid in np.meshgrid(values, values))
    arguments = x, y, *problems(dtype, len(x))[2:]
    for text, mine, theirs in results(listed(SPECIAL), arguments, x=0, y=0):
        with np.errstate(over="ignore"):  # NumPy 1 widens a float32 scalar times a Python number
            np.testing.assert_allclose(mine, theirs.astype(mine.dtype), tolerance, err_msg=text)


def test_powers_of_zero_and_of_negative_numbers():
    bases = [-np.inf, -2, -1, 0, 1, 0.5, np.inf, np.nan]
    exponents = [-np.inf, -3, -0.5, 0, 1, 2, 2.5, np.inf, np.nan]
    x, y = (grid.ravel() for grid in np.meshgrid(bases, exponents))
    for text, mine, theirs in results(["x**y"], (x, y, *problems(count=len(x))[2:]), x=0, y=0):
        np.testing.assert_allclose(mine, theirs, 1e-14, err_msg=text)


def slopes(function, reals, others, directions, ranks):
    """Of each result, along the directions."""
    torch = pytest.importorskip("torch")
    traced, others = crocket.trace(function, ranks=ranks), [*map(torch.as_tensor, others)]
    with pytest.warns(crocket.CrocketWarning, match="eval"):
        return torch.func.jvp(
            lambda *x: traced(load("ur5"), *x, *others),
            *(tuple(map(torch.as_tensor, own)) for own in (reals, directions)),
        )[1]


@pytest.mark.parametrize("at_zero", [False, True])
def test_derivatives_are_those_of_differences(at_zero):
    """At zero, a function that is put together from halves could have a wrong slope."""
    texts = [text for text in listed(SMOOTH) if "np.array" not in text and "np.r_" not in text]
    x, y, m, *others = problems(count=3)
    if at_zero:
        names = "tanh", "sinh", "arcsinh", "arctanh", "expm1", "log1p", "sinc", "arctan", "arcsin"
        texts = [f"np.{name}(x)" for name in names] + [
            "np.logaddexp(x, y)",
            "2**x",
            "x ** (1 + 0 * y)",
            "np.linalg.det(m * [0, 1, 1, 1] + np.outer(x, [1, 0, 0, 0]))",
            "np.linalg.det(m[1:, 1:] * [0, 1, 1] + x[0])",
        ]
        x, y = 0 * x, 0 * y
    directions, h = [draw(*a.shape, seed=5) for a in (x, y, m)], 1e-7
    for start in range(0, len(texts), 25):
        function = function_of(own := texts[start : start + 25])
        found = slopes(function, (x, y, m), others, directions, {"m": 2, "k": 0})
        for b in range(len(x)):
            up, down = (
                function(
                    None,
                    *(a[b] + step * d[b] for a, d in zip((x, y, m), directions, strict=True)),
                    *(a[b] for a in others),
                )
                for step in (h, -h)
            )
            for text, slope, high, low in zip(own, found, up, down, strict=True):
                np.testing.assert_allclose(
                    slope[b], (high - low) / (2 * h), 1e-5, 1e-6, err_msg=text
                )


def changes_in_place(robot, x, m, k):
    out = np.zeros_like(m)
    out[0] = x
    out[1:, ::2] += m[1:, :2]
    row, kept = out[2], out[2, 0]
    row *= 2
    alias = kept
    kept += 1
    out[k, 1] = 5
    out[:, k] -= x
    chosen = out[k]
    chosen[1:][0] = 7
    out[out < 0] = 0
    np.add(x, 1, out=out[3])
    out[:, x > 0] = 2
    out[x < 0] = m[0] / 3
    np.einsum("ii->i", out)[:2] += 1
    np.clip(out[1], -1, 1, out=out[1])
    np.fill_diagonal(out[1:], x[:2])
    corner, objects = out[0][..., 0], np.asarray(out)
    corner -= 3
    out[k, 0] += 1  # which `chosen` sees
    chosen[2] = chosen[0]  # and does not undo
    out[2].sort()
    return out, alias, kept, corner, chosen, objects * x


def test_views_and_assignments_behave_as_numpys():
    x, _, m, _, _, k = problems()
    found = crocket.trace(changes_in_place, ranks={"m": 2, "k": 0})(load("ur5"), x, m, k)
    for b in range(len(x)):
        for mine, theirs in zip(found, changes_in_place(None, x[b], m[b], k[b]), strict=True):
            np.testing.assert_array_equal(mine[b], theirs)


def test_an_index_out_of_range_gives_nan_and_not_a_neighbour():
    pick = crocket.trace(lambda _, m, k: (m[0, k], (2 * m)[k, 0]), ranks={"m": 2, "k": 0})
    for found in pick(load("ur5"), draw(3, 3), np.array([-4, -3, 2, 3, 2**31 - 1])):
        assert np.isnan(found).tolist() == [True, False, False, True, True]


def test_random_integer_expressions_keep_their_signs():
    """Known bounds leave out the code for signs, so each must be sound."""
    rng = np.random.default_rng(0)
    forms = "({} + {})", "({} - {})", "({} * {} % 50)", "np.minimum({}, {})", "np.maximum({}, {})"
    forms += (
        "({} // (abs({}) + 1))",
        "({} % ({} % 5 + 1))",
        "np.where({} < {}, 3, -k)",
        "(-{} + ({} > 0))",
    )

    def expression(depth):
        if not depth:
            return rng.choice(
                ["i", "j", "k", "(i % 4)", "(i > 0).sum()", "(k % 3 - 1)", "(k % 2 + 2)"]
            )
        return rng.choice(forms).format(expression(depth - 1), expression(rng.integers(depth)))

    texts = [f"{expression(3)} * 0.5" for _ in range(100)]
    for text, mine, theirs in results(texts, problems()):
        np.testing.assert_array_equal(mine, theirs, err_msg=text)


def test_overflow_in_a_series_that_is_not_chosen_stays_out_of_the_gradient():
    torch = pytest.importorskip("torch")
    x = torch.tensor([-1e4, -1e20], requires_grad=True)
    crocket.trace(lambda _, x: np.sinc(x[0]) + np.expm1(x[1]))(load("ur5"), x).backward()
    np.testing.assert_allclose(x.grad, [-1e-4, 0], 1e-3)


def test_the_dtype_is_that_of_the_call():
    tiny = crocket.trace(lambda _, x: x + np.finfo(x.dtype).tiny)
    for dtype in np.float32, np.float64:
        assert tiny(load("ur5"), np.zeros(1, dtype)) == np.finfo(dtype).tiny


def test_a_large_table_is_recorded_once_for_all_that_is_looked_up_in_it():
    heights, places = draw(200, 200), np.random.default_rng(0).integers(0, 200, (2, 100))
    look_up = crocket.trace(lambda _, i, j: np.asarray(heights, like=i)[i, j])
    assert (look_up(load("ur5"), *places) == heights[tuple(places)]).all()


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-11), (np.float32, 1e-3)])
def test_a_pseudoinverse_takes_rounding_for_a_lost_rank(dtype, tolerance):
    pinv = crocket.trace(lambda _, a: np.linalg.pinv(a), ranks={"a": 2})
    for rank in range(5):
        u, _, v = np.linalg.svd(draw(200, 4, 6, seed=rank), full_matrices=False)
        a = u * ([3, 1, 0.3, 0.01] * (np.arange(4) < rank)) @ v
        assert_close(pinv(load("ur5"), a.astype(dtype)), np.linalg.pinv(a, 1e-9), tolerance)


def test_random_indices_read_as_numpys():
    rng = np.random.default_rng(0)
    parts = "k", "k % 2", "1", ":", "::-1", "None", "[0, 1, 1, -1]", "i % 2", "(j % 2)[:, None]"
    indices = [", ".join(rng.choice(parts, rng.integers(1, 4))) for _ in range(40)]
    texts = [f"(m[:, None] * x[:, None])[{rng.choice(['', '..., '])}{index}]" for index in indices]
    for text, mine, theirs in results(texts, problems(count=5)):
        np.testing.assert_array_equal(mine, theirs, err_msg=text)
