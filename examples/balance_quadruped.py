"""Balances a quadruped against pushes. Its whole-body controller is one kernel, with a QP in it.

python examples/balance_quadruped.py [PLOT.svg]
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

import crocket

URDF = Path(__file__).parents[1] / "robots" / "quadruped_spheres.urdf"
FEET = ("fl_foot", "fr_foot", "rl_foot", "rr_foot")
STANCE = np.array([0, 0, 0.344, 0, 0, 0, 1] + 4 * [0, 0.75, -1.5])
PERIOD = 0.002  # of the controller, and of the simulation
LEAST_LOAD = 2.0  # N, which keeps a foot on the ground
FRICTION = 0.5
PYRAMID = np.column_stack([[1, -1, 0, 0, 0], [0, 0, 1, -1, 0], [FRICTION] * 4 + [1]])

# Each lasts 0.1 s: when it begins, and its force in N.
PUSHES = [(0.2, (0, 70, 0)), (1.2, (-90, 0, 0)), (2.2, (55, -55, 0))]


def from_simulation(qpos: Any, qvel: Any) -> tuple[Any, Any]:
    """MuJoCo's quaternion has w first, and its base's velocity is in the world's axes."""
    w, axis = qpos[3], qpos[4:7]
    turn = 2 * np.cross(qvel[:3], axis)
    velocity = qvel[:3] + w * turn + np.cross(turn, axis)
    return np.concatenate([qpos[:3], axis, [w], qpos[7:]]), np.concatenate([velocity, qvel[3:]])


@crocket.trace
def balance(robot: crocket.Robot, qpos: Any, qvel: Any, goal: Any) -> dict[str, Any]:
    """The QP's unknowns are the accelerations, and then the forces on the feet."""
    q, qd = from_simulation(qpos, qvel)
    n, k = robot.n_v, 3 * len(FEET)
    J = robot.frame_jacobian(q, frame=FEET).jacobian[:, :3].reshape(k, n)
    feet = robot.frame_motion(q, qd, frame=FEET)
    com, com_jacobian = robot.center_of_mass(q)
    motion = robot.centroidal_motion(q, qd)

    # Springs pull the centre of mass to the goal, and the trunk level.
    pull = 100 * (goal - com) - 20 * motion.com_velocity - motion.com_bias
    righting = -800 * q[6] * q[3:6] - 40 * qd[3:6]
    tasks = np.concatenate([com_jacobian, 0.3 * np.eye(3, n, 3)])
    tasks, wanted = np.pad(tasks, [(0, 0), (0, k)]), np.concatenate([pull, 0.3 * righting])
    H = tasks.T @ tasks + np.diag([1e-4] * n + [1e-5] * k)

    # The efforts are `dynamics` x + bias. The base has none, and the feet stay where they are.
    dynamics, bias = np.concatenate([robot.crba(q), -J.T], axis=1), robot.rnea(q, qd, 0)
    most = np.concatenate([np.zeros(6), robot.effort_limits[6:]])
    hold = (-20 * feet.velocity - feet.bias_acceleration)[:, :3].ravel()
    cones = np.pad(np.kron(np.eye(len(FEET)), PYRAMID), [(0, 0), (n, 0)])
    A = np.concatenate([dynamics, np.pad(J, [(0, 0), (0, k)]), cones])
    lower = np.concatenate([-most - bias, hold, [0, 0, 0, 0, LEAST_LOAD] * len(FEET)])
    upper = np.concatenate([most - bias, hold, np.full(len(cones), np.inf)])

    x, _, status = robot.qp_solve(H, -tasks.T @ wanted, A, lower, upper)
    tau = np.where(status == crocket.QpStatus.SOLVED, dynamics @ x + bias, -qd)
    return {"tau": tau[6:], "status": status, "com": com}


def run(robot: crocket.Robot, pushes: Any) -> dict[str, Any]:
    floor, goal = crocket.Scene([crocket.Plane()]), robot.center_of_mass(STANCE).com
    qpos, qvel = STANCE[[0, 1, 2, 6, 3, 4, 5, *range(7, robot.n_q)]], np.zeros(robot.n_v)
    log: dict[str, list[Any]] = {"offset": [], "loads": [], "unsolved": []}
    for push in pushes:
        control = balance(robot, qpos, qvel, goal)
        world = robot.simulate(
            qpos, qvel, control["tau"], dt=PERIOD, scene=floor,
            push=robot.link_names[0], xfrc_applied=push, contact_force=FEET,
        )  # fmt: skip
        qpos, qvel = world.qpos_next, world.qvel_next
        log["offset"].append(control["com"] - goal)
        log["loads"].append(world.contact_force[:, 2])
        log["unsolved"].append(control["status"] != 0 or world.status != 0)
    return {name: np.array(rows) for name, rows in log.items()}


def plot(path: str, times: Any, log: dict[str, Any]) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "crocket", "font.size": 9}
    with matplotlib.rc_context(settings):
        figure = Figure(figsize=(8.6, 3.8), layout="constrained")
        above, below = figure.subplots(2, sharex=True)
        above.plot(times, 100 * log["offset"], label=["x", "y", "z"])
        above.set(ylabel="centre of mass (cm)")
        below.plot(times, log["loads"], label=FEET)
        below.set(ylabel="load on a foot (N)", xlabel="time (s)")
        for panel in above, below:
            panel.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
            for start, _ in PUSHES:
                panel.axvspan(start, start + 0.1, color="0.9")
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main(svg: str | None = None) -> None:
    times = np.arange(0, 3.2, PERIOD)
    pushes = np.zeros((len(times), 6))
    for start, force in PUSHES:
        pushes[(start <= times) & (times < start + 0.1), :3] = force
    log = run(crocket.Robot(URDF, floating_base=True), pushes)
    distances = 100 * np.linalg.norm(log["offset"], axis=1)
    print(f"The centre of mass strays {distances.max():.0f} cm at most.")
    print(f"It ends {distances[-1]:.1f} cm from its goal.")
    print(f"{log['unsolved'].sum()} of {len(times)} steps fail.")
    if svg:
        plot(svg, times, log)


if __name__ == "__main__":
    main(*sys.argv[1:])
