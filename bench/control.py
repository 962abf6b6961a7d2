#!/usr/bin/env python3
"""The time that optimal_control takes to converge, and Crocoddyl's for the same problems."""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import crocket

STEPS, DT, PROBLEMS = 64, 0.01, 32
Q_WEIGHT, QD_WEIGHT, TAU_WEIGHT = 10, 0.1, 1e-3
TOLERANCE = 1e-5

# It solves one problem, and gives its cost and its iterations.
Solve = Callable[[], tuple[Any, Any]]


def with_crocket(robot: crocket.Robot, problem: Any, device: str) -> Solve:
    given: Any = [x.astype(np.float32) for x in problem]
    if device == "cuda":
        import torch

        given = [torch.tensor(x, device=device) for x in given]
    options: Any = {"steps": STEPS, "dt": DT, "iterations": 100, "iterations_used": True}

    def solve() -> tuple[Any, Any]:
        found = robot.optimal_control(*given, **options)
        assert found.status.item() == crocket.ControlStatus.CONVERGED  # which waits for the GPU
        return found.cost, found.iterations_used

    return solve


def with_crocoddyl(urdf: str, problem: Any, least_cost: float) -> Solve:
    """Its Euler step is ours. It weighs the state before a step, and multiplies by dt / 2."""
    import crocoddyl as c
    import pinocchio

    q, qd, goal = problem
    model, n = pinocchio.buildModelFromUrdf(urdf), len(q)
    state = c.StateMultibody(model)

    def action(of_state: float, of_tau: float, dt: float) -> Any:
        costs, weights = c.CostModelSum(state, n), np.repeat([Q_WEIGHT, QD_WEIGHT], n)
        apart = c.ResidualModelState(state, np.r_[goal, np.zeros(n)], n)
        costs.addCost(
            "x", c.CostModelResidual(state, c.ActivationModelWeightedQuad(weights), apart), of_state
        )
        costs.addCost("u", c.CostModelResidual(state, c.ResidualModelControl(state, n)), of_tau)
        dynamics = c.DifferentialActionModelFreeFwdDynamics(
            state, c.ActuationModelFull(state), costs
        )
        dynamics.armature = np.zeros(n)  # without it, 3.2.1 does not give Pinocchio's accelerations
        return c.IntegratedActionModelEuler(dynamics, dt)

    running = [action(2 / DT * (k > 0), 2 / DT * TAU_WEIGHT, DT) for k in range(STEPS)]
    solver = c.SolverFDDP(c.ShootingProblem(np.r_[q, qd], running, action(2, 0, 0)))
    solver.th_stop = TOLERANCE * least_cost
    states = [np.r_[q, np.zeros(n)]] * (STEPS + 1)
    torques = [pinocchio.computeGeneralizedGravity(model, model.createData(), q).copy()] * STEPS

    def solve() -> tuple[Any, Any]:
        assert solver.solve(states, torques, 100)
        return solver.cost, solver.iter + 1

    return solve


def milliseconds(solve: Solve) -> float:
    times = []
    for _ in range(7):
        start = time.perf_counter()
        solve()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("urdf", help="of a chain of joints that have limits")
    parser.add_argument("--solver", choices=["cuda", "cpu", "crocoddyl"], action="append")
    args = parser.parse_args()
    robot, rng = crocket.Robot(args.urdf), np.random.default_rng(0)
    starts = rng.uniform(robot.lower, robot.upper, (PROBLEMS, robot.n_q))
    problems = [(q, rng.uniform(-0.5, 0.5, len(q)), q + rng.uniform(-1, 1, len(q))) for q in starts]
    least = [float(with_crocket(robot, problem, "cpu")()[0]) for problem in problems]

    print("| solver | ms: median / worst | iterations | mean cost |\n|---|--:|--:|--:|")
    for name in args.solver or ("cuda", "cpu", "crocoddyl"):
        solvers = [
            with_crocoddyl(args.urdf, problem, cost)
            if name == "crocoddyl"
            else with_crocket(robot, problem, name)
            for problem, cost in zip(problems, least, strict=True)
        ]
        costs, rounds = np.array([[float(x) for x in solve()] for solve in solvers]).T
        times = [*map(milliseconds, solvers)]
        spread = f"{statistics.median(times):.2f} / {max(times):.2f}"
        print(f"| {name} | {spread} | {rounds.mean():.1f} | {costs.mean():.3f} |")


if __name__ == "__main__":
    main()
