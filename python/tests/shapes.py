"""Sample meshes, and distances to them by brute force."""

import numpy as np

from common import draw


def brick(half=(0.1, 0.15, 0.2)):
    corners = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) * half
    quads = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return corners.astype("f4"), np.array(
        [t for a, b, c, d in quads for t in [(a, b, c), (a, c, d)]]
    )


def ring(around=12, across=6, radius=0.2, thickness=0.08):
    i, j = np.divmod(np.arange(around * across), across)
    u, v = 2 * np.pi * i / around, 2 * np.pi * j / across
    reach = radius + thickness * np.cos(v)
    vertices = np.stack([reach * np.cos(u), reach * np.sin(u), thickness * np.sin(v)], -1)
    a, b, c, d = ((i + di) % around * across + (j + dj) % across for di, dj in _SQUARE)
    return vertices.astype("f4"), np.concatenate([np.stack([a, b, c], -1), np.stack([a, c, d], -1)])


_SQUARE = (0, 0), (1, 0), (1, 1), (0, 1)


def cloud(count=50, seed=0):
    return (0.3 * draw(count, 3, seed=seed)).astype("f4")


def write_obj(path, vertices, faces):
    lines = [f"v {x!r} {y!r} {z!r}" for x, y, z in vertices.tolist()]
    path.write_text("\n".join(lines + [f"f {a} {b} {c}" for a, b, c in faces + 1]) + "\n")
    return path


def placed(points, position=(0, 0, 0), quaternion=(1, 0, 0, 0)):
    w, *axis = np.divide(quaternion, np.linalg.norm(quaternion))
    twice = 2 * np.cross(axis, points)
    return points + w * twice + np.cross(axis, twice) + position


def dot(a, b):
    return (a * b).sum(-1)


def to_surface(points, corners):
    """From points (..., 3) to the nearest of the triangles (n, 3, 3)."""
    edges, offsets = np.roll(corners, -1, 1) - corners, points[..., None, None, :] - corners
    along = np.clip(dot(offsets, edges) / np.maximum(dot(edges, edges), 1e-300), 0, 1)
    to_edges = np.linalg.norm(offsets - along[..., None] * edges, axis=-1).min(-1)
    normals = np.cross(edges[:, 0], edges[:, 1])
    is_over = (dot(np.cross(edges, offsets), normals[:, None]) > 0).all(-1)
    heights = abs(dot(offsets[..., 0, :], normals))
    heights /= np.maximum(np.linalg.norm(normals, axis=-1), 1e-300)
    return np.where(is_over, heights, to_edges).min(-1)


def is_inside(points, corners):
    """By the sum of the solid angles, for a closed mesh."""
    a, b, c = np.moveaxis(corners - points[..., None, None, :], -2, 0)
    la, lb, lc = (np.linalg.norm(side, axis=-1) for side in (a, b, c))
    below = la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb
    return abs(np.arctan2(dot(a, np.cross(b, c)), below).sum(-1)) > np.pi


def to_solid(points, corners):
    return np.where(is_inside(points, corners), -1, 1) * to_surface(points, corners)


def to_cloud(points, others):
    return np.linalg.norm(points[..., None, :] - others, axis=-1).min(-1)
