"""Every method's values and shapes, against Pinocchio's and against the command's."""

import dataclasses
import json

import numpy as np
import pytest

import crocket
from common import OBSTACLES, ROBOTS, ROOT, TOOL, assert_close, draw, evaluated, load

COLUMN_MAJOR = {"dtau_dq", "dtau_dqd", "dqdd_dq", "dqdd_dqd", "A", "B"}


def reference(name):
    return json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_text())


def compare(home, outputs, rows, shapes, tolerance=1e-9):
    outputs = outputs if isinstance(outputs, tuple) else [outputs]
    assert list(getattr(outputs, "_fields", shapes)) == list(shapes)
    for output, (name, shape) in zip(outputs, shapes.items(), strict=True):
        flat = np.array(rows[name], float)
        if name in COLUMN_MAJOR:
            wanted = flat.reshape(len(flat), *shape[::-1]).swapaxes(1, 2)
        else:
            wanted = flat.reshape(len(flat), *shape)
        assert_close(home.get(output), wanted, tolerance)


@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-9), ("float32", 2e-5)])
def test_an_arm_agrees_with_pinocchio(home, panda, dtype, tolerance):
    rows = reference("panda")
    assert panda.joint_names == tuple(rows["joints"])
    q, qd, qdd = (home.put(np.array(rows[name], dtype)) for name in ("q", "qd", "qdd"))
    for outputs, shapes in [
        (panda.rnea(q, qd, qdd), {"tau": (8,)}),
        (panda.crba(q), {"M": (8, 8)}),
        (panda.rnea_derivatives(q, qd, qdd), {"dtau_dq": (8, 8), "dtau_dqd": (8, 8)}),
        (panda.frame_poses(q), {"poses": (len(panda.link_names), 12)}),
        (panda.frame_jacobian(q, frame=rows["frame"]), {"pose": (12,), "jacobian": (6, 8)}),
    ]:
        compare(home, outputs, rows, shapes, tolerance)
    assert home.get(panda.crba(q)).dtype == dtype


def test_the_steps_of_ik_agree_with_their_reference(home, panda):
    rows = reference("panda")
    q, target, lam = (home.put(np.array(rows[name])) for name in ("q", "target", "lam"))
    lam, frame, errors = lam[:, 0], rows["frame"], {"cost": (), "pos_err2": (), "ori_err2": ()}
    compare(home, panda.ik_pose_cost(q, target, frame=frame), rows, {"cost": ()})
    compare(home, panda.ik_lm_step(q, target, lam, frame=frame), rows, {"q_next": (8,), **errors})
    compare(home, panda.ik_ls_step(q, target, lam, frame=frame), rows, {"delta": (8,), **errors})
    system = panda.ik_ls_system(q, target, frame=frame)
    compare(home, system, rows, {"Jw": (6, 8), "r": (6,), **errors})
    compare(home, panda.ik_ls_solve(system.Jw, system.r, lam, frame=frame), rows, {"delta": (8,)})


def test_a_floating_base_agrees_with_pinocchio(home):
    robot, rows = load("quadruped", floating_base=True), reference("floating_quadruped")
    names = "q", "qd", "tau", "step", "q_to"
    q, qd, tau, step, q_to = (home.put(np.array(rows[name])) for name in names)
    square, three_steps = (18, 18), home.put(np.array([[rows["tau"][0]] * 3]))
    for outputs, shapes in [
        (robot.minv(q), {"Minv": square}),
        (robot.center_of_mass(q), {"com": (3,), "com_jacobian": (3, 18)}),
        (robot.centroidal_matrix(q), {"Ag": (6, 18)}),
        (robot.difference(q, q_to), {"step": (18,)}),
        (robot.integrate(q, step), {"integrate_plain.q_next": (19,)}),
        (robot.rollout(q, qd, three_steps, 0.01), {"q_traj": (3, 19), "qd_traj": (3, 18)}),
        (
            robot.frame_motion(q, qd, frame=rows["frame"]),
            {"velocity": (6,), "bias_acceleration": (6,)},
        ),
        (
            robot.aba_derivatives(q, qd, tau),
            dict.fromkeys(("dqdd_dq", "dqdd_dqd", "dqdd_dtau"), square),
        ),
        (
            robot.step_derivatives(q, qd, tau, 0.01),
            {"q_next": (19,), "qd_next": (18,), "A": (36, 36), "B": (36, 18)},
        ),
    ]:
        compare(home, outputs, rows, shapes)


def test_second_derivatives_and_the_regressor_agree_with_pinocchio(home):
    robot, rows = load("ur5"), reference("ur5_second_order")
    q, qd, qdd, tau = (home.put(np.array(rows[name])) for name in ("q", "qd", "qdd", "tau"))
    for outputs in (
        robot.rnea_second_derivatives(q, qd, qdd),
        robot.aba_second_derivatives(q, qd, tau, armature=0.1),
    ):
        compare(home, outputs, rows, dict.fromkeys(outputs._fields, (6, 6, 6)))
    regressor = robot.rnea_regressor(q, qd, qdd, frame=rows["links"]).regressor
    compare(home, regressor, rows, {"regressor": (6, 60)})


def test_the_regressor_times_the_files_parameters_is_rnea(panda):
    state = np.random.default_rng(0).uniform(-1, 1, (3, panda.n_v))
    regressor, rest = panda.rnea_regressor(*state)
    parameters = panda.inertias(panda.link_names, inertia_format="linear")
    assert not rest.any()
    assert_close(regressor @ parameters.ravel(), panda.rnea(*state), 1e-12)


def scene_json(obstacles):
    def described(obstacle):
        fields = {key: value for key, value in dataclasses.asdict(obstacle).items() if value}
        return {"type": type(obstacle).__name__.lower(), **fields}

    return json.dumps({"obstacles": list(map(described, obstacles))})


B = 12
Q, QD, TAU = 2 * draw(B, 6), draw(B, 6, seed=1), draw(B, 6, seed=2)
TARGET = np.hstack([draw(B, 4), 0.4 * draw(B, 3)])
BOXES = np.concatenate([draw(B, 2, 3), np.tile([*np.eye(3).flat, 0.2, 0.2, 0.2], (B, 2, 1))], 2)
PAYLOAD = np.tile([2, 0, 0, 0.1, 0.01, 0, 0, 0.01, 0, 0.01], (B, 1))
SCENE, SRDF = object(), f"--srdf {ROBOTS / 'ur5.srdf'}"

# A method, its keywords, the command's options that mean the same, and the outputs' shapes.
CASES = [
    (
        "aba",
        {"q": Q, "qd": QD, "tau": TAU, "force_frame": TOOL, "f_ext": draw(B, 6, seed=3)}
        | {"armature": 0.1, "damping": abs(QD), "inertia_link": TOOL, "inertias": PAYLOAD},
        f"--force-frame {TOOL} --armature 0.1 --damping input --inertia-link {TOOL}",
        {"qdd": (6,)},
    ),
    (
        "rollout",
        {"q": Q, "qd": QD, "tau": draw(B, 4, 6), "dt": 1e-4 * abs(draw(B)), "scene": SCENE}
        | {"friction": abs(draw(B)), "q_target": QD, "kp": abs(Q), "kd": abs(TAU)}
        | {"contact_link": ["wrist_3_link"]},
        "--steps 4 --dt input --friction input --pd --contact-link wrist_3_link",
        {"q_traj": (4, 6), "qd_traj": (4, 6)},
    ),
    ("sphere_centers", {"q": Q}, "", {"centers": (-1, 3)}),
    ("sphere_collision", {"q": Q, "boxes": BOXES}, "--boxes 2", {"margin": ()}),
    (
        "collision_distance",
        {"q": Q, "scene": SCENE, "gradient": True, "closest": True},
        f"{SRDF} --gradient --closest",
        {"env_distance": (), "self_distance": (), "env_gradient": (6,), "self_gradient": (6,)}
        | {"env_pair": (2,), "self_pair": (2,)},
    ),
    (
        "collision_check",
        {"q": Q, "scene": SCENE, "margin": 0.001 * abs(draw(B, 2)), "touch": "forearm_link"}
        | {"may_touch": np.arange(B), "attach": TOOL, "attached": 0.02 * abs(draw(B, 2, 4))},
        f"{SRDF} --margin --touch forearm_link --attach {TOOL} --attached 2",
        {"free": ()},
    ),
    (
        "collision_edges",
        {
            "q_from": Q,
            "q_to": Q + QD / 4,
            "scene": SCENE,
            "resolution": np.full(B, 0.1),
            "fraction": True,
        },
        f"{SRDF} --resolution --fraction",
        {"free": (), "free_fraction": ()},
    ),
    (
        "ik_solve",
        {"target": TARGET, "frame": TOOL, "scene": SCENE, "q_start": Q, "iterations": 40}
        | {"random_seed": np.arange(B), "solutions": 2, "iterations_used": True},
        f"{SRDF} --frame {TOOL} --start --iterations 40 --random-seed input --solutions 2 "
        "--iterations-used",
        {"q": (2, 6), "status": (2,), "pos_err": (2,), "ori_err": (2,), "iterations_used": ()},
    ),
]


@pytest.mark.parametrize(
    ("method", "keywords", "options", "shapes"), CASES, ids=next(zip(*CASES, strict=True))
)
def test_keywords_mean_what_the_options_do(home, arm, tmp_path, method, keywords, options, shapes):
    arrays = {name: value for name, value in keywords.items() if isinstance(value, np.ndarray)}
    given, options = keywords | {name: home.put(a) for name, a in arrays.items()}, options.split()
    if "scene" in keywords:
        (tmp_path / "scene.json").write_text(scene_json(OBSTACLES))
        given["scene"] = crocket.Scene(OBSTACLES)
        options += ["--scene", tmp_path / "scene.json"]
    inputs = {name: array.reshape(B, -1).tolist() for name, array in arrays.items()}
    rows = evaluated(ROBOTS / "ur5_spheres.urdf", method, options, inputs)
    assert "free" not in rows or {0, 1} == {free for (free,) in rows["free"]}
    compare(home, getattr(arm, method)(**given), rows, shapes)


def test_ik_reaches_its_targets_and_is_free(home, arm):
    scene, q = crocket.Scene(OBSTACLES), home.put(2 * draw(64, 6).astype(np.float32))
    q = q[arm.collision_check(q, scene=scene, margin=[0.02, 0])]
    target = arm.frame_poses(q, frame=TOOL, rotation="quaternion")
    solution = arm.ik_solve(target, frame=TOOL, scene=scene)
    assert 10 < len(q) < 64
    assert (home.get(solution.status) == crocket.IkStatus.SOLVED).all()
    assert home.get(arm.collision_check(solution.q, scene=scene)).all()
    wanted, reached = (home.get(arm.frame_poses(at, frame=TOOL)) for at in (q, solution.q))
    assert_close(reached, wanted, 1e-3)


def test_a_pose_splits_into_a_position_and_a_rotation(home):
    position, rotation = crocket.split_pose(home.put(np.arange(24.0).reshape(2, 12)))
    assert home.get(position).tolist() == [[0, 1, 2], [12, 13, 14]]
    assert home.get(rotation)[0].tolist() == [[3, 6, 9], [4, 7, 10], [5, 8, 11]]
