"""The twin of sampling_mpc.c: one kernel rolls a plan out, and sums its costs."""

import sys
from typing import Any

import numpy as np

import crocket
from crocket import mul_add

scene = crocket.Scene([crocket.Capsule(radius=0.06, half_length=0.4, position=(0.55, 0, 0))])


def advance(robot: crocket.Robot, state: Any, velocity: Any, goal: Any) -> tuple[Any, Any, Any]:
    """The next state, and its distances from the goal and from the scene."""
    q, qd = state[:7], state[7:]
    tau = mul_add(10, velocity - qd, robot.rnea(q, 0, 0))  # on top of what holds the arm up
    (q,), (qd,) = robot.rollout(q, qd, tau[None], 0.03, armature=0.3)
    miss = np.linalg.norm(robot.frame_poses(q, frame="panda_hand_tcp")[:3] - goal)
    near = robot.collision_distance(q, scene=scene, no_self_collision=True)
    return np.concatenate([q, qd]), miss, near.env_distance


@crocket.trace(ranks={"plan": 2})
def plan_cost(robot: crocket.Robot, state: Any, goal: Any, plan: Any) -> tuple[Any, Any, Any]:
    def step(k: Any, now: tuple[Any, Any]) -> tuple[Any, Any]:
        state, miss, clearance = advance(robot, now[0], plan[k // 12], goal)
        over, under = state[:7] - (robot.upper - 0.05), (robot.lower + 0.05) - state[:7]
        cost = now[1] + miss
        for excess in 0.03 - clearance, *np.stack([over, under], axis=1).ravel():
            cost = mul_add(100, np.fmax(excess, 0), cost)
        return state, cost

    after, *distances = advance(robot, state, plan[0], goal)
    return crocket.loop(12 * len(plan), step, (state, 0.0))[1], after, np.stack(distances)


def main(urdf: str = "robots/panda_spheres.urdf") -> None:
    robot, rng = crocket.Robot(urdf, lock={"panda_finger_joint1": 0.04}), np.random.default_rng(1)
    state, goal = np.array([-0.9, 0.1, 0, -2.1, 0, 2.2, 0.8, *[0] * 7]), [0.35, 0.42, 0.2]
    plan, spread, least = np.zeros((2, 7)), (np.arange(48)[:, None, None] / 48) ** 2, np.inf
    for cycle in range(1, 401):
        plans = np.clip(plan + spread * rng.uniform(-1, 1, (48, 2, 7)), -1.5, 1.5)
        costs, after, distances = plan_cost(robot, state, goal, plans)
        best = costs.argmin()
        plan, state, least = plans[best], after[best], min(least, distances[best, 1])
        if distances[best, 0] < 0.01:
            print(f"reached the goal in {cycle} cycles, never nearer the post than {least:.3f} m")
            sys.exit(0 if least > 0 else 1)
    sys.exit("gave up")


if __name__ == "__main__":
    main(*sys.argv[1:])
