"""The one state of a Scene, and the tables that are derived from it.

The library holds the obstacles. Each table notes which scenes have changed since it was written,
and catches up on those alone. A check never sees one half written:

- On the CPU it reads a snapshot, which stays as it is for as long as anything refers to it.
- On a GPU it reads a live table, which changes in place so that CUDA graphs see it. A change waits
  for the device, and holds `lock`, as each launch does.
"""

from __future__ import annotations

import os
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any, cast

import numpy as np

from crocket._bindings.library import ffi, lib, precision_in_c
from crocket._dispatch.arrays import AddressableArrays, Arrays
from crocket.errors import BadUsageError

HostTable = np.ndarray[Any, Any]

# How many snapshots wait to be used again, so that a change need not write a whole table.
SPARE_SNAPSHOTS = 2

EDITED = (
    "an array from Scene.table shows the Scene, and cannot be changed; "
    "call Scene.set, or change a copy of the array and pass that"
)

# One for all scenes, so that a fork can wait for it and the child inherits no half-made change.
lock = threading.RLock()
os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)


class Store:
    """Its methods need the lock."""

    def __init__(self, handle: Any) -> None:
        weakref.finalize(self, lib.crocket_scenes_destroy, handle).atexit = False
        self.handle, self.rows = handle, int(lib.crocket_scenes_rows(handle))
        self.snapshots: list[Snapshot] = []
        self.followers: list[Follower] = []
        self.lent: list[LiveTable] = []
        """Those that the user has, and that tell when they are changed."""
        self.ready: dict[Hashable, Any] = {}
        """By place: the table for a launch, while it is known to be current."""

    def span(self, index: int) -> Any:
        """A crocket_scene_span."""
        return lib.crocket_scenes_span(self.handle, index)

    def table(self, dtype: str, first: int = 0, count: int | None = None) -> HostTable:
        """A new array of these rows; by default of all."""
        rows = np.empty((self.rows if count is None else count, lib.CROCKET_SCENE_WIDTH), dtype)
        precision = precision_in_c(dtype)
        lib.crocket_scenes_write_rows(
            self.handle, precision, first, len(rows), ffi.from_buffer(rows)
        )
        return rows

    def refuse_edits(self) -> None:
        if any(table.is_edited() for table in self.lent):
            raise BadUsageError(f"this Scene is spoilt, since its table was changed: {EDITED}")

    def change(self, index: int, count: int, edit: Callable[[], None]) -> None:
        """`edit` gives that scene `count` obstacles. This takes the lock itself."""
        followers = [follower for follower in self.followers if follower.is_reachable()]
        for follower in followers:
            follower.wait_for_readers()  # which may be long, and so holds nobody up
        with lock:
            self.refuse_edits()
            # First, so that whatever an exception cuts short is made up for at the next check.
            self.ready.clear()
            span = self.span(index)
            extent = min(max(span.count, count), span.capacity)
            for derived in (*self.snapshots, *self.followers):
                derived.pending[index] = max(derived.pending.get(index, 0), extent)
            edit()
            for follower in self.followers:
                if follower.is_reachable():
                    follower.catch_up(self)

    def snapshot(self, dtype: str) -> HostTable:
        own = [snapshot for snapshot in self.snapshots if snapshot.array.dtype == dtype]
        for snapshot in own:
            if not snapshot.pending and (lease := snapshot.lease()) is not None:
                return lease
        idle = sorted((s for s in own if s.lease() is None), key=lambda s: len(s.pending))
        for surplus in idle[1 + SPARE_SNAPSHOTS :]:
            self.snapshots.remove(surplus)
        if not idle:
            idle.append(Snapshot(self.table(dtype)))
            self.snapshots += idle
        return idle[0].lend(self)


class Derived:
    def __init__(self) -> None:
        self.pending: dict[int, int] = {}
        """By scene that has changed: how many of its obstacles' rows."""

    def stale_rows(self, store: Store) -> Iterator[tuple[int, int]]:
        """The first and the count of each run."""
        for index, extent in self.pending.items():
            yield 1 + index, 1
            if extent:
                yield store.span(index).first_row, extent


class Snapshot(Derived):
    def __init__(self, array: HostTable) -> None:
        super().__init__()
        self.array = array
        self.lease: Callable[[], HostTable | None] = lambda: None
        """A weak reference to the view through which checks read it."""

    def lend(self, store: Store) -> HostTable:
        for first, count in self.stale_rows(store):
            self.array[first : first + count] = store.table(self.array.dtype.name, first, count)
        self.pending.clear()
        view = self.array.view()
        self.lease = weakref.ref(view)
        return view


class Follower(Derived, ABC):
    """A table that is read behind our back, and so must change at once."""

    def __init__(self, is_forked_too: bool) -> None:
        super().__init__()
        self._process = None if is_forked_too else os.getpid()

    def is_reachable(self) -> bool:
        """Neither CUDA nor XLA survives a fork."""
        return self._process is None or self._process == os.getpid()

    @abstractmethod
    def wait_for_readers(self) -> None:
        """For the calls that were queued earlier. It raises if no change can be made now."""

    @abstractmethod
    def catch_up(self, store: Store) -> None: ...


class LiveTable(Follower):
    def __init__(self, arrays: AddressableArrays, table: Any, dtype: str) -> None:
        super().__init__(is_forked_too=not arrays.is_on_device(table))
        self.arrays, self.table, self.dtype = arrays, table, dtype
        # So that its address stays ours, whatever the user rebinds.
        self._memory = arrays.alias(table)
        self.edits = arrays.edit_count(table)

    def is_edited(self) -> bool:
        return self.edits is not None and self.edits != self.arrays.edit_count(self.table)

    def wait_for_readers(self) -> None:
        self.arrays.wait_for_device(self.table)

    def catch_up(self, store: Store) -> None:
        if not self.pending:
            return
        self.edits = None
        self.arrays.wait_for_device(self.table)
        for first, count in self.stale_rows(store):
            self.arrays.overwrite(self.table, first, store.table(self.dtype, first, count))
        self.edits = self.arrays.edit_count(self.table)
        self.pending.clear()


# By the address of their live table. A WeakValueDictionary would take as long as a launch.
_by_address: dict[int, weakref.ref[Home]] = {}
is_live: Callable[[int], bool] = _by_address.__contains__


class Home:
    """A scene's arrays in one framework, precision and device."""

    def __init__(self, store: Store, arrays: Arrays, like: Any, dtype: str) -> None:
        self.store, self.arrays, self.dtype = store, arrays, dtype
        self.rows = arrays.lasting(np.array(store.rows, np.int32), like)
        self.first_index = arrays.lasting(np.array(0, np.int32), like)
        self.is_on_device = arrays.is_on_device(self.rows)
        self._key = object()
        self._live: LiveTable | None = None

    def table(self) -> Any:
        """For a launch now. On the CPU, it must be held until that has ended."""
        store = self.store
        if (table := store.ready.get(self._key)) is not None and not store.lent:
            return table
        with lock:
            store.refuse_edits()
            if (table := store.ready.get(self._key)) is None:
                if self.is_on_device:
                    table = self.live().table
                else:
                    table = self.arrays.wrapping(store.snapshot(self.dtype), self.rows)
                store.ready[self._key] = table
            return table

    def supplier(self) -> Callable[[object], Any]:
        """`table` for a shortcut: quicker, and it does not keep the scene alive."""
        known, key, lent, home = (
            self.store.ready.get,
            self._key,
            self.store.lent,
            weakref.proxy(self),
        )
        return lambda _: home.table() if lent or (table := known(key)) is None else table

    def live(self) -> LiveTable:
        with lock:
            self.store.refuse_edits()
            if self._live is None:
                arrays = cast(AddressableArrays, self.arrays)
                table = arrays.lasting(self.store.table(self.dtype), self.rows)
                live = LiveTable(arrays, table, self.dtype)
                self.store.followers.append(live)
                self._live = live
                if address := arrays.address(table):
                    _by_address[address] = weakref.ref(self, partial(_by_address.pop, address))
            self._live.catch_up(self.store)
            return self._live

    def lend(self) -> Any:
        """The live table, for the user."""
        with lock:
            live = self.live()
            if live.edits is not None and live not in self.store.lent:
                self.store.lent.append(live)
            return live.arrays.read_only(live.table)

    def in_place_of_live(self, table: Any) -> Any:
        """Once the user has changed it, it is theirs."""
        if not self.store.lent:
            return self.table()
        with lock:
            return table if self._live and self._live.is_edited() else self.table()


def steady(arrays: AddressableArrays, table: Any) -> Any:
    """What a launch on the CPU reads for a table that it was given, which may be a live one."""
    found = _by_address.get(arrays.address(table))
    return home.in_place_of_live(table) if found and (home := found()) else table
