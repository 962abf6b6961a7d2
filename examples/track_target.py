"""MPC at 1 kHz: a simulated UR5 follows a moving target past a ball, within its limits.

Each millisecond, one kernel improves the last plan by one iteration, and its first torques act.
"""

import argparse
from typing import Any

import numpy as np

import crocket

TICK, SECONDS = 0.001, 5
STEPS, DT = 20, 0.02
TOOL = "tool0"

ball = crocket.Scene([crocket.Sphere(0.07, position=(0.5, 0, 0.25))])


def target_at(t: Any) -> Any:
    """It swings from side to side, right through the ball."""
    return np.stack([0.5 + 0 * t, -0.35 * np.cos(1.3 * t), 0.3 + 0 * t], axis=-1)


def later(rows: Any) -> Any:
    """A plan as it will be in one tick."""
    return rows + TICK / DT * np.diff(np.concatenate([rows, rows[-1:]]), axis=0)


@crocket.trace(ranks={"t": 0, "guess": 2})
def improve(robot: crocket.Robot, q: Any, qd: Any, t: Any, *guess: Any) -> Any:
    def cost(k: Any, q: Any, qd: Any, tau: Any) -> Any:
        position, rotation = crocket.split_pose(robot.frame_poses(q, frame=TOOL))
        near = robot.collision_distance(q, scene=ball, no_self_collision=True)
        return (
            30 * (position - target_at(t + (k + 1) * DT)),
            3 * (rotation[:, 2] - [0, 0, -1]),  # the tool points down
            0.3 * qd,
            2 * (tau - robot.rnea(q, 0, 0)) / robot.effort_limits,
            crocket.Constraint(near.env_distance),
        )

    plan = crocket.optimize(
        robot, cost, q, qd, steps=STEPS, dt=DT, guess=guess, iterations=1,
        max_torque=robot.effort_limits, joint_limits=True, damping="urdf",
    )  # fmt: skip
    return plan.status, plan.tau[0], [later(x) for x in (plan.tau, plan.q_traj, plan.qd_traj)]


def run(robot: crocket.Robot, plant: crocket.Robot, seconds: float, put: Any) -> dict[str, Any]:
    """The states and torques of each tick."""
    down = [0, 1, 0, 0, *target_at(0.0)]
    start = robot.ik_solve(np.array(down), frame=TOOL, q_start=[2.4, -1.3, 1.6, -1.9, -1.6, 0]).q
    q, qd = put(start), put(np.zeros(6))
    guess = [put(np.tile(x, (STEPS, 1))) for x in (robot.rnea(start, 0, 0), start, np.zeros(6))]
    times, rows = np.arange(0, seconds, TICK), []
    for t in put(times):
        status, tau, guess = improve(robot, q, qd, t, *guess)
        q, qd, fault = plant.simulate(q, qd, tau, dt=TICK)
        rows.append((q, qd, tau, status, fault))
    names = "q", "qd", "tau", "status", "fault"
    columns = zip(names, zip(*rows, strict=True), strict=True)
    return {"t": times} | {name: np.array([x.tolist() for x in own]) for name, own in columns}


def measures(robot: crocket.Robot, log: dict[str, Any]) -> dict[str, Any]:
    q = log["q"]
    miss = robot.frame_poses(q, frame=TOOL)[:, :3] - target_at(log["t"] + TICK)
    near = robot.collision_distance(q, scene=ball, no_self_collision=True)
    return {
        "from the target, cm": 100 * np.linalg.norm(miss, axis=-1),
        "from the ball, cm": 100 * near.env_distance,
        "speed, % of its limit": 100 * (abs(log["qd"]) / robot.velocity_limits).max(-1),
        "torque, % of its limit": 100 * (abs(log["tau"]) / robot.effort_limits).max(-1),
    }


def plot(path: str, times: Any, curves: dict[str, Any]) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "crocket", "font.size": 9}
    with matplotlib.rc_context(settings):
        figure = Figure(figsize=(8.6, 3.8), layout="constrained")
        panels = figure.subplots(2, sharex=True)
        for place, (label, values) in enumerate(curves.items()):
            panels[place // 2].plot(times[::10], values[::10], label=label)
        for panel in panels:
            panel.set_ylim(bottom=0)
            panel.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
        panels[1].set_xlabel("time, s")
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=SECONDS)
    parser.add_argument("--gpu", action="store_true", help="run on PyTorch's tensors on a GPU")
    parser.add_argument("--plot", metavar="FILE.svg")
    args = parser.parse_args()

    def put(x: Any) -> Any:
        if not args.gpu:
            return np.asarray(x, np.float32)
        import torch

        return torch.tensor(x, dtype=torch.float32, device="cuda")

    slow = {"shoulder_pan_joint": 0.8}  # so that the limit matters
    robot = crocket.Robot("robots/ur5_spheres.urdf", velocity_limits=slow)
    log = run(robot, crocket.Robot("robots/ur5.urdf"), args.seconds, put)
    miss, clearance, speed, torque = (curves := measures(robot, log)).values()
    if args.plot:
        plot(args.plot, log["t"], curves)
    print(f"The tool is {np.median(miss) * 10:.1f} mm from the target at the median.")
    print(f"The arm stays {clearance.min():.1f} cm from the ball.")
    print(f"It uses {speed.max():.0f}% of its speed, and {torque.max():.0f}% of its torque.")
    has_fault = log["fault"].any() or log["status"].max() >= crocket.ControlStatus.VIOLATED
    if has_fault or clearance.min() < 0 or speed.max() > 100:
        raise SystemExit("The run failed.")


if __name__ == "__main__":
    main()
