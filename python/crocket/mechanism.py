"""A robot as `Robot.simulate` sees it: MuJoCo's model, with MuJoCo's names and order."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from crocket._bindings.library import decoded, decoded_or_none, ffi, lib, listed
from crocket._bindings.model import Model

Item = TypeVar("Item")
Numbers = NDArray[Any]


class Keyframe(NamedTuple):
    """A state that the file names."""

    qpos: Numbers
    """(nq,)"""
    qvel: Numbers
    """(nv,)"""
    act: Numbers
    """(na,)"""
    ctrl: Numbers
    """(nu,)"""
    mocap_pos: Numbers
    """(nmocap, 3)"""
    mocap_quat: Numbers
    """(nmocap, 4)"""


class JointColumns(NamedTuple):
    """A joint's columns of a state."""

    qpos: slice
    qvel: slice


class Named(Mapping[str | int, Item]):
    """What a Mechanism has of one kind, as a mapping in MuJoCo's order. An item that has no name
    goes by its number."""

    def __init__(self, kind: str, names: Iterable[str], items: Iterable[Item]) -> None:
        keys = [name or number for number, name in enumerate(names)]
        self._kind, self._items = kind, dict(zip(keys, items, strict=False))

    def __getitem__(self, key: str | int) -> Item:
        if key not in self._items:
            names = [name for name in self._items if isinstance(name, str)]
            close = difflib.get_close_matches(str(key), names, 3, cutoff=0)
            hint = f"; the nearest names are {', '.join(map(repr, close))}" if close else ""
            raise KeyError(f"the model has no {self._kind} {key!r}{hint}")
        return self._items[key]

    def __iter__(self) -> Iterator[str | int]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)


class Mechanism:
    """What `Robot.mechanism` gives. Its other attributes are read-only arrays with the names of
    MuJoCo's, such as `body_mass`, `jnt_range` and `actuator_ctrlrange`; `dir` lists them. A side of
    a range that has no limit is infinite."""

    nq: int
    """The width of `qpos`."""
    nv: int
    """The width of `qvel`."""
    nu: int
    """The width of `ctrl`."""
    na: int
    """The width of `act`."""
    nmocap: int
    """The number of mocap bodies."""
    nsensordata: int
    """The width of `sensordata`."""
    timestep: float
    """The file's, in seconds."""
    refusal: str | None
    """Why the robot cannot be simulated, or None."""
    sensor_refusal: str | None
    """Why its sensors cannot be read, or None."""
    bodies: Named[int]
    """Each body's row in the arrays."""
    geoms: Named[int]
    """Each geom's row."""
    sites: Named[int]
    """Each site's row."""
    pairs: Named[int]
    """Each explicit pair's row."""
    actuators: Named[int]
    """Each actuator's row, and its column of `ctrl`."""
    joints: Named[JointColumns]
    """Each joint's columns of `qpos` and of `qvel`."""
    sensors: Named[slice]
    """The columns of each in `sensordata`."""
    keyframes: Named[Keyframe]
    """The file's keyframes."""
    reference: Keyframe
    """At rest in the configuration that the file describes."""

    def __init__(self, model: Model) -> None:
        made = ffi.new("crocket_mechanism **")
        lib.crocket_mechanism_create(model.handle, made)
        try:
            self._copy_numbers(made[0])
            self._name_items(made[0])
        finally:
            lib.crocket_mechanism_destroy(made[0])
        is_mocap, rest = self.body_mocapid >= 0, map(np.zeros, (self.nv, self.na, self.nu))
        parts = self.qpos0, *rest, self.body_pos[is_mocap], self.body_quat[is_mocap]
        self.reference = Keyframe(*map(_fixed, parts))

    def __getattr__(self, name: str) -> Numbers:
        """So that type checkers know the arrays."""
        raise AttributeError(f"a Mechanism has no array {name!r}", name=name, obj=self)

    def __repr__(self) -> str:
        return f"<crocket.Mechanism, nq={self.nq}, nv={self.nv}, nu={self.nu}>"

    def _copy_numbers(self, handle: Any) -> None:
        info = lib.crocket_mechanism_describe(handle)
        self.nq, self.nv, self.nu, self.na = info.nq, info.nv, info.nu, info.na
        self.nmocap, self.nsensordata, self.timestep = info.nmocap, info.nsensordata, info.timestep
        self.refusal, self.sensor_refusal = map(
            decoded_or_none, (info.refusal, info.sensor_refusal)
        )
        for array in listed(lib.crocket_mechanism_array_at, handle):
            values = np.frombuffer(ffi.buffer(array.values, 8 * array.rows * array.columns))
            values = values.reshape((array.rows, array.columns)[: array.rank])
            setattr(
                self, decoded(array.name), _fixed(values.astype(int if array.is_integer else float))
            )

    def _name_items(self, handle: Any) -> None:
        def named(noun: str, kind: int, items: Iterable[Any] | None = None) -> Named[Any]:
            names = [
                decoded(item.name) for item in listed(lib.crocket_mechanism_item, handle, kind)
            ]
            return Named(noun, names, range(len(names)) if items is None else items)

        self.bodies = named("body", lib.CROCKET_ITEM_BODY)
        self.geoms = named("geom", lib.CROCKET_ITEM_GEOM)
        self.sites = named("site", lib.CROCKET_ITEM_SITE)
        self.pairs = named("pair", lib.CROCKET_ITEM_PAIR)
        self.actuators = named("actuator", lib.CROCKET_ITEM_ACTUATOR)
        columns = _spans(self.jnt_qposadr, self.nq), _spans(self.jnt_dofadr, self.nv)
        self.joints = named("joint", lib.CROCKET_ITEM_JOINT, map(JointColumns, *columns))
        spans = _spans(self.sensor_adr, self.nsensordata)
        self.sensors = named("sensor", lib.CROCKET_ITEM_SENSOR, spans)
        count = len(self.key_qpos)
        poses = (
            self.key_mpos.reshape(count, self.nmocap, 3),
            self.key_mquat.reshape(count, self.nmocap, 4),
        )
        keys = map(Keyframe, self.key_qpos, self.key_qvel, self.key_act, self.key_ctrl, *poses)
        self.keyframes = named("keyframe", lib.CROCKET_ITEM_KEY, keys)


def _spans(starts: Numbers, end: int) -> list[slice]:
    return list(map(slice, starts.tolist(), [*starts[1:].tolist(), end]))


def _fixed(array: Numbers) -> Numbers:
    array.flags.writeable = False
    return array
