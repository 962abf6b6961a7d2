"""Makes the tracing calls that the steps of a recording stand for."""

from collections.abc import Callable, Sequence
from typing import Any

from crocket._bindings.library import encoded, ffi, lib
from crocket._bindings.ports import Shape
from crocket._bindings.settings import settings_in_c
from crocket._bindings.steps import (
    TYPES,
    Callee,
    Kind,
    Slot,
    Slots,
    Step,
    stored_type,
)
from crocket._bindings.structs import new_array


class TraceFailedError(Exception):
    """Ends a replay whose trace has failed. The library reports why."""


def guarded(function: Callable[..., object], raised: list[BaseException]) -> Callable[..., None]:
    """For a callback whose first argument is a trace. No exception may cross the library."""

    def callback(trace: Any, *others: Any) -> None:
        try:
            function(trace, *others)
        except TraceFailedError:
            pass
        except BaseException as problem:  # such as Ctrl-C
            raised.append(problem)
            lib.crocket_trace_fail(trace, lib.CROCKET_BAD_USAGE, b"it was stopped")

    return callback


class Replay:
    """Each step appends its results to `values`."""

    def __init__(self, trace: Any) -> None:
        self._trace = trace
        self._values: list[Any] = [None]
        self._ports: dict[str, Any] = {}
        self._inputs: list[Step] = []
        self._choices: dict[int, Any] = {}
        self._matrices: dict[int, Any] = {}
        self._whole: dict[tuple[Slot, ...], Any] = {}
        """The matrices that were read, by the slots of their elements."""
        self._functions: dict[Callee, Any] = {}

    def run(self, steps: Sequence[Step]) -> None:
        for name, *arguments in steps:
            if method := getattr(self, name, None):
                method(*arguments)
            else:
                operands = [self._values[slot] for slot in arguments]
                self._values.append(getattr(lib, f"crocket_{name}")(*operands))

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
        self._values.append(lib.crocket_constant(self._trace, TYPES[kind], value))

    def cast(self, slot: Slot, kind: Kind) -> None:
        self._values.append(lib.crocket_cast(self._values[slot], TYPES[kind]))

    def choices(self, number: int, slots: Slots) -> None:
        self._choices[number] = self._array(slots)

    def pick(self, choices: int, index: Slot) -> None:
        self._values.append(lib.crocket_pick(self._choices[choices], self._values[index]))

    # ---- Ports ----

    def _declare(self, name: str, direction: int, kind: Kind, shape: Shape) -> None:
        in_c = {"rank": len(shape), "extent": shape, "column_major": False}
        port = lib.crocket_declare(self._trace, encoded(name), direction, stored_type(kind), in_c)
        self._ports[name] = port

    def input(self, name: str, kind: Kind, shape: Shape) -> None:
        if name not in self._ports:
            self._declare(name, lib.CROCKET_INPUT, kind, shape)
            self._inputs.append(("input", name, kind, shape))

    def load(self, name: str, index: Slot) -> None:
        self._values.append(lib.crocket_load(self._ports[name], self._values[index]))

    def output(self, name: str, kind: Kind, shape: Shape, slots: Slots) -> None:
        self._declare(name, lib.CROCKET_OUTPUT, kind, shape)
        if kind is Kind.BOOL:
            lib.crocket_set_role(self._trace, encoded(name), lib.CROCKET_ROLE_TRUTH)
        if (matrix := self._whole.get(tuple(slots))) is not None:
            lib.crocket_matrix_store(self._trace, self._ports[name], self._u32(0), matrix)
            return
        for place, slot in enumerate(slots):
            value = lib.crocket_cast(self._values[slot], stored_type(kind))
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
            state.at[place] = lib.crocket_constant(self._trace, TYPES[kind], 0)
        lib.crocket_if(self._values[condition], state)

    def otherwise(self, slots: Slots) -> None:
        lib.crocket_else(self._trace, self._array(slots))

    def branch_end(self, slots: Slots) -> None:
        lib.crocket_if_end(self._trace, state := self._array(slots))
        self._append(state)

    # ---- Matrices, by their number ----

    def matrix(self, number: int, kind: Kind, rows: int, columns: int) -> None:
        self._matrices[number] = lib.crocket_matrix_new(
            self._trace, stored_type(kind), rows, columns
        )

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

    def load_all(self, number: int, port: str, first: int) -> None:
        lib.crocket_matrix_load(
            self._trace, self._matrices[number], self._ports[port], self._u32(first)
        )

    def read_all(self, number: int) -> None:
        matrix, first = self._matrices[number], len(self._values)
        self._whole[tuple(range(first, first + matrix.rows * matrix.columns))] = matrix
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
