"""Shapes as nodes of viser's scene. All pieces of one surface are a single instanced node, so
thousands of spheres or boxes cost a few draw calls, and a mesh is sent once."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
import viser

from crocket._viewer.geometry import Cloud, Piece, Shape, Surface
from crocket._viewer.palette import Paint

# A point without a radius is drawn with this one, in metres.
SMALLEST_POINT = 0.003


class Layer:
    """Shapes in one frame, which is the node `parent`. Nodes have numbers and never a user's name,
    in which a slash would start a child."""

    _serials = count()

    def __init__(self, scene: viser.SceneApi, parent: str, shapes: Sequence[Shape] = ()) -> None:
        self.shapes = shapes
        self._scene, self._parent = scene, parent
        self._nodes: dict[Hashable, Any] = {}
        self._in_use: set[Hashable] = set()
        self._drawn: Sequence[Shape] = ()
        self._marks: Mapping[int, Paint] = {}
        self._is_visible = True

    def draw(self, marks: Mapping[int, Paint]) -> None:
        """Draws `shapes`, with other paint on those of these numbers. Nodes that it no longer needs
        are only hidden, since the slider may bring them back."""
        if self.shapes is self._drawn and marks == self._marks:
            return
        batches = defaultdict(list)
        for number, shape in enumerate(self.shapes):
            paint = marks.get(number, shape.paint)
            for piece in filter(_is_drawable, shape.pieces):
                variant = number if isinstance(piece.geometry, Cloud) else paint.opacity < 1
                batches[piece.geometry, variant].append((piece, paint))
        for key, batch in batches.items():
            self._put(key, key[0], _fields(batch))
        self._drawn, self._marks, self._in_use = self.shapes, marks, set(batches)
        self.show(self._is_visible)

    def show(self, is_visible: bool) -> None:
        self._is_visible = is_visible
        for key, node in self._nodes.items():
            node.visible = is_visible and key in self._in_use

    def drop_unused(self) -> None:
        for key in self._nodes.keys() - self._in_use:
            self._nodes.pop(key).remove()

    def _put(self, key: Hashable, geometry: Surface | Cloud, fields: dict[str, Any]) -> None:
        """viser sends only the fields that change."""
        if key not in self._nodes:
            self._nodes[key] = self._add(geometry, fields)
            return
        for name, value in fields.items():
            setattr(self._nodes[key], name, value)

    def _add(self, geometry: Surface | Cloud, fields: dict[str, Any]) -> Any:
        path = f"{self._parent}/{next(self._serials)}"
        if isinstance(geometry, Cloud):
            size = max(geometry.radius, SMALLEST_POINT)  # viser draws a point twice its size across
            return self._scene.add_point_cloud(
                path,
                geometry.points,
                point_size=size,
                point_shape="circle",
                precision="float32",
                **fields,
            )
        return self._scene.add_batched_meshes_simple(
            path,
            geometry.vertices,
            geometry.faces,
            lod="off",
            flat_shading=not geometry.is_smooth,
            side="front" if geometry.faces_outwards else "double",
            cast_shadow=False,
            receive_shadow=False,
            **fields,
        )


def _is_drawable(piece: Piece) -> bool:
    """A grid may have nothing in it."""
    return isinstance(piece.geometry, Cloud) or len(piece.geometry.faces) > 0


def _fields(batch: list[tuple[Piece, Paint]]) -> dict[str, Any]:
    geometries, positions, quaternions, scales = zip(*(piece for piece, _ in batch), strict=True)
    colors, opacities = map(np.array, zip(*(paint for _, paint in batch), strict=True))
    if isinstance(geometries[0], Cloud):
        return {"position": positions[0], "wxyz": quaternions[0], "colors": np.uint8(colors[0])}
    return {
        "batched_positions": np.array(positions, np.float32),
        "batched_wxyzs": np.array(quaternions, np.float32),
        "batched_scales": np.array(scales, np.float32),
        "batched_colors": np.round(255 * (colors / 255) ** 2.2).astype(np.uint8),  # are linear
        "batched_opacities": opacities.astype(np.float32) if opacities[0] < 1 else None,
    }
