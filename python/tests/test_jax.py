"""jit, vmap, derivatives and shard_map."""

import gc
from functools import partial
from importlib import import_module

import numpy as np
import pytest

import crocket
from common import DIFFERENTIABLE, OBSTACLES, ROBOTS, TOOL, assert_close, draw, python, states

jax = pytest.importorskip("jax")
check_grads = pytest.importorskip("jax.test_util").check_grads
shard_map = getattr(jax, "shard_map", None) or import_module("jax.experimental.shard_map").shard_map
P = jax.sharding.PartitionSpec
FRAMEWORK = "jax"


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_check_grads(home, arm, name):
    inputs = tuple(map(home.put, (draw(2, 6), draw(6), draw(2, 6, seed=1))))
    check_grads(jax.jit(partial(DIFFERENTIABLE[name], arm)), inputs, order=2, eps=1e-6)


def test_a_third_derivative_is_right(home, arm):
    check_grads(partial(arm.frame_poses, frame=TOOL), (home.put(draw(6)),), order=3)


def test_a_hessian_is_the_slope_of_the_closed_form(home, arm):
    q, qd, tau = states(6)
    steps = 1e-5 * np.eye(6)
    ahead, behind = (arm.aba_derivatives(q + h, qd, tau).dqdd_dq for h in (steps, -steps))
    found = jax.jit(jax.hessian(arm.aba))(*map(home.put, (q, qd, tau)))
    assert_close(home.get(found), np.moveaxis(ahead - behind, 0, -1) / 2e-5, 1e-7)


def test_a_kernel_that_is_a_derivative_has_derivatives(home, arm):
    kernel = arm.kernel("rnea", derivative=["reverse", "forward"], wrt="q", only="d2_grad_q")
    check_grads(kernel, tuple(home.put(draw(6, seed=seed)) for seed in range(5)), order=1)


def test_gradients_of_inputs_that_broadcast_in_part(home, arm):
    inputs = tuple(map(home.put, (draw(2, 1, 6), draw(3, 6), draw(1, 6))))
    check_grads(lambda q, qd, qdd: arm.rnea(home.put(q), qd, qdd), inputs, order=1)


def test_transforms_give_the_closed_forms(home, arm):
    given = states(3, 6)
    wanted = [*arm.rnea_derivatives(*given), arm.crba(given[0])]
    for jacobian in (jax.jacrev, jax.jacfwd):
        found = jax.jit(jax.vmap(jacobian(arm.rnea, (0, 1, 2))))(*map(home.put, given))
        for matrix, closed_form in zip(found, wanted, strict=True):
            assert_close(home.get(matrix), closed_form)


def test_vmap_is_one_call_over_any_axes(home, arm):
    q, qd, qdd = draw(6, 4), draw(3, 6), draw(4, 6)
    mapped = jax.jit(jax.vmap(jax.vmap(arm.rnea, (1, None, 0)), (None, 0, None)))
    given = list(map(home.put, (q, qd, qdd)))
    assert_close(home.get(mapped(*given)), arm.rnea(q.T, qd[:, None], qdd))
    program = mapped.lower(*given).as_text()
    assert (program.count("custom_call"), program.count("while")) == (1, 0)


def test_a_gradient_goes_through_scan(home, arm):
    q, qd, tau = map(home.put, (draw(6), draw(6, seed=1), draw(5, 6)))

    def step(state, effort):
        rates = state[1] + 0.01 * arm.aba(*state, effort)
        return (state[0] + 0.01 * rates, rates), None

    by_scan = jax.grad(lambda tau: jax.lax.scan(jax.checkpoint(step), (q, qd), tau)[0][0].sum())
    by_rollout = jax.grad(lambda tau: arm.rollout(q, qd, tau, 0.01).q_traj[-1].sum())
    assert_close(home.get(by_scan(tau)), home.get(by_rollout(tau)))


def test_shard_map_runs_and_differentiates(home, arm):
    devices = jax.devices("gpu" if home.is_gpu else "cpu")
    assert home.is_gpu or len(devices) == 4
    mesh, scene = jax.sharding.Mesh(devices, "batch"), crocket.Scene(OBSTACLES)

    def cost(q, qd):
        distance = arm.collision_distance(q, scene=scene).env_distance
        return arm.rnea_derivatives(q, qd, q).dtau_dq[:, 1, 2] + distance

    specs = {"in_specs": (P("batch"), P()), "out_specs": P("batch")}
    sharded, given = jax.jit(shard_map(cost, mesh=mesh, **specs)), (draw(8, 6), draw(6))
    assert_close(np.asarray(sharded(*given)), cost(*given))
    assert "all-gather" not in sharded.lower(*given).compile().as_text()
    check_grads(sharded, given, order=1)


def test_sharded_arrays_give_the_right_values_under_jit(arm):
    q, using_mesh = draw(8, 6), getattr(jax, "set_mesh", None) or jax.sharding.use_mesh
    for kind in (jax.sharding.AxisType.Auto, jax.sharding.AxisType.Explicit):
        mesh = jax.make_mesh((4,), ("batch",), axis_types=(kind,), devices=jax.devices("cpu"))
        with using_mesh(mesh):
            spread = jax.device_put(q, P("batch"))
            assert_close(np.asarray(jax.jit(arm.crba)(spread)), arm.crba(q))
            distance = partial(arm.collision_distance, scene=crocket.Scene(OBSTACLES))
            for function in (distance, jax.jit(distance)):
                assert_close(np.asarray(function(spread)[0]), distance(q)[0])


def test_a_table_as_an_argument_follows_its_scene(home, arm):
    q, scene = draw(4, 6), crocket.Scene(OBSTACLES)
    distance = jax.jit(lambda q, table: arm.collision_distance(q, scene=table).env_distance)
    for first in range(3):
        scene.set(OBSTACLES[first:])
        found = distance(home.put(q), scene.table(home.put(q)))
        assert_close(home.get(found), arm.collision_distance(q, scene=scene).env_distance)


def distance_among(arm, q, scene, **options):
    return arm.collision_distance(q, scene=scene, **options).env_distance


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_scenes_of_one_capacity_are_arguments_of_one_program(home, arm, dtype):
    q, traces = draw(4, 6).astype(dtype), []

    @jax.jit
    def distance(scene):
        traces.append(repr(scene))
        return distance_among(arm, q, scene)

    scenes = [crocket.Scene(OBSTACLES[first:], capacity=5) for first in range(3)]
    for scene in (*scenes, scenes[0]):
        assert_close(home.get(distance(scene)), distance_among(arm, q, scene), 1e-6)
        scene.set(OBSTACLES[:1])
    assert len(traces) == 1
    assert distance.lower(scenes[0]).as_text().count("custom_call") == 1


def test_a_scene_is_carried_mapped_and_scanned(home, arm):
    q, scenes = draw(2, 6), [crocket.Scene(OBSTACLES[k : k + 2]) for k in range(2)]
    wanted = [arm.collision_distance(q, scene=scene, gradient=True) for scene in scenes]
    distance = partial(distance_among, arm)
    stacked = jax.tree.map(lambda *tables: jax.numpy.stack(tables), *scenes)
    for found in (
        jax.vmap(distance, (None, 0))(q, stacked),
        jax.lax.map(partial(distance, q), stacked),
    ):
        assert_close(home.get(found), [each.env_distance for each in wanted])

    @jax.jit
    @jax.grad
    def slopes(q):  # it closes over the Scene, and so must follow it
        return jax.lax.scan(lambda own, at: (own, distance(at, own)), scenes[0], q)[1].sum()

    assert_close(home.get(slopes(q)), wanted[0].env_gradient)
    scenes[0].set(scenes[1].obstacles())
    assert_close(home.get(slopes(q)), wanted[1].env_gradient)


def test_a_scene_that_has_passed_through_jax_is_only_a_table(home, arm):
    mesh = crocket.Mesh(np.eye(4, 3) / 4, [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])
    q, scene = draw(2, 6), crocket.Scene.stack([OBSTACLES, [mesh]])
    wanted = distance_among(arm, q, scene, scene_index=[0, 1])
    jax.jit(lambda own: jax.tree.map(lambda table: table + 1, own), donate_argnums=0)(scene)
    frozen = jax.jit(lambda own: own)(scene)
    assert np.array_equal(frozen.table(home.put(q)), scene.table(q)) and len(frozen) == 2
    scene.set([])
    assert_close(home.get(distance_among(arm, q, frozen, scene_index=[0, 1])), wanted)
    for misuse in (frozen.obstacles, lambda: frozen.set([]), lambda: frozen.table(q)):
        with pytest.raises(crocket.BadUsageError, match="passed through JAX"):
            misuse()
    with pytest.raises(TypeError, match="scene_index must choose"):
        distance_among(arm, q, frozen)
    with pytest.raises(crocket.BadUsageError, match="primitives_only"):
        distance_among(arm, q, frozen, scene_index=0, primitives_only=True)
    with pytest.raises(crocket.UnsupportedError, match="no derivative by scene"):
        jax.grad(lambda own: distance_among(arm, q[0], own, scene_index=1))(scene)


def test_a_scene_may_still_be_a_static_argument(home, arm):
    q, scene = draw(6), crocket.Scene(OBSTACLES)
    distance = jax.jit(partial(distance_among, arm), static_argnums=1)
    for first in range(2):
        scene.set(OBSTACLES[first:])
        assert_close(home.get(distance(q, scene)), distance_among(arm, q, scene))


def test_a_captured_scan_follows_its_scene(home, arm):
    if not home.is_gpu:
        pytest.skip("only a GPU has command buffers")
    q, scene = draw(5, 3, 6), crocket.Scene(OBSTACLES)
    options = {"xla_gpu_graph_min_graph_size": 1}

    def work(at):  # no other test has this crba, so it is first prepared here
        distance = distance_among(arm, at, scene, no_self_collision=True)
        return distance + arm.crba(at, armature=0.37)[..., 0, 0] + arm.crba(at[..., :0, :]).sum()

    scanned = jax.jit(partial(jax.lax.map, work), compiler_options=options)
    for first in (0, 0, 0, 1, 1, 2):
        scene.set(OBSTACLES[first:])
        assert_close(home.get(scanned(home.put(q))), work(q))


def test_an_empty_batch_calls_nothing(home, arm):
    q = home.put(np.zeros((0, 6)))
    assert arm.crba(q).shape == (0, 6, 6)
    assert "custom_call" not in jax.jit(arm.crba).lower(q).as_text()


def test_compiled_functions_follow_their_scene_and_are_not_traced_again(home, arm):
    q, scene, traces = draw(4, 6), crocket.Scene(OBSTACLES), []

    def distance(at):
        traces.append(1)
        return arm.collision_distance(at, scene=scene).env_distance

    def by_table(at):
        return arm.collision_distance(at, scene=scene.table(at)).env_distance

    functions = [
        jax.jit(distance),
        jax.jit(by_table),
        jax.vmap(jax.jit(lambda at: distance(at))),
        jax.jit(partial(jax.lax.map, distance)),
        jax.jit(distance).lower(home.put(q)).compile(),
    ]
    slopes = jax.jit(jax.grad(lambda at: distance(at).sum()))
    for first in range(4):
        scene.set(OBSTACLES[first:])
        wanted = arm.collision_distance(q, scene=scene, gradient=True)
        for function in functions:
            assert_close(home.get(function(home.put(q))), wanted.env_distance)
        assert_close(home.get(slopes(home.put(q))), wanted.env_gradient)
        assert bool(traces) == (first == 0)
        traces.clear()


def test_a_call_that_is_still_queued_sees_the_scene_of_its_time(home, arm):
    q, scene = draw(4, 6), crocket.Scene(OBSTACLES)
    stall = jax.jit(lambda m: home.put(q) + 0 * jax.numpy.linalg.matrix_power(m, 64).sum())
    distance = jax.jit(lambda at: arm.collision_distance(at, scene=scene).env_distance)
    found, wanted, matrix = [], [], home.put(np.eye(400))
    for first in range(5):
        scene.set(OBSTACLES[first : first + 1])
        found.append(distance(stall(matrix)))
        wanted.append(arm.collision_distance(q, scene=scene).env_distance)
    assert_close(np.array([home.get(each) for each in found]), wanted)


def test_a_program_keeps_the_scene_and_the_kernel_that_it_was_made_with(home):
    q, robot = draw(6), crocket.Robot(ROBOTS / "ur5_spheres.urdf", gravity=(0, 0, 1))

    def distance(at, count, robot=robot):
        scene = crocket.Scene(OBSTACLES[:count])
        return robot.collision_distance(at, scene=scene, no_self_collision=True).env_distance

    wanted = distance(q, 1), distance(q, 2)
    first = jax.jit(partial(distance, count=1)).lower(home.put(q)).compile()
    jax.clear_caches()
    gc.collect()
    second = jax.jit(partial(distance, count=2))(home.put(q))
    del distance, robot
    gc.collect()
    assert_close(np.array([home.get(first(home.put(q))), home.get(second)]), wanted)


def test_an_export_takes_a_table_but_no_scene(arm):
    q, scene = draw(6), crocket.Scene(OBSTACLES)
    export = pytest.importorskip("jax.export")
    allowed = [export.DisabledSafetyCheck.custom_call("crocket_run")]

    def exported(function):
        return export.export(jax.jit(function), disabled_checks=allowed)

    by_table = exported(lambda at, table: arm.collision_distance(at, scene=table)[0])
    found = by_table(q, scene.table(q)).call(q, scene.table(q))
    assert_close(np.asarray(found), arm.collision_distance(q, scene=scene)[0])
    with pytest.raises(crocket.UnsupportedError, match="cannot follow a Scene"):
        exported(lambda at: arm.collision_check(at, scene=scene))(q)


def test_a_scene_can_change_in_a_callback_but_not_while_tracing(home, arm):
    q, scene = home.put(draw(6)), crocket.Scene(OBSTACLES)

    @partial(jax.jit, static_argnums=1)
    def check(at, change):
        distance = arm.collision_distance(at, scene=scene).env_distance
        change(distance)
        return distance

    with pytest.raises(crocket.UnsupportedError, match=r"Scene\.set cannot be compiled"):
        check(q, lambda _: scene.set([]))
    later = partial(jax.debug.callback, lambda _: scene.set([]))
    assert np.isfinite(home.get(check(q, later)))
    jax.effects_barrier()
    assert np.isinf(home.get(check(q, later)))
    jax.effects_barrier()


def test_missing_derivatives_are_errors(home, arm):
    q = home.put(draw(6))
    held = {"attach": TOOL, "held": crocket.Box((0.1, 0.1, 0.1)), "scene": crocket.Scene(OBSTACLES)}
    with pytest.raises(crocket.UnsupportedError, match="no second derivative"):
        jax.hessian(lambda q: arm.collision_distance(q, **held).env_distance)(q)
    with pytest.raises(crocket.UnsupportedError, match="has no derivative"):
        jax.grad(lambda to: arm.collision_edges(q, to, samples=2, fraction=True).free_fraction)(-q)


def test_vmap_takes_tables_in_turn_and_so_passes_through_a_branch(home, arm):
    q, scenes = draw(2, 6), [crocket.Scene(OBSTACLES[k : k + 2]) for k in range(2)]
    wanted = [arm.collision_distance(q, scene=scene, gradient=True) for scene in scenes]

    def distance(at, scene):
        return arm.collision_distance(at, scene=scene).env_distance

    tables = home.put(np.array([scene.table(q) for scene in scenes]))
    found = jax.vmap(distance, (None, 0))(home.put(q), tables)
    assert_close(home.get(found), [each.env_distance for each in wanted])

    def in_a_branch(at):
        return jax.lax.cond(at[0] > -9, lambda: distance(at, scenes[0]), lambda: 0.0)

    slopes = jax.grad(lambda q: jax.vmap(in_a_branch)(q).sum())(home.put(q))
    assert_close(home.get(slopes), wanted[0].env_gradient)


def test_weakly_typed_arrays_keep_their_precision(home, arm):
    q = jax.numpy.full(6, 0.3)
    assert_close(home.get(arm.crba(q)), arm.crba(np.full(6, 0.3)), 1e-13)
    assert crocket.Scene().table(q).dtype == "float64"


def test_debugging_modes_work(home, arm):
    q = draw(6)
    with jax.disable_jit():
        assert_close(home.get(arm.crba(home.put(q))), arm.crba(q))
    invalid = home.put(np.full(6, np.nan))
    with jax.debug_nans(True), pytest.raises(FloatingPointError):
        jax.jit(arm.crba)(invalid)


@pytest.mark.slow
def test_programs_are_alike_in_every_process_and_take_float32():
    script = f"""
import {{}}, numpy as np
jax.config.update("jax_enable_x64", False)
jax.config.update("jax_platforms", "cpu")
robot, q = crocket.Robot({str(ROBOTS / "ur5.urdf")!r}), np.ones(6)
function = jax.jit(lambda at: robot.rnea(at, q, q))
assert function(q).dtype == "float32" and np.allclose(function(q), robot.rnea(q, q, q), atol=1e-4)
assert jax.tree.leaves(crocket.Scene())[0].dtype == "float32"
print(function.lower(q).as_text())
"""
    assert python(script.format("crocket, jax")) == python(script.format("jax, crocket"))
