"""The library's robot. Kernels keep it alive, so it is apart from the Robot that caches them."""

import hashlib
import os
import weakref
from collections.abc import Mapping, Sequence
from ctypes import byref, c_double, c_void_p, sizeof
from pathlib import Path
from typing import Any

from crocket import _structs as c
from crocket._cell import Cell
from crocket._constants import constant, constants
from crocket._library import encoded, hold_warning, lib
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

    def in_c(self) -> c.RobotOptions:
        options = c.RobotOptions(sizeof(c.RobotOptions), warn=hold_warning)
        options.floating_base = self.floating_base
        if isinstance(order := self.joint_order, str):
            options.joint_order = encoded(order)
        elif order is not None:
            options.joint_order = encoded(",".join(name.replace(",", "\\,") for name in order))
        locks = [c.Lock(encoded(joint), value) for joint, value in self.lock.items()]
        options.locks, options.lock_count = (c.Lock * len(locks))(*locks), len(locks)
        if self.gravity is not None:
            options.gravity = (c_double * 3)(*self.gravity)
        self.cell.add_to(options)
        return options


class Model:
    def __init__(self, urdf: Path | bytes, options: ModelOptions) -> None:
        handle = c_void_p()
        if isinstance(urdf, bytes):
            lib.crocket_robot_parse(urdf, len(urdf), byref(options.in_c()), byref(handle))
        else:
            lib.crocket_robot_load(encoded(urdf), byref(options.in_c()), byref(handle))
        weakref.finalize(self, lib.crocket_robot_destroy, handle).atexit = False
        self.handle = handle
        self.info: c.RobotInfo = lib.crocket_robot_describe(handle).contents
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
