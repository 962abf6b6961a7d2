"""A Scene under jit. A compiled program does not hold the obstacles: each time that it runs, it
first reads the table from the handler, and from there on that is an ordinary array.

A table with assets is large. So on the CPU a call reads only a reference to it, of one row."""

import weakref
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from hashlib import sha256
from itertools import count
from typing import Any

import jax
import numpy as np
from jax.extend.backend import backends
from jax.extend.core import Primitive
from jax.interpreters import mlir

from crocket._bindings.library import ffi, lib
from crocket._bindings.model import digest
from crocket._dispatch.scene_tables import Follower, Home, Store, lock
from crocket._frameworks.jax_handler import (
    PLAIN_SCENE_TARGET,
    SCENE_TARGET,
    handler,
    wait_for_programs,
)
from crocket.errors import UnsupportedError

_published: "weakref.WeakKeyDictionary[Home, Published]" = weakref.WeakKeyDictionary()
_keys: set[str] = set()
_abandoned: list[tuple[str, Any]] = []


class Published(Follower):
    """The handler's table. Its key is the same in every process that makes the same calls."""

    def __init__(self, home: Home) -> None:
        super().__init__(home.store, is_forked_too=False)
        store, self._dtype = home.store, home.dtype
        obstacles = store.table(home.dtype, 0, store.rows - store.asset_rows)
        contents = sha256(obstacles.data).digest()
        self.key = next(key for n in count() if (key := digest(contents, n)) not in _keys)
        self.entry = handler.crocket_xla_add_scene(
            self.key.encode(), store.rows, obstacles[0].nbytes, store.asset_rows > 0
        )
        if not self.entry:
            raise MemoryError
        _keys.add(self.key)
        weakref.finalize(self, _abandoned.append, (self.key, self.entry))
        self._send(store, [(0, store.rows)])

    def wait_for_readers(self) -> None:
        if _is_recording():
            raise UnsupportedError(
                "Scene.set cannot be compiled, and would only act once, while JAX traces this "
                "function; call it outside, or stack the scenes and choose with scene_index"
            )
        wait_for_programs()

    def catch_up(self, store: Store) -> None:
        self._send(store, self.stale_rows(store))
        self.mark_current(store)

    def _send(self, store: Store, runs: Iterable[tuple[int, int]]) -> None:
        written = [
            (first, size, ffi.from_buffer(store.table(self._dtype, first, size)))
            for first, size in runs
        ]
        handler.crocket_xla_update_scene(self.entry, written, len(written))


def _free_abandoned() -> None:
    """Not when their scenes end, since a program may still be running then."""
    taken = []
    with suppress(IndexError):
        while True:
            taken.append(_abandoned.pop())
    if taken:
        wait_for_programs()
    for key, entry in taken:
        handler.crocket_xla_remove_scene(entry)
        _keys.remove(key)


def _publish(home: Home) -> Published:
    _free_abandoned()
    with lock:
        home.store.refuse_elsewhere(None)
        if home not in _published:
            home.store.refuse_edits()
            home.store.followers.append(published := Published(home))
            _published[home] = published
        return _published[home]


def _table_type(*, home: Home, is_reference: bool) -> Any:
    rows = 1 if is_reference else home.store.rows
    return jax.core.ShapedArray((rows, lib.CROCKET_SCENE_WIDTH), np.dtype(home.dtype))


def _evaluate(*, home: Home, is_reference: bool) -> Any:
    if not is_reference:
        if home.table().is_deleted():  # it was donated to a program
            home.forget_table()
        return home.table()
    row = np.empty((1, lib.CROCKET_SCENE_WIDTH), home.dtype)
    if not handler.crocket_xla_refer_to_scene(_publish(home).entry, ffi.from_buffer(row)):
        raise MemoryError
    return jax.numpy.asarray(row)


def _lower(context: Any, *, home: Home, is_reference: bool) -> Any:
    if context.module_context.lowering_parameters.for_export:
        raise UnsupportedError(
            "an exported function cannot follow a Scene; pass scene.table(q) to it as an argument"
        )
    context.module_context.add_keepalive(home)
    table = _table_type(home=home, is_reference=is_reference)
    target = SCENE_TARGET if home.store.asset_rows else PLAIN_SCENE_TARGET
    call = jax.ffi.ffi_call(target, jax.ShapeDtypeStruct(table.shape, table.dtype))
    return mlir.lower_fun(partial(call, scene=_publish(home).key), multiple_results=False)(context)


_read = Primitive(SCENE_TARGET)
_read.def_impl(_evaluate)
_read.def_abstract_eval(_table_type)
mlir.register_lowering(_read, _lower)

# It gives a tracer only while a program is being recorded.
_probe = Primitive("crocket_probe")
_probe.def_impl(lambda: np.False_)
_probe.def_abstract_eval(lambda: jax.core.ShapedArray((), np.dtype(bool)))


def _is_recording() -> bool:
    return isinstance(_probe.bind(), jax.core.Tracer)


def table_for_call(home: Home) -> Any:
    """On a GPU the handler of a kernel could not read a reference without waiting."""
    has_assets = home.store.asset_rows > 0
    return read_table(home, has_assets and list(backends()) == ["cpu"] and _is_recording())


def read_table(home: Home, is_reference: bool = False) -> Any:
    table = _read.bind(home=home, is_reference=is_reference)
    if isinstance(table, jax.core.Tracer):
        _publish(home)
    return table
