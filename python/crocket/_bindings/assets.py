"""The library's assets. Each is built once, and shared by all that ask for the same."""

import os
import secrets
import weakref
from collections import deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crocket._bindings.library import encoded, ffi, is_interrupted, lib
from crocket._bindings.structs import new_options

# The newest files stay built, for a loop that names one in each call and keeps nothing.
FILES_KEPT = 4

# Other formats may refer to further files, whose changes would go unseen.
_SELF_CONTAINED = {".stl", ".obj", ".ply", ".off", ".3mf", ".dae", ".glb", ".npy"}

_CHUNK = 1 << 18

_by_key: "weakref.WeakValueDictionary[Hashable, Asset]" = weakref.WeakValueDictionary()
_by_handle: "weakref.WeakValueDictionary[Any, Asset]" = weakref.WeakValueDictionary()
_newest_files: "deque[Asset]" = deque(maxlen=FILES_KEPT)


class Recipe(NamedTuple):
    """How an asset is prepared."""

    geometry: int
    scale: tuple[float, ...] = (1.0, 1.0, 1.0)
    voxel: float = 0.0

    def options(self) -> Any:
        scale = self.scale if self.geometry == lib.CROCKET_MESH else None
        return new_options(
            "crocket_asset_options", scale=scale, voxel=self.voxel, is_interrupted=is_interrupted
        )


class Cover(NamedTuple):
    """Spheres that enclose a mesh."""

    spheres: NDArray[np.float64]
    """(n, 4): the centre and the radius of each."""
    bulge: float
    """No sphere reaches further than this outside the solid, in metres."""


class Asset:
    """One share of a crocket_asset. Its key says what it was made from, and its token is a name
    for it alone."""

    def __init__(self, share: Any, key: Hashable = None) -> None:
        self.handle = ffi.gc(share, lib.crocket_asset_release)
        self.info = info = lib.crocket_asset_describe(share)
        self.token = secrets.token_hex(16)
        self.key, self.rows = key or self.token, int(info.rows)
        self.recipe = Recipe(info.geometry, tuple(info.scale), info.voxel)
        self.file = os.fsdecode(ffi.string(info.file)) if info.file else None
        self.vertices = _view(self.handle, info.vertices, info.vertex_count, np.float32)
        self.faces = _view(self.handle, info.faces, info.face_count, np.uint32)
        self.half_extents: tuple[float, ...] = tuple(info.high)
        """Of a grid."""
        self._covers: dict[int, Cover] = {}
        _by_handle[share] = self
        _by_key[self.token] = self
        _by_key.setdefault(self.key, self)

    @cached_property
    def identity(self) -> Hashable:
        """Equal for the same shape, wherever it came from and however its vertices are numbered."""
        if self.recipe.geometry == lib.CROCKET_GRID:
            return self.recipe, self.half_extents
        contents = sha256(b"" if len(self.faces) else self.vertices.data)
        for first in range(0, len(self.faces), _CHUNK):
            contents.update(self.vertices[self.faces[first : first + _CHUNK]].data)
        return self.recipe, contents.digest()

    def cover(self, most: int) -> Cover:
        """In its own frame. Each is computed once, and must not be changed."""
        if most not in self._covers:
            spheres, made = np.empty((most, 4)), ffi.new("crocket_cover *")
            size = ffi.sizeof("crocket_cover_options")
            options = ffi.new("crocket_cover_options *", [size, is_interrupted])
            rows = ffi.from_buffer("double[]", spheres)
            lib.crocket_spheres_cover(self.handle, most, options, rows, made)
            self._covers.setdefault(most, Cover(spheres[: made.count], made.bulge))
        return self._covers[most]

    def __deepcopy__(self, _: object) -> "Asset":
        return self

    def __reduce__(self) -> tuple[object, ...]:
        kind = _KINDS[self.recipe.geometry]
        contents = (self.half_extents,) if kind == "grid" else (self.vertices, self.faces)
        return _restored, (self.key, kind, self.recipe.scale, self.recipe.voxel, *contents)


_KINDS = {lib.CROCKET_MESH: "mesh", lib.CROCKET_POINTS: "points", lib.CROCKET_GRID: "grid"}


def _view(owner: Any, pointer: Any, count: int, dtype: type[np.generic]) -> NDArray[Any]:
    """Rows of three, which cannot be changed, and which keep their owner alive."""
    held = ffi.gc(pointer, lambda _: owner)
    memory = memoryview(ffi.buffer(held, 12 * count) if count else b"").toreadonly()
    return np.frombuffer(memory, dtype).reshape(count, 3)


def _made(key: Hashable, constructor: Callable[..., None], *arguments: Any) -> Asset:
    made = ffi.new("crocket_asset **")
    try:
        constructor(*arguments, made)
    except BaseException:  # also a warning that is an error, which leaves the asset made
        lib.crocket_asset_release(made[0])
        raise
    asset = Asset(made[0], key)
    return _by_key.get(asset.key, asset)  # another thread may have been first


def asset_with_token(token: str) -> Asset:
    return _by_key[token]


def asset_at(handle: Any) -> Asset:
    """From a pointer that something else owns."""
    return _by_handle.get(handle) or Asset(lib.crocket_asset_retain(handle))


def _file_key(recipe: Recipe, path: str) -> Hashable:
    """By its bytes, since its time and size can miss a change. None if it cannot be known."""
    file, contents = Path(path), sha256()
    with suppress(OSError):  # the library will say what is wrong
        is_plain = file.is_file() and file.stat().st_size <= lib.CROCKET_MAX_ASSET_BYTES
        if is_plain and file.suffix.lower() in _SELF_CONTAINED:
            with file.open("rb") as opened:
                while chunk := opened.read(_CHUNK):
                    contents.update(chunk)
            return *recipe, os.path.abspath(path), contents.digest()
    return None


def asset_from_file(recipe: Recipe, path: str) -> Asset:
    name, key = encoded(path), _file_key(recipe, path)
    if (asset := _by_key.get(key)) is None:
        is_mesh = recipe.geometry == lib.CROCKET_MESH
        load = lib.crocket_asset_load_mesh if is_mesh else lib.crocket_asset_load_points
        asset = _made(None, load, name, recipe.options())
        if key is None or key != _file_key(recipe, path):  # it changed while it was read
            return asset
        asset.key = key
        asset = _by_key.setdefault(key, asset)
    if asset not in tuple(_newest_files):
        _newest_files.append(asset)
    return asset


def asset_from_arrays(
    recipe: Recipe, vertices: NDArray[np.float32], faces: NDArray[np.uint32]
) -> Asset:
    """Both are contiguous rows of three. A cloud has no faces."""
    key = *recipe, sha256(vertices.data).digest(), sha256(faces.data).digest()
    if asset := _by_key.get(key):
        return asset
    points = ffi.from_buffer("float[]", vertices), len(vertices)
    if recipe.geometry == lib.CROCKET_POINTS:
        return _made(key, lib.crocket_asset_from_points, *points, recipe.options())
    corners = ffi.from_buffer("uint32_t[]", faces), len(faces)
    return _made(key, lib.crocket_asset_from_mesh, *points, *corners, recipe.options())


def new_grid(half_extents: tuple[float, ...], voxel: float, key: Hashable = None) -> Asset:
    return _made(key, lib.crocket_asset_create_grid, half_extents, voxel)


def _restored(
    key: Hashable, kind: str, scale: tuple[float, ...], voxel: float, *contents: Any
) -> Asset:
    """Pickles name this function. It reads no file."""
    if asset := _by_key.get(key):
        return asset
    if kind == "grid":
        return new_grid(contents[0], voxel, key)
    geometry = lib.CROCKET_MESH if kind == "mesh" else lib.CROCKET_POINTS
    return asset_from_arrays(Recipe(geometry, scale, voxel), *contents)
