"""What a call sees of a Scene."""

import weakref
from collections.abc import Hashable
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from crocket._bindings.library import ffi, lib, listed
from crocket._bindings.plans import Label
from crocket._dispatch.arrays import PRECISIONS, Arrays
from crocket._dispatch.scene_tables import Home, Store, lock
from crocket.errors import BadUsageError

# Of each obstacle in each set.
Labels = tuple[tuple[Label, ...], ...]

_serials = count()
_by_key: "weakref.WeakValueDictionary[str, SceneState]" = weakref.WeakValueDictionary()


class Frozen(NamedTuple):
    """All that a Scene has once JAX has taken it apart, and put it together again."""

    table: Any
    """An array, or whatever else was put in that leaf's place."""
    has_room_for_assets: bool


class SceneState:
    """The base of Scene. Its members have underscores so that users do not see them."""

    _frozen: Frozen | None = None
    _key, _count = "", 1

    @cached_property
    def _store(self) -> Store:
        """`_adopt` sets it, so only a scene without one comes here."""
        raise BadUsageError(
            "this Scene has passed through JAX, which keeps no more of it than its table; "
            "use the Scene that you made"
        )

    def _freeze(self, frozen: Frozen, count: int) -> None:
        self._frozen, self._count = frozen, count

    def _adopt(self, handle: Any, spare_rows: int | None) -> None:
        self._store, self._count = Store(handle, spare_rows), int(lib.crocket_scenes_count(handle))
        self._homes: dict[Hashable, Home] = {}
        self._known_labels: dict[int, tuple[Label, ...]] = {}
        self._all_labels: Labels | None = None
        self._key = str(next(_serials))
        _by_key[self._key] = self

    def _create(self, capacities: list[int], spare_rows: int | None) -> None:
        """Without obstacles."""
        made = ffi.new("crocket_scenes **")
        lib.crocket_scenes_create_unequal(len(capacities), capacities, made)
        self._adopt(made[0], spare_rows)

    def _has_room_for_assets(self) -> bool:
        """The answer is final."""
        if self._frozen:
            return self._frozen.has_room_for_assets
        self._store.fix_size()
        return self._store.asset_rows > 0

    def _labels(self) -> Labels:
        """As they are now. A plan keeps them, to name an obstacle after the scene has changed."""
        if (labels := self._all_labels) is None:
            with lock:
                labels = self._all_labels = tuple(map(self._labels_of, range(self._count)))
        return labels

    def _labels_of(self, index: int) -> tuple[Label, ...]:
        if index not in self._known_labels:
            self._known_labels[index] = tuple(
                (each.geometry, ffi.string(each.name) if each.name else None)
                for each in listed(lib.crocket_scenes_obstacle, self._store.handle, index)
            )
        return self._known_labels[index]

    def _forget_labels(self, index: int) -> None:
        self._known_labels.pop(index, None)
        self._all_labels = None

    def _check_index(self, scene_index: object) -> None:
        if scene_index is None and self._count > 1:
            raise TypeError(f"scene_index must choose among these {self._count} scenes")

    def _home(self, arrays: Arrays, like: Any) -> Home:
        store = self._store
        precision = str(like.dtype).removeprefix("torch.") if arrays.owns(like) else None
        if precision not in PRECISIONS:
            raise TypeError("Scene.table needs an array of float32 or float64")
        if (place := arrays.place(like)) not in self._homes:
            self._homes.setdefault(place, Home(store, arrays, like, precision))
        return self._homes[place]


def scene_with_key(key: str) -> SceneState:
    return _by_key[key]


NO_OBSTACLES = SceneState()
NO_OBSTACLES._create([0], 0)

# In place of a frozen scene that could not be kept. Any use of it is refused.
LEFT_BEHIND = SceneState()
