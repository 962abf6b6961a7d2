"""A held mesh, and the spheres that cover it."""

import json
from dataclasses import replace

import numpy as np
import pytest

import crocket
from common import TOOL, assert_close, command, draw
from crocket._bindings.library import lib
from shapes import brick, cloud, is_inside, placed, ring, to_cloud, to_solid, write_obj

Q = 2 * draw(8, 6)
POSE = {"position": (0.02, 0, 0.15), "quaternion": (1, 2, 0, -1)}
FLOOR = crocket.Scene([crocket.Plane(position=(0, 0, -1))])


def small_ring():
    return crocket.Mesh(*ring(), scale=0.3, **POSE)


def damaged(kind, vertices, faces, rng):
    """The vertices, and the faces."""
    is_chosen = rng.random(len(faces)) < 0.3
    return {
        "whole": (vertices, faces),
        "inside-out": (vertices, faces[:, ::-1]),
        "mixed": (vertices, np.where(is_chosen[:, None], faces[:, ::-1], faces)),
        "doubled": (vertices, np.concatenate([faces, faces, faces[is_chosen, ::-1]])),
        "degenerate": (vertices, np.concatenate([faces, faces[:, [0, 0, 1]], faces[:, [2, 2, 2]]])),
        "open": (vertices, faces[1:]),
        "rags": (vertices, faces[is_chosen | (np.arange(len(faces)) == 0)]),
        "flat": (vertices * np.float32([1, 1, 0]), faces),
        "line": (vertices * np.float32([1, 0, 0]), faces),
        "point": (vertices * 0 + 0.1, faces),
    }[kind]


KINDS = "whole inside-out mixed doubled degenerate open rags flat line point"


@pytest.mark.filterwarnings("ignore:.*is not closed:crocket.CrocketWarning")
@pytest.mark.parametrize("kind", KINDS.split())
def test_no_point_of_the_solid_is_outside_the_cover(kind):
    rng = np.random.default_rng(list(kind.encode()))
    for whole, most in [(brick(), 1), (ring(8, 5), 5), (brick(), 24), (ring(8, 5), 40)]:
        scale = rng.uniform(0.2, 1, 3) * rng.choice([-1, 1], 3)
        vertices, faces = damaged(kind, *whole, rng)
        spheres, bulge = crocket.cover_mesh(
            crocket.Mesh(vertices, faces, scale=scale, **POSE), most
        )
        assert 1 <= len(spheres) <= most
        world = placed(vertices * scale, **POSE)
        weights = np.concatenate([np.eye(3), rng.dirichlet([0.5] * 3, 30)])
        points = [(weights @ world[faces]).reshape(-1, 3)]
        if kind in KINDS.split()[:6]:  # the lid of a missing triangle is that triangle
            solid, tried = world[whole[1]], rng.uniform(world.min(0), world.max(0), (1500, 3))
            points.append(tried[is_inside(tried, solid)])
            assert len(points[-1]) > 20
            assert (to_solid(spheres[:, :3], solid) + spheres[:, 3] <= bulge + 1e-9).all()
        offsets = np.concatenate(points)[:, None] - spheres[:, :3]
        assert ((np.linalg.norm(offsets, axis=-1) - spheres[:, 3]).min(-1) < 0).all()


def test_more_spheres_bulge_less():
    bulges = [crocket.cover_mesh(small_ring(), most).bulge for most in (1, 8, 64)]
    assert bulges[0] > 2 * bulges[1] > 4 * bulges[2] > 0


def in_the_world(robot, points):
    position, rotation = crocket.split_pose(robot.frame_poses(Q, frame=TOOL))
    return np.einsum("nij,mj->nmi", rotation, points) + position[:, None]


def test_a_held_mesh_is_never_further_than_it_is(home, arm):
    mesh = replace(small_ring(), position=(0, 0, 0.6))
    center = in_the_world(arm, np.array([[0, 0.1, 0.7]]))[0].astype("f4")
    corners = in_the_world(arm, placed(0.3 * mesh.vertices, mesh.position, mesh.quaternion))
    to_point = [to_solid(center, own[mesh.faces])[0] for own in corners]
    to_robot = to_cloud(arm.sphere_centers(Q), center) - arm.sphere_radii
    wanted = np.minimum(to_point, to_robot.min(-1))
    assert (wanted == to_point).any()
    scene = crocket.Scene([crocket.Points(center)])
    found = arm.collision_distance(home.put(Q), scene=scene, attach=TOOL, held=mesh).env_distance
    assert (home.get(found) <= wanted + 1e-6).all()
    assert (home.get(found) >= wanted - crocket.cover_mesh(mesh).bulge - 1e-6).all()


def test_meshes_and_shapes_mix_on_any_frames(arm):
    mesh, other = small_ring(), crocket.Mesh(*brick(), scale=0.2, position=(0, 0.4, 0))
    box, frames = crocket.Box((0.05, 0.02, 0.3), position=(0.3, 0, 0)), [TOOL, "forearm_link"]

    def distance(attach, **keywords):
        return arm.collision_distance(Q, scene=FLOOR, attach=attach, **keywords).env_distance

    halves = np.concatenate([crocket.cover_mesh(each, 32).spheres for each in (mesh, other)])
    apart = distance(TOOL, attached=halves), distance(TOOL, held=box)
    assert_close(distance(TOOL, held=[mesh, box, other]), np.minimum(*apart))
    apart = distance(TOOL, held=mesh), distance(frames[1], held=box)
    assert_close(distance(frames, held=[mesh, box]), np.minimum(*apart))


def test_the_cover_is_computed_once(arm, monkeypatch):
    mesh, calls, cover = crocket.Mesh(*brick((0.01, 0.02, 0.03))), [], lib.crocket_spheres_cover
    monkeypatch.setattr(lib, "crocket_spheres_cover", lambda *a: calls.append(1) or cover(*a))
    crocket.cover_mesh(mesh).spheres[:] = 0
    for height in range(3):
        arm.collision_check(Q, attach=TOOL, held=replace(mesh, position=(0, 0, height)))
    assert len(calls) == 1
    assert crocket.cover_mesh(mesh).spheres.any()


def test_torch_compiles_a_held_mesh(arm):
    torch, first = pytest.importorskip("torch"), replace(small_ring(), position=(0, 0, 1))

    def distance(q, mesh):
        return arm.collision_distance(q, scene=FLOOR, attach=TOOL, held=mesh).env_distance

    compiled = torch.compile(distance, fullgraph=True, backend="aot_eager")
    for mesh in (first, replace(first, scale=0.2), replace(first, position=(0.5, 0, 1))):
        assert_close(compiled(torch.tensor(Q), mesh).numpy(), distance(Q, mesh))


def test_the_command_gives_the_same_cover(tmp_path):
    path = write_obj(tmp_path / "ring.obj", *ring())
    report = json.loads(command("crocket", "cover", path, "--scale", "1,-2,1", "--max-spheres", 9))
    spheres, bulge = crocket.cover_mesh(crocket.Mesh(path, scale=(1, -2, 1)), 9)
    assert_close(np.array(report["spheres"]), spheres, 1e-14)
    assert (report["count"], report["bulge"]) == (len(spheres), pytest.approx(bulge))


def test_what_cannot_be_held_is_refused(arm):
    mesh = small_ring()
    for keywords, error, message in [
        ({"held": crocket.Points(cloud())}, ValueError, "no cloud or grid"),
        ({"held": crocket.Grid((1, 1, 1), 1)}, ValueError, "no cloud or grid"),
        ({"held": replace(mesh, groups=[1])}, ValueError, "in no groups"),
        ({"held": replace(mesh, quaternion=(0, 0, 0, 0))}, ValueError, "quaternion"),
        ({"held": [mesh] * 65}, ValueError, "64 meshes"),
        ({"held": mesh, "attached": [[0, 0, 0, 1]]}, TypeError, "cover_mesh"),
    ]:
        with pytest.raises(error, match=message):
            arm.collision_check(Q, attach=TOOL, **keywords)
    with pytest.raises(crocket.BadUsageError, match="from 1 to 1024"):
        crocket.cover_mesh(mesh, 0)
    with pytest.raises(crocket.BadInputError, match="millimetres"):
        crocket.cover_mesh(replace(mesh, scale=10_000))
