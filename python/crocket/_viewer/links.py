"""The shapes of a robot's links: its visuals, and its spheres."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from viser.transforms import SE3, SO3

from crocket._bindings.library import decoded, encoded, ffi, lib, listed, warn
from crocket._bindings.model import Model, fields_of_files
from crocket._bindings.structs import new_array
from crocket._viewer import palette
from crocket._viewer.geometry import CUBE, Piece, Shape, Surface, unit_ball
from crocket._viewer.shapes import THINNEST, primitive
from crocket.robot import Robot

Folders = Sequence[str | os.PathLike[str]]

# Half the width of a plane that has no end, and half the thickness of any, in metres.
ENDLESS, SLAB = 20.0, 0.005


def _file_of(model: Model, urdf: bytes) -> str | os.PathLike[str]:
    """The file that still holds this text, and whose folder meshes start from; or ""."""
    for path in reversed(model.files):
        with suppress(OSError):
            if path.is_file() and path.stat().st_size == len(urdf) and path.read_bytes() == urdf:
                return path
    return ""


def _visuals(model: Model, urdf: bytes, package_paths: Folders) -> Iterator[Any]:
    """The crocket_visual_info of each, which lasts until the next."""
    kind, made = "crocket_visuals_options", ffi.new("crocket_visuals **")
    folders = {
        "package_paths": list(map(encoded, package_paths)),
        "package_path_count": len(package_paths),
    }
    files, path = {}, _file_of(model, urdf)
    if model.info.is_mjcf and urdf is model.urdf:  # with its includes as they were loaded
        files = fields_of_files(model.files_read())
        path = "" if isinstance(model.source, bytes) else model.source
    options = new_array(kind, [{"size": ffi.sizeof(kind), **folders, **files}])
    lib.crocket_visuals_load(encoded(path) or ffi.NULL, urdf, len(urdf), options, made)
    try:
        yield from listed(lib.crocket_visuals_shape, made[0])
    finally:
        lib.crocket_visuals_destroy(made[0])


def _pose(shape: Any) -> SE3:
    rotation = SO3.from_matrix(np.reshape(list(shape.rotation), (3, 3)).T)
    return SE3.from_rotation_and_translation(rotation, np.array(list(shape.position)))


def _pieces(visual: Any) -> list[Piece]:
    shape, pose = visual.shape, _pose(visual.shape)
    position, quaternion = pose.translation(), pose.rotation().wxyz
    if shape.geometry == lib.CROCKET_PLANE:  # a slab on its solid side
        scale = *(half or ENDLESS for half in shape.half_extents[0:2]), SLAB
        return [Piece(CUBE, pose @ np.array([0, 0, -SLAB]), quaternion, scale)]
    if shape.geometry != lib.CROCKET_MESH:
        return primitive(
            shape.geometry, shape.radius, list(shape.half_extents), position, quaternion
        )
    if not visual.triangle_count:
        return []
    corners = np.frombuffer(ffi.buffer(visual.corners, 36 * visual.triangle_count), "V12")
    vertices, faces = np.unique(corners, return_inverse=True)
    surface = Surface(vertices.view(np.float32).reshape(-1, 3), faces.reshape(-1, 3))
    return [Piece(surface, position, quaternion)]


def _lines(plane: Any) -> Shape:
    """One to each metre, so that a motion along an endless plane can be seen."""
    pose, places = _pose(plane), np.arange(-ENDLESS, ENDLESS + 1)
    along_y = [((place, 0, 0), (SLAB, ENDLESS, THINNEST)) for place in places]
    along_x = [((0, place, 0), (ENDLESS, SLAB, THINNEST)) for place in places]
    turn = pose.rotation().wxyz
    pieces = [Piece(CUBE, pose @ np.array(at), turn, scale) for at, scale in along_y + along_x]
    return Shape(pieces, palette.OBSTACLE)


def _shapes(visual: Any) -> list[Shape]:
    shape, paint = visual.shape, palette.LINK
    if visual.has_color:
        red, green, blue = (round(255 * channel) for channel in visual.color[0:3])
        paint = palette.Paint((red, green, blue), visual.color[3])
    is_endless = shape.geometry == lib.CROCKET_PLANE and not any(shape.half_extents[0:2])
    return [Shape(_pieces(visual), paint), *([_lines(shape)] if is_endless else [])]


def link_visuals(robot: Robot, package_paths: Folders) -> dict[int, list[Shape]]:
    """By the link's number. One warning tells of all that cannot be read."""
    model, numbers = robot._model, {name: n for n, name in enumerate(robot.link_names)}
    parts = [("", model.urdf), *((part.prefix, part.urdf) for part in model.options.cell.parts)]
    shapes: dict[int, list[Shape]] = defaultdict(list)
    problems = []
    for prefix, urdf in parts:
        for visual in _visuals(model, urdf, package_paths):
            if visual.shape.problem:
                problems.append(decoded(visual.shape.problem))
            else:
                shapes[numbers[prefix + decoded(visual.link)]] += _shapes(visual)
    if problems:
        warn(f"{len(problems)} of the robot's shapes cannot be shown; the first: {problems[0]}")
    return dict(shapes)


def link_spheres(robot: Robot, has_visuals: bool) -> dict[int, dict[int, Shape]]:
    """By the link's number, and then by the number of the <collision> element."""
    count = len(robot.sphere_radii)
    ball = unit_ball(24 if count <= 500 else 16 if count <= 1500 else 10)
    paint = palette.SPHERE_OVER_LINK if has_visuals else palette.SPHERE
    shapes: dict[int, dict[int, Shape]] = defaultdict(dict)
    for number, collider in enumerate(listed(lib.crocket_robot_collider, robot._model.handle)):
        if collider.geometry == lib.CROCKET_SPHERE:
            scale = (max(collider.radius, THINNEST),) * 3
            piece = Piece(ball, tuple(collider.position), scale=scale)
            shapes[collider.link][number] = Shape([piece], paint)
    return dict(shapes)
