"""Mapper, and how a Scene's tables follow it. tests/camera/ checks the values themselves."""

import dataclasses
import pickle
import runpy
from contextlib import contextmanager
from functools import cache

import numpy as np
import pytest

import crocket
from common import ROBOTS, ROOT, TOOL, draw, python
from test_tuning import with_stand_in

VOXEL = 0.05
LENS = (20, 21, 11.5, 8.5)
FROM_ABOVE = np.array([0, 1, 0, 0, 0.1, 0, 1.5])
Q = np.array([0.3, -1.2, 1, -1, 1.5, 0])


@cache
def slider():
    """A ball of radius 0.02 whose q is its place."""
    links = "".join(f'<link name="l{i}"/>' for i in range(3))
    joints = "".join(
        f'<joint name="j{i}" type="prismatic"><parent link="l{i}"/><child link="l{i + 1}"/>'
        f'<axis xyz="{axis}"/><limit lower="-9" upper="9" effort="1" velocity="1"/></joint>'
        for i, axis in enumerate(["1 0 0", "0 1 0", "0 0 1"])
    )
    ball = '<collision><geometry><sphere radius="0.02"/></geometry></collision>'
    text = f'<robot name="r">{links}<link name="l3">{ball}</link>{joints}</robot>'
    return crocket.Robot.from_xml(text)


def new_scene():
    return crocket.Scene([crocket.Grid((0.6, 0.5, 0.4), VOXEL, position=(0.1, 0, 0.3))], capacity=2)


def floor_at(height):
    return np.full((18, 24), round(1500 - 1000 * height), np.uint16)


def image(depth, pose=FROM_ABOVE, unit=0.001):
    return crocket.DepthImage(depth, LENS, pose, unit=unit)


def grid_from(*views, robot=None, **keywords):
    mapper = crocket.Mapper(new_scene(), robot)
    mapper.update(*views, **keywords)
    return mapper.distances()


def gap(scene, put=np.array, dtype=np.float32):
    """Of the ball at a height of 0.5."""
    found = slider().collision_distance(put(np.array([0.1, 0, 0.5], dtype)), scene=scene)
    return float(found.env_distance)


def assert_sees_floor(found, height):
    assert 0.48 - height - 1.5 * VOXEL < found < 0.48 - height


def test_a_cloud_gives_lower_bounds_to_the_kernels(home):
    points, places = (draw(n, 3) * (0.6, 0.5, 0.4) + (0.1, 0, 0.3) for n in (30, 2000))
    scene = new_scene()
    crocket.Mapper(scene, range=1).update(
        crocket.Scan(home.put(np.vstack([points, [np.nan] * 3]))), precision="float64"
    )
    found = home.get(slider().collision_distance(home.put(places), scene=scene).env_distance)
    exact = np.linalg.norm(places[:, None] - points, axis=-1).min(axis=1) - 0.02
    assert (found < exact).all() and (found > exact - 3.5 * VOXEL).all()


def test_every_framework_gives_the_same_bits(home, arm):
    depth = (1300 + 200 * draw(18, 24)).astype(np.uint16)
    cloud, held = draw(5, 4, 3), np.array([[1, 0.1, 0.1, 0.2, 0, 0, 0.1, 1, 0, 0, 0]])

    def grid(put):
        views = image(put(depth), put(FROM_ABOVE)), crocket.Scan(put(cloud), [1, 0, 0, 0, 0, 0, 1])
        return grid_from(*views, robot=arm, q=put(Q), attach=TOOL, held=put(held))

    np.testing.assert_array_equal(grid(home.put), grid(np.array))


def test_any_layout_type_and_form_of_pose_serves():
    depth = (1300 + 200 * draw(18, 24)).astype(np.uint16)
    matrix = np.array([[1, 0, 0, 0.1], [0, -1, 0, 0], [0, 0, -1, 1.5], [0, 0, 0, 1]])
    expected = grid_from(image(depth))
    assert expected.shape == (25, 21, 17) and expected[12, 10, 0] < 0 < expected[12, 10, -1]
    for view in [
        image(np.asfortranarray(depth), matrix),
        image(depth[::-1].copy()[::-1], np.asfortranarray(matrix)),
        image(depth.astype(">u2")[..., None], matrix[:3, [3, 0, 1, 2]].T.ravel()),
        image(depth.astype(np.int64), list(FROM_ABOVE)),
        image(depth.astype(np.float64)),
    ]:
        np.testing.assert_array_equal(grid_from(view), expected)
    flat = np.broadcast_to(np.uint16(1400), (18, 24))
    np.testing.assert_array_equal(grid_from(image(flat)), grid_from(image(floor_at(0.1))))
    assert (grid_from(crocket.Scan(np.empty((0, 3)))) > 0.39).all()


def test_held_obstacles_and_meshes_are_taken_out():
    corners = 0.1 * np.vstack([np.zeros(3), np.eye(3)])
    mesh = crocket.Mesh(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]], position=(0, 0.2, 0))
    box = crocket.Box((0.1, 0.05, 0.05), position=(0.2, 0, 0))
    q = np.array([0.1, 0, 0.3])
    on_box, on_mesh = q + np.array([(0.3, 0.05, 0)]), q + corners + (0, 0.2, 0)
    for points, held, is_empty in [
        (on_box, box, True),
        (on_mesh, box, False),
        (on_mesh, mesh, True),
        (np.vstack([on_box, on_mesh]), [box, mesh], True),
    ]:
        grid = grid_from(crocket.Scan(points), robot=slider(), q=q, attach="l3", held=held)
        assert (grid > 0).all() == is_empty
    both = {"attach": ["l0", "l3"], "held": [mesh, box]}
    assert (grid_from(crocket.Scan([*on_box, (0, 0.2, 0)]), robot=slider(), q=q, **both) > 0).all()


def test_every_table_follows_an_update_and_keeps_it(home):
    scene = new_scene()
    mapper = crocket.Mapper(scene)
    assert gap(scene, home.put) < 0
    for height in (0.15, 0.3):
        mapper.update(image(floor_at(height)))
        for dtype in (np.float32, np.float64):
            assert_sees_floor(gap(scene, home.put, dtype), height)
    scene.set([crocket.Sphere(0.1, position=(5, 0, 0)), *scene.obstacles()])
    assert_sees_floor(gap(scene, home.put), 0.3)
    assert_sees_floor(gap(pickle.loads(pickle.dumps(scene))), 0.3)


def test_a_compiled_check_follows_but_an_update_is_not_traced():
    jax = pytest.importorskip("jax")
    scene = new_scene()
    mapper = crocket.Mapper(scene)
    check = jax.jit(lambda q: slider().collision_distance(q, scene=scene).env_distance)
    for height in (0.15, 0.3):
        mapper.update(image(jax.numpy.array(floor_at(height))))
        assert_sees_floor(check(jax.numpy.array([0.1, 0, 0.5])), height)
    with pytest.raises(crocket.UnsupportedError, match="outside jit"):
        jax.jit(lambda depth: mapper.update(image(depth)))(floor_at(0))


@pytest.mark.slow
@pytest.mark.filterwarnings("error:Dynamo does not know")
def test_torch_compile_makes_the_update_at_each_call():
    torch = pytest.importorskip("torch")
    scene, robot = new_scene(), slider()
    mapper = crocket.Mapper(scene)

    @torch.compile(backend="aot_eager")
    def step(depth, q):
        mapper.update(image(depth))
        return robot.collision_distance(q, scene=scene).env_distance

    for height in (0.15, 0.3):
        found = step(torch.from_numpy(floor_at(height)), torch.tensor([0.1, 0, 0.5]))
        assert_sees_floor(found, height)


def test_saving_warns_that_the_file_lacks_the_contents(tmp_path):
    scene = new_scene()
    scene.save(tmp_path / "scene.json")
    crocket.Mapper(scene).update(image(floor_at(0.1)))
    with pytest.warns(crocket.CrocketWarning, match="what cameras saw"):
        scene.save(tmp_path / "scene.json")
    assert gap(crocket.Scene.load(tmp_path / "scene.json")) < 0


def test_mistakes_are_named(arm):
    scene, good = new_scene(), image(floor_at(0))
    mapper, with_arm = crocket.Mapper(scene), crocket.Mapper(scene, arm)
    other = crocket.Grid((1, 1, 1), 1)
    for call, message in [
        (lambda: crocket.Mapper(crocket.Scene()), "add a crocket.Grid"),
        (lambda: crocket.Mapper(crocket.Scene([other, *scene.obstacles()])), "choose one"),
        (lambda: crocket.Mapper(scene, grid=other), "not a Grid of this Scene"),
        (lambda: crocket.Mapper(crocket.Scene.stack([[other], []])), "scene_index"),
        (lambda: crocket.Mapper(scene, hidden=False), "hidden is"),
        (lambda: crocket.Mapper(scene, padding=-1), "padding"),
        (lambda: crocket.Mapper(scene, range=0), "range"),
        (lambda: mapper.update(), "one or more"),
        (lambda: mapper.update(floor_at(0)), "crocket.DepthImage"),
        (lambda: mapper.update(*[good] * 17), "at most 16"),
        (lambda: mapper.update(good, q=Q), "has a robot"),
        (lambda: mapper.update(image(floor_at(0), unit=None)), "needs its unit"),
        (lambda: mapper.update(image(np.ones((4, 4, 3)))), r"\(height, width\)"),
        (lambda: mapper.update(image(np.ones((4, 4), bool))), "real numbers"),
        (lambda: mapper.update(image(floor_at(0), np.eye(3))), "a pose has the shape"),
        (lambda: mapper.update(dataclasses.replace(good, intrinsics=np.eye(3))), "fx, fy"),
        (lambda: mapper.update(dataclasses.replace(good, max_depth=0)), "max_depth"),
        (lambda: mapper.update(crocket.Scan(np.ones((3, 4)))), r"\(..., 3\)"),
        (lambda: with_arm.update(good), "has a robot"),
        (lambda: with_arm.update(good, q=[Q]), "q has the shape"),
        (lambda: with_arm.update(good, q=Q, attach=TOOL), "both"),
        (lambda: with_arm.update(good, q=Q, attach=TOOL, held=np.ones(4)), "held has the shape"),
        (lambda: with_arm.update(good, q=Q, attach="paw", held=crocket.Sphere(1)), "paw"),
        (lambda: (scene.set([]), mapper.update(good)), "not an obstacle"),
    ]:
        with pytest.raises((TypeError, ValueError, crocket.CrocketError), match=message):
            call()


def check_a_grid_on_a_device(put, capture):
    scene = new_scene()
    mapper = crocket.Mapper(scene, slider())
    depth, q = put(floor_at(0.15)), put(np.array([0.4, 0, 0.6], np.float32))
    place = put(np.array([0.1, 0, 0.5], np.float32))
    mapper.update(image(floor_at(-0.1)), q=[0.4, 0, 0.6])
    earlier = scene.table(np.zeros(0))
    assert gap(scene) > 0.3 and earlier[-9:-2].min() > 0

    def step():
        mapper.update(image(depth), q=q)
        return slider().collision_distance(place, scene=scene).env_distance

    assert_sees_floor(float(step()), 0.15)
    with capture() as replay:
        found = step()
    for height in (0.3, 0.2):
        depth[...] = put(floor_at(height))
        replay()
        assert_sees_floor(float(found), height)
        assert gap(scene) == gap(pickle.loads(pickle.dumps(scene))) == float(found)
        expected = grid_from(image(floor_at(height)), robot=slider(), q=[0.4, 0, 0.6])
        np.testing.assert_array_equal(mapper.distances(), expected)
        scene.set([crocket.Sphere(0.1, position=(5, 0, 0)), scene.obstacles()[-1]])
        assert gap(scene, put) == float(found)
    assert earlier[-9:-2].max() < 0
    for call in (
        lambda: gap(scene, put, np.float64),
        lambda: scene.table(np.zeros(0)),
        lambda: mapper.update(image(floor_at(0)), q=[0, 0, 0]),
        lambda: mapper.update(image(depth), q=q, precision="float64"),
    ):
        with pytest.raises(crocket.BadUsageError, match="float32 on cuda:0"):
            call()
    with pytest.raises(TypeError, match="on cuda:0"):
        mapper.update(image(floor_at(0)), q=q)
    q[0] = np.nan
    replay()
    assert (mapper.distances() < 0).all()


def test_a_grid_on_the_stand_in_for_a_gpu(tmp_path):
    script = (
        "import stand_in_arrays as s, test_camera\n"
        "test_camera.check_a_grid_on_a_device(s.put, s.capture)"
    )
    environment = with_stand_in(tmp_path) | {"CROCKET_TUNE": "off"}
    python(
        f"import sys; sys.path.append({str(ROOT / 'python/tests')!r})\n{script}", env=environment
    )


@pytest.mark.gpu
def test_a_grid_in_a_graph_of_pytorchs():
    torch = pytest.importorskip("torch")

    @contextmanager
    def capture():
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            yield graph.replay

    check_a_grid_on_a_device(lambda values: torch.from_numpy(values).cuda(), capture)


@pytest.mark.gpu
def test_a_grid_in_a_graph_of_cupys():
    cupy = pytest.importorskip("cupy")

    @contextmanager
    def capture():
        stream.begin_capture()
        yield lambda: graph.launch(stream)
        graph = stream.end_capture()

    with cupy.cuda.Stream(non_blocking=True) as stream:
        check_a_grid_on_a_device(cupy.array, capture)


def test_the_examples_answers_keep_clear_of_the_true_boxes():
    example = runpy.run_path(str(ROOT / "examples" / "depth_to_ik.py"))
    robot = crocket.Robot(ROBOTS / "panda_spheres.urdf", srdf=ROBOTS / "panda.srdf")
    home, frame = np.array([*example["HOME"], 0.04]), "panda_hand_tcp"
    scene = example["look"](robot, home, example["render"]([], []), example["CAMERA"])
    solution = robot.ik_solve(example["targets"]()[::3], frame=frame, scene=scene)
    answers = solution.q[solution.status == crocket.IkStatus.SOLVED]
    assert 7 <= len(answers) < len(solution.q)
    boxes = crocket.Scene(crocket.Box(half, position=at) for at, half in example["BOXES"])
    assert robot.collision_check(answers, scene=boxes, moving=frame).all()
