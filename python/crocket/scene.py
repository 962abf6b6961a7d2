"""Scenes, as users make, change and store them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import chain, product
from operator import index as as_integer
from typing import Any

from crocket._bindings.assets import Asset
from crocket._bindings.library import decoded, encoded, ffi, is_interrupted, lib, listed, warn
from crocket._bindings.structs import new_array
from crocket._dispatch.obstacles import obstacle_fields, obstacle_from_c
from crocket._dispatch.scene_state import NO_OBSTACLES, Frozen, SceneState
from crocket._dispatch.scene_tables import HostTable, lock
from crocket._frameworks import choice
from crocket._frameworks.imports import when_imported
from crocket._frameworks.libraries import JAX
from crocket.assets import AssetObstacle
from crocket.errors import BadUsageError
from crocket.obstacles import Obstacle, user_as_json
from crocket.results import ArrayT

# The rows that a stack may spend to give each set as much room as the largest has.
FREE_PADDING = 4096

# The macro CROCKET_WHOLE.
WHOLE = int(ffi.cast("size_t", -1))

_NAME, _USER = lib.CROCKET_NOTE_NAME, lib.CROCKET_NOTE_USER

# A scene and an obstacle, either of which may be WHOLE; the kind of note; and its text.
Note = tuple[int, int, int, bytes]


class Scene(SceneState):
    """Obstacles for the `scene` argument: one set, or a stack among which `scene_index` chooses.

    `capacity` leaves room for `set` to add more obstacles. `spare_rows` leaves room for meshes,
    clouds and grids that it brings after the first use, each of which takes its `rows`. By default
    there is room to replace the clouds, or any one mesh, by others that are a quarter larger.
    """

    _file: str | None = None

    def __init__(
        self,
        obstacles: Iterable[Obstacle] = (),
        *,
        capacity: int = 0,
        spare_rows: int | None = None,
    ) -> None:
        given = list(obstacles)
        self._fill([given], [max(_checked(capacity), len(given))], _checked_spare(spare_rows))

    @classmethod
    def stack(
        cls,
        scenes: Iterable[Iterable[Obstacle]],
        *,
        capacity: int = 0,
        spare_rows: int | None = None,
    ) -> Scene:
        """Several sets. Each has room for `capacity` obstacles, or for its own if they are more.
        Where that costs at most 4096 rows in all, each has as much room as the largest."""
        sets, least = [list(obstacles) for obstacles in scenes], _checked(capacity)
        if not sets:
            raise ValueError("a stack needs at least one scene")
        capacities = [max(least, len(obstacles)) for obstacles in sets]
        if max(capacities) * len(sets) - sum(capacities) <= FREE_PADDING:
            capacities = [max(capacities)] * len(sets)
        return _restored(sets, capacities, [], _checked_spare(spare_rows))

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, capacity: int = 0, spare_rows: int | None = None
    ) -> Scene:
        """Reads a JSON file of one scene or of several."""
        scene, made = cls.__new__(cls), ffi.new("crocket_scenes **")
        spare_rows = _checked_spare(spare_rows)
        lib.crocket_scenes_load_interruptibly(
            encoded(path), _checked(capacity), is_interrupted, ffi.NULL, made
        )
        scene._adopt(made[0], spare_rows)
        scene._file = os.path.abspath(path)
        for warning in listed(lib.crocket_scenes_warning, made[0]):
            warn(decoded(warning))
        return scene

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a JSON file, atomically, that `load` and the commands read."""
        with lock:
            self._store.refuse_edits()
            lib.crocket_scenes_save(self._store.handle, encoded(path))
            is_filled = bool(self._store.fills or self._store.on_device)
        if is_filled:
            warn(
                f"{os.fsdecode(path)} does not hold what cameras saw, so its grids load wholly "
                "occupied; a pickle keeps their contents"
            )

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        if self._frozen:
            return f"<crocket.Scene, frozen as {self._frozen.table!r}>"
        if len(self) != 1:
            return f"<crocket.Scene, a stack of {len(self)}>"
        return f"<crocket.Scene of {self._store.span(0).count} obstacles>"

    def __reduce__(self) -> tuple[object, ...]:
        with lock:
            self._store.refuse_edits()
            sets = [list(map(obstacle_from_c, self._in_c(index))) for index in range(len(self))]
            capacities = [self._store.span(index).capacity for index in range(len(self))]
            store, assets = self._store, _assets_of(chain(*sets))
            taken = sum(asset.rows for asset in assets)
            spare_rows = store.asset_rows - taken if store.rows else store.spare_rows
            seen = [(grid, store.grid_rows(grid)) for grid in assets if store.is_filled(grid)]
            return _restored, (sets, capacities, list(self._notes()), spare_rows, seen)

    def obstacles(self, index: int = 0) -> list[Obstacle]:
        """Those of one set."""
        handle, index = self._store.handle, self._position(index)
        with lock:
            self._store.refuse_edits()
            return [
                obstacle_from_c(found, lib.crocket_scenes_note(handle, index, place, _USER))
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
        in_c = new_array("crocket_obstacle", list(map(obstacle_fields, given)))
        users = {p: _checked_user(o) for p, o in enumerate(given) if o.user is not None}

        def edit() -> None:
            self._forget_labels(index)
            try:
                lib.crocket_scenes_set(handle, index, in_c, len(in_c))
            except BadUsageError:
                self._explain_lack_of_rows(given)
                raise
            for place, user in users.items():
                lib.crocket_scenes_set_note(handle, index, place, _USER, user)

        self._store.change(index, len(in_c), edit)

    def table(self, like: ArrayT) -> ArrayT:
        """The kernels' own form, in the framework, precision and device of `like`. It can stand
        for the Scene, and `scene_index` is then 0 unless given.

        It follows `set`, except in JAX, whose arrays never change. It is only for reading: to move
        obstacles with your own code, change a copy and pass that.
        """
        table: ArrayT
        if choice.is_compiling():
            from crocket._frameworks.torch_compile import table_of

            table = table_of(self, like)
        else:
            table = choice.choose([like])[0].table_to_show(self, like)
        return table

    def _explain_lack_of_rows(self, given: list[Obstacle]) -> None:
        store = self._store
        new = sum(asset.rows for asset in _assets_of(given) if store.first_row_of(asset) is None)
        if new and store.rows:
            raise BadUsageError(
                f"this Scene is in use, and has no room for {new} rows of new meshes, clouds and "
                f"grids; make it with spare_rows={(store.spare_rows or 0) + new} or more"
            ) from None

    def _fill(
        self, sets: list[list[Obstacle]], capacities: list[int], spare_rows: int | None
    ) -> None:
        self._create(capacities, spare_rows)
        for index, obstacles in enumerate(sets):
            self.set(obstacles, index)

    def _position(self, index: int) -> int:
        if not 0 <= as_integer(index) < len(self):
            raise IndexError(f"there is no scene {index} among {len(self)}")
        return as_integer(index)

    def _in_c(self, index: int) -> Iterator[Any]:
        return listed(lib.crocket_scenes_obstacle, self._store.handle, index)

    def _notes(self) -> Iterator[Note]:
        for scene in (WHOLE, *range(len(self))):
            obstacles = () if scene == WHOLE else range(self._store.span(scene).count)
            for index, kind in product((WHOLE, *obstacles), (_NAME, _USER)):
                if text := lib.crocket_scenes_note(self._store.handle, scene, index, kind):
                    yield scene, index, kind, ffi.string(text)

    def _table(self, dtype: str) -> HostTable:
        with lock:
            self._store.refuse_edits()
            return self._store.fetched(dtype)


def _checked(capacity: int) -> int:
    if not 0 <= as_integer(capacity) < 2**32:
        raise ValueError(f"the capacity cannot be {capacity}")
    return as_integer(capacity)


def _checked_spare(rows: int | None) -> int | None:
    if rows is not None and not 0 <= as_integer(rows) < lib.CROCKET_MAX_SCENE_ROWS:
        raise ValueError(f"spare_rows is from 0 to {lib.CROCKET_MAX_SCENE_ROWS - 1}, not {rows}")
    return None if rows is None else as_integer(rows)


def _assets_of(obstacles: Iterable[Obstacle]) -> list[Asset]:
    """Each once."""
    return list(dict.fromkeys(o._asset for o in obstacles if isinstance(o, AssetObstacle)))


def _checked_user(obstacle: Obstacle) -> bytes:
    """By the library too, which limits nesting, so that `set` cannot fail halfway."""
    text, handle = user_as_json(obstacle), NO_OBSTACLES._store.handle
    with lock:
        lib.crocket_scenes_set_note(handle, 0, WHOLE, _USER, text)
        lib.crocket_scenes_set_note(handle, 0, WHOLE, _USER, ffi.NULL)
    return text


# As a pytree, its one leaf is its table. The rest is the same for all scenes of one capacity.


def _flattened(scene: Scene) -> tuple[tuple[Any], tuple[int, bool]]:
    JAX.refuse_old()
    from crocket._frameworks.jax import framework

    table = scene._frozen.table if scene._frozen else framework.leaf_of(scene)
    return (table,), (len(scene), scene._has_room_for_assets())


def _unflattened(rest: tuple[int, bool], leaves: tuple[Any]) -> Scene:
    scene, (count, has_room_for_assets) = Scene.__new__(Scene), rest
    scene._freeze(Frozen(leaves[0], has_room_for_assets), count)
    return scene


def _teach_jax() -> None:
    from jax.tree_util import register_pytree_node

    register_pytree_node(Scene, _flattened, _unflattened)


when_imported(JAX.module, _teach_jax)


# Pickles name these two functions; those of 0.1.0 the second.


def _restored(
    sets: list[list[Obstacle]],
    capacities: list[int],
    notes: list[Note],
    spare_rows: int | None = None,
    fills: Iterable[tuple[Asset, HostTable]] = (),
) -> Scene:
    scene = Scene.__new__(Scene)
    scene._fill(sets, capacities, spare_rows)
    for grid, rows in fills:
        scene._store.fill(grid, rows)
    for note in notes:
        lib.crocket_scenes_set_note(scene._store.handle, *note)
    return scene


def _restacked(sets: list[list[Obstacle]], capacity: int) -> Scene:
    return Scene.stack(sets, capacity=capacity)
