"""The library's mappers, which equal options share."""

import weakref
from functools import lru_cache
from typing import Any, NamedTuple

from crocket._bindings.library import encoded, ffi, lib
from crocket._bindings.model import Model
from crocket._bindings.structs import new_array


class MapperOptions(NamedTuple):
    model: Model | None
    skip_shapes: bool
    padding: float
    range: float
    hidden_is_free: bool
    held_frames: tuple[str, ...] = ()


class NativeMapper:
    def __init__(self, options: MapperOptions) -> None:
        names = [ffi.new("char[]", encoded(frame)) for frame in options.held_frames]
        fields = {
            "size": ffi.sizeof("crocket_mapper_options"),
            "robot": options.model.handle if options.model else None,
            "skip_shapes": options.skip_shapes,
            "held_frames": ffi.new("char *[]", names),
            "held_count": len(names),
            "padding": options.padding,
            "range": options.range,
            "hidden_is_free": options.hidden_is_free,
        }
        made = ffi.new("crocket_mapper **")
        lib.crocket_mapper_create(new_array("crocket_mapper_options", [fields]), made)
        self.handle, self._options = made[0], options
        weakref.finalize(self, _destroy, self.handle, options.model).atexit = False

    def keep(self) -> None:
        """Once it has run on a GPU, queued work may need it, and a graph may for ever."""
        _kept.setdefault(self._options, self)
        _all_kept.add(self)

    def scratch_bytes(self, update: Any) -> int:
        size = ffi.new("size_t *")
        lib.crocket_mapper_scratch_bytes(self.handle, update, size)
        return int(size[0])


_kept: dict[MapperOptions, NativeMapper] = {}
_all_kept: set[NativeMapper] = set()  # two threads may have made equal ones
_recent = lru_cache(maxsize=16)(NativeMapper)


def _destroy(handle: Any, model_that_must_outlive_it: object) -> None:
    lib.crocket_mapper_destroy(handle)


def mapper_for(options: MapperOptions) -> NativeMapper:
    return _kept.get(options) or _recent(options)
