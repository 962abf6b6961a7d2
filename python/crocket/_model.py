"""The library's robot. Kernels keep it alive, so it is apart from the Robot that caches them."""

import hashlib
import os
import weakref
from collections.abc import Mapping, Sequence
from ctypes import byref, c_double, c_void_p, sizeof
from pathlib import Path
from typing import Any

from crocket import _structs as c
from crocket._library import encoded, hold_warning, lib


def digest(*parts: object) -> str:
    """A name that is the same in every process, so compiled programs can be cached under it."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


class ModelOptions:
    """Copies, since they are read again when a robot is unpickled."""

    def __init__(
        self,
        floating_base: bool,
        joint_order: str | Sequence[str] | None,
        lock: Mapping[str, float] | None,
        gravity: Any,
    ) -> None:
        is_named = joint_order is None or isinstance(joint_order, str)
        self.joint_order = joint_order if is_named else tuple(joint_order or ())
        self.floating_base = floating_base
        self.lock = {joint: float(value) for joint, value in (lock or {}).items()}
        self.gravity = None if gravity is None else tuple(map(float, gravity))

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
            if len(self.gravity) != 3:
                raise ValueError(f"gravity is 3 numbers, not {len(self.gravity)}")
            options.gravity = (c_double * 3)(*self.gravity)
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
        if isinstance(urdf, Path):
            urdf = urdf.read_bytes() if urdf.is_file() else b""  # a pipe has been drained
        self.urdf, self.options = urdf, options
        self.key = digest(self.info.hash, hashlib.sha256(urdf or os.urandom(16)).digest())

    def __reduce__(self) -> tuple[object, ...]:
        if not self.urdf:
            raise TypeError("a robot that was read from a pipe cannot be pickled; use from_xml")
        return model_of, (self.urdf, self.options)


_by_key: "weakref.WeakValueDictionary[str, Model]" = weakref.WeakValueDictionary()


def model_of(urdf: Path | bytes, options: ModelOptions) -> Model:
    """Equal robots share one model, and so their kernels."""
    model = Model(urdf, options)
    return _by_key.setdefault(model.key, model)
