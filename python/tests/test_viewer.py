"""The viewer without a browser: what it hands to viser, what it says, its server and its command.
browser_check.py tries the page itself."""

import dataclasses
import json
import os
import signal
import socket
import subprocess
import sys
import urllib.request
from contextlib import ExitStack
from functools import partial

import numpy as np
import pytest
import viser
from viser.transforms import SO3
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

import crocket
from common import NATIVE, OBSTACLES, ROBOTS, SCENE, TOOL, assert_close, command, draw
from crocket._viewer import geometry, palette
from crocket._viewer.input_file import Spacing, inputs_among, read_members

FOLDED = [0, -1.5, 2.7, 0.2, 1.5, 0]  # the wrist is in the upper arm
UPRIGHT = [0, -1.5, 0.5, -1, 1.5, 0]
CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], float)
FACES = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
UR5 = [ROBOTS / "ur5_spheres.urdf", "--srdf", ROBOTS / "ur5.srdf"]


@pytest.fixture
def view():
    with ExitStack() as stack:
        yield lambda *given, **named: stack.enter_context(crocket.view(*given, port=0, **named))


def nodes_of(viewer):
    return viewer.server.scene._handle_from_node_name


@dataclasses.dataclass
class Drawn:
    """An instance of a mesh, or a cloud, in the world."""

    vertices: np.ndarray
    is_red: bool
    is_orange: bool

    @property
    def middle(self):
        return (self.vertices.min(0) + self.vertices.max(0)) / 2


def drawn(viewer, under):
    """What a browser would show below that node, worked out from viser's own tree."""
    nodes, found = nodes_of(viewer), []
    for path, node in nodes.items():
        chain = [
            other for name, other in nodes.items() if name and f"{path}/".startswith(name + "/")
        ]
        if not path.startswith(under) or not all(each.visible for each in chain):
            continue
        if isinstance(node, viser.PointCloudHandle):
            instances = [(node.points, node.colors)]
        elif isinstance(node, viser.BatchedMeshHandle):
            places = node.batched_wxyzs, node.batched_positions, node.batched_scales
            colors = 255 * (node.batched_colors / 255) ** (1 / 2.2)
            instances = [
                (SO3(turn.astype(float)).apply(node.vertices * scale) + position, color)
                for turn, position, scale, color in zip(*places, colors, strict=True)
            ]
        else:
            continue
        for points, color in instances:
            for each in sorted(chain, key=lambda each: -len(each.name)):
                points = SO3(each.wxyz).apply(points) + each.position
            is_like = partial(np.allclose, color, atol=12)
            found.append(
                Drawn(points, is_like(palette.HIT.color), is_like(palette.HIT_OBSTACLE.color))
            )
    return found


def flags(viewer):
    nodes = nodes_of(viewer)
    return [nodes[f"/pair {n}/label"].text for n in range(2) if nodes[f"/pair {n}"].visible]


def assert_same_points(actual, wanted):
    """In any order, as near as float32 allows."""
    gaps = np.linalg.norm(np.asarray(actual)[:, None] - np.asarray(wanted), axis=-1)
    assert max(gaps.min(0).max(), gaps.min(1).max()) < 1e-5


def volume_of(surface):
    return np.linalg.det(surface.vertices[surface.faces].astype(float)).sum() / 6


def test_the_spheres_and_the_marks_are_the_librarys(view):
    robot = crocket.Robot(
        ROBOTS / "ur5_spheres.urdf",
        srdf=ROBOTS / "ur5.srdf",
        base=crocket.Pose((0.1, 0, 0.2), rpy=(0.2, 0, 1)),
        floating_base=True,
        lock={"wrist_3_joint": 0.4},
    )
    q = 3 * draw(12, robot.n_q)
    q[:, :3] /= 15
    viewer, seen = view(robot, q, scene=SCENE), set()
    for viewer.index, row in enumerate(q):
        centers = robot.sphere_centers(row)
        found = robot.collision_distance(row, scene=SCENE, closest=True)
        hits = bool(found.env_distance < 0), bool(found.self_distance < 0)
        balls = drawn(viewer, "/robot")
        middles = np.array([each.middle for each in balls])
        spheres = [balls[n] for n in np.linalg.norm(centers[:, None] - middles, axis=-1).argmin(1)]
        assert len(balls) == len(centers)
        assert_close(np.array([each.middle for each in spheres]), centers, 1e-6)
        radii = [np.linalg.norm(each.vertices[0] - each.middle) for each in spheres]
        assert_close(np.array(radii), robot.sphere_radii, 1e-5)
        wanted = {*found.env_pair[: hits[0]], *found.self_pair[: 2 * hits[1]]}
        assert {n for n, each in enumerate(spheres) if each.is_red} == wanted
        marked = [each.middle for each in drawn(viewer, "/obstacles") if each.is_orange]
        assert bool(marked) == hits[0] and len(flags(viewer)) == sum(hits)
        if hits[0] and not isinstance(obstacle := OBSTACLES[found.env_pair[1]], crocket.Plane):
            assert_same_points([np.mean(marked, 0)], [obstacle.position])
        verdict, scene, own = viewer.report.splitlines()
        assert verdict.endswith("collides" if any(hits) else "free")
        assert f"{1000 * found.env_distance:.1f} mm" in scene
        assert all(robot.collider_links[n] in own for n in found.self_pair)
        seen.add(hits)
    assert len(seen) == 4


def test_each_primitive_is_drawn_on_its_surface(view):
    probe = crocket.Robot.from_xml(
        "<robot name='p'><link name='p'><collision><geometry><sphere radius='0.5'/></geometry>"
        "</collision></link></robot>",
        floating_base=True,
    )
    viewer, turned = view(probe), {"position": (0.3, -0.2, 0.1), "quaternion": (1, 2, -3, 0.5)}
    for obstacle in OBSTACLES:
        scene = crocket.Scene([dataclasses.replace(obstacle, **turned)])
        viewer.update(scene=scene)
        points = np.concatenate([each.vertices for each in drawn(viewer, "/obstacles")])
        q = np.concatenate([points, np.tile([0, 0, 0, 1], (len(points), 1))], 1)
        distances = probe.collision_distance(q, scene=scene).env_distance + 0.5
        assert distances.max() < 1e-6 and np.mean(distances > -1e-6) >= 0.5


def test_the_unit_surfaces_and_voxels_face_outwards():
    assert volume_of(geometry.CUBE) == pytest.approx(8)
    assert volume_of(geometry.CYLINDER) == pytest.approx(32 * np.sin(np.pi / 16))
    assert 0.98 < volume_of(geometry.BALL) / (4 / 3 * np.pi) < 1
    occupied = draw(4, 5, 6) > 0
    surface = geometry.voxel_surface(occupied, (1, 2, 3), 0.5)
    assert volume_of(surface) == pytest.approx(occupied.sum() * 0.5**3)


@pytest.mark.parametrize("voxel", [None, 0.2])
def test_meshes_and_clouds_are_placed_and_sent_once(view, arm, voxel):
    pose = {"position": (0.02, 0, 0), "quaternion": (1, 0, 0, 1)}  # a quarter turn about z
    mesh = crocket.Mesh(CORNERS, FACES, scale=(0.5, -0.2, 0.3), voxel=voxel, **pose)
    cloud = crocket.Points(CORNERS + 2, 0.01, voxel=voxel, **pose)
    scene = crocket.Scene([cloud, mesh, dataclasses.replace(mesh, position=(3, 0, 0))])
    viewer = view(arm, UPRIGHT, scene=scene)
    points, near, far = drawn(viewer, "/obstacles")
    turn = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
    assert_same_points(points.vertices, (CORNERS + 2) @ turn + pose["position"])
    assert_same_points(near.vertices, CORNERS * mesh.scale @ turn + pose["position"])
    assert (points.is_orange, near.is_orange, far.is_orange) == (False, True, False)
    assert "and mesh (obstacle 1)" in flags(viewer)[0]
    before = {path for path in nodes_of(viewer) if path.startswith("/obstacles/")}
    scene.set([dataclasses.replace(mesh, position=(0, 4, 0))])
    viewer.update()
    assert {path for path in nodes_of(viewer) if path.startswith("/obstacles/")} < before
    assert len(drawn(viewer, "/obstacles")) == 1 and not flags(viewer)


def test_a_grid_shows_its_occupied_part(view, arm):
    grid = crocket.Grid((0.1, 0.2, 0.3), 0.1, position=(2, 0, 0))
    scene = crocket.Scene([grid])
    viewer = view(arm, scene=scene)
    assert_same_points([np.ptp(drawn(viewer, "/obstacles")[0].vertices, axis=0)], [(0.3, 0.5, 0.7)])
    rows = scene._store.grid_rows(grid._asset)
    for value, count in (-1, 1), (1, 0):
        rows = np.concatenate([rows[:1], np.ones_like(rows[1:])])
        rows[1:].flat[2 + 3 * (1 + 5 * 4)] = value  # at (2, 1, 4) of 3 x 5 x 7
        scene._store.fill(grid._asset, rows)
        viewer.update()
        cubes = drawn(viewer, "/obstacles")
        assert len(cubes) == count
        for cube in cubes:
            assert_same_points([cube.middle], [(2.1, -0.1, 0.1)])


def test_what_is_held_is_numbered_as_the_library_does(view, arm):
    frames = ["forearm_link", TOOL]
    held = [crocket.Box((0.02,) * 3, position=(0, 0, z)) for z in (0.5, 0.3)]
    attached = np.array([[[0, 0.5, 0, 0.02]], [[0, 0.3, 0, 0.02]]])
    origins, turns = crocket.split_pose(arm.frame_poses(np.array(UPRIGHT), frame=frames))
    offsets = [*attached[:, 0, :3], *(box.position for box in held)]
    places = [origins[n % 2] + turns[n % 2] @ offset for n, offset in enumerate(offsets)]
    scene = crocket.Scene.stack([[crocket.Sphere(0.01, position=p)] for p in places])
    options = {"attach": frames, "held": held, "attached": attached, "no_self_collision": True}
    viewer = view(arm, UPRIGHT, scene=scene, scene_index=np.arange(4), **options)
    for viewer.index, place in enumerate(places):
        assert_same_points(
            [each.middle for each in drawn(viewer, "/robot") if each.is_red], [place]
        )
        assert_same_points([each.middle for each in drawn(viewer, "/obstacles")], [place])
        assert flags(viewer)[0].startswith(f"the object on {frames[viewer.index % 2]}")

    mesh = crocket.Mesh(CORNERS, FACES, scale=0.05, position=(0, 0, 0.1))
    viewer.update(attach=TOOL, held=mesh, attached=None)
    (shown,) = [each for each in drawn(viewer, "/robot") if len(each.vertices) == 4]
    assert_same_points(shown.vertices, (0.05 * CORNERS + mesh.position) @ turns[1].T + origins[1])
    viewer.update(attach=None, held=None)
    assert len(drawn(viewer, "/robot")) == len(arm.sphere_radii)


def test_the_options_of_a_check_count(view, arm):
    floor = crocket.Scene([crocket.Box((0.3, 0.3, 0.01), position=(0, 0, -0.02), groups=[1])])
    viewer = view(arm, UPRIGHT, scene=floor, touch="base", may_touch=[0, 2])
    assert len(viewer) == 2 and flags(viewer)[0].startswith("base")
    viewer.index = -1
    assert not flags(viewer)
    viewer.update(FOLDED, scene=None)
    assert "upper_arm_link" in flags(viewer)[0] and "Scene: no pair" in viewer.report
    viewer.update(srdf=None, no_self_collision=True)
    assert not flags(viewer)


def test_arrays_of_any_framework_are_copied(view, arm, home):
    q = np.array([[UPRIGHT, FOLDED]] * 2, np.float32)
    viewer = view(arm, home.put(q), scene=SCENE, scene_index=home.put(np.zeros(2, np.int32)))
    q[:] = np.nan
    viewer.index = 3
    assert len(viewer) == 4 and "Self: -38.2 mm" in viewer.report


def test_invalid_input_is_never_free(view, arm):
    held = np.tile([0, 0.01, 0, 0, 0, 0, 0.2, 1, 0, 0, 0], (3, 1, 1))
    held[2, 0, 0] = np.nan
    q = [[np.nan] * 6, UPRIGHT, UPRIGHT]
    viewer = view(arm, q, scene=SCENE, scene_index=[0, 7, 0], attach=TOOL, held=held)
    assert not drawn(viewer, "/robot")
    for viewer.index in range(3):
        assert "invalid" in viewer.report and not flags(viewer)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"q": [0] * 5}, ValueError, "needs (..., 6)"),
        ({"q": np.zeros((0, 6))}, ValueError, "at least one"),
        ({"scen": SCENE}, TypeError, "did you mean 'scene'"),
        ({"scene": OBSTACLES}, TypeError, "needs a crocket.Scene"),
        ({"attach": "nowhere", "attached": [[0] * 4]}, crocket.BadInputError, "nowhere"),
        ({"dt": 0}, crocket.BadUsageError, "dt is from"),
    ],
)
def test_a_refused_update_changes_nothing(view, arm, changes, error, message):
    viewer = view(arm, FOLDED)
    before = viewer.report
    with pytest.raises(error) as caught:
        viewer.update(**changes)
    viewer.update()
    assert message in str(caught.value) and viewer.report == before


def test_the_visuals_of_a_cell_are_found(view, tmp_path):
    (tmp_path / "packages/tool").mkdir(parents=True)
    lines = [f"v {x} {y} {z}" for x, y, z in CORNERS] + [f"f {a} {b} {c}" for a, b, c in FACES + 1]
    (tmp_path / "packages/tool/tip.obj").write_text("\n".join(lines) + "\n")
    (tmp_path / "tool.urdf").write_text(
        "<robot name='tool'><link name='a/b'><visual><origin xyz='0 0 1' rpy='0 0 1.57079632679'/>"
        "<geometry><mesh filename='package://tool/tip.obj' scale='2 1 1'/></geometry></visual>"
        "<visual><geometry><mesh filename='lost.stl'/></geometry></visual>"
        "<collision><geometry><box size='1 1 1'/></geometry></collision></link></robot>"
    )
    mount = crocket.Mount(tmp_path / "tool.urdf", "world", (5, 0, 0), prefix="t/")
    robot = crocket.Robot(ROBOTS / "ur5.urdf", mounts=[mount])
    with pytest.warns(crocket.CrocketWarning) as caught:
        viewer = view(robot, package_paths=tmp_path / "packages")
    assert "lost.stl" in str(caught[0].message) and "not checked" in str(caught[1].message)
    *cylinders, tip = drawn(viewer, "/robot")
    assert len(cylinders) == 11 and "not checked" in viewer.report
    assert_same_points(tip.vertices, [(5, 0, 1), (5, 2, 1), (4, 0, 1), (5, 0, 2)])


def test_names_stay_text(view, arm):
    name = "</div><script>a</script>/**b**"
    viewer = view(arm, scene=crocket.Scene([crocket.Sphere(0.1, name=name)]))
    assert name in flags(viewer)[0] and not any("script" in path for path in nodes_of(viewer))
    assert "&lt;/div&gt;&lt;script&gt;" in viewer._panel.status.content


def test_the_server_is_private_and_closes(view, arm, capfd):
    viewer = view(arm)
    assert viewer.url.startswith("http://127.0.0.1:") and viewer.url in viewer._repr_html_()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(viewer.url) as page:
        assert b"<html" in page.read()
    socket_url, protocol = viewer.url.replace("http", "ws"), [f"viser-v{viser.__version__}"]
    with connect(socket_url, origin=viewer.url, subprotocols=protocol, proxy=None) as own:
        assert own.recv(60)
    with (
        connect(
            socket_url, origin="http://site.invalid", subprotocols=protocol, proxy=None
        ) as foreign,
        pytest.raises(ConnectionClosed),
    ):
        foreign.recv(60)
    assert type(viewer.server).request_share_url is not viser.ViserServer.request_share_url
    port = viewer.server.get_port()
    with crocket.view(arm, port=port) as second:
        assert second.server.get_port() > port
    viewer.play()
    viewer.close()
    socket.create_server(("127.0.0.1", port)).close()
    with pytest.raises(crocket.BadUsageError, match="closed"):
        viewer.update()
    for address in {"host": ""}, {"port": 65536}:
        with pytest.raises(crocket.BadUsageError):
            crocket.view(arm, **address)
    assert capfd.readouterr() == ("", "")


def test_a_page_replaces_only_a_page(view, arm, tmp_path):
    viewer = view(arm, [UPRIGHT, FOLDED])
    for _ in range(2):
        viewer.save_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text().lower().startswith("<!doctype html>")
    assert not flags(viewer) and "/caption" not in nodes_of(viewer)
    (tmp_path / "mine.html").write_text("mine")
    with pytest.raises(crocket.BadInputError, match="stays"):
        viewer.save_html(tmp_path / "mine.html")
    assert sorted(os.listdir(tmp_path)) == ["mine.html", "page.html"]


def test_without_viser_only_the_viewer_fails(arm, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("crocket._viewer")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "viser", None)
    with pytest.raises(ImportError, match="pip install 'viser"):
        crocket.view(arm)


# ---- The command ----


def inputs_of(tmp_path, robot, contents, **shapes):
    path = tmp_path / "q.json"
    path.write_text(contents if isinstance(contents, str) else json.dumps(contents))
    return inputs_among(read_members([str(path)]), str(path), robot, shapes, Spacing(5, 0.1))


def test_a_file_may_hold_trajectories_or_edges(tmp_path, arm):
    steps = draw(2, 3, 6)
    with pytest.warns(crocket.CrocketWarning, match="not read: 'qd_traj'"):
        contents = {"q_traj": steps.reshape(2, -1).tolist(), "qd_traj": [], "scene": [[1], [0]]}
        found = inputs_of(tmp_path, arm, contents)
    assert_close(found["q"], steps)
    assert found["scene"].tolist() == [[1], [0]]

    robot = crocket.Robot(ROBOTS / "ur5.urdf", floating_base=True)
    ends = {"q_from": [0, 0, 0, 0, 0, 0, 2, *[0] * 6], "q_to": [4, 0, 0, 0, 0, -1, -1, *[8] * 6]}
    wanted = [
        [k, 0, 0, 0, 0, np.sin(k * np.pi / 16), np.cos(k * np.pi / 16), *[2 * k] * 6]
        for k in range(5)
    ]
    assert_close(inputs_of(tmp_path, robot, ends)["q"][0], wanted)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ('{"q": [[0', "line 1"),
        ("[" * 100000, "recursion"),
        ([], "expected an object"),
        ('{"q": [], "q": []}', "twice"),
        ({"tau": [0]}, "needs one of"),
        ({"q": []}, "no rows"),
        ({"q": [0] * 7}, "needs 6"),
        ({"q": [UPRIGHT, [0]]}, "differ in length"),
        ({"q": ["0"] * 6}, "not a list of rows"),
        ({"q": [UPRIGHT] * 2, "scene": [[0]] * 3}, "give as many"),
        ({"q": UPRIGHT, "scene": [0.5]}, "32-bit"),
        ({"q": UPRIGHT, "held": [0] * 11}, "only with --attach"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_refused(tmp_path, arm, contents, message):
    with pytest.raises(crocket.BadInputError, match=rf"q\.json: .*{message}"):
        inputs_of(tmp_path, arm, contents)


def test_a_motion_plays_in_real_time_with_its_scene_and_its_load(view, arm):
    stack = crocket.Scene.stack([[crocket.Plane(position=(0, 0, z))] for z in (0, -1)])
    held = np.array([[[1, 0.02, 0.02, size, 0, 0, 0.1, 1, 0, 0, 0]] for size in (0.02, 0.04)])
    given = {"scene": stack, "scene_index": np.arange(2), "attach": TOOL, "held": held}
    goals = np.add(UPRIGHT, [[0.2], [-0.1]])
    motions = arm.plan_motion(np.array(UPRIGHT), goals, **given)
    viewer, q = view(arm, motions), motions.sample(50).q
    shown, last = viewer._panel.motion, len(viewer) - 1
    assert_close(shown._inputs["q"], q)
    assert (viewer._panel.dt, len(shown.not_free())) == (0.02, 0)
    assert (shown.scene_index(last // 2), shown.scene_index(last // 2 + 1)) == (0, 1)
    assert_close(shown._input("held", last)[0], held[1])

    viewer.update(arm.plan_path(UPRIGHT, goals[0]))
    assert_close(viewer._panel.motion._inputs["q"], np.linspace(UPRIGHT, goals[0], 64))
    assert not viewer._panel.motion.carried(0)
    with pytest.warns(crocket.CrocketWarning, match="not solved: at the goal"):
        viewer.update(arm.plan_path(UPRIGHT, FOLDED))


def test_a_joint_trajectory_plays_by_its_names_and_times(tmp_path, arm):
    motion = arm.plan_motion(np.array(UPRIGHT), np.add(UPRIGHT, 0.2))
    message = motion.joint_trajectory()
    backward = crocket.Robot(UR5[0], joint_order=arm.joint_names[::-1])
    assert_close(inputs_of(tmp_path, backward, message)["q"][0, :, ::-1], motion.sample(10).q, 1e-8)

    ends = [{"positions": [k] * 6, "time_from_start": {"secs": k, "nsecs": 0}} for k in (0, 1)]
    plain = inputs_of(tmp_path, arm, {**message, "points": ends})
    assert_close(plain["q"][0], np.linspace([0] * 6, [1] * 6, 11))
    for change, fault in [
        ({"points": []}, "one or more"),
        ({"points": ends[::-1]}, "must rise"),
        ({"points": [{"positions": [0] * 6}]}, "time_from_start"),
        ({"points": [{**ends[0], "positions": [0]}]}, r"points\[0\].positions"),
        ({"points": [{**ends[0], "time_from_start": {"sec": 2**31, "nanosec": 0}}]}, "greater dt"),
        ({"joint_names": ["a", *arm.joint_names[1:]]}, "shoulder_pan_joint"),
    ]:
        with pytest.raises(crocket.BadInputError, match=fault):
            inputs_of(tmp_path, arm, message | change)


def test_the_command_plays_what_plan_writes(tmp_path):
    (load := tmp_path / "load.json").write_text('{"attached": [0, 0, 0.1, 0.02]}')
    words = *UR5, "--attach", TOOL, "--input", load
    ends = "--from", "0,-1.5,0.5,-1,1.5,0", "--to", "0.1,-1.5,0.5,-1,1.5,0"
    command("crocket", "plan", *words, *ends, "-o", tmp_path / "motion.json")
    process = start(*words, "--input", tmp_path / "motion.json", "--html", tmp_path / "page.html")
    assert (process.communicate()[1], process.returncode) == ("", 0)
    assert (tmp_path / "page.html").stat().st_size


def start(*words, python=sys.executable):
    return subprocess.Popen(
        ["env", "--default-signal=INT", NATIVE / "crocket", "view", *words],
        env={**os.environ, "CROCKET_PYTHON": str(python)},
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_the_command_hands_over_the_whole_cell(tmp_path, monkeypatch, arm):
    from crocket import _view_command

    (echo := tmp_path / "echo").write_text('#!/bin/sh\nprintf %s "$3" >&2\n')
    echo.chmod(0o755)
    SCENE.save(tmp_path / "scene.json")
    held = [1, 0.1, 0.1, 0.1, 0, 0, 0.2, 1, 0, 0, 0]
    contents = {"q": draw(3, 18).tolist(), "held": held, "may_touch": [2]}
    (tmp_path / "q.json").write_text(json.dumps(contents))
    words = f"""--floating-base --base xyz=0,0,1,rpy=0,1,0 --lock elbow_joint=1 --joint-order file
        --mount {UR5[0]}:on=world,xyz=3,0,0,quaternion=0,0,0,1,prefix=b_,srdf={UR5[2]}
        --tool tcp:on=b_tool0,rotation=0,1,0,-1,0,0,0,0,1 --limit b_elbow_joint:lower=-1,velocity=1
        --scene {tmp_path}/scene.json --input {tmp_path}/q.json --attach tcp --held 1 --touch base
        --port 0"""
    request = start(*UR5, *words.split(), python=echo).communicate()[1]
    shown = []
    monkeypatch.setattr(crocket.Viewer, "wait", lambda viewer: shown.append(viewer._panel.motion))
    assert _view_command.main(request) == 0

    turned = crocket.Pose((3, 0, 0), quaternion=(0, 0, 0, 1))
    robot = crocket.Robot(
        UR5[0],
        srdf=UR5[2],
        floating_base=True,
        base=crocket.Pose((0, 0, 1), rpy=(0, 1, 0)),
        lock={"elbow_joint": 1},
        joint_order="file",
        mounts=[crocket.Mount(UR5[0], "world", turned, prefix="b_", srdf=UR5[2])],
        tools=[crocket.Tool("tcp", "b_tool0", [0, 0, 0, 0, 1, 0, -1, 0, 0, 0, 0, 1])],
        limits={"b_elbow_joint": (-1, None)},
        velocity_limits={"b_elbow_joint": 1},
    )
    assert shown[0].robot._model.key == robot._model.key
    options = {"attach": "tcp", "held": [held], "touch": "base", "may_touch": 2}
    wanted = robot.collision_distance(draw(3, 18), scene=SCENE, **options)
    found = [[each.distance for each in shown[0].nearest(index)] for index in range(3)]
    assert_close(np.array(found).T, wanted)


def test_the_command_serves_until_interrupted():
    with start(*UR5, "--input", "-", "--port", "0") as process:
        try:
            process.stdin.write(json.dumps({"q": UPRIGHT}))
            process.stdin.close()
            assert process.stderr.readline().startswith("Open http://127.0.0.1:")
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_the_command_says_what_it_lacks(tmp_path):
    (bare := tmp_path / "bare").write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n')
    bare.chmod(0o755)
    for python in bare, tmp_path / "absent":
        process = start(*UR5, python=python)
        assert "pip install '.[viewer]'" in process.communicate()[1] and process.returncode == 1


JOINTED = """<mujoco><worldbody>
  <geom type="plane" size="1 2 1" pos="0 0 -1"/>
  <body pos="0 0 1" euler="10 20 30"><freejoint/><geom size="0.1" pos="0.1 0 0"/>
    <body pos="0.3 0 0" euler="0 40 0">
      <joint pos="0 0.1 0" axis="1 1 0" ref="20"/><joint type="slide" ref="0.1"/>
      <geom type="box" size="0.1 0.2 0.3" pos="0 0.2 0"/><site name="tip"/>
      <body pos="0 0 0.2"><joint type="ball" pos="0.1 0 0"/><geom size="0.1" pos="0 0.3 0"/></body>
    </body>
  </body>
</worldbody></mujoco>"""


def test_simulated_states_are_drawn_where_mujoco_has_them(view):
    mujoco = pytest.importorskip("mujoco")
    model, qpos = mujoco.MjModel.from_xml_string(JOINTED), draw(2, 13)
    data, viewer = mujoco.MjData(model), view(crocket.Robot.from_xml(JOINTED))
    for index, data.qpos in enumerate([model.qpos0, *qpos], -1):
        if index >= 0:
            viewer.update(qpos=qpos)
            viewer.index = index
        mujoco.mj_kinematics(model, data)
        floor, *shapes = drawn(viewer, "/robot")[:4]  # the collision spheres follow
        assert_close(floor.vertices.max(0), [1, 2, -1], 1e-6)
        assert_close(np.array([shape.middle for shape in shapes]), data.geom_xpos[1:], 1e-3)
    assert "not checked" in viewer.report
    viewer.update(qpos=np.full(13, np.nan))
    assert not drawn(viewer, "/robot")
    for mistake, words in [({"q": 0, "qpos": qpos}, "not both"), ({"touch": "a"}, "no touch")]:
        with pytest.raises(TypeError, match=words):
            viewer.update(**mistake)


@pytest.mark.filterwarnings("ignore::crocket.CrocketWarning")  # of what is not checked
@pytest.mark.parametrize("name", ["quadruped.xml", "quadruped_spheres.urdf"])
def test_qpos_and_q_show_the_same(view, name):
    robot = crocket.Robot(ROBOTS / name, floating_base=name.endswith(".urdf"))
    members = {"qpos_traj": [draw(2 * 19).tolist()]}
    qpos = inputs_among(members, "a file", robot, {}, Spacing(2, 0.1))["qpos"]
    viewer = view(robot, qpos=qpos, scene=crocket.Scene([crocket.Sphere(1, position=(9, 0, 0))]))
    by_qpos = [shape.middle for shape in drawn(viewer, "/robot")]
    viewer.update(qpos[..., [0, 1, 2, 4, 5, 6, 3, *range(7, 19)]], no_self_collision=True)
    assert len(viewer) == 2 and len(by_qpos) > 16 and "free" in viewer.report
    assert_close(np.array([shape.middle for shape in drawn(viewer, "/robot")]), by_qpos, 1e-6)
