"""The library's robot. Kernels keep it alive, so it is apart from the Robot that caches them.

Pickles name this module, and cell.py, ports.py and srdf.py. One that moves needs its old path in
the package's __init__.py.
"""

import hashlib
import os
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from crocket._bindings.cell import Cell
from crocket._bindings.library import encoded, ffi, lib, listed
from crocket._bindings.structs import new_options
from crocket._constants import constant, constants
from crocket.cell import CellOptions

# Paths, and the contents that stand for what the disk has there.
Files = tuple[tuple[bytes, bytes], ...]


def digest(*parts: object) -> str:
    """A name that is the same in every process, so compiled programs can be cached under it."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def fields_of_files(files: Files) -> dict[str, Any]:
    each = [{"path": path, "bytes": data, "length": len(data)} for path, data in files]
    return {"files": each, "file_count": len(each)}


class ModelOptions:
    """Copies, since they are read again when a robot is unpickled."""

    cell = Cell()  # for a pickle that has none

    def __init__(
        self,
        floating_base: bool,
        joint_order: str | Sequence[str] | None,
        lock: Mapping[str, float] | None,
        gravity: Any,
        cell: CellOptions,
    ) -> None:
        is_named = joint_order is None or isinstance(joint_order, str)
        self.joint_order = joint_order if is_named else tuple(joint_order or ())
        self.floating_base = floating_base
        self.lock = {joint: constant(value, "lock") for joint, value in (lock or {}).items()}
        self.gravity = None if gravity is None else constants(gravity, 3, "gravity")
        self.cell = Cell.read(cell)

    def in_c(self, files: Files) -> Any:
        order = self.joint_order
        if order is not None and not isinstance(order, str):
            order = ",".join(name.replace(",", "\\,") for name in order)
        return new_options(
            "crocket_robot_options",
            floating_base=bool(self.floating_base),
            joint_order=None if order is None else encoded(order),
            locks=[{"joint": encoded(joint), "value": value} for joint, value in self.lock.items()],
            lock_count=len(self.lock),
            gravity=self.gravity,
            **fields_of_files(files),
            **self.cell.fields(),
        )


class Model:
    def __init__(self, urdf: Path | bytes, options: ModelOptions, given: Files) -> None:
        made = ffi.new("crocket_robot **")
        if isinstance(urdf, bytes):
            lib.crocket_robot_parse(urdf, len(urdf), options.in_c(given), made)
        else:
            lib.crocket_robot_load(encoded(urdf), options.in_c(given), made)
        self.handle = made[0]
        weakref.finalize(self, lib.crocket_robot_destroy, self.handle).atexit = False
        self.info, self.options = lib.crocket_robot_describe(self.handle), options
        read = self.files_read()
        self.urdf = urdf if isinstance(urdf, bytes) else read[0][1]
        paths = [*options.cell.files(), *(Path(os.fsdecode(path)) for path, _ in read)]
        self.files = tuple(path.absolute() for path in paths)  # that it, or an equal one, came from
        self.source: Path | bytes = self.urdf
        place = []
        if self.info.is_mjcf:
            self.source = urdf
        elif isinstance(urdf, Path) and self._has_meshes():  # which a simulation reads from there
            self.source, place = urdf.absolute(), [encoded(urdf.absolute().parent)]
        assets = [data for _, data in read] if self.info.is_mjcf else []
        texts = [self.urdf, *options.cell.texts(), *assets, *place]
        self.key = digest(
            self.info.hash, *(text and hashlib.sha256(text).digest() for text in texts)
        )

    def files_read(self) -> Files:
        files = listed(lib.crocket_robot_file, self.handle)
        return tuple((ffi.string(f.path), ffi.unpack(f.bytes, f.length)) for f in files)

    def _has_meshes(self) -> bool:
        return any(collider.mesh for collider in listed(lib.crocket_robot_collider, self.handle))

    def coordinates(self) -> list[Any]:
        """The crocket_joint_info of each."""
        return list(listed(lib.crocket_robot_coordinate, self.handle))

    def __reduce__(self) -> tuple[object, ...]:
        files = self.files_read() if self.info.is_mjcf else ()
        if isinstance(self.source, Path) and not files:
            files = ((encoded(self.source), self.urdf),)
        return model_of, (self.source, self.options, files)


_by_key: "weakref.WeakValueDictionary[str, Model]" = weakref.WeakValueDictionary()


def model_of(urdf: Path | bytes, options: ModelOptions, files: Files = ()) -> Model:
    """Equal robots share one model, and so their kernels."""
    model = Model(urdf, options, files)
    shared = _by_key.setdefault(model.key, model)
    shared.files = tuple(dict.fromkeys(shared.files + model.files))
    return shared
