"""The one state of a Scene, and the tables that are derived from it.

The library holds the obstacles, and the Store what cameras have seen on the CPU. Each table notes
which scenes, assets and grids have changed since it was written, and catches up on those alone.
A check never sees one half written:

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
from contextlib import contextmanager
from functools import partial
from math import ceil
from typing import Any, cast

import numpy as np

from crocket._bindings.assets import Asset, asset_at
from crocket._bindings.library import ffi, lib, precision_in_c
from crocket._constants import host_array
from crocket._dispatch.arrays import AddressableArrays, Arrays
from crocket.errors import BadUsageError

HostTable = np.ndarray[Any, Any]

# How many snapshots wait to be used again, so that a change need not write a whole table.
SPARE_SNAPSHOTS = 2

# By default the spare rows hold new clouds, or one new mesh, this much larger than the old.
GROWTH = 1.25

EDITED = (
    "an array from Scene.table shows the Scene, and cannot be changed; "
    "call Scene.set, or change a copy of the array and pass that"
)

# One for all scenes, so that a fork can wait for it and the child inherits no half-made change.
lock = threading.RLock()
os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)


class Store:
    """Its methods need the lock."""

    def __init__(self, handle: Any, spare_rows: int | None) -> None:
        weakref.finalize(self, lib.crocket_scenes_destroy, handle).atexit = False
        self.handle, self.spare_rows = handle, spare_rows
        self.rows = self.asset_rows = 0
        """Both are 0 until `fix_size`."""
        self.assets: dict[int, Asset] = {}
        """By serial: those in the table, which so stay known as built."""
        self.serial = 0
        """The newest that has been placed."""
        self.fills: dict[int, HostTable] = {}
        """By serial: the rows of a grid, in place of the library's."""
        self.on_device: dict[int, LiveTable] = {}
        """By serial: the one table in which a GPU fills that grid. A graph may do so at any time,
        so the CPU fetches it for each use, and every other table has it wholly occupied."""
        self.snapshots: list[Snapshot] = []
        self.followers: list[Follower] = []
        self.lent: list[LiveTable] = []
        """Those that the user has, and that tell when they are changed."""
        self.ready: dict[Hashable, Any] = {}
        """By place: the table for a launch, while it is known to be current."""
        self._note_assets()

    def fix_size(self) -> None:
        """Until its first use, the table grows to hold the assets. This takes the lock itself."""
        if self.rows:
            return
        with lock:
            if self.rows:
                return
            if self.spare_rows is None:
                self.spare_rows = self._usual_spare_rows()
            if self.spare_rows:
                lib.crocket_scenes_reserve(self.handle, self.spare_rows)
            self.asset_rows = int(lib.crocket_scenes_asset_rows(self.handle))
            self.rows = int(lib.crocket_scenes_rows(self.handle))

    def _usual_spare_rows(self) -> int:
        clouds, meshes = (
            [asset.rows for asset in self.assets.values() if asset.recipe.geometry == geometry]
            for geometry in (lib.CROCKET_POINTS, lib.CROCKET_MESH)
        )
        free = lib.CROCKET_MAX_SCENE_ROWS - lib.crocket_scenes_rows(self.handle)
        return min(ceil(GROWTH * max([sum(clouds), *meshes])), int(free))

    def asset_spans(self, serial: int = 0) -> Iterator[Any]:
        """The crocket_asset_span of each that was placed after that one."""
        while span := lib.crocket_scenes_asset_after(self.handle, serial):
            serial = span.serial
            yield span

    def _note_assets(self) -> None:
        if lib.crocket_scenes_asset_after(self.handle, self.serial):
            self.assets = {span.serial: asset_at(span.asset) for span in self.asset_spans()}
            self.fills = {key: rows for key, rows in self.fills.items() if key in self.assets}
            self.on_device = {k: live for k, live in self.on_device.items() if k in self.assets}
            self.serial = max(self.assets)

    def first_row_of(self, asset: Asset) -> int | None:
        span = lib.crocket_scenes_asset_span(self.handle, asset.handle)
        return int(span.first_row) if span else None

    def span_of(self, grid: Asset) -> Any:
        if not (span := lib.crocket_scenes_asset_span(self.handle, grid.handle)):
            raise BadUsageError("this Grid is not in the Scene")
        return span

    def span_with(self, serial: int) -> Any:
        """Null once that asset has lost its rows."""
        span = lib.crocket_scenes_asset_after(self.handle, serial - 1)
        return span if span and span.serial == serial else ffi.NULL

    def span(self, index: int) -> Any:
        """A crocket_scene_span."""
        return lib.crocket_scenes_span(self.handle, index)

    def table(self, dtype: str, first: int = 0, count: int | None = None) -> HostTable:
        """A new array of these rows; by default of all."""
        self.fix_size()
        rows = np.empty((self.rows if count is None else count, lib.CROCKET_SCENE_WIDTH), dtype)
        self.write(rows, first)
        return rows

    def write(self, rows: HostTable, first: int) -> None:
        precision = precision_in_c("float64" if rows.itemsize == 8 else "float32")
        lib.crocket_scenes_write_rows(
            self.handle, precision, first, len(rows), ffi.from_buffer(rows)
        )
        for serial, fill in self.fills.items():
            if span := self.span_with(serial):
                start, end = max(first, span.first_row), span.first_row + span.row_count
                if start < (end := min(end, first + len(rows))):
                    part = fill[start - span.first_row : end - span.first_row]
                    rows[start - first : end - first] = part

    def refuse_edits(self) -> None:
        if any(table.is_edited() for table in self.lent):
            raise BadUsageError(f"this Scene is spoilt, since its table was changed: {EDITED}")

    def change(self, index: int, count: int, edit: Callable[[], None]) -> None:
        """`edit` gives that scene `count` obstacles. This takes the lock itself."""
        with self._changing():
            span = self.span(index)
            extent = min(max(span.count, count), span.capacity)
            for derived in (*self.snapshots, *self.followers):
                derived.pending[index] = max(derived.pending.get(index, 0), extent)
            edit()
            self._note_assets()

    def fill(self, grid: Asset, rows: HostTable) -> None:
        """Gives a grid these rows in every table, and keeps them. This takes the lock itself."""
        with self._changing():
            if (span := self.span_of(grid)).serial in self.on_device:
                self.refuse_elsewhere(None)
            for derived in (*self.snapshots, *self.followers):
                derived.filled.add(span.serial)
            self.fills[span.serial] = rows.reshape(grid.rows, lib.CROCKET_SCENE_WIDTH)

    def move_to_device(self, grid: Asset, live: LiveTable) -> None:
        """Before a GPU first fills that grid in `live`. This takes the lock itself."""
        with self._changing():
            self.refuse_elsewhere(live)
            serial = self.span_of(grid).serial
            if self.fills.pop(serial, None) is not None:
                for derived in (*self.snapshots, *self.followers):
                    derived.filled.add(serial)
            self.on_device[serial] = live

    def is_on_device(self, grid: Asset) -> bool:
        return self.span_of(grid).serial in self.on_device

    def refuse_elsewhere(self, live: LiveTable | None) -> None:
        """Unless every grid that a GPU fills is in that table."""
        for own in self.on_device.values():
            if own is not live:
                raise BadUsageError(
                    f"a GPU fills a Grid of this Scene, for {own.arrays.name} of {own.dtype} on "
                    f"{own.arrays.device(own.table)}; use such arrays, or make another Scene"
                )

    def fetched(self, dtype: str, first: int = 0, count: int | None = None) -> HostTable:
        """`table`, with what GPUs have filled. It takes in whole assets."""
        rows = self.table(dtype, first, count)
        for serial, live in self.on_device.items():
            span = self.span_with(serial)
            if 0 <= (start := span.first_row - first) < len(rows):
                rows[start : start + span.row_count] = live.download(span.first_row, span.row_count)
        return rows

    def grid_rows(self, grid: Asset) -> HostTable:
        return self.fetched("float32", self.span_of(grid).first_row, grid.rows)

    def is_filled(self, grid: Asset) -> bool:
        return self.is_on_device(grid) or self.span_of(grid).serial in self.fills

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Its body notes a change in each table before it makes it. So whatever an exception cuts
        short is made up for at the next check."""
        followers = [follower for follower in self.followers if follower.is_reachable()]
        for follower in followers:
            follower.wait_for_readers()  # which may be long, and so holds nobody up
        with lock:
            self.refuse_edits()
            self.ready.clear()
            yield
            for follower in self.followers:
                if follower.is_reachable():
                    follower.catch_up(self)

    def snapshot(self, dtype: str) -> HostTable:
        own = [snapshot for snapshot in self.snapshots if snapshot.array.dtype == dtype]
        for snapshot in own:
            if not snapshot.is_stale() and (lease := snapshot.lease()) is not None:
                return lease
        idle = sorted((s for s in own if s.lease() is None), key=Derived.lag)
        for surplus in idle[1 + SPARE_SNAPSHOTS :]:
            self.snapshots.remove(surplus)
        if not idle:
            idle.append(Snapshot(self, dtype))
            self.snapshots += idle
        return idle[0].lend(self)


class Derived:
    def __init__(self, store: Store) -> None:
        self.pending: dict[int, int] = {}
        """By scene that has changed: how many of its obstacles' rows."""
        self.filled: set[int] = set()
        """The serials of the grids that have changed."""
        self.serial = store.serial
        """Of the newest asset that it has."""

    def is_stale(self) -> bool:
        return bool(self.pending or self.filled)

    def lag(self) -> tuple[int, int]:
        return -self.serial, len(self.pending) + len(self.filled)

    def mark_current(self, store: Store) -> None:
        self.serial = max([self.serial, *(span.serial for span in store.asset_spans(self.serial))])
        self.pending.clear()
        self.filled.clear()

    def stale_rows(self, store: Store) -> Iterator[tuple[int, int]]:
        """The first and the count of each run."""
        refilled = (store.span_with(serial) for serial in self.filled if serial <= self.serial)
        for span in (*store.asset_spans(self.serial), *filter(None, refilled)):
            yield span.first_row, span.row_count
        for index, extent in self.pending.items():
            yield 1 + index, 1
            if extent:
                yield store.span(index).first_row, extent


def _aligned_rows(count: int, dtype: str) -> HostTable:
    """So that JAX can read them in place."""
    size = count * lib.CROCKET_SCENE_WIDTH * np.dtype(dtype).itemsize
    memory = np.empty(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(count, -1)


class Snapshot(Derived):
    def __init__(self, store: Store, dtype: str) -> None:
        super().__init__(store)
        self.array = _aligned_rows(store.rows, dtype)
        store.write(self.array, 0)
        self.lease: Callable[[], HostTable | None] = lambda: None
        """A weak reference to the view through which checks read it."""

    def lend(self, store: Store) -> HostTable:
        for first, count in self.stale_rows(store):
            self.array[first : first + count] = store.table(self.array.dtype.name, first, count)
        self.mark_current(store)
        view = np.asarray(self.array.data)  # which, unlike a plain view, its own views keep alive
        self.lease = weakref.ref(view)
        return view


class Follower(Derived, ABC):
    """A table that is read behind our back, and so must change at once."""

    def __init__(self, store: Store, is_forked_too: bool) -> None:
        super().__init__(store)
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
    def __init__(self, store: Store, arrays: AddressableArrays, table: Any, dtype: str) -> None:
        super().__init__(store, is_forked_too=not arrays.is_on_device(table))
        self.arrays, self.table, self.dtype = arrays, table, dtype
        # So that its address stays ours, whatever the user rebinds.
        self._memory = arrays.alias(table)
        self.detect_edit = arrays.edit_detector(table)
        self.on_next_write: Callable[[], None] | None = None
        """For derivatives that are yet to be taken, and need the table as it is."""

    def is_edited(self) -> bool:
        return self.detect_edit is not None and self.detect_edit()

    def before_write(self) -> Any:
        """The table, for a caller that holds the lock and is about to change it."""
        if self.on_next_write:
            self.on_next_write()
            self.on_next_write = None
        return self.table

    def wait_for_readers(self) -> None:
        self.arrays.wait_for_device(self.table)

    def download(self, first: int, count: int) -> HostTable:
        """These rows, once all that is queued on its GPU has run."""
        if not self.is_reachable() or self.arrays.is_capturing(
            self.arrays.ordinal(self.table) or 0
        ):
            raise BadUsageError("a Grid cannot be read from its GPU in a capture, or after a fork")
        self.wait_for_readers()
        return host_array(self._memory[first : first + count], "a grid")

    def catch_up(self, store: Store) -> None:
        if not self.is_stale():
            return
        self.before_write()
        self.detect_edit = None
        self.arrays.wait_for_device(self.table)
        for first, count in self.stale_rows(store):
            self.arrays.overwrite(self.table, first, store.table(self.dtype, first, count))
        self.detect_edit = self.arrays.edit_detector(self.table)
        self.mark_current(store)


# By the address of their live table. A WeakValueDictionary would take as long as a launch.
_by_address: dict[int, weakref.ref[Home]] = {}
is_live: Callable[[int], bool] = _by_address.__contains__


class Home:
    """A scene's arrays in one framework, precision and device."""

    def __init__(self, store: Store, arrays: Arrays, like: Any, dtype: str) -> None:
        store.fix_size()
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
                elif store.on_device:
                    return self.arrays.wrapping(store.fetched(self.dtype), self.rows)
                else:
                    table = self.arrays.wrapping(store.snapshot(self.dtype), self.rows)
                store.ready[self._key] = table
            return table

    def forget_table(self) -> None:
        self.store.ready.pop(self._key, None)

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
            self.store.refuse_elsewhere(self._live)
            if self._live is None:
                arrays = cast(AddressableArrays, self.arrays)
                table = arrays.lasting(self.store.table(self.dtype), self.rows)
                live = LiveTable(self.store, arrays, table, self.dtype)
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
            if live.detect_edit is not None and live not in self.store.lent:
                self.store.lent.append(live)
            return live.arrays.read_only(live.table)

    def is_edited(self) -> bool:
        return self._live is not None and self._live.is_edited()

    def in_place_of_live(self, table: Any) -> Any:
        """Once the user has changed it, it is theirs."""
        if not self.store.lent:
            return self.table()
        with lock:
            return table if self.is_edited() else self.table()


def home_at(address: int) -> Home | None:
    """Whose live table is there."""
    found = _by_address.get(address)
    return found() if found else None


def steady(arrays: AddressableArrays, table: Any) -> Any:
    """What a launch on the CPU reads for a table that it was given, which may be a live one."""
    if not is_live(arrays.address(table)):
        return table
    with lock:  # a derivative's table moves when the Scene changes
        home = home_at(arrays.address(table))
        return home.in_place_of_live(table) if home else table
