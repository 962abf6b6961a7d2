"""Meshes, clouds and grids: their distances, and that each is built and sent only once."""

import copy
import gc
import os
import pickle
import re
import signal
import subprocess
import threading
import tracemalloc
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import crocket
from common import OBSTACLES, ROOT, assert_close, draw, python
from crocket._bindings import assets
from crocket._bindings.kernel import kernel_with_key
from crocket._dispatch import scene_tables
from shapes import brick, cloud, placed, ring, to_cloud, to_solid, write_obj
from test_scene_state import changing, distance_to

POSE = {"position": (0.4, 0.1, 0.3), "quaternion": (2, 1, 0, 0.5)}
Q = 2 * draw(6, 6)

# A table holds an asset's numbers as floats.
FLOATS = 1e-6


def by_brute_force(robot, obstacles, q=Q):
    centers, found = robot.sphere_centers(q), []
    for each in obstacles:
        if isinstance(each, crocket.Mesh):
            vertices = placed(each.vertices * np.array(each.scale), each.position, each.quaternion)
            found.append(to_solid(centers, vertices[each.faces]))
        else:
            points = placed(each.points.astype("f8"), each.position, each.quaternion)
            found.append(to_cloud(centers, points) - each.radius)
    return (np.min(found, 0) - robot.sphere_radii).min(-1)


def measured(home, robot, scene, **keywords):
    return home.get(robot.collision_distance(home.put(Q), scene=scene, **keywords).env_distance)


@pytest.fixture
def builds(monkeypatch):
    """One entry for each asset that the library is asked to make."""
    made, make = [], assets._made
    monkeypatch.setattr(assets, "_made", lambda *given: made.append(1) or make(*given))
    return made


@pytest.fixture
def written(monkeypatch):
    """The length of each run of rows that is read from the library."""
    runs, write = [], scene_tables.Store.write
    monkeypatch.setattr(
        scene_tables.Store, "write", lambda *given: runs.append(len(given[1])) or write(*given)
    )
    return runs


# ---- Distances ----


def test_distances_are_those_of_brute_force(home, arm):
    mesh = crocket.Mesh(*ring(), scale=(1, -1.2, 2), **POSE)
    points = crocket.Points(home.put(cloud().reshape(5, 10, 3)), 0.01, position=(-0.5, 0, 0.5))
    sets = [[mesh], [points], [replace(mesh, position=(0, -0.9, 0.4)), points]]
    scene = crocket.Scene.stack(sets)
    for index, obstacles in enumerate(sets):
        wanted = by_brute_force(arm, obstacles)
        for given in (scene, scene.table(home.put(Q))):
            assert_close(measured(home, arm, given, scene_index=index), wanted, FLOATS)
        free = arm.collision_check(
            home.put(Q), scene=scene, scene_index=index, no_self_collision=True
        )
        assert home.get(free).tolist() == (wanted >= 0).tolist()
        assert 0 < (wanted >= 0).sum() < len(Q)


def test_voxels_give_lower_bounds(arm):
    mesh, points = crocket.Mesh(*brick(), **POSE), crocket.Points(cloud(), 0.01, **POSE)
    for exact in (mesh, points):
        wanted = by_brute_force(arm, [exact])
        found = distance_to(arm, crocket.Scene([replace(exact, voxel=0.04)]))(Q)
        is_near = (wanted > 0) & (wanted < 0.2)
        assert is_near.any()
        assert (found <= np.maximum(wanted, 0)).all()
        assert (found >= wanted - 0.08)[is_near].all()


def slopes_by_brute_force(robot, obstacles):
    ends = [by_brute_force(robot, obstacles, Q[:, None] + h * np.eye(6)) for h in (1e-6, -1e-6)]
    return (ends[0] - ends[1]) / 2e-6


def test_gradients_are_those_of_brute_force(home, arm):
    obstacles = [crocket.Mesh(*brick(), **POSE), crocket.Points(cloud(), position=(-0.7, 0, 0.5))]
    scene, q = crocket.Scene(obstacles), home.put(Q)
    found = [arm.collision_distance(q, scene=scene, gradient=True).env_gradient]
    if home.name == "torch":
        distance_to(arm, scene)(q.requires_grad_()).sum().backward()
        found += [q.grad, pytest.importorskip("torch").func.grad(total(arm, scene))(q.detach())]
    if home.name == "jax":
        jax = pytest.importorskip("jax")
        found += [jax.grad(total(arm, scene))(q), jax.jit(jax.grad(total(arm, scene)))(q)]
    wanted = slopes_by_brute_force(arm, obstacles)
    for gradient in found:
        assert_close(home.get(gradient), wanted, 1e-5)


def total(robot, scene):
    return lambda q: distance_to(robot, scene)(q).sum()


def test_only_a_scene_with_room_gets_the_kernel_for_assets(arm):
    def is_general(algorithm, **keywords):
        return not arm._resolver.for_call(algorithm, (Q,), keywords)[0].excludes_assets

    plain, roomy = crocket.Scene(OBSTACLES), crocket.Scene(OBSTACLES, spare_rows=1)
    for algorithm in ("collision_check", "collision_distance", "collision_edges"):
        assert not is_general(algorithm)
        assert not is_general(algorithm, scene=plain)
        assert is_general(algorithm, scene=roomy)
        assert is_general(algorithm, scene=plain.table(Q))
    assert (plain.table(Q)[0, 0], roomy.table(Q)[0, 0]) == (1, 2)
    assert_close(distance_to(arm, roomy)(Q), distance_to(arm, plain)(Q))
    with pytest.raises(crocket.BadUsageError, match="primitives_only"):
        arm.collision_check(Q, scene=roomy, primitives_only=True)
    kernel = arm.kernel("collision_check", name="only_here")
    for scene, wanted in [(plain, [True]), (roomy, [True, False])]:
        assert_close(kernel(Q, scene) * 1, arm.collision_check(Q, scene=plain) * 1, 0)
        natives = kernel._native.with_switch("primitives_only"), kernel._native
        assert [native.excludes_assets for native in natives if native.was_called] == wanted
    header = crocket.generate(arm, {"collision_check": {"scene": plain}})
    assert header == crocket.generate(arm, "collision_check")


# ---- As values ----


def test_a_moved_asset_is_not_built_again(builds):
    for make in (
        lambda: crocket.Mesh(*ring(7)),
        lambda: crocket.Points(cloud(7), 0.1),
        lambda: crocket.Grid((0.1, 0.2, 0.3), 0.05),
    ):
        builds.clear()
        first = make()
        moved = replace(first, position=(1, 2, 3), name="moved", groups=[2], user=[1])
        scene = crocket.Scene.stack([[first, moved], [moved]], spare_rows=0)
        for again in (scene, copy.deepcopy(scene), pickle.loads(pickle.dumps(scene))):
            assert again.obstacles() == [first, moved]
            assert again.table(Q).shape == (1 + 2 + 4 + first.rows, 20)
        assert len(builds) == 1
        assert len({first, make(), moved, copy.copy(first), copy.deepcopy(first)}) == 2
        assert len(repr(moved)) < 130


def test_a_mesh_with_a_hole_draws_a_warning():
    vertices, faces = brick()
    assert crocket.Mesh(vertices, faces).solid_face_count == len(faces)
    with pytest.warns(crocket.CrocketWarning, match="100% of its surface is not closed"):
        assert crocket.Mesh(vertices, faces[1:]).solid_face_count == 0


@pytest.mark.filterwarnings("ignore:.*is not closed:crocket.CrocketWarning")
def test_what_is_replaced_takes_effect(tmp_path):
    (vertices, faces), path = brick(), write_obj(tmp_path / "ring.obj", *ring())
    mesh, from_file = crocket.Mesh(vertices, faces), crocket.Mesh(path)
    for old, changes, wanted in [
        (mesh, {"scale": 2}, crocket.Mesh(vertices, faces, scale=(2, 2, 2))),
        (mesh, {"voxel": 0.1}, crocket.Mesh(vertices, faces, voxel=0.1)),
        (mesh, {"vertices": 2 * vertices}, crocket.Mesh(2 * vertices, faces)),
        (mesh, {"faces": faces[:5]}, crocket.Mesh(vertices, faces[:5])),
        (mesh, {"file": path}, from_file),
        (from_file, {"vertices": vertices, "faces": faces}, mesh),
        (from_file, {"scale": -1}, crocket.Mesh(file=path, scale=-1)),
        (crocket.Points(cloud()), {"points": vertices}, crocket.Points(vertices)),
        (crocket.Points(cloud()), {"radius": 1}, crocket.Points(cloud(), 1)),
        (crocket.Grid((1, 1, 1), 0.5), {"voxel": 0.25}, crocket.Grid((1, 1, 1), 0.25)),
    ]:
        assert old != replace(old, **changes) == wanted


def test_an_asset_owns_its_numbers():
    given = cloud(9)
    given[[2, 5], 1] = np.nan
    wanted, points = np.delete(given, [2, 5], 0), crocket.Points(given).points
    given[:] = 0
    gc.collect()
    assert_close(points, wanted, 0)
    with pytest.raises(ValueError, match="WRITEABLE"):
        points.flags.writeable = True


def test_a_file_is_built_once_while_it_is_unchanged(tmp_path, builds):
    path, (vertices, faces) = tmp_path / "my part.obj", brick((1, 2, 3))
    time = write_obj(path, vertices, faces).stat().st_mtime_ns
    for _ in range(3):
        assert crocket.Mesh(path).file == str(path)
        gc.collect()
    old = crocket.Mesh(str(path))
    assert len(builds) == 1
    os.utime(write_obj(path, 2 * vertices, faces), ns=(time, time))
    assert (crocket.Mesh(path).vertices.max(), len(builds)) == (6, 2)
    path.unlink()
    assert replace(old, position=(1, 0, 0)).vertices.max() == 3


def test_threads_that_build_the_same_share_it():
    with ThreadPoolExecutor(4) as pool:
        meshes = list(pool.map(lambda _: crocket.Mesh(*ring(13, 7)), range(8)))
    assert len({id(mesh._asset) for mesh in meshes}) == 1


def test_an_asset_is_freed_with_its_last_user(monkeypatch, tmp_path):
    monkeypatch.setattr(assets, "_newest_files", deque(maxlen=0))
    mesh = crocket.Mesh(write_obj(tmp_path / "ring.obj", *ring()))
    token, scene = mesh._asset.token, crocket.Scene([mesh])
    del mesh
    assert token in assets._by_key
    del scene
    assert token not in assets._by_key


def test_bad_input_is_refused(tmp_path):
    (vertices, faces), empty = brick(), tmp_path / "empty.stl"
    empty.touch()
    for make, error, message in [
        (lambda: crocket.Mesh(tmp_path / "absent.stl"), crocket.BadInputError, r"absent\.stl"),
        (lambda: crocket.Mesh(empty), crocket.BadInputError, r"empty\.stl"),
        (lambda: crocket.Points(tmp_path), crocket.BadInputError, tmp_path.name),
        (lambda: crocket.Mesh(vertices), TypeError, "either a file, or vertices and faces"),
        (lambda: crocket.Mesh(empty, faces), TypeError, "either a file, or vertices and faces"),
        (lambda: crocket.Points(vertices, file=empty), TypeError, "either a file or an array"),
        (lambda: crocket.Mesh(vertices.T, faces), ValueError, r"\(3, 8\), and needs \(n, 3\)"),
        (lambda: crocket.Mesh(vertices, faces / 1), TypeError, "must be integers"),
        (lambda: crocket.Mesh(vertices, faces - 1), ValueError, "vertex -1"),
        (lambda: crocket.Mesh(vertices, faces + 2**32), ValueError, "vertex 42949"),
        (lambda: crocket.Mesh(vertices, faces + 1), crocket.CrocketError, "8"),
        (lambda: crocket.Mesh(vertices * np.nan, faces), crocket.BadInputError, "vertex"),
        (lambda: crocket.Mesh(vertices, faces, scale=0), ValueError, "scale is zero"),
        (lambda: crocket.Points(vertices, voxel=0), ValueError, "voxel is a positive length"),
        (lambda: crocket.Points(vertices, voxel=1e-6), crocket.CrocketError, "voxel"),
        (lambda: crocket.Points([[1e300, 0, 0]]), ValueError, "does not fit in float32"),
        (lambda: crocket.Points([1j, 0, 0]), TypeError, "real numbers"),
        (lambda: crocket.Scene([crocket.Points(vertices, -1)]), crocket.BadInputError, "obstacle"),
        (lambda: crocket.Grid((1, 1), 0.1), ValueError, "half_extents is 3 numbers"),
        (lambda: crocket.Scene(spare_rows=-1), ValueError, "spare_rows"),
    ]:
        with pytest.raises(error, match=message):
            make()


def test_ctrl_c_stops_a_build():
    points = draw(2_000_000, 3).astype("f4")
    options = assets.Recipe.options

    def interrupting(recipe):
        threading.Timer(0.02, signal.raise_signal, [signal.SIGINT]).start()
        return options(recipe)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(assets.Recipe, "options", interrupting)
        patch.setattr(assets, "Asset", lambda *_: pytest.fail("the build ran to its end"))
        crocket.Points(points)


# ---- Stored ----


def stored_obstacles(folder):
    np.save(folder / "scan.npy", cloud())
    return [
        crocket.Mesh(write_obj(folder / "ring.obj", *ring()), scale=(1, 2, -1), name="a", **POSE),
        crocket.Points(folder / "scan.npy", 0.02, voxel=0.1, user={"by": 1}, position=(-1, 0, 0)),
        crocket.Mesh(*brick(), position=(0, 1, 0), groups=[3]),
        crocket.Mesh(*ring(40, 20), position=(0, -1, 0)),
        crocket.Points(cloud(3000), position=(0, 0, 1.2)),
        crocket.Grid((0.1, 0.2, 0.3), 0.05, position=(2, 0, 0)),
        OBSTACLES[1],
    ]


def test_a_saved_scene_reads_back_equal(arm, tmp_path):
    obstacles = stored_obstacles(tmp_path)
    (scene := crocket.Scene(obstacles)).save(tmp_path / "scene.json")
    again = crocket.Scene.load(tmp_path / "scene.json")
    assert again.obstacles() == obstacles
    assert again.obstacles()[0].file == str(tmp_path / "ring.obj")
    assert_close(distance_to(arm, again)(Q), distance_to(arm, scene)(Q), 0)


def test_a_pickle_opens_where_the_files_are_absent(tmp_path):
    obstacles = stored_obstacles(tmp_path)
    scene = crocket.Scene(obstacles, capacity=9, spare_rows=77)
    (tmp_path / "all").write_bytes(pickle.dumps((obstacles, scene, scene.table(Q).copy())))
    for name in ("ring.obj", "scan.npy"):
        (tmp_path / name).unlink()
    script = """
import crocket, pickle
obstacles, scene, table = pickle.load(open("all", "rb"))
assert (scene.table(table) == table).all() and scene.obstacles() == obstacles
scene.save("scene.json")
assert crocket.Scene.load("scene.json").obstacles() == obstacles
"""
    python(script, cwd=tmp_path)


# ---- Changing ----


def test_the_usual_changes_need_no_forethought(home, arm):
    mesh, points = crocket.Mesh(*ring(), **POSE), crocket.Points(cloud(400), position=(-1, 0, 0))
    scene = crocket.Scene(capacity=2)
    scene.set([points, mesh])
    shown, other = scene.table(home.put(Q)), crocket.Mesh(*ring(13), **POSE)
    clouds = [replace(points, points=cloud(count)) for count in (440, 380, 460, 400)]
    for obstacles in [[mesh], [points, mesh], *([each, mesh] for each in clouds), [other], [mesh]]:
        scene.set(obstacles)
        for given in (scene, scene.table(shown) if home.name == "jax" else shown):
            assert_close(measured(home, arm, given), by_brute_force(arm, obstacles), FLOATS)


def test_a_lack_of_room_says_what_to_pass_and_changes_nothing():
    small, large = crocket.Points(cloud(5)), crocket.Mesh(*ring(50))
    for first in ([], [small]):
        scene = crocket.Scene(first, capacity=2)
        before = scene.table(Q).copy()
        with pytest.raises(crocket.BadUsageError, match="spare_rows=") as caught:
            scene.set([small, large])
        assert scene.obstacles() == first
        assert_close(scene.table(Q), before, 0)
        rows = int(re.search(r"spare_rows=(\d+)", str(caught.value))[1])
        scene = crocket.Scene(first, capacity=2, spare_rows=rows)
        scene.table(Q)
        scene.set([small, large])


def test_a_change_sends_only_new_assets(home, arm, written):
    mesh, scene = crocket.Mesh(*ring(), **POSE), crocket.Scene(capacity=2, spare_rows=20_000)
    scene.set([mesh])
    distance, q = distance_to(arm, scene), home.put(Q)
    if home.name == "jax":
        distance = pytest.importorskip("jax").jit(distance)
    else:
        scene.table(q)
    distance(q)
    points, moved = crocket.Points(cloud()), replace(mesh, position=(0, 0.5, 0))
    for obstacles, most in [
        ([moved], 1),
        ([mesh, points], points.rows),
        ([points], 2),
        ([mesh], 1),
    ]:
        written.clear()
        scene.set(obstacles)
        assert_close(home.get(distance(q)), by_brute_force(arm, obstacles), FLOATS)
        assert max(written) == most


def mirrored_clouds(count):
    """Sets whose assets are of one size, so that without spare rows each overwrites the last."""
    return [[crocket.Points(cloud() * (1 - 2 * np.eye(3)[i]), **POSE)] for i in range(count)]


def test_a_check_sees_the_old_cloud_or_the_new(home, arm):
    states = mirrored_clouds(2)
    scene = crocket.Scene(states[0], spare_rows=0)
    wanted = [by_brute_force(arm, state) for state in states]
    distance, q, seen = distance_to(arm, scene), home.put(Q), []
    distance = pytest.importorskip("jax").jit(distance) if home.name == "jax" else distance
    distance(q)
    with changing(scene, states):
        while len(seen) < 30 or len(set(seen)) < 2:
            assert len(seen) < 5000, "no change was ever seen"
            found = home.get(distance(q))
            seen.append(int(abs(found - wanted[1]).max() < FLOATS))
            assert_close(found, wanted[seen[-1]], FLOATS)


def test_a_filled_grid_stays_filled_in_every_table(home, arm):
    grid, mesh = crocket.Grid((2, 2, 2), 0.5), crocket.Mesh(*brick(), position=(9, 0, 0))
    scene = crocket.Scene([grid], capacity=2, spare_rows=mesh.rows)
    distance = distance_to(arm, scene)
    distance = pytest.importorskip("jax").jit(distance) if home.name == "jax" else distance
    assert (home.get(distance(home.put(Q))) < 0).all()
    rows = scene.table(Q)[scene._store.first_row_of(grid._asset) :][: grid.rows].copy()
    rows[1:] = 0.5
    scene._store.fill(grid._asset, rows)
    scene.set([mesh, grid])
    wanted = np.full(len(Q), 0.5 - arm.sphere_radii.max())
    assert_close(home.get(distance(home.put(Q))), wanted, FLOATS)
    assert_close(distance_to(arm, copy.copy(scene))(Q.astype("f4")), wanted, FLOATS)


def test_a_forked_child_builds_and_changes_its_own():
    script = """
import crocket, os, numpy as np
points = crocket.Points(np.eye(3))
scene = crocket.Scene([points])
before = scene.table(np.zeros(1)).copy()
if not (child := os.fork()):
    scene.set([new := crocket.Points(2 * np.eye(3))])
    os._exit(scene.obstacles() != [new] or bool((scene.table(before) == before).all()))
assert os.waitpid(child, 0)[1] == 0 and (scene.table(before) == before).all()
"""
    python(script)


# ---- No call copies a large table ----


def test_a_torch_gradient_is_for_the_obstacles_of_its_value(arm, monkeypatch):
    torch = pytest.importorskip("torch")
    old, new = mirrored_clouds(2)
    scene, q = crocket.Scene(old, spare_rows=0), torch.tensor(Q, requires_grad=True)
    table, clones, clone = scene.table(q), [], torch.Tensor.clone
    monkeypatch.setattr(torch.Tensor, "clone", lambda own: clones.append(1) or clone(own))
    total(arm, table)(q).backward()
    scene.set(new)
    values = [total(arm, given)(q) for given in (table, table, scene)]
    assert not clones
    scene.set(old)
    assert len(clones) == 1
    for value in values:
        (gradient,) = torch.autograd.grad(value, q)
        assert_close(gradient.numpy(), slopes_by_brute_force(arm, new), 1e-5)


def test_torch_compile_takes_the_kernel_that_a_scene_needs(arm):
    torch, keys = pytest.importorskip("torch"), []
    from torch._dynamo.backends.common import aot_autograd

    kernel = arm.kernel("collision_check")

    def note_keys(graph, _):
        keys.extend(node.args[0] for node in graph.graph.nodes if "crocket" in str(node.target))
        return graph

    def check(q, scene):
        return arm.collision_check(q, scene=scene) & kernel(q, scene=scene)

    backend = aot_autograd(fw_compiler=note_keys)
    for rows in (0, 1):
        scene = crocket.Scene(OBSTACLES, spare_rows=rows)
        torch.compile(check, fullgraph=True, backend=backend)(torch.tensor(Q), scene)
    assert [kernel_with_key(key).excludes_assets for key in keys] == [True, True, False, False]


def test_torch_compile_follows_a_new_cloud(arm):
    torch = pytest.importorskip("torch")
    states = [[crocket.Points(cloud(seed=seed), **POSE)] for seed in range(2)]
    scene = crocket.Scene(states[0])
    compiled = torch.compile(distance_to(arm, scene), fullgraph=True, backend="aot_eager")
    for state in states:
        scene.set(state)
        assert_close(compiled(torch.tensor(Q)).numpy(), by_brute_force(arm, state), FLOATS)


@pytest.fixture
def jax_on_cpu():
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "cpu":
        pytest.skip("with a GPU, a program copies the table")
    return jax


def test_jax_reads_a_large_table_in_place(arm, jax_on_cpu):
    jax, mesh = jax_on_cpu, crocket.Mesh(*brick(), **POSE)
    scene, q = crocket.Scene([mesh], spare_rows=50_000), jax.numpy.asarray(Q)
    program = jax.jit(jax.value_and_grad(total(arm, scene))).lower(q).compile()
    assert program.memory_analysis().temp_size_in_bytes < 100_000
    first = scene.table(q)
    before = np.array(first)
    assert first.unsafe_buffer_pointer() == scene._store.snapshots[0].array.ctypes.data
    for step in range(5):
        scene.set([moved := replace(mesh, position=(0.1 * step, 0.5, 0))])
        wanted = by_brute_force(arm, [moved])
        assert_close(np.asarray(distance_to(arm, scene)(q)), wanted, FLOATS)
        assert_close(np.asarray(program(q)[0]), wanted.sum(), 10 * FLOATS)
    assert_close(np.asarray(first), before, 0)
    assert len(scene._store.snapshots) <= 3


def test_a_reference_goes_through_every_transform(arm, jax_on_cpu):
    jax, mesh = jax_on_cpu, crocket.Mesh(*brick(), **POSE)
    scene, q = crocket.Scene([mesh]), jax.numpy.asarray(Q)
    distance, wanted = distance_to(arm, scene), distance_to(arm, scene)(Q)
    shard_map = getattr(jax, "shard_map", None)
    shard_map = shard_map or pytest.importorskip("jax.experimental.shard_map").shard_map
    devices, spec = jax.sharding.Mesh(jax.devices()[:2], "x"), jax.sharding.PartitionSpec("x")
    for function in (
        jax.jit(lambda q: jax.lax.map(distance, q)),
        jax.jit(jax.vmap(lambda q: jax.lax.cond(q[0] > 0, distance, distance, q))),
        jax.jit(shard_map(distance, mesh=devices, in_specs=spec, out_specs=spec)),
        lambda q: jax.vjp(jax.checkpoint(distance), q)[0],
        lambda q: jax.jit(distance)(q.astype("f4")),
    ):
        assert_close(np.asarray(function(q)), wanted, FLOATS)


def test_a_jax_gradient_is_for_the_obstacles_of_its_value_or_is_refused(arm, jax_on_cpu):
    states = mirrored_clouds(3)
    scene, q = crocket.Scene(states[0], spare_rows=0), jax_on_cpu.numpy.asarray(Q)
    program = jax_on_cpu.jit(total(arm, scene))
    _, pull_back = jax_on_cpu.vjp(program, q)
    scene.set(states[1])
    program(q).block_until_ready()
    assert_close(np.asarray(pull_back(1.0)[0]), slopes_by_brute_force(arm, states[0]), 1e-5)
    scene.set(states[2])
    program(q).block_until_ready()
    with pytest.raises(Exception, match="has changed twice"):
        pull_back(1.0)[0].block_until_ready()


def test_a_warm_call_on_a_large_table_allocates_little(arm):
    mesh = crocket.Mesh(*brick(), **POSE)
    distance = distance_to(arm, scene := crocket.Scene([mesh], spare_rows=50_000))
    distance(Q)
    tracemalloc.start()
    for step in range(3):
        scene.set([replace(mesh, position=(step, 0, 0))])
        distance(Q)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200_000


def test_only_changed_rows_are_uploaded_for_jax(tmp_path):
    xla = pytest.importorskip("jaxlib").__path__[0] + "/include"
    source, program = ROOT / "python/tests/scene_copies.c", tmp_path / "program"
    includes = [f"-I{folder}" for folder in (xla, crocket.include_dir())]
    subprocess.run(["cc", *includes, source, "-ldl", "-pthread", "-o", program], check=True)
    subprocess.run([program], check=True)
