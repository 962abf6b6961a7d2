"""The steps of a recording that belong to the trajectory optimiser."""

from collections.abc import Callable, Sequence
from typing import Any

from crocket._bindings.library import encoded, ffi, lib
from crocket._bindings.replay import Replay, TraceFailedError, guarded
from crocket._bindings.settings import settings_in_c
from crocket._bindings.steps import (
    KINDS,
    ControlProblem,
    Slot,
    Slots,
    Step,
    stored_type,
)
from crocket._bindings.structs import new_array


class ControlReplay(Replay):
    def __init__(self, trace: Any) -> None:
        super().__init__(trace)
        self._owners: list[Any] = []
        """Of memory that the values point into."""
        self._knot: Any = None
        self._costs: Any = None

    def optimize(self, problem: ControlProblem) -> None:
        """It gives the cost, the status and the iterations."""
        numbers = {name: self._values[getattr(problem, name)] for name in _NUMBERS_OF_PROBLEM}
        arrays = {name: self._array(getattr(problem, name)) for name in ("q", "qd", "max_torque")}
        cost = _Cost(
            self,
            problem.cost,
            {"step": self._u32(0), "tau": arrays["qd"], "q": arrays["q"], "qd": arrays["qd"]},
        )
        in_c = ffi.new("crocket_control_problem *", numbers | arrays)
        in_c.size, in_c.steps = ffi.sizeof(in_c[0]), problem.steps
        in_c.guess = [self._matrices[number] for number in problem.guess]
        in_c.cost, in_c.arguments = cost.callback, cost.arguments
        with settings_in_c(problem.dynamics) as fields:
            in_c.dynamics = dynamics = new_array("crocket_setting", [*fields["items"], {}])
            solution = lib.crocket_optimize(self._trace, in_c)
        self._owners += solution, dynamics
        cost.raise_any()
        if lib.crocket_trace_failed(self._trace):  # so the solution's matrices are empty
            raise TraceFailedError
        trajectory = solution.trajectory
        matrices = trajectory.tau, trajectory.q, trajectory.qd, solution.gains
        self._matrices |= zip(problem.solution, matrices, strict=True)
        self._values += solution.cost, solution.status, solution.iterations

    def knot(self) -> None:
        self._values.append(self._knot.step)
        for array in self._knot.q, self._knot.qd, self._knot.tau:
            self._append(array)

    def _add(self, function: Callable[..., None], *arguments: object) -> None:
        if self._costs is not None:
            function(self._costs, *arguments)

    def add_squares(self, slots: Slots) -> None:
        self._add(lib.crocket_add_squares, lib.crocket_real(self._trace, 1), self._array(slots))

    def add_cost(self, slot: Slot) -> None:
        self._add(lib.crocket_add_cost, self._values[slot])

    def add_constraints(self, weight: Slot, margin: Slot, slots: Slots) -> None:
        values = self._values
        self._add(lib.crocket_add_constraints, values[weight], values[margin], self._array(slots))

    def add_joint_limits(self, weight: Slot) -> None:
        self._add(lib.crocket_add_joint_limits, self._values[weight])


_NUMBERS_OF_PROBLEM = "dt", "iterations", "tolerance"


class _NotingReads(list[Any]):
    def __init__(self, values: list[Any]) -> None:
        super().__init__(values)
        self.read: set[Slot] = set()

    def __getitem__(self, slot: Any) -> Any:
        self.read.add(slot)
        return super().__getitem__(slot)


class _Cost:
    """A crocket_cost_function. The library runs it on traces of their own, so the values that it
    closes over must become constants there, or arguments. To find those, its steps first run once
    in the outer trace, where nothing needs them."""

    def __init__(
        self, outer: ControlReplay, steps: Sequence[Step], any_knot: dict[str, Any]
    ) -> None:
        self._steps, self._first = steps, len(outer._values)
        self._raised: list[BaseException] = []
        noted = outer._values = _NotingReads(outer._values)
        outer._owners.append(knot := ffi.new("crocket_knot *", any_knot))
        outer._knot = knot[0]
        outer.run(steps)
        outer._values, self._inputs = [*noted], outer._inputs

        self._constants: dict[Slot, tuple[int, float]] = {}
        self._captured: dict[int, list[Slot]] = {}
        """By type."""
        number = ffi.new("double *")
        for slot in sorted(slot for slot in noted.read if slot < self._first):
            kind = lib.crocket_type_of(value := outer._values[slot])
            if lib.crocket_is_known(value, number):
                self._constants[slot] = kind, number[0]
            else:
                self._captured.setdefault(kind, []).append(slot)

        self._names = [ffi.new("char[]", encoded(f"ilqr_outer{kind}")) for kind in self._captured]
        self.arguments = ffi.new("crocket_argument[]", len(self._names) + 1)
        for place, (kind, slots) in enumerate(self._captured.items()):
            array = outer._array(slots)
            for i in range(len(slots)):
                array.at[i] = lib.crocket_cast(array.at[i], stored_type(KINDS[kind]))
            self.arguments[place] = self._names[place], array
        self.callback = ffi.callback("crocket_cost_function", guarded(self._run, self._raised))

    def _run(self, trace: Any, knot: Any, costs: Any, _: object) -> None:
        inner = ControlReplay(trace)
        inner.run(self._inputs)
        inner._values, inner._knot, inner._costs = [None] * self._first, knot, costs
        for slot, (kind, number) in self._constants.items():
            inner._values[slot] = lib.crocket_constant(trace, kind, number)
        for kind, slots in self._captured.items():
            inner.input(name := f"ilqr_outer{kind}", KINDS[kind], (len(slots),))
            for place, slot in enumerate(slots):
                value = lib.crocket_load(inner._ports[name], inner._u32(place))
                inner._values[slot] = lib.crocket_cast(value, kind)
        inner.run(self._steps)

    def raise_any(self) -> None:
        if self._raised:
            raise self._raised[0]
