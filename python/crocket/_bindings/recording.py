"""The tracing calls that a Python function made, and how the library gets them.

The library runs a trace function again for each formulation and each derivative, perhaps long after
the user's variables have changed. So it is given this list of calls, and never the function itself.
"""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

from crocket._bindings.library import encoded, ffi, lib
from crocket._bindings.model import Model, digest
from crocket._bindings.ports import Shape
from crocket._bindings.settings import Settings, settings_in_c
from crocket._bindings.structs import new_array
from crocket.errors import CrocketError

# The values of a recording are numbered from 1, in the order in which its steps give them.
Slot = int
Slots = Sequence[Slot]

# A method of _Replay with its arguments, or else crocket_NAME with the slots of its operands.
Step = tuple[Any, ...]

TraceFunction = Callable[[Any], object]


class Kind(IntEnum):
    """The type of a value. Each holds those before it, as in NumPy's promotion."""

    BOOL = 0
    INT = 1
    REAL = 2


_TYPES = {Kind.BOOL: lib.CROCKET_BOOL, Kind.INT: lib.CROCKET_U32, Kind.REAL: lib.CROCKET_REAL}


def _stored(kind: Kind) -> Any:
    """No port or matrix holds bools."""
    return _TYPES[max(kind, Kind.INT)]


class Callee(NamedTuple):
    algorithm: str
    settings: Settings
    is_function: bool
    """Whether it needs crocket_function_call, because it stores in a loop."""


class Recording:
    def __init__(self, name: str, steps: Sequence[Step], excludes_assets: bool) -> None:
        self.name, self.steps, self.excludes_assets = name, steps, excludes_assets

    def make_kernel(self, model: Model, settings: Any, made: Any) -> None:
        """In the place of crocket_kernel_create."""
        _trace(model, self.name, lambda trace: _Replay(trace).run(self.steps), settings, made)

    @cached_property
    def _digest(self) -> str:
        return digest(self.name, self.steps)

    def __repr__(self) -> str:
        """Kernels' keys are made from it."""
        return f"Recording({self._digest})"

    def __reduce__(self) -> tuple[object, ...]:
        raise TypeError(f"the kernel {self.name} cannot be pickled; pickle the traced function")


def _trace(model: Model, name: str, function: TraceFunction, settings: Any, made: Any) -> None:
    raised: list[BaseException] = []

    @ffi.callback("crocket_trace_function")  # type: ignore[untyped-decorator]
    def callback(trace: Any, _: object) -> None:
        try:
            function(trace)
        except BaseException as problem:  # such as Ctrl-C, which must not cross the library
            raised.append(problem)
            lib.crocket_trace_fail(trace, lib.CROCKET_BAD_USAGE, b"it was stopped")

    try:
        lib.crocket_kernel_trace(model.handle, encoded(name), callback, ffi.NULL, settings, made)
    except CrocketError:
        if not raised:
            raise
    if raised:
        raise raised[0]


class _Recorded(Exception):
    """Ends a trace before the library compiles it."""


def try_steps(model: Model, steps: Sequence[Step]) -> None:
    """Raises whatever error these steps give a trace."""

    def record(trace: Any) -> None:
        _Replay(trace).run(steps)
        if not lib.crocket_trace_failed(trace):
            raise _Recorded

    try:
        _trace(model, "trial", record, ffi.NULL, ffi.new("crocket_kernel **"))
    except _Recorded:
        return


class _Replay:
    """Each step appends its results to `values`."""

    def __init__(self, trace: Any) -> None:
        self._trace = trace
        self._values: list[Any] = [None]
        self._ports: dict[str, Any] = {}
        self._choices: list[Any] = []
        self._matrices: dict[int, Any] = {}
        self._functions: dict[Callee, Any] = {}

    def run(self, steps: Sequence[Step]) -> None:
        values = self._values
        for name, *arguments in steps:
            if method := getattr(self, name, None):
                method(*arguments)
            else:
                values.append(getattr(lib, f"crocket_{name}")(*[values[a] for a in arguments]))

    def _array(self, slots: Slots) -> Any:
        array = lib.crocket_array_new(self._trace, len(slots))
        for place, slot in enumerate(slots):
            array.at[place] = self._values[slot]
        return array

    def _append(self, array: Any) -> None:
        self._values.extend(array.at[0 : array.count])

    def _u32(self, number: int) -> Any:
        return lib.crocket_u32(self._trace, number)

    # ---- Values ----

    def constant(self, kind: Kind, value: float) -> None:
        value = value % 2**32 if kind is Kind.INT else value
        self._values.append(lib.crocket_constant(self._trace, _TYPES[kind], value))

    def cast(self, slot: Slot, kind: Kind) -> None:
        self._values.append(lib.crocket_cast(self._values[slot], _TYPES[kind]))

    def choices(self, slots: Slots) -> None:
        self._choices.append(self._array(slots))

    def pick(self, choices: int, index: Slot) -> None:
        self._values.append(lib.crocket_pick(self._choices[choices], self._values[index]))

    # ---- Ports ----

    def _declare(self, name: str, direction: int, kind: Kind, shape: Shape) -> None:
        in_c = {"rank": len(shape), "extent": shape, "column_major": False}
        port = lib.crocket_declare(self._trace, encoded(name), direction, _stored(kind), in_c)
        self._ports[name] = port

    def input(self, name: str, kind: Kind, shape: Shape) -> None:
        self._declare(name, lib.CROCKET_INPUT, kind, shape)

    def load(self, name: str, index: Slot) -> None:
        self._values.append(lib.crocket_load(self._ports[name], self._values[index]))

    def output(self, name: str, kind: Kind, shape: Shape, slots: Slots) -> None:
        self._declare(name, lib.CROCKET_OUTPUT, kind, shape)
        if kind is Kind.BOOL:
            lib.crocket_set_role(self._trace, encoded(name), lib.CROCKET_ROLE_TRUTH)
        for place, slot in enumerate(slots):
            value = lib.crocket_cast(self._values[slot], _stored(kind))
            lib.crocket_store(self._ports[name], self._u32(place), value)

    # ---- Loops and branches. Each gives its state, and `loop` then its round. ----

    def loop(self, count: int, slots: Slots) -> None:
        index = lib.crocket_loop(self._u32(count), state := self._array(slots))
        self._append(state)
        self._values.append(index)

    def loop_end(self, stop: Slot | None, slots: Slots) -> None:
        state = self._array(slots)
        if stop is None:
            lib.crocket_loop_end(self._trace, state)
        else:
            lib.crocket_loop_end_if(self._values[stop], state)
        self._append(state)

    def branch(self, condition: Slot, kinds: Sequence[Kind]) -> None:
        """Both sides set all of the state, so it starts as zeros."""
        state = lib.crocket_array_new(self._trace, len(kinds))
        for place, kind in enumerate(kinds):
            state.at[place] = lib.crocket_constant(self._trace, _TYPES[kind], 0)
        lib.crocket_if(self._values[condition], state)

    def otherwise(self, slots: Slots) -> None:
        lib.crocket_else(self._trace, self._array(slots))

    def branch_end(self, slots: Slots) -> None:
        lib.crocket_if_end(self._trace, state := self._array(slots))
        self._append(state)

    # ---- Matrices, by their number ----

    def matrix(self, number: int, kind: Kind, rows: int, columns: int) -> None:
        self._matrices[number] = lib.crocket_matrix_new(self._trace, _stored(kind), rows, columns)

    def write_row(self, number: int, row: Slot, slots: Slots) -> None:
        matrix = self._matrices[number]
        for column, slot in enumerate(slots):
            lib.crocket_write(matrix, self._values[row], self._u32(column), self._values[slot])

    def write_column(self, number: int, slots: Slots) -> None:
        matrix = self._matrices[number]
        for row, slot in enumerate(slots):
            lib.crocket_write(matrix, self._u32(row), self._u32(0), self._values[slot])

    def read_column(self, number: int, row: Slot) -> None:
        matrix = self._matrices[number]
        self._values.append(lib.crocket_read(matrix, self._values[row], self._u32(0)))

    def read_all(self, number: int) -> None:
        matrix = self._matrices[number]
        for row in map(self._u32, range(matrix.rows)):
            for column in map(self._u32, range(matrix.columns)):
                self._values.append(lib.crocket_read(matrix, row, column))

    # ---- Algorithms ----

    def call(
        self, callee: Callee, inputs: Sequence[tuple[str, Slots]], widths: Sequence[tuple[str, int]]
    ) -> None:
        """It gives each of the outputs in `widths`."""
        names = [ffi.new("char[]", encoded(name)) for name, _ in inputs]
        arguments = ffi.new("crocket_argument[]", len(inputs) + 1)
        for place, (_, slots) in enumerate(inputs):
            arguments[place] = names[place], self._array(slots)
        with settings_in_c(callee.settings) as fields:
            settings = new_array("crocket_setting", [*fields["items"], {}])
            results = self._results(callee, settings, arguments)
        for name, width in widths:
            self._append(lib.crocket_result(self._trace, results, encoded(name), width))

    def _results(self, callee: Callee, settings: Any, arguments: Any) -> Any:
        algorithm = encoded(callee.algorithm)
        if not callee.is_function:
            return lib.crocket_call(self._trace, algorithm, settings, arguments)
        if callee not in self._functions:
            self._functions[callee] = lib.crocket_function_of(self._trace, algorithm, settings)
        return lib.crocket_function_call(self._functions[callee], arguments, ffi.NULL)
