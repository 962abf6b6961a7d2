"""A Scene under jit. A compiled program does not hold the obstacles: each time that it runs, it
first reads the table from the handler, and from there on that is an ordinary array."""

import weakref
from contextlib import suppress
from functools import partial
from hashlib import sha256
from itertools import count
from typing import Any

import jax
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import mlir

from crocket._bindings.library import lib, precision_in_c
from crocket._bindings.model import digest
from crocket._dispatch.scene_tables import Follower, Home, Store, lock
from crocket._frameworks.jax_handler import SCENE_TARGET, handler, wait_for_programs
from crocket.errors import UnsupportedError

_published: "weakref.WeakKeyDictionary[Home, Published]" = weakref.WeakKeyDictionary()
_keys: set[str] = set()
_abandoned: list[tuple[str, Any]] = []


class Published(Follower):
    """The handler's table. Its key is the same in every process that makes the same calls."""

    def __init__(self, home: Home) -> None:
        super().__init__(is_forked_too=False)
        contents = sha256(home.store.table(home.dtype).data).digest()
        self.key = next(key for n in count() if (key := digest(contents, n)) not in _keys)
        precision = precision_in_c(home.dtype)
        made = handler.crocket_xla_add_scene(self.key.encode(), home.store.handle, precision)
        if not made:
            raise MemoryError
        self._entry = made
        _keys.add(self.key)
        weakref.finalize(self, _abandoned.append, (self.key, self._entry))

    def wait_for_readers(self) -> None:
        if isinstance(_probe.bind(), jax.core.Tracer):
            raise UnsupportedError(
                "Scene.set cannot be compiled, and would only act once, while JAX traces this "
                "function; call it outside, or stack the scenes and choose with scene_index"
            )
        wait_for_programs()

    def catch_up(self, store: Store) -> None:
        runs = list(self.stale_rows(store))
        handler.crocket_xla_update_scene(self._entry, store.handle, runs, len(runs))
        self.pending.clear()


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
        if home not in _published:
            home.store.refuse_edits()
            home.store.followers.append(published := Published(home))
            _published[home] = published
        return _published[home]


def _table_type(*, home: Home) -> Any:
    return jax.core.ShapedArray((home.store.rows, lib.CROCKET_SCENE_WIDTH), np.dtype(home.dtype))


def _lower(context: Any, *, home: Home) -> Any:
    if context.module_context.lowering_parameters.for_export:
        raise UnsupportedError(
            "an exported function cannot follow a Scene; pass scene.table(q) to it as an argument"
        )
    context.module_context.add_keepalive(home)
    table = _table_type(home=home)
    call = jax.ffi.ffi_call(SCENE_TARGET, jax.ShapeDtypeStruct(table.shape, table.dtype))
    return mlir.lower_fun(partial(call, scene=_publish(home).key), multiple_results=False)(context)


_read = Primitive(SCENE_TARGET)
_read.def_impl(lambda *, home: home.table())
_read.def_abstract_eval(_table_type)
mlir.register_lowering(_read, _lower)

# It gives a tracer only while a program is being recorded.
_probe = Primitive("crocket_probe")
_probe.def_impl(lambda: np.False_)
_probe.def_abstract_eval(lambda: jax.core.ShapedArray((), np.dtype(bool)))


def read_table(home: Home) -> Any:
    table = _read.bind(home=home)
    if isinstance(table, jax.core.Tracer):
        _publish(home)
    return table
