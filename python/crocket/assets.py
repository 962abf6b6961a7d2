"""The obstacles that are built before they are used: meshes, clouds and grids."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from crocket._bindings.assets import Asset, Recipe, asset_from_arrays, asset_from_file, new_grid
from crocket._bindings.library import lib
from crocket._constants import constant, constants, host_array
from crocket.obstacles import Obstacle
from crocket.results import Array, Vector

StrPath: TypeAlias = str | os.PathLike[str]
Rows: TypeAlias = Array | Sequence[Any]

_NO_FACES = np.empty((0, 3), np.uint32)


@dataclass(frozen=True, eq=False, repr=False)
class AssetObstacle(Obstacle):
    """`dataclasses.replace` hands the asset on, and it serves unless the shape has changed."""

    _asset: Asset = field(default=None, kw_only=True)  # type: ignore[assignment]

    @property
    def rows(self) -> int:
        """That it takes in a scene's table, however many obstacles share it."""
        return self._asset.rows

    def _adopt(self, asset: Asset) -> None:
        """The fields that describe the shape become the asset's own."""
        known = {
            "_asset": asset,
            "file": asset.file,
            "vertices": asset.vertices,
            "points": asset.vertices,
            "faces": asset.faces,
            "scale": asset.recipe.scale,
            "voxel": asset.recipe.voxel or None,
            "half_extents": asset.half_extents,
        }
        vars(self).update({f.name: known[f.name] for f in fields(self) if f.name in known})

    def _contents(self) -> Hashable:
        return self._asset.identity

    def __getstate__(self) -> dict[str, Any]:
        kept = ("_asset", "radius", *Obstacle.__dataclass_fields__)
        return {name: value for name, value in vars(self).items() if name in kept}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._adopt(self._asset)

    def __repr__(self) -> str:
        parts = []
        for each in sorted(fields(self), key=lambda f: f.name in Obstacle.__dataclass_fields__):
            value = getattr(self, each.name)
            if each.name in ("vertices", "faces", "points"):
                parts.append(f"<{len(value)} {each.name}>")
            elif each.name != "_asset" and repr(value) != repr(each.default):
                parts.append(f"{each.name}={value!r}")
        return f"{type(self).__name__}({', '.join(parts)})"


@dataclass(frozen=True, eq=False, repr=False)
class Mesh(AssetObstacle):
    """`Mesh(file)` or `Mesh(vertices, faces)`. It is solid if it is closed.

    Making one builds it. To move it and build nothing, use `dataclasses.replace`.
    """

    vertices: Any = None
    """(n, 3), before the scale; or the file. It becomes a read-only array of float32."""
    faces: Any = None
    """(m, 3) indices of vertices. It becomes a read-only array of uint32."""
    _: KW_ONLY
    file: StrPath | None = None
    """In any format that assimp reads, such as STL, OBJ or PLY."""
    scale: Vector | float = (1.0, 1.0, 1.0)
    """One number or three, which may be negative. It applies before the pose."""
    voxel: float | None = None
    """In metres, for quick lower bounds from a grid in place of exact distances."""

    def __post_init__(self) -> None:
        recipe = Recipe(lib.CROCKET_MESH, _scale(self.scale), _voxel(self.voxel))
        self._adopt(_asset_for(recipe, self._asset, self.file, self.vertices, self.faces))

    @property
    def solid_face_count(self) -> int:
        """How many faces bound a solid. The others are an open surface, which has no inside."""
        return int(self._asset.info.solid_face_count)


@dataclass(frozen=True, eq=False, repr=False)
class Points(AssetObstacle):
    """A cloud: `Points(file, radius)` for a .npy or PLY file, or `Points(array, radius)`.

    Making one builds it. To move it and build nothing, use `dataclasses.replace`.
    """

    points: Any = None
    """(..., 3); or the file. It becomes a read-only array of float32, less the rows with a NaN."""
    radius: float = 0.0
    """Of each point."""
    _: KW_ONLY
    file: StrPath | None = None
    """A .npy or PLY file."""
    voxel: float | None = None
    """As for a Mesh."""

    def __post_init__(self) -> None:
        recipe = Recipe(lib.CROCKET_POINTS, voxel=_voxel(self.voxel))
        self._adopt(_asset_for(recipe, self._asset, self.file, self.points, None))


@dataclass(frozen=True, eq=False, repr=False)
class Grid(AssetObstacle):
    """A box of cubes that cameras fill. Until then, all of it is occupied.

    Each is a grid of its own, but `dataclasses.replace` gives the same grid at another pose.
    """

    half_extents: Vector
    """Half its size along x, y and z."""
    voxel: float
    """The side of a cube, in metres."""

    def __post_init__(self) -> None:
        size = constants(self.half_extents, 3, "a grid's half_extents")
        voxel, old = constant(self.voxel, "a grid's voxel"), self._asset
        is_same = old is not None and (old.half_extents, old.recipe.voxel) == (size, voxel)
        self._adopt(old if is_same else new_grid(size, voxel))


def _scale(given: Any) -> tuple[float, ...]:
    is_one = isinstance(given, Real) or getattr(given, "shape", None) == ()
    scale = constants([given] * 3 if is_one else given, 3, "a mesh's scale")
    if not any(scale):
        raise ValueError("a mesh's scale is zero")
    return scale


def _voxel(given: float | None) -> float:
    """The library takes 0 for none."""
    if given is not None and not constant(given, "an obstacle's voxel") > 0:
        raise ValueError(f"voxel is a positive length, or None for exact distances, not {given}")
    return float(given or 0)


def _asset_for(recipe: Recipe, old: Asset | None, file: Any, vertices: Any, faces: Any) -> Asset:
    """With an `old` one, what still has its values was not given anew."""
    is_mesh = recipe.geometry == lib.CROCKET_MESH
    is_named = isinstance(vertices, str | bytes | os.PathLike)
    if old is not None:
        has_old_faces = not is_mesh or faces is old.faces
        has_old_arrays, has_old_file = vertices is old.vertices and has_old_faces, file is old.file
        if has_old_arrays and (has_old_file or file is None):
            return old if recipe == old.recipe else asset_from_arrays(recipe, vertices, old.faces)
        file = None if has_old_file else file
        vertices = None if has_old_arrays else vertices
        faces = None if has_old_faces and (is_named or has_old_arrays) else faces
    if is_named and file is None:
        file, vertices = vertices, None
    if file is not None and vertices is None and faces is None:
        return asset_from_file(recipe, os.fsdecode(file))
    if file is not None or vertices is None or (is_mesh and faces is None):
        raise TypeError(
            "a Mesh takes either a file, or vertices and faces"
            if is_mesh
            else "Points takes either a file or an array"
        )
    if is_mesh:
        return asset_from_arrays(recipe, _coordinates(vertices, is_mesh), _indices(faces))
    return asset_from_arrays(recipe, _coordinates(vertices, is_mesh), _NO_FACES)


def _coordinates(given: Rows, is_mesh: bool) -> NDArray[np.float32]:
    what = "a mesh's array of vertices" if is_mesh else "a cloud's array"
    array = host_array(given, what)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{what} must hold real numbers, not {array.dtype}")
    if array.shape[-1:] != (3,) or (is_mesh and array.ndim != 2):
        wanted = "(n, 3)" if is_mesh else "(..., 3)"
        raise ValueError(f"{what} has the shape {array.shape}, and needs {wanted}")
    try:
        with np.errstate(over="raise"):
            return np.require(array.reshape(-1, 3), np.float32, ["CONTIGUOUS", "ALIGNED"])
    except FloatingPointError:
        raise ValueError(f"{what} does not fit in float32") from None


def _indices(given: Rows) -> NDArray[np.uint32]:
    array = host_array(given, "a mesh's array of faces")
    if array.ndim != 2 or array.shape[1] != 3:
        raise ValueError(f"a mesh's faces have the shape {array.shape}, and need (m, 3)")
    if array.dtype.kind not in "iu":
        raise TypeError(f"a mesh's faces must be integers, not {array.dtype}")
    for index in (int(array.min(initial=0)), int(array.max(initial=0))):
        if not 0 <= index < 2**32:
            raise ValueError(f"a mesh's faces name the vertex {index}")
    return np.require(array, np.uint32, ["CONTIGUOUS", "ALIGNED"])
