"""qp_solve on hard problems, by the KKT conditions and against SciPy, and its gradient."""

import numpy as np
import pytest
from scipy.optimize import linprog, nnls

import crocket
from common import assert_close, load
from crocket import QpStatus

BATCH, N, M = 48, 12, 24
PRECISIONS = [(np.float64, 1e-12), (np.float32, 3e-5)]
PYRAMID = [[1, 0, -0.6], [-1, 0, -0.6], [0, 1, -0.6], [0, -1, -0.6], [0, 0, -1], [0, 0, 1]]


def solve(*problem, **options):
    return load("ur5").qp_solve(*problem, **options)


def problems(kind):
    """Three equalities, five upper bounds, and then two-sided ones, all around one point."""
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.normal(size=(BATCH, N, N)))[0]
    curvatures = 10 ** rng.uniform(-9 if kind == "flat" else -1, 1, (BATCH, 1, N))
    curvatures[..., : {"singular": N // 2, "unbounded": N // 2, "linear": N}.get(kind, 0)] = 0
    if kind == "concave":
        curvatures[..., 0] = -0.01
    H, g = axes * curvatures @ axes.swapaxes(1, 2), 3 * rng.normal(size=(BATCH, N))
    A = rng.normal(size=(BATCH, M, N))
    if kind == "redundant":
        A[:, M // 2 :] = A[:, : M // 2] * rng.choice([1, -1, 0.3], (BATCH, M // 2, 1))
        A[:, 2] = A[:, 0] + A[:, 1]
    middle = (A @ rng.normal(size=(BATCH, N, 1)))[..., 0]
    middle += 0.3 * rng.normal(size=middle.shape) * (kind == "doubtful")
    widths = rng.uniform(0, 1, (2, BATCH, M)) * (np.arange(M) >= 3)
    lower, upper = middle - widths[0], middle + widths[1] * (kind != "degenerate")
    lower[:, 3 : M if kind in ("degenerate", "unbounded") else 8] = -np.inf
    if kind == "unbounded":
        upper[:, 5:] = np.inf
    if kind == "cones":  # five planes meet at each apex
        A[:], g, lower[:] = np.kron(np.eye(4), PYRAMID), 100 * g, -np.inf
        upper[:] = np.tile([0, 0, 0, 0, -1, 150], 4) * (np.arange(M) != 4)
    if kind == "scaled":
        x, rows = 10 ** rng.uniform(-3, 3, (BATCH, 1, N)), 10 ** rng.uniform(-3, 3, (BATCH, M))
        H, g, A = H * x * x.swapaxes(1, 2), g * x[:, 0], A * x * rows[..., None]
        lower, upper = lower * rows, upper * rows
    return H, g, A, lower, upper


def product(matrix, vector):
    return np.einsum("bij,bj->bi", matrix, vector)


@pytest.mark.parametrize(("dtype", "tolerance"), PRECISIONS)
@pytest.mark.parametrize(
    "kind", ["plain", "flat", "singular", "linear", "redundant", "degenerate", "cones", "scaled"]
)
def test_an_answer_meets_the_kkt_conditions(kind, dtype, tolerance):
    H, g, A, lower, upper = given = [x.astype(dtype) for x in problems(kind)]
    x, y, status = solve(*given)
    assert x.dtype == dtype
    assert not status.any()
    x, y, At = x.astype(float), y.astype(float), A.swapaxes(1, 2)
    sizes = product(abs(H), abs(x)) + abs(g) + product(abs(At), abs(y))
    assert (abs(product(H, x) + g + product(At, y)) <= tolerance * sizes).all()
    slack = tolerance * product(abs(A), abs(x) + 1e-3 * abs(x).max(1, keepdims=True))
    assert (product(A, x) >= np.where(y > 0, upper, lower) - slack).all()
    assert (product(A, x) <= np.where(y < 0, lower, upper) + slack).all()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("has_cost", [True, False])
def test_many_planes_through_a_corner_are_feasible(dtype, has_cost):
    rng = np.random.default_rng(1)
    A, widths = rng.integers(-1, 2, (1000, 8, 3)), rng.integers(0, 2, (2, 1000, 8))
    corner, J = product(A, rng.integers(-1, 2, (1000, 3))), rng.normal(size=(1000, 6, 3))
    H, g = has_cost * J.swapaxes(1, 2) @ J, has_cost * rng.normal(size=(1000, 3)).round()
    given = H, g, A, corner - widths[0], corner + widths[1]
    assert not solve(*(each.astype(dtype) for each in given)).status.any()


def one_sided(A, lower, upper):
    rows, bounds = np.concatenate([A, -A]), np.concatenate([upper, -lower])
    return rows[np.isfinite(bounds)], bounds[np.isfinite(bounds)]


def by_nnls(H, g, *constraints):
    """The least distance to a polytope, after Lawson and Hanson."""
    rows, bounds = one_sided(*constraints)
    root, free = np.linalg.inv(np.linalg.cholesky(H)), -np.linalg.solve(H, g)
    system, last = -np.vstack([root @ rows.T, bounds - rows @ free + 1e-12]), np.eye(N + 1)[N]
    residual = system @ nnls(system, last)[0] - last
    return free - root.T @ residual[:N] / residual[N]


@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-8), ("float32", 1e-5)])
def test_it_agrees_with_another_solver(home, dtype, tolerance):
    given = problems("plain")
    x = home.get(solve(*(home.put(each.astype(dtype)) for each in given)).x)
    assert_close(x, [by_nnls(*problem) for problem in zip(*given, strict=True)], tolerance)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_what_has_no_answer_says_why(dtype):
    def statuses(kind):
        x, y, status = solve(*(each.astype(dtype) for each in problems(kind)))
        assert ((status != 0) == np.isnan(np.hstack([x, y])).T).all()
        return status.tolist()

    assert statuses("concave") == [QpStatus.NOT_CONVEX] * BATCH
    assert statuses("unbounded") == [QpStatus.NOT_CONVERGED] * BATCH
    wanted = [
        linprog(np.zeros(N), *one_sided(*each), bounds=(None, None)).status  # 2 is infeasible
        for each in zip(*problems("doubtful")[2:], strict=True)
    ]
    assert set(wanted) == {QpStatus.SOLVED, QpStatus.INFEASIBLE}
    assert statuses("doubtful") == wanted


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({}, QpStatus.SOLVED),
        ({"H": [[1, 0], [np.nan, 1]]}, QpStatus.INVALID),
        ({"g": np.inf}, QpStatus.INVALID),
        ({"lower": np.nan}, QpStatus.INVALID),
        ({"lower": 2, "upper": 1}, QpStatus.INFEASIBLE),
        ({"lower": np.inf}, QpStatus.INFEASIBLE),
        ({"A": [[0, 0]]}, QpStatus.INFEASIBLE),
        ({"H": [[0, 1], [1, 0]]}, QpStatus.NOT_CONVEX),
        ({"iterations": 1}, QpStatus.NOT_CONVERGED),
    ],
)
def test_a_fault_has_its_status(change, status):
    assert solve(**{"H": np.eye(2), "g": 0, "A": [[1, 1]], "lower": 1, **change}).status == status


def test_its_gradient_is_the_slope_and_has_no_gradient():
    torch = pytest.importorskip("torch")

    # H is singular, and the equality holds from the start.
    @crocket.trace(ranks={"H": 2, "A": 2})
    def answer(robot, H, g, A, b):
        return robot.qp_solve(H + np.diag([1, 1, 0]), g, A, [b[0], -np.inf, -9], b)[:2]

    robot, A = load("ur5"), [[0, 0, 1], [1, 1, 0.5], [1, -1, 0]]
    given = [np.diag([1.0, 0, 0]), [-3.0, -2.0, 0.0], A, [0, 1.0, 9]]
    H, *rest = [torch.tensor(each, dtype=torch.float64, requires_grad=True) for each in given]
    assert torch.autograd.gradcheck(lambda H, *rest: answer(robot, H * H.T, *rest), (H, *rest))
    with pytest.raises(crocket.UnsupportedError, match="no second derivative"):
        robot.kernel("qp_solve", derivative=["reverse", "forward"])
