"""A robot's methods inside a traced function."""

import weakref
from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

import numpy as np

from crocket._bindings.kernel import NativeKernel
from crocket._bindings.library import lib
from crocket._bindings.ports import SCENE, SCENE_INDEX, Port
from crocket._bindings.recording import try_steps
from crocket._bindings.steps import Callee, Kind, Slot
from crocket._dispatch.implied import with_implied, with_switch_for_scene
from crocket._dispatch.operands import batch_shape, check_shape
from crocket._dispatch.resolver import Resolver
from crocket._dispatch.scene_state import NO_OBSTACLES, SceneState
from crocket._tracing.tape import Tape, the_tape
from crocket._tracing.tracer import Tracer, holds_tracer, kind_of, lift
from crocket.errors import BadUsageError, TracingError

# The library's names for the ports that Python calls `scene_index` and `scene`.
INDEX_PORT, TABLE_PORT = "scene", "scenes"

MOST_CALLS = 4096

_callees: "weakref.WeakKeyDictionary[NativeKernel, Callee]" = weakref.WeakKeyDictionary()


def is_recorded(inputs: Sequence[Any], keywords: Mapping[str, Any]) -> bool:
    """A call on constants runs at once, unless it has a Scene, which may change."""
    return any(holds_tracer(x) or isinstance(x, SceneState) for x in (*inputs, *keywords.values()))


def call_method(
    resolver: Resolver, algorithm: str, inputs: Sequence[Any], keywords: Mapping[str, Any]
) -> Any:
    keywords = {name: lift(x) if holds_tracer(x) else x for name, x in keywords.items()}
    keywords = with_switch_for_scene(algorithm, with_implied(algorithm, inputs, keywords))
    kernel, named = resolver.for_keywords(algorithm, keywords)
    return call_kernel(kernel, inputs, named)


def call_kernel(kernel: NativeKernel, inputs: Sequence[Any], named: Mapping[str, Any]) -> Any:
    """It records one call for each problem of the batch."""
    tape = the_tape()
    if kernel.model.key != tape.model.key:
        raise TracingError(
            "a traced function works on one robot, its first argument; "
            "to have several, mount them in one Robot"
        )
    callee, operands = _callee_of(kernel), _operands(tape, kernel, kernel.in_order(inputs, named))
    batch = batch_shape(kernel, operands)
    tape.call_count += prod(batch)
    if tape.call_count > MOST_CALLS:
        raise TracingError(
            f"a traced function can call the robot for at most {MOST_CALLS} problems; "
            "use crocket.loop or crocket.scan, or move an axis into the batch"
        )
    ports = [(port, x) for port, x in zip(kernel.operands, operands, strict=True) if x is not None]
    spread = [(port, np.broadcast_to(x.slots, batch + port.shape)) for port, x in ports]
    widths = tuple((port.name, port.width) for port in kernel.outputs)
    ends = np.cumsum([port.width for port in kernel.outputs]).tolist()
    results = np.empty((*batch, ends[-1]), np.int32)
    for i in np.ndindex(batch):
        given = tuple((_name_in_c(kernel, port), _as_stored(port, x[i])) for port, x in spread)
        results[i] = tape.record("call", callee, given, widths, results=ends[-1])
    outputs = map(_from_stored, kernel.outputs, np.split(results, ends[:-1], axis=-1))
    return kernel.result._make(outputs) if kernel.gives_tuple else next(outputs)


def _callee_of(kernel: NativeKernel) -> Callee:
    if not isinstance(kernel.source, str):
        raise TracingError(f"call the function {kernel.name} itself here, and not its kernel")
    if kernel not in _callees:
        settings = tuple(setting for setting in kernel.settings if setting[0] != "only")
        callee = Callee(kernel.algorithm, settings, is_function=False)
        try:
            try_steps(kernel.model, [("call", callee, (), ())])
        except BadUsageError:
            callee = callee._replace(is_function=True)
            try_steps(kernel.model, [("call", callee, (), ())])
        _callees[kernel] = callee
    return _callees[kernel]


def _operands(tape: Tape, kernel: NativeKernel, values: Sequence[Any]) -> list[Any]:
    """None for a table and its length, which the callee takes from the kernel's own ports."""
    operands: list[Any] = []
    for port, value in zip(kernel.operands, values, strict=True):
        where = f"{kernel.name}: {port.name}"
        if port.role == lib.CROCKET_ROLE_SCENE_TABLE:
            _adopt_scene(tape, kernel, value, values[kernel.places[SCENE_INDEX]])
        elif port.kind == "table":
            raise TracingError(f"{where} is a table, which a traced function cannot pass")
        if port.kind == "table" or port.is_row_count:
            operands.append(None)
        elif port.role == lib.CROCKET_ROLE_SCENE_INDEX:
            operands.append(_operand(port, 0 if value is None else value, where) + _own_index(tape))
        elif value is None:
            raise TypeError(f"{kernel.name} needs the input {port.name}")
        else:
            operands.append(_operand(port, value, where))
    return operands


def _operand(port: Port, value: Any, where: str) -> Any:
    if not port.is_real and kind_of(value) is Kind.REAL:
        raise TypeError(f"{where} must hold integers")
    array = lift(value, Kind.REAL if port.is_real else Kind.INT)
    array = array if array.shape else array.with_slots(np.broadcast_to(array.slots, port.shape))
    check_shape(port, array.shape, where)
    return array


def _adopt_scene(tape: Tape, kernel: NativeKernel, scene: Any, index: object) -> None:
    scene = NO_OBSTACLES if scene is None else scene
    if not isinstance(scene, SceneState):
        raise TracingError(f"{kernel.name}: in a traced function, {SCENE} takes a crocket.Scene")
    if tape.scene is not None and tape.scene is not scene:
        raise TracingError(
            f"{kernel.name}: a traced function has one Scene, and each call that can take one must "
            "get it; for several, use Scene.stack and scene_index"
        )
    if kernel.excludes_assets and scene._has_room_for_assets():
        raise BadUsageError(f"{kernel.name}: primitives_only does not suit this Scene")
    scene._check_index(index)
    tape.scene = scene


def _own_index(tape: Tape) -> Tracer:
    """The kernel's index into the scenes, which is added to that of each call. Python passes 0."""
    if not tape.has_scene_index:
        tape.record("input", INDEX_PORT, Kind.INT, ())
        tape.has_scene_index = True
    return Tracer(Kind.INT, tape.value("load", INDEX_PORT, tape.constant(Kind.INT, 0)))


def _name_in_c(kernel: NativeKernel, port: Port) -> str:
    return INDEX_PORT if kernel.has_scene and port.name == SCENE_INDEX else port.name


def _as_stored(port: Port, slots: Any) -> tuple[Slot, ...]:
    return tuple((slots.swapaxes(-1, -2) if port.is_transposed else slots).ravel().tolist())


def _from_stored(port: Port, slots: Any) -> Tracer:
    places = np.zeros(port.shape, int)
    for axis, stride in zip(np.indices(port.shape), port.strides, strict=True):
        places += axis * stride
    array = Tracer(Kind.REAL if port.is_real else Kind.INT, slots[..., places])
    return lift(array, Kind.BOOL) if port.dtype == "bool" else array
