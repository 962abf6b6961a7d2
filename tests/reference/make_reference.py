#!/usr/bin/env python3
"""Write Pinocchio's answers for the robots in robots/ next to this script.

Needs `pip install pin numpy`. The values are in the order of `--joint-order pinocchio`.
Pinocchio sees every joint as independent; a mimic joint is then projected out.
"""

import json
from math import comb
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pinocchio

HERE = Path(__file__).resolve().parent
FRAMES = {
    "panda": "panda_rightfinger",
    "ur5": "tool0",
    "quadruped": "rl_foot",
    "humanoid": "right_hand",
}
PROBLEMS = 3

Array = np.ndarray[Any, Any]


def coupling(model: Any, root: ElementTree.Element) -> tuple[list[str], Array, Array]:
    """The coordinates' names, and joint positions as `matrix @ q + offsets`."""
    names = list(model.names)[1:]
    mimics = {j.attrib["name"]: j.find("mimic") for j in root.findall("joint")}
    coordinates = [name for name in names if mimics[name] is None]
    matrix, offsets = np.zeros((len(names), len(coordinates))), np.zeros(len(names))
    for row, name in enumerate(names):
        mimic = mimics[name]
        rule = {"joint": name} if mimic is None else mimic.attrib
        matrix[row, coordinates.index(rule["joint"])] = float(rule.get("multiplier", 1))
        offsets[row] = float(rule.get("offset", 0))
    return coordinates, matrix, offsets


def flat_pose(placement: Any) -> Array:
    return np.concatenate([placement.translation, placement.rotation.T.ravel()])


def ik_steps(values: dict[str, Array], frame: Any, chain: Array, limits: Array) -> dict[str, Array]:
    """As docs/ik.md defines them, with the default weights."""
    q, target, lam, (lower, upper) = values["q"], values["target"], values["lam"], limits
    wanted = pinocchio.Quaternion(*target[:4]).normalized().matrix()
    e_p, e_o = frame.translation - target[4:], pinocchio.log3(frame.rotation @ wanted.T)
    weights = np.repeat([50.0, 10.0], 3)
    r, jw = weights * np.concatenate([e_p, e_o]), weights[:, None] * values["jacobian"]
    scales = np.linalg.norm(jw[:, chain], axis=0) + 1e-8
    js = jw[:, chain] / scales
    delta = np.zeros(len(q))
    delta[chain] = np.linalg.solve(js.T @ js + lam * np.eye(len(scales)), -js.T @ r) / scales
    step = jw.T @ np.linalg.solve(jw @ jw.T + lam * np.eye(6), r)
    return {
        "cost": r @ r,
        "pos_err2": e_p @ e_p,
        "ori_err2": e_o @ e_o,
        "q_next": np.clip(q - step, lower, upper),
        "delta": delta,
        "Jw": jw[:, chain],
        "r": r,
        "ik_ls_solve_chain.delta": delta[chain],
    }


def limits_of(root: ElementTree.Element, coordinates: list[str]) -> Array:
    def pair(joint: ElementTree.Element) -> list[float]:
        limit = joint.find("limit")
        if limit is None or joint.attrib["type"] == "continuous":
            return [-np.inf, np.inf]
        return [float(limit.attrib["lower"]), float(limit.attrib["upper"])]

    joints = {joint.attrib["name"]: joint for joint in root.findall("joint")}
    return np.array([pair(joints[name]) for name in coordinates]).T


def answers(name: str) -> dict[str, Any]:
    path = HERE.parent.parent / "robots" / f"{name}.urdf"
    root, model = ElementTree.parse(path).getroot(), pinocchio.buildModelFromUrdf(str(path))
    data = model.createData()
    coordinates, g, offsets = coupling(model, root)
    links = [model.getBodyId(link.attrib["name"]) for link in root.findall("link")]
    frame = model.getBodyId(FRAMES[name])
    chain = np.any(g[np.array(model.supports[model.frames[frame].parentJoint])[1:] - 1], axis=0)

    rows: dict[str, list[list[float]]] = {}
    random, for_ik = np.random.default_rng(7), np.random.default_rng(8)
    for _ in range(PROBLEMS):
        q, qd, qdd = random.uniform(-2, 2, (3, len(coordinates))).round(3)
        full = pinocchio.integrate(model, pinocchio.neutral(model), g @ q + offsets)
        state = (model, data, full, g @ qd, g @ qdd)
        values = {"q": q, "qd": qd, "qdd": qdd, "tau": g.T @ pinocchio.rnea(*state)}

        by_q, by_qd, _ = pinocchio.computeRNEADerivatives(*state)
        values["dtau_dq"], values["dtau_dqd"] = (g.T @ by_q @ g).T, (g.T @ by_qd @ g).T
        upper = np.triu(pinocchio.crba(model, data, full))
        values["M"] = g.T @ (upper + np.triu(upper, 1).T) @ g

        axes = pinocchio.LOCAL_WORLD_ALIGNED
        values["jacobian"] = pinocchio.computeFrameJacobian(model, data, full, frame, axes) @ g
        pinocchio.framesForwardKinematics(model, data, full)
        values["poses"] = np.array([flat_pose(data.oMf[link]) for link in links])
        values["pose"] = flat_pose(data.oMf[frame])
        values["target"] = for_ik.uniform(-0.7, 0.7, 7).round(3)
        values["lam"] = for_ik.uniform(0.1, 3, 1).round(3)
        values |= ik_steps(values, data.oMf[frame], chain, limits_of(root, coordinates))
        for port, value in values.items():
            rows.setdefault(port, []).append([float(f"{x:.15g}") for x in np.ravel(value)])
    return {
        "pinocchio": pinocchio.__version__,
        "joints": coordinates,
        "frame": FRAMES[name],
        **rows,
    }


def euler_step(model: Any, q: Array, qd: Array, tau: Array, dt: float) -> tuple[Array, Array]:
    """The base's linear velocity and position step in the world's axes."""
    rates = qd + dt * pinocchio.aba(model, model.createData(), q, qd, tau)
    after = pinocchio.integrate(model, q, dt * rates)
    velocity = pinocchio.Quaternion(q[3:7]).matrix() @ (rates[:3] + dt * np.cross(qd[3:6], qd[:3]))
    after[:3] = q[:3] + dt * velocity
    rates[:3] = pinocchio.Quaternion(after[3:7]).matrix().T @ velocity
    return after, rates


def step_jacobian(model: Any, q: Array, qd: Array, tau: Array, dt: float) -> Array:
    """By (q, qd, tau) along the tangent, from central differences of the sixth order."""
    n, h, middle = model.nv, 0.002, euler_step(model, q, qd, tau, dt)[0]

    def after(change: Array) -> Array:
        moved = pinocchio.integrate(model, q, change[:n])
        to, rates = euler_step(model, moved, qd + change[n : 2 * n], tau + change[2 * n :], dt)
        return np.concatenate([pinocchio.difference(model, middle, to), rates])

    def slope(e: Array) -> Array:
        one, two, three = (after(k * h * e) - after(-k * h * e) for k in (1, 2, 3))
        return np.asarray((45 * one - 9 * two + three) / (60 * h))

    return np.column_stack([slope(e) for e in np.eye(3 * n)])


def floating_values(model: Any, frame: int, random: np.random.Generator) -> dict[str, Array]:
    data, n, axes = model.createData(), model.nv, pinocchio.LOCAL_WORLD_ALIGNED
    given = random.uniform(-1, 1, model.nq).round(3)
    q, dt = pinocchio.normalize(model, given), 0.01
    qd, tau, step = random.uniform(-1.5, 1.5, (3, n)).round(3)
    q_to = pinocchio.integrate(model, q, step)
    values = {"q": given, "qd": qd, "tau": tau, "step": step, "dt": np.array([dt])}
    values |= {"q_from": given, "q_to": q_to, "integrate_plain.q_next": q_to}

    by_q, by_qd, inverse = map(np.copy, pinocchio.computeABADerivatives(model, data, q, qd, tau))
    values |= {"dqdd_dq": by_q.T, "dqdd_dqd": by_qd.T, "dqdd_dtau": inverse, "Minv": inverse}
    both = step_jacobian(model, q, qd, tau, dt)
    values |= {"A": both[:, : 2 * n].T, "B": both[:, 2 * n :].T}
    values["q_next"], values["qd_next"] = euler_step(model, q, qd, tau, dt)

    path = [(q, qd)]
    for _ in range(3):
        path.append(euler_step(model, *path[-1], tau, dt))
    values["q_traj"], values["qd_traj"] = map(np.array, zip(*path[1:], strict=True))
    for formulation in ("articulated", "factorized", "parallel", "limbs"):
        values[f"rollout_{formulation}.tau"] = np.tile(tau, 3)

    values["com_jacobian"] = pinocchio.jacobianCenterOfMass(model, data, q).copy()
    values["com"] = data.com[0].copy()
    values["Ag"] = pinocchio.computeCentroidalMap(model, data, q).copy()
    pinocchio.forwardKinematics(model, data, q, qd, 0 * qd)
    values["velocity"] = pinocchio.getFrameVelocity(model, data, frame, axes).vector
    bias = pinocchio.getFrameClassicalAcceleration(model, data, frame, axes)
    return values | {"bias_acceleration": bias.vector}


def floating_answers(name: str) -> dict[str, Any]:
    """One problem on a floating base, for a robot without mimic or continuous joints."""
    path = HERE.parent.parent / "robots" / f"{name}.urdf"
    model = pinocchio.buildModelFromUrdf(str(path), pinocchio.JointModelFreeFlyer())
    values = floating_values(model, model.getBodyId(FRAMES[name]), np.random.default_rng(9))
    rows = {port: [[float(f"{x:.15g}") for x in np.ravel(value)]] for port, value in values.items()}
    return {"pinocchio": pinocchio.__version__, "frame": FRAMES[name], **rows}


CONTACTS = {"left_foot": 6, "right_foot": 3, "right_hand": 3}
KP, KD, RESTITUTION = 30.0, 4.0, 0.25


def contact_rows(model: Any, q: Array, qd: Array, anchors: list[Any]) -> tuple[Array, Array]:
    """J, and what J qdd must cancel."""
    data, axes, jacobians, drifts = model.createData(), pinocchio.LOCAL_WORLD_ALIGNED, [], []
    for (name, rows), anchor in zip(CONTACTS.items(), anchors, strict=True):
        frame = model.getBodyId(name)
        jacobian = pinocchio.computeFrameJacobian(model, data, q, frame, axes)
        pinocchio.forwardKinematics(model, data, q, qd, 0 * qd)
        pose = pinocchio.updateFramePlacement(model, data, frame)
        turn = pinocchio.log3(pose.rotation @ anchor.rotation.T)
        drift = pinocchio.getFrameClassicalAcceleration(model, data, frame, axes).vector
        drift = drift + KD * jacobian @ qd + KP * np.r_[pose.translation - anchor.translation, turn]
        jacobians.append(jacobian[:rows])
        drifts.append(drift[:rows])
    return np.vstack(jacobians), np.concatenate(drifts)


def by_frame(rows: Array) -> Array:
    parts = np.split(rows, np.cumsum(list(CONTACTS.values()))[:-1])
    return np.concatenate([np.r_[part, np.zeros(6 - len(part))] for part in parts])


def legged_answers() -> dict[str, Any]:
    """The derivatives are along one direction of each input, from central differences."""
    path = HERE.parent.parent / "robots" / "humanoid.urdf"
    model = pinocchio.buildModelFromUrdf(str(path), pinocchio.JointModelFreeFlyer())
    data, random, h = model.createData(), np.random.default_rng(10), 0.001
    given = random.uniform(-1, 1, model.nv + 1).round(3)
    base = pinocchio.normalize(model, np.r_[given[:7], pinocchio.neutral(model)[7:]])
    q = pinocchio.integrate(model, base, np.r_[np.zeros(6), given[7:]])  # the neck is continuous
    qd, tau, direction = random.uniform(-1, 1, (3, model.nv)).round(3)
    pinocchio.framesForwardKinematics(model, data, q)
    anchors = [
        data.oMf[model.getBodyId(name)] * pinocchio.exp6(random.uniform(-0.5, 0.5, 6))
        for name in CONTACTS
    ]

    def solve(q: Array, qd: Array, tau: Array) -> dict[str, Array]:
        data, (jacobian, drift) = model.createData(), contact_rows(model, q, qd, anchors)
        qdd = pinocchio.forwardDynamics(model, data, q, qd, tau, jacobian, drift).copy()
        found = {"qdd": qdd, "wrench": by_frame(data.lambda_c)}
        after = pinocchio.impulseDynamics(model, data, q, qd, jacobian, RESTITUTION).copy()
        return found | {"qd_next": after, "impulse": by_frame(data.impulse_c)}

    values = {"q": given, "qd": qd, "tau": tau, "direction": direction, **solve(q, qd, tau)}
    values["anchor"] = np.array([flat_pose(anchor) for anchor in anchors])
    for name, (a, b, c) in zip(("q", "qd", "tau"), np.eye(3), strict=True):
        for k, weight in (1, 45), (-1, -45), (2, -9), (-2, 9), (3, 1), (-3, -1):
            step = k * h * direction
            moved = solve(pinocchio.integrate(model, q, a * step), qd + b * step, tau + c * step)
            for port, value in moved.items():
                key = f"d{port}_d{name}"
                values[key] = values.get(key, 0) + weight * value / (60 * h)
    del values["dqd_next_dtau"], values["dimpulse_dtau"]

    pinocchio.computeCentroidalMomentumTimeVariation(model, data, q, qd, 0 * qd)
    values |= {"momentum": data.hg.vector.copy(), "momentum_bias": data.dhg.vector.copy()}
    pinocchio.centerOfMass(model, data, q, qd, 0 * qd)
    values |= {"com_velocity": data.vcom[0], "com_bias": data.acom[0]}
    rows = {port: [float(f"{x:.15g}") for x in np.ravel(value)] for port, value in values.items()}
    return {"pinocchio": pinocchio.__version__, **rows}


def second_order_answers(name: str) -> dict[str, Any]:
    """One problem, for a chain of revolute joints with an armature of 0.1. The second derivatives
    are central differences of Pinocchio's first, of the 20th order."""
    model = pinocchio.buildModelFromUrdf(str(HERE.parent.parent / "robots" / f"{name}.urdf"))
    model.armature = np.full(model.nv, 0.1)
    q, qd, qdd, tau = np.random.default_rng(10).uniform(-2, 2, (4, model.nv)).round(3)
    values, data, h = {"q": q, "qd": qd, "qdd": qdd, "tau": tau}, model.createData(), 0.03
    weights = [(-1) ** (k + 1) * comb(20, 10 - k) / comb(20, 10) / k for k in range(1, 11)]

    def slopes(first: Any, third: Array, by_q: Array, by_qd: Array) -> Array:
        def at(k: int) -> Array:
            return np.array(first(model, data, q + k * h * by_q, qd + k * h * by_qd, third))

        return np.asarray(sum(w * (at(k) - at(-k)) for k, w in enumerate(weights, 1)) / h)

    for y, matrix, first, third in (
        ("tau", "M", pinocchio.computeRNEADerivatives, qdd),
        ("qdd", "Minv", pinocchio.computeABADerivatives, tau),
    ):
        by_q = np.stack([slopes(first, third, e, 0 * e) for e in np.eye(model.nv)], -1)
        by_qd = np.stack([slopes(first, third, 0 * e, e) for e in np.eye(model.nv)], -1)
        values |= {f"d2{y}_dq_dq": by_q[0], f"d2{y}_dqd_dqd": by_qd[1]}
        values |= {f"d2{y}_dq_dqd": by_qd[0], f"d{matrix}_dq": by_q[2]}

    # Pinocchio's inertias go xx xy yy xz yz zz, in the frame of each joint's child link.
    regressor = pinocchio.computeJointTorqueRegressor(model, data, q, qd, qdd)
    values["regressor"] = regressor.reshape(model.nv, -1, 10)[..., [0, 1, 2, 3, 4, 5, 7, 6, 8, 9]]
    rows = {port: [np.ravel(value).round(11).tolist()] for port, value in values.items()}
    return {"pinocchio": pinocchio.__version__, "links": list(model.names)[1:], **rows}


def write(name: str, values: dict[str, Any]) -> None:
    lines = [f'  "{key}": {json.dumps(value)}' for key, value in values.items()]
    (HERE / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main() -> None:
    for name in FRAMES:
        write(name, answers(name))
    write("floating_quadruped", floating_answers("quadruped"))
    write("legged_humanoid", legged_answers())
    write("ur5_second_order", second_order_answers("ur5"))


if __name__ == "__main__":
    main()
