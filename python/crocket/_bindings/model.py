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


def digest(*parts: object) -> str:
    """A name that is the same in every process, so compiled programs can be cached under it."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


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

    def in_c(self) -> Any:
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
            **self.cell.fields(),
        )


class Model:
    def __init__(self, urdf: Path | bytes, options: ModelOptions) -> None:
        made = ffi.new("crocket_robot **")
        if isinstance(urdf, bytes):
            lib.crocket_robot_parse(urdf, len(urdf), options.in_c(), made)
        else:
            lib.crocket_robot_load(encoded(urdf), options.in_c(), made)
        self.handle = made[0]
        weakref.finalize(self, lib.crocket_robot_destroy, self.handle).atexit = False
        self.info = lib.crocket_robot_describe(self.handle)
        files = options.cell.files()
        if isinstance(urdf, Path):
            files.append(urdf)
            urdf = urdf.read_bytes() if urdf.is_file() else b""  # a pipe has been drained
        self.urdf, self.options = urdf, options
        self.files = tuple(path.absolute() for path in files)  # that it, or an equal one, came from
        texts = [urdf or os.urandom(16), *options.cell.texts()]
        self.key = digest(
            self.info.hash, *(text and hashlib.sha256(text).digest() for text in texts)
        )

    def coordinates(self) -> list[Any]:
        """The crocket_joint_info of each."""
        return list(listed(lib.crocket_robot_coordinate, self.handle))

    def __reduce__(self) -> tuple[object, ...]:
        if not self.urdf:
            raise TypeError("a robot that was read from a pipe cannot be pickled; use from_xml")
        return model_of, (self.urdf, self.options)


_by_key: "weakref.WeakValueDictionary[str, Model]" = weakref.WeakValueDictionary()


def model_of(urdf: Path | bytes, options: ModelOptions) -> Model:
    """Equal robots share one model, and so their kernels."""
    model = Model(urdf, options)
    shared = _by_key.setdefault(model.key, model)
    shared.files = tuple(dict.fromkeys(shared.files + model.files))
    return shared
