"""Scenes, as users make, change and store them."""

from __future__ import annotations

import os
import weakref
from collections.abc import Hashable, Iterable, Iterator, Sequence
from ctypes import byref, c_size_t, c_void_p
from itertools import count, product
from operator import index as as_integer
from typing import Any

from crocket import _frameworks
from crocket import _structs as c
from crocket._library import encoded, lib, listed
from crocket._scene_store import Home, HostTable, Store, lock
from crocket.errors import BadUsageError
from crocket.obstacles import Obstacle, obstacle_from_c, obstacle_in_c, user_as_json
from crocket.results import ArrayT

# The rows that a stack may spend to give each set as much room as the largest has.
FREE_PADDING = 4096

# A scene and an obstacle, either of which may be c.WHOLE; the kind of note; and its text.
Note = tuple[int, int, int, bytes]

_serials = count()
_by_key: weakref.WeakValueDictionary[str, Scene] = weakref.WeakValueDictionary()


class Scene:
    """Obstacles for the `scene` argument: one set, or a stack among which `scene_index` chooses.

    `capacity` leaves room for `set` to add more.
    """

    def __init__(self, obstacles: Iterable[Obstacle] = (), *, capacity: int = 0) -> None:
        given = list(obstacles)
        self._create([given], [max(_checked(capacity), len(given))])

    @classmethod
    def stack(cls, scenes: Iterable[Iterable[Obstacle]], *, capacity: int = 0) -> Scene:
        """Several sets. Each has room for `capacity` obstacles, or for its own if they are more.
        Where that costs at most 4096 rows in all, each has as much room as the largest."""
        sets, least = [list(obstacles) for obstacles in scenes], _checked(capacity)
        if not sets:
            raise ValueError("a stack needs at least one scene")
        capacities = [max(least, len(obstacles)) for obstacles in sets]
        if max(capacities) * len(sets) - sum(capacities) <= FREE_PADDING:
            capacities = [max(capacities)] * len(sets)
        return _restored(sets, capacities, [])

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, capacity: int = 0) -> Scene:
        """Reads a JSON file of one scene or of several."""
        scene, handle = cls.__new__(cls), c_void_p()
        lib.crocket_scenes_load(encoded(path), _checked(capacity), byref(handle))
        scene._adopt(handle)
        scene._file = os.path.abspath(path)
        return scene

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a JSON file, atomically, that `load` and the commands read."""
        with lock:
            self._store.refuse_edits()
            lib.crocket_scenes_save(self._store.handle, encoded(path))

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        if len(self) != 1:
            return f"<crocket.Scene, a stack of {len(self)}>"
        return f"<crocket.Scene of {self._store.span(0).count} obstacles>"

    def __reduce__(self) -> tuple[object, ...]:
        with lock:
            self._store.refuse_edits()
            sets = [list(map(obstacle_from_c, self._in_c(index))) for index in range(len(self))]
            capacities = [self._store.span(index).capacity for index in range(len(self))]
            return _restored, (sets, capacities, list(self._notes()))

    def obstacles(self, index: int = 0) -> list[Obstacle]:
        handle, index = self._store.handle, self._position(index)
        with lock:
            self._store.refuse_edits()
            return [
                obstacle_from_c(found, lib.crocket_scenes_note(handle, index, place, c.NOTE_USER))
                for place, found in enumerate(self._in_c(index))
            ]

    def set(self, obstacles: Iterable[Obstacle], index: int = 0) -> None:
        """Replaces one set, without recompiling. Every later call sees the new obstacles, also in a
        CUDA graph or a compiled function. Every earlier one sees the old, so this waits for those
        that are queued on a GPU or by JAX."""
        handle, index, given = self._store.handle, self._position(index), list(obstacles)
        if len(given) > (room := self._store.span(index).capacity):
            raise BadUsageError(
                f"scene {index} has room for {room} obstacles, not {len(given)}; "
                "make the Scene with a greater `capacity`"
            )
        in_c = (c.Obstacle * len(given))()
        for place, obstacle in enumerate(given):
            in_c[place] = obstacle_in_c(obstacle)
        users = {p: _checked_user(o) for p, o in enumerate(given) if o.user is not None}

        def edit() -> None:
            lib.crocket_scenes_set(handle, index, in_c, len(in_c))
            for place, user in users.items():
                lib.crocket_scenes_set_note(handle, index, place, c.NOTE_USER, user)

        self._store.change(index, len(in_c), edit)

    def table(self, like: ArrayT) -> ArrayT:
        """The kernels' own form, in the framework, precision and device of `like`. It can stand
        for the Scene, and `scene_index` is then 0 unless given.

        It follows `set`, except in JAX, whose arrays never change. It is only for reading: to move
        obstacles with your own code, change a copy and pass that.
        """
        table: ArrayT
        if _frameworks.is_compiling():
            from crocket._torch_compile import table_of

            table = table_of(self, like)
        else:
            framework, _ = _frameworks.choose([like])
            if not framework.owns(like) or _precision(like) not in ("float32", "float64"):
                raise TypeError("Scene.table needs an array of float32 or float64")
            table = framework.table_to_show(self._home(framework, like))
        return table

    def _create(self, sets: list[list[Obstacle]], capacities: Sequence[int]) -> None:
        handle, in_c = c_void_p(), (c_size_t * len(capacities))(*capacities)
        lib.crocket_scenes_create_unequal(len(sets), in_c, byref(handle))
        self._adopt(handle)
        for index, obstacles in enumerate(sets):
            self.set(obstacles, index)

    def _adopt(self, handle: c_void_p) -> None:
        self._store, self._count = Store(handle), int(lib.crocket_scenes_count(handle))
        self._homes: dict[Hashable, Home] = {}
        self._file: str | None = None
        self._key = str(next(_serials))
        _by_key[self._key] = self

    def _position(self, index: int) -> int:
        if not 0 <= as_integer(index) < len(self):
            raise IndexError(f"there is no scene {index} among {len(self)}")
        return as_integer(index)

    def _check_index(self, scene_index: object) -> None:
        if scene_index is None and self._count > 1:
            raise TypeError(f"scene_index must choose among these {self._count} scenes")

    def _in_c(self, index: int) -> Iterator[c.Obstacle]:
        return listed(lib.crocket_scenes_obstacle, self._store.handle, index)

    def _notes(self) -> Iterator[Note]:
        for scene in (c.WHOLE, *range(len(self))):
            obstacles = () if scene == c.WHOLE else range(self._store.span(scene).count)
            for index, kind in product((c.WHOLE, *obstacles), (c.NOTE_NAME, c.NOTE_USER)):
                text = lib.crocket_scenes_note(self._store.handle, scene, index, kind)
                if text is not None:
                    yield scene, index, kind, text

    def _table(self, dtype: str) -> HostTable:
        with lock:
            self._store.refuse_edits()
            return self._store.table(dtype)

    def _home(self, framework: _frameworks.Framework, like: Any) -> Home:
        place = framework.place(like)
        if place not in self._homes:
            self._homes.setdefault(place, Home(self._store, framework, like, _precision(like)))
        return self._homes[place]


def _precision(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.")


def _checked(capacity: int) -> int:
    if not 0 <= as_integer(capacity) < 2**32:
        raise ValueError(f"the capacity cannot be {capacity}")
    return as_integer(capacity)


def _checked_user(obstacle: Obstacle) -> bytes:
    """By the library too, which limits nesting, so that `set` cannot fail halfway."""
    text = user_as_json(obstacle)
    with lock:
        lib.crocket_scenes_set_note(_scratch._store.handle, 0, c.WHOLE, c.NOTE_USER, text)
        lib.crocket_scenes_set_note(_scratch._store.handle, 0, c.WHOLE, c.NOTE_USER, None)
    return text


# Pickles name these two functions; those of 0.1.0 the second.


def _restored(sets: list[list[Obstacle]], capacities: list[int], notes: list[Note]) -> Scene:
    scene = Scene.__new__(Scene)
    scene._create(sets, capacities)
    for note in notes:
        lib.crocket_scenes_set_note(scene._store.handle, *note)
    return scene


def _restacked(sets: list[list[Obstacle]], capacity: int) -> Scene:
    return Scene.stack(sets, capacity=capacity)


def scene_with_key(key: str) -> Scene:
    return _by_key[key]


_scratch = Scene()
