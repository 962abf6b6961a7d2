"""crocket.trace: its arguments, the robot's methods, loops, frameworks, headers and errors."""

import copy
import math
import pickle
import re
import subprocess
import sys
from collections import namedtuple

import numpy as np
import pytest

import crocket
from common import OBSTACLES, ROBOTS, ROOT, SCENE, TOOL, assert_close, draw, load, python, states

sys.path.insert(0, str(ROOT / "examples"))
import sampling_mpc

START, GOAL = np.array([0.3, -1.2, 1.0, -1.4, -1.5, 0]), np.array([0.9, -1.3, 1.2, -1.4, -1.5, 0])
ROOM = crocket.Scene([crocket.Sphere(0.1, position=(-0.6, 0, 0.3))])


def pose_of(r, q):
    return r.frame_poses(q, frame=TOOL)


def sampled(r, q, x):
    m = r.time_path(np.stack([q, GOAL]), collision_free=False, max_acceleration=5)
    state = r.sample_motion(m.knot_t, m.knot_q, m.knot_qd, m.knot_qdd, abs(x[0]))
    return m.duration, m.solved, *state, m.at(0.1, allow_unsolved=True).q


# Of a robot, q near START, and x (6,).
METHODS = {
    "frame_poses": lambda r, q, x: (r.frame_poses(q), *crocket.split_pose(pose_of(r, q))),
    "frame_jacobian": lambda r, q, x: r.frame_jacobian(q, frame=[TOOL]),
    "frame_motion": lambda r, q, x: r.frame_motion(q, x, frame=TOOL),
    "center_of_mass": lambda r, q, x: r.center_of_mass(q, only="com"),
    "centroidal_matrix": lambda r, q, x: r.centroidal_matrix(q),
    "integrate": lambda r, q, x: r.integrate(q, np.stack([x, -x])[:, None]),
    "difference": lambda r, q, x: r.difference(q, [x[0], 1, 2, 3, 4, 5]),
    "rnea": lambda r, q, x: r.rnea(q, x, 0, force_frame=TOOL, f_ext=x),
    "aba": lambda r, q, x: r.aba(q, x, x, armature=x * x),
    "crba": lambda r, q, x: r.crba(q) - r.crba(START),
    "minv": lambda r, q, x: r.minv(q),
    "rnea_derivatives": lambda r, q, x: r.rnea_derivatives(q, x, x),
    "aba_derivatives": lambda r, q, x: r.aba_derivatives(q, x, x),
    "rnea_second_derivatives": lambda r, q, x: r.rnea_second_derivatives(q, x, x),
    "aba_second_derivatives": lambda r, q, x: r.aba_second_derivatives(q, x, x, armature=x * x),
    "rnea_regressor": lambda r, q, x: r.rnea_regressor(q, x, x, frame=TOOL),
    "step_derivatives": lambda r, q, x: r.step_derivatives(q, x, x, 0.01),
    "rollout": lambda r, q, x: r.rollout(q, x, np.stack([x, x, -x]), 0.01),
    "centroidal_motion": lambda r, q, x: r.centroidal_motion(q, x),
    "contact_dynamics": lambda r, q, x: r.contact_dynamics(q, x, x, frame=TOOL, active=1),
    "contact_dynamics_derivatives": lambda r, q, x: r.contact_dynamics_derivatives(
        q, x, x, frame=[TOOL], anchor=pose_of(r, x)[None], contact_kp=x[0] ** 2
    ),
    "impact": lambda r, q, x: r.impact(q, x, frame=TOOL, contact_type="pose", restitution=0.5),
    "impact_derivatives": lambda r, q, x: r.impact_derivatives(q, x, frame=TOOL),
    "qp_solve": lambda r, q, x: r.qp_solve(r.crba(q), x, np.eye(4, 6), upper=x[:4]),
    "simulate": lambda r, q, x: r.simulate(q, x, x, steps=2),
    "optimal_control": lambda r, q, x: r.optimal_control(q, x, GOAL, steps=3, dt=0.02).tau,
    "sphere_centers": lambda r, q, x: r.sphere_centers(q)[:9],
    "sphere_collision": lambda r, q, x: r.sphere_collision(
        q, [[*x[:3], *np.eye(3).flat, 0.1, 0.1, 0.1]]
    ),
    "collision_distance": lambda r, q, x: r.collision_distance(q, scene=SCENE, closest=True),
    "collision_check": lambda r, q, x: r.collision_check(np.stack([q, 3 * x]), scene=ROOM),
    "collision_edges": lambda r, q, x: r.collision_edges(q, 3 * x, scene=ROOM, samples=4),
    "ik_solve": lambda r, q, x: r.ik_solve(pose_of(r, q), frame=TOOL, collision_free=False),
    "ik_pose_cost": lambda r, q, x: r.ik_pose_cost(q, pose_of(r, x), frame=TOOL),
    "ik_lm_step": lambda r, q, x: r.ik_lm_step(q, pose_of(r, x), 0.1, frame=TOOL),
    "ik_ls_step": lambda r, q, x: r.ik_ls_step(q, pose_of(r, x), 0.1, frame=TOOL),
    "ik_ls_system": lambda r, q, x: r.ik_ls_system(q, pose_of(r, x), frame=TOOL),
    "ik_ls_solve": lambda r, q, x: r.ik_ls_solve(np.outer(q, x) + np.eye(6), x, 0.1, frame=TOOL),
    "plan_path": lambda r, q, x: r.plan_path(q, GOAL, scene=ROOM).length,
    "plan_motion": lambda r, q, x: r.plan_motion(q, GOAL, scene=ROOM, max_acceleration=5).duration,
    "follow_line": lambda r, q, x: r.follow_line(q, pose_of(r, q + 0.02), frame=TOOL).path,
    "time_path": sampled,
    "kernel": lambda r, q, x: r.kernel("rnea", armature=0.1)(q, x, x),
}


def flat(tree):
    if isinstance(tree, dict):
        return flat([tree[key] for key in sorted(tree, key=str)])
    if isinstance(tree, tuple | list):
        return [x for own in tree for x in flat(own)]
    return [] if tree is None else [np.asarray(tree)]


def assert_as_untraced(robot, traced, *batches, tolerance=1e-10):
    found = flat(traced(robot, *batches))
    for b, problem in enumerate(zip(*batches, strict=True)):
        for mine, theirs in zip(found, flat(traced.__wrapped__(robot, *problem)), strict=True):
            assert mine.dtype.kind == theirs.dtype.kind
            assert_close(mine[b].astype(float), theirs.astype(float), tolerance)


def test_every_method_is_tried():
    methods = {name for name in vars(crocket.Robot) if not name.startswith("_")}
    assert methods <= {*METHODS, "sample_motion"}


@pytest.mark.parametrize("name", METHODS)
def test_a_method_gives_what_it_does_untraced(name):
    robot = load("ur5_spheres", srdf=ROBOTS / "ur5.srdf") if name != "simulate" else load("ur5")
    assert_as_untraced(robot, crocket.trace(METHODS[name]), START + 0.1 * draw(2, 6), draw(2, 6))


# ---- Arguments and results ----

Pair = namedtuple("Pair", "first second")


def test_arguments_broadcast_and_results_keep_their_form(home):
    @crocket.trace(ranks={"gain": 0, "weights": 2}, static="times")
    def form(robot, q, gain, weights, mask, times, *more, mode="plain", shift=0.5):
        y = q
        for _ in range(times):
            y = gain * (weights @ y) + sum(more) + shift
        return {"y": Pair(y, [y.argmax(), None]), "chosen": mask & (y > 0), mode: 1.0}

    robot, q, gain, weights, mask = load("ur5"), draw(3, 1, 6), draw(4), draw(6, 6), draw(6) > 0
    given = *map(home.put, (q, gain, weights, mask)), 2, 1, [0.5] * 6
    for _ in range(3):
        found = form(robot, *given, mode="odd name", shift=0.25)
    wanted = form.__wrapped__(robot, q[2, 0], gain[1], weights, mask, 2, 1, 0.5, shift=0.25)
    assert list(found) == ["y", "chosen", "odd name"] and found["y"].second[1] is None
    assert_close(home.get(found["y"].first)[2, 1], wanted["y"].first)
    assert home.get(found["y"].second[0])[2, 1] == wanted["y"].second[0]
    assert home.get(found["chosen"])[2, 1].tolist() == wanted["chosen"].tolist()
    assert home.get(found["odd name"]).tolist() == [[1] * 4] * 3


def test_a_number_is_an_input_and_a_static_one_is_folded():
    robot, q = load("ur5"), draw(6)
    scaled, folded = (crocket.trace(lambda _, q, a: a * q, static=own) for own in ((), "a"))
    assert scaled.kernel(robot, q, 2.0) is scaled.kernel(robot, q, 3.0)
    assert folded.kernel(robot, q, 2.0) is not folded.kernel(robot, q, 3.0)
    for function in scaled, folded:
        for a in 2.0, 3.0, -2, [1, 2, 3, 4, 5, 6.5]:
            assert_close(function(robot, q, a), q * a)


def test_any_names_serve():
    def rnea(robot, double, scene, θ, _x, d_double, x, y):
        return {"double": double + scene + θ, "*/ \n": _x * d_double, 3: x - y}

    assert_as_untraced(load("ur5"), crocket.trace(rnea), *draw(7, 2, 3))


@crocket.trace
def power(robot, q, qd, qdd):
    return robot.rnea(q, qd, qdd) @ qd


def test_one_traced_function_calls_another_on_a_batch():
    twice = crocket.trace(lambda r, q, qd: power(r, np.stack([q, -q]), qd, [1, 2, 3, 4, 5, 6]))
    assert_as_untraced(load("ur5"), twice, *states(2, 6)[:2])


def test_it_is_pickled_and_copied():
    robot, other = load("ur5"), crocket.trace(crocket.Robot.crba)
    assert pickle.loads(pickle.dumps(power)) is power
    assert_close(pickle.loads(pickle.dumps(other))(robot, draw(6)), robot.crba(draw(6)))
    kernel = power.kernel(robot, *states(6))
    assert copy.deepcopy(kernel) is kernel
    with pytest.raises(TypeError, match="pickle the traced function"):
        pickle.dumps(kernel)


def test_a_scene_is_followed_as_an_argument_or_closed_over(arm):
    near, far = crocket.Scene(OBSTACLES), crocket.Scene(OBSTACLES[:1])
    stack, q = crocket.Scene.stack([OBSTACLES, OBSTACLES[:1]]), draw(2, 6)

    def clearance(robot, q, scene=near, k=None):
        distance = robot.collision_distance(q, scene=scene, scene_index=k).env_distance
        return distance, robot.collision_distance(START, scene=scene, scene_index=k).env_distance

    traced = crocket.trace(clearance, ranks={"k": 0})
    for obstacles in OBSTACLES, OBSTACLES[1:3]:
        near.set(obstacles)
        for more in (), (near,), (far,), (stack, np.array([1, 0])):
            for mine, theirs in zip(traced(arm, q, *more), clearance(arm, q, *more), strict=True):
                assert_close(mine, np.broadcast_to(theirs, 2))

    both = crocket.trace(lambda r, q, scene: clearance(r, q, scene)[0] - clearance(r, q, near)[0])
    assert not both(arm, q, near).any()
    with pytest.raises(crocket.TracingError, match="one Scene"):
        both(arm, q, crocket.Scene(OBSTACLES))


def test_a_kernel_without_the_code_for_meshes_refuses_a_scene_with_them(arm):
    free = crocket.trace(lambda r, q, scene: r.collision_distance(q, scene=scene).env_distance)
    cloud = crocket.Scene([crocket.Points(draw(20, 3), radius=0.01)])
    assert_close(free(arm, START, cloud), arm.collision_distance(START, scene=cloud).env_distance)
    with pytest.raises(crocket.BadUsageError, match="primitives_only"):
        free.kernel(arm, START, SCENE)(START, scene=cloud)


# ---- Loops and branches ----


def controlled(robot, q, gains):
    def newton(k, now):
        return {"rounds": k + 1, "root": (now["root"] + (2 + q) / now["root"]) / 2}

    def has_settled(now):
        return abs(now["root"] ** 2 - 2 - q).max() < 1e-3

    def advance(x, row):
        x += row[0] * np.sin(x)
        inner = crocket.scan(lambda total, y: (total + y, total), 0.0, x)[1]
        x = crocket.branch(x[0] > 0, lambda: x - row[1] * robot.rnea(x, 0, 0) / 50, lambda: 2 * x)
        return x, (x, x[1] > 0, inner)

    start = {"root": np.ones(6), "rounds": 0}
    return (
        crocket.loop(20, newton, start, until=has_settled),
        crocket.scan(advance, q, (gains, np.arange(3))),
        crocket.loop(0, None, q),
        q,
    )


def test_loops_scans_and_branches():
    assert_as_untraced(load("ur5"), crocket.trace(controlled), draw(8, 6), draw(8, 3))


def test_a_loop_is_compiled_once():
    sums = crocket.trace(lambda _, x: crocket.loop(len(x), lambda k, s: s + np.sin(x[k]), 0.0))
    short, long = (sums.kernel(load("ur5"), draw(n)).operations for n in (10, 1000))
    assert short == long


# ---- Frameworks ----


def cost(robot, q, x):
    def settle(k, y):
        pose, jacobian = robot.frame_jacobian(y, frame=TOOL)
        system = jacobian[:3] @ jacobian[:3].T + 0.1 * np.eye(3)
        return y + jacobian[:3].T @ np.linalg.solve(system, x[:3] - pose[:3]) * x[3 + k]

    y = crocket.loop(2, settle, q)
    return np.tanh(robot.aba(y, x, x) / 100).sum() + np.linalg.norm(y)


def test_pytorch_differentiates_maps_and_compiles_it():
    torch = pytest.importorskip("torch")
    robot, traced = load("ur5"), crocket.trace(cost)
    q, x = (torch.tensor(a, requires_grad=True) for a in states(2, 6)[:2])
    run = lambda q, x: traced(robot, q, x)  # noqa: E731
    assert torch.autograd.gradcheck(run, (q, x), check_forward_ad=True)
    assert torch.autograd.gradgradcheck(run, (q, x), check_fwd_over_rev=True)
    assert torch.equal(torch.vmap(run)(q, x), run(q, x))
    with torch.autocast("cpu"):
        assert torch.equal(run(q.float(), x.bfloat16()), run(q.float(), x.bfloat16().float()))
    frozen = traced.kernel(robot, q, x)
    whole = torch.compile(lambda q, x: 2 * frozen(q, x), backend="aot_eager", fullgraph=True)
    assert torch.equal(whole(q, x), 2 * run(q, x))


def test_jax_differentiates_maps_and_compiles_it():
    jax = pytest.importorskip("jax")
    from jax.test_util import check_grads

    robot, traced, (q, x, _) = load("ur5"), crocket.trace(cost), map(jax.numpy.array, states(2, 6))
    run = jax.jit(lambda q, x: traced(robot, q, x))
    check_grads(run, (q, x), order=2, eps=1e-6)
    assert (jax.vmap(run, (0, None))(q, x[0]) == run(q, x[0])).all()


def test_a_long_scan_over_computed_rows_has_the_right_derivatives():
    torch = pytest.importorskip("torch")

    def step(total, row):
        return 0.9 * total + row[0] * row[1], None

    traced = crocket.trace(lambda _, x: crocket.scan(step, 0.0, np.sin(x))[0], ranks={"x": 2})
    x, decay = torch.tensor(draw(40, 2)), 0.9 ** torch.arange(39.0, -1, -1).double()
    mine, theirs = (
        torch.autograd.functional.vhp(function, x, x)[1]
        for function in (lambda x: traced(load("ur5"), x), lambda x: x.sin().prod(1) @ decay)
    )
    assert_close(mine.numpy(), theirs.numpy())


def test_jax_passes_scenes_and_gets_its_tracers_back(arm):
    jax = pytest.importorskip("jax")
    scenes = [crocket.Scene([crocket.Sphere(0.1, position=(x, 0, 0.3))]) for x in (0.4, -0.6)]

    def clearance(robot, q, scene):
        return robot.collision_distance(q, scene=scene).env_distance

    traced, q = crocket.trace(clearance), jax.numpy.array(START)
    wanted = [clearance(arm, START, scene) for scene in scenes]
    in_a_list = crocket.trace(lambda r, q, scenes: clearance(r, q, scenes[0]))
    with jax.checking_leaks():
        stacked = jax.tree.map(lambda *tables: jax.numpy.stack(tables), *scenes)
        assert_close(np.array(jax.jit(jax.vmap(lambda s: traced(arm, q, s)))(stacked)), wanted)
        with pytest.warns(crocket.CrocketWarning, match="whether scenes has changed"):
            found = jax.jit(lambda s: in_a_list(arm, q, [s]))(scenes[1])
        assert_close(np.array(found), wanted[1])


def test_a_detached_value_has_no_gradient():
    torch = pytest.importorskip("torch")
    x = torch.tensor(draw(3), requires_grad=True)
    crocket.trace(lambda _, x: x @ crocket.detach(x))(load("ur5"), x).backward()
    assert torch.equal(x.grad, x)


# ---- Against C ----

PLUGIN = """
#define main unused_main
#include "sampling_mpc.c"
crocket_status crocket_plugin(void) {
    crocket_algorithm_definition twin = {sizeof twin, "plan_cost", .function = trace_plan_cost};
    return crocket_register(&twin);
}
"""


@pytest.mark.slow
def test_the_example_has_the_bits_and_the_operations_of_its_twin_in_c(tmp_path, home):
    if "plan_cost" not in crocket.algorithms():
        flags = ["-shared", "-fPIC", f"-I{crocket.include_dir()}", f"-I{ROOT / 'examples'}"]
        line = ["cc", *flags, "-x", "c", "-", "-o", tmp_path / "twin.so"]
        subprocess.run(line, input=PLUGIN, text=True, check=True)
        crocket.load_plugin(tmp_path / "twin.so")
    robot = crocket.Robot(ROBOTS / "panda_spheres.urdf", lock={"panda_finger_joint1": 0.04})
    state = np.concatenate([[-0.9, 0.1, 0, -2.1, 0, 2.2, 0.8] + draw(9, 7) / 2, draw(9, 7)], -1)
    given = [home.put(a.astype(np.float32)) for a in (state, draw(3), 1.5 * draw(9, 2, 7))]
    twin = robot.kernel("plan_cost", reproducible=True)
    traced = crocket.trace(sampling_mpc.plan_cost.__wrapped__, ranks={"plan": 2}, reproducible=True)
    for mine, theirs in zip(
        traced(robot, *given), twin(*given, scene=sampling_mpc.scene), strict=True
    ):
        assert home.get(mine).tobytes() == home.get(theirs).tobytes()
    assert traced.kernel(robot, *given).operations == twin.operations + 1  # for k // 12


def test_the_example_reaches_its_goal(capsys):
    with pytest.raises(SystemExit, match="0"):
        sampling_mpc.main(ROBOTS / "panda_spheres.urdf")
    assert "reached the goal" in capsys.readouterr().out


@pytest.mark.slow
def test_its_header_runs(tmp_path):
    robot, (q, qd, qdd) = load("ur5"), states(6)
    crocket.generate(
        robot, [power.kernel(robot, q, qd, qdd)], path=tmp_path / "arm.cuh", namespace="arm"
    )
    arrays = ", ".join(
        f"{n}[] = {{{str(x.tolist())[1:-1]}}}" for n, x in dict(q=q, qd=qd, qdd=qdd).items()
    )
    program = f"""#include "arm.cuh"
        #include <cstdio>
        int main() {{
            double {arrays}, y;
            crocket::robots::arm::power_thread<double>(q, qd, qdd, &y);
            std::printf("%a", y);
        }}"""
    line = ["g++", "-std=c++17", "-ffp-contract=off", "-x", "c++", "-", "-o", "run"]
    subprocess.run(line, input=program, text=True, check=True, cwd=tmp_path)
    printed = subprocess.run(tmp_path / "run", capture_output=True, text=True, check=True).stdout
    assert float.fromhex(printed) == power(robot, q, qd, qdd)
    with pytest.raises(TypeError, match=r"\.kernel\(robot"):
        crocket.generate(robot, power)
    with pytest.raises(ValueError, match="another robot"):
        crocket.generate(load("panda"), power.kernel(robot, q, qd, qdd))


# ---- Errors ----


def leaked(x):
    kept = []
    crocket.loop(2, lambda k, y: kept.append(y) or y, x)
    return kept[0] + 1


MISTAKES = [
    (lambda r, x: x if x[0] > 0 else -x, "np.where"),
    (lambda r, x: max(x[0], 0), "np.maximum"),
    (lambda r, x: math.sin(x[0]), "not math's"),
    (lambda r, x: x[: x.argmax()], "static="),
    (lambda r, x: np.arange(6.0)[x.argmax()], r"like=q\)\[k\]"),
    (lambda r, x: x[x > 0], "traced mask"),
    (lambda r, x: x[x[0]], "must be an integer"),
    (lambda r, x: x[6], "out of bounds"),
    (lambda r, x: x + x[:4], r"\(6,\) and \(4,\) do not broadcast"),
    (lambda r, x: np.ones((6, 3)) @ x, r"\(6, 3\) and \(6,\) do not fit"),
    (lambda r, x: r.rnea(x[:5], 0, 0), r"rnea: q has the shape \(5,\)"),
    (lambda r, x: r.frame_poses(x, frame="tol0"), "tol0"),
    (lambda r, x: r.rnea(x, x, x, armatur=1), "did you mean 'armature'"),
    (lambda r, x: r.rnea(x, x, x, tier="warp"), "tier"),
    (lambda r, x: load("panda").crba(np.zeros(8) + x[0]), "one robot"),
    (lambda r, x: crocket.Scene([crocket.Sphere(x[0])]), "constant"),
    (lambda r, x: np.linalg.eigh(np.outer(x, x)), "cannot trace np.linalg.eigh"),
    (lambda r, x: np.spacing(x), "cannot trace np.spacing"),
    (lambda r, x: np.sum(x, where=x > 0), "in this form.*where"),
    (lambda r, x: np.sum([x[0] > 0, x[1] > 0]), "not counted.*np.stack"),
    (lambda r, x: np.maximum([x[0], x[1]], 0), "np.stack"),
    (lambda r, x: np.asarray(x).fill(0), "read-only.*like="),
    (lambda r, x: np.delete(x, x.argmax()), "takes constants"),
    (lambda r, x: x.sum(axis=1), "out of bounds"),
    (lambda r, x: x.copy().__setitem__(x > 0, x), "one value"),
    (lambda r, x: np.linalg.lstsq(x[:, None], x), "use np.linalg.pinv"),
    (lambda r, x: np.zeros(10**8, like=x), "at most"),
    (lambda r, x: np.broadcast_to(x, (10**9, 6)), "at most"),
    (lambda r, x: np.linalg.inv(np.eye(200, like=x)), "at most"),
    (lambda r, x: r.crba(np.broadcast_to(x, (10**5, 6))), "at most 4096"),
    (lambda r, x: np.ones(6)[x > 0], "traced mask"),
    (lambda r, x: x.norm(), "no attribute 'norm'"),
    (lambda r, x: x * 1j, "complex"),
    (lambda r, x: np.array(x, float), "like="),
    (lambda r, x: np.zeros(6).__iadd__(x), "like="),
    (lambda r, x: np.zeros(6).__setitem__(0, x[0]), "like="),
    (lambda r, x: np.linalg.inv(np.array([[x[0]]])), "np.stack"),
    (lambda r, x: crocket.loop(3, lambda k, y: y + x[0], 0), "0.0 for 0"),
    (lambda r, x: crocket.loop(3, lambda k, y: y[1:], x), r"\(6,\) before the loop, and \(5,\)"),
    (lambda r, x: crocket.loop(3, lambda k, y: (y, y), x), "does not have the form"),
    (lambda r, x: crocket.loop(7, lambda k, y: y + x[k], x), "reaches 6"),
    (lambda r, x: crocket.loop(3, lambda k, y: x.fill(0), None), "from outside"),
    (lambda r, x: crocket.loop(3, lambda k, y: y, x, until=lambda y: y > 0), "one value"),
    (lambda r, x: crocket.scan(lambda y, row: y, x, x), "a pair"),
    (lambda r, x: crocket.branch(x[0] > 0, lambda: x, lambda: x[0]), "in the second"),
]


@pytest.mark.parametrize(("function", "words"), MISTAKES)
def test_an_error_names_its_cause_and_the_users_line(function, words):
    errors = TypeError, ValueError, IndexError, AttributeError
    with pytest.raises(errors, match=f"(?s){words}") as caught:
        crocket.trace(function)(load("ur5"), draw(6))
    line = function.__code__.co_firstlineno
    assert str(caught.value).startswith(f"{__file__}:{line}: ")
    assert re.search(words, str(caught.value).splitlines()[0])
    assert caught.traceback[-1].lineno + 1 == line


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        (lambda r, x: None, [draw(6)], "returns no array"),
        (lambda r, x: {"a": "text"}, [draw(6)], r"result\['a'\].*str is no array"),
        (lambda r, x: x[:0], [draw(6)], "needs an element"),
        (lambda r, x: leaked(x), [draw(6)], "only by being returned"),
        (lambda r, x: x, ["text"], "needs an array"),
        (lambda r, x: x, [{"q": draw(6)}], "dict of arrays"),
        (lambda r, x: x, [draw(6) * 1j], "complex"),
        (lambda r, x, y: x, [draw(2, 6), draw(3, 6)], "do not broadcast"),
        (lambda r, x: x, [np.array([2**33])], "does not fit in int32"),
        (lambda r, x: x, [2**31], "does not fit in int32"),
        (lambda r, x: x, [np.zeros(10**7)], "into the batch"),
        (lambda r, x: [x[0] * i for i in range(64)], [draw(6)], "ports"),
    ],
)
def test_bad_arguments_and_results_are_refused(function, arguments, words):
    with pytest.raises((TypeError, ValueError), match=words):
        crocket.trace(function)(load("ur5"), *arguments)


def test_bad_options_are_refused():
    with pytest.raises(TypeError, match="'plans' is none of"):
        crocket.trace(lambda r, plan: plan, ranks={"plans": 2})
    with pytest.raises(ValueError, match="gives it 2 axes"):
        crocket.trace(lambda r, plan: plan, ranks={"plan": 2})(load("ur5"), draw(6))
    with pytest.raises(TypeError, match=r"must be a crocket\.Robot"):
        power(*states(6))


def test_a_gradient_is_not_lost_in_a_closure():
    torch, jax = pytest.importorskip("torch"), pytest.importorskip("jax")
    robot, weight = load("ur5"), torch.ones(6, requires_grad=True)
    with pytest.raises(crocket.TracingError, match="gradient would be lost"):
        crocket.trace(lambda _, x: x * weight)(robot, draw(6))
    with pytest.raises(crocket.TracingError, match="gradient would be lost"):
        jax.grad(lambda w: crocket.trace(lambda _, x: x[0] * w)(robot, draw(6)))(1.0)
    with pytest.raises(crocket.TracingError, match="not torch's sin"):
        crocket.trace(lambda _, x: torch.sin(x))(robot, draw(6))
    with pytest.raises(crocket.TracingError, match=f"^{re.escape(__file__)}.*not JAX's"):
        crocket.trace(lambda _, x: jax.numpy.sin(x))(robot, draw(6))


@pytest.mark.slow
def test_the_manual_runs(tmp_path):
    pytest.importorskip("torch")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python-tracing.md").read_text(), re.S)
    (tmp_path / "robots").symlink_to(ROBOTS)
    python("\n".join(blocks), cwd=tmp_path)
    assert "_thread" in (tmp_path / "reach.cuh").read_text()
