"""Scenes, and their copies on each device."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Hashable, Iterable
from ctypes import byref, c_void_p
from itertools import count
from operator import index as as_integer
from typing import Any

import numpy as np

from crocket import _frameworks
from crocket import _structs as c
from crocket._library import encoded, lib, listed, warn
from crocket.obstacles import Obstacle, obstacle_from_c, obstacle_in_c
from crocket.results import ArrayT

_serials = count()
_by_key: weakref.WeakValueDictionary[str, Scene] = weakref.WeakValueDictionary()


class Scene:
    """Obstacles for the `scene` argument: one set, or a stack among which `scene_index` chooses.

    `capacity` leaves room for `set` to add more.
    """

    def __init__(self, obstacles: Iterable[Obstacle] = (), *, capacity: int = 0) -> None:
        self._create([list(obstacles)], capacity)

    @classmethod
    def stack(cls, scenes: Iterable[Iterable[Obstacle]], *, capacity: int = 0) -> Scene:
        """Several sets. Each has room for as many obstacles as the largest."""
        scene = cls.__new__(cls)
        scene._create([list(obstacles) for obstacles in scenes], capacity)
        return scene

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, capacity: int = 0) -> Scene:
        """Reads a JSON file of one scene or of several."""
        scene, handle = cls.__new__(cls), c_void_p()
        lib.crocket_scenes_load(encoded(path), _checked(capacity), byref(handle))
        scene._adopt(handle)
        scene._capacity = capacity
        return scene

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        if len(self) > 1:
            return f"<crocket.Scene, a stack of {len(self)}>"
        return f"<crocket.Scene of {len(self.obstacles())} obstacles>"

    def __reduce__(self) -> tuple[object, ...]:
        return _restacked, ([self.obstacles(i) for i in range(len(self))], self._capacity)

    def obstacles(self, index: int = 0) -> list[Obstacle]:
        with self._lock:
            described = listed(lib.crocket_scenes_obstacle, self._handle, self._position(index))
            return [obstacle_from_c(obstacle) for obstacle in described]

    def set(self, obstacles: Iterable[Obstacle], index: int = 0) -> None:
        """Replaces one set, without recompiling. The copies in NumPy, PyTorch and CuPy change in
        place, on the current stream, so CUDA graphs and compiled code see the new obstacles."""
        items = [obstacle_in_c(obstacle) for obstacle in obstacles]
        in_c = (c.Obstacle * len(items))(*items)
        with self._lock:
            lib.crocket_scenes_set(self._handle, self._position(index), in_c, len(items))
            for place, (framework, dtype, (table, *rest)) in self._copies.items():
                arrays = (framework.overwrite(table, self._table(dtype)), *rest)
                self._copies[place] = framework, dtype, arrays
        if self._is_staged:
            warn(
                "functions that JAX has compiled keep the obstacles that this Scene had then; "
                "pass scene.table(q) to them as an argument"
            )

    def table(self, like: ArrayT) -> ArrayT:
        """The kernels' own form, in the framework, precision and device of `like`. It can stand
        for the Scene, and so be an argument under jax.jit, or be changed by your own code.

        It is the Scene's own array, and not a copy. With a table, `scene_index` is 0 unless given.
        """
        table: ArrayT
        if _frameworks.is_compiling():
            from crocket._torch_compile import table_of

            table = table_of(self, like)
        else:
            framework, _ = _frameworks.choose([like])
            if not framework.owns(like) or _precision(like) not in ("float32", "float64"):
                raise TypeError("Scene.table needs an array of float32 or float64")
            table = self._arrays(framework, like)[0]
        return table

    def _create(self, scenes: list[list[Obstacle]], capacity: int) -> None:
        if not scenes:
            raise ValueError("a stack needs at least one scene")
        handle = c_void_p()
        self._capacity = max(_checked(capacity), max(map(len, scenes), default=0))
        lib.crocket_scenes_create(len(scenes), self._capacity, byref(handle))
        self._adopt(handle)
        for index, obstacles in enumerate(scenes):
            self.set(obstacles, index)

    def _adopt(self, handle: c_void_p) -> None:
        weakref.finalize(self, lib.crocket_scenes_destroy, handle).atexit = False
        self._handle, self._count = handle, int(lib.crocket_scenes_count(handle))
        self._lock = threading.Lock()
        self._copies: dict[Hashable, tuple[_frameworks.Framework, str, tuple[Any, ...]]] = {}
        self._is_staged = False
        self._key = str(next(_serials))
        _by_key[self._key] = self

    def _position(self, index: int) -> int:
        if not 0 <= as_integer(index) < len(self):
            raise IndexError(f"there is no scene {index} among {len(self)}")
        return as_integer(index)

    def _check_index(self, scene_index: object) -> None:
        if scene_index is None and self._count > 1:
            raise TypeError(f"scene_index must choose among these {self._count} scenes")

    def _table(self, dtype: str) -> np.ndarray[Any, Any]:
        table = np.empty((lib.crocket_scenes_rows(self._handle), c.SCENE_WIDTH), dtype)
        precision = c.F64 if dtype == "float64" else c.F32
        lib.crocket_scenes_write(self._handle, precision, table.ctypes.data)
        return table

    def _arrays(self, framework: _frameworks.Framework, like: Any) -> tuple[Any, ...]:
        """The table, its number of rows, and the index 0."""
        place = framework.place(like)
        if place not in self._copies:
            with self._lock:
                table = self._table(dtype := _precision(like))
                values = table, np.array(len(table), np.int32), np.array(0, np.int32)
                arrays = tuple(framework.lasting(value, like) for value in values)
                self._copies.setdefault(place, (framework, dtype, arrays))
        self._is_staged = self._is_staged or framework.is_staging()
        return self._copies[place][2]


def _precision(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.")


def _checked(capacity: int) -> int:
    if not 0 <= as_integer(capacity) < 2**32:
        raise ValueError(f"the capacity cannot be {capacity}")
    return as_integer(capacity)


def _restacked(scenes: list[list[Obstacle]], capacity: int) -> Scene:
    return Scene.stack(scenes, capacity=capacity)


def scene_with_key(key: str) -> Scene:
    return _by_key[key]
