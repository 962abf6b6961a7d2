"""A recording while it is being made."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from typing import Any, NamedTuple

from crocket._bindings.model import Model
from crocket._bindings.steps import Kind, Slot, Step
from crocket.errors import TracingError

MOST_VALUES = 1 << 20

# The library's integers have no sign, and ours are int32. Where both ends of an integer's range are
# known, the operations that mend the sign or check an index can be left out.
Bounds = tuple[int, int]
ANY_INT: Bounds = -(2**31), 2**31 - 1

_BOUNDS: dict[str, Callable[..., list[int]]] = {
    "neg": lambda a: [-x for x in a],
    "add": lambda a, b: [x + y for x in a for y in b],
    "sub": lambda a, b: [x - y for x in a for y in b],
    "mul": lambda a, b: [x * y for x in a for y in b],
    "select": lambda _, a, b: [*a, *b],
}

current_tape: "ContextVar[Tape | None]" = ContextVar("current_tape", default=None)


class Loop(NamedTuple):
    before: list[Step]
    """Steps without results that run just before it. Its body may add to them."""
    last_slot_before: Slot


class Scope:
    """The function, or the body of one of its loops or branches. Its values end with it."""

    def __init__(self, is_conditional: bool, loop: Loop | None = None) -> None:
        self.is_conditional, self.loop = is_conditional, loop


class Refusal(NamedTuple):
    """Our last error, since NumPy may raise a vaguer one in its place."""

    message: str
    place: tuple[int, int]
    """The id of the calling frame, and its instruction."""


class Tape:
    def __init__(self, model: Model, precision: str) -> None:
        self.model, self.precision = model, precision
        self.scopes = [Scope(is_conditional=False)]
        self.steps: list[Step] = []
        self.scene: Any = None
        """The one that its collision algorithms see."""
        self.has_scene_index = False
        self.call_count = 0
        self.refusal: Refusal | None = None
        self.gave_objects = False
        """Whether NumPy has turned a Tracer into an array of objects."""
        self.bools_in_objects: set[Slot] = set()
        self.known: dict[Slot, float] = {}
        self.loads: dict[Slot, tuple[str, int]] = {}
        """The port and the element of each value that is an input's."""
        self.full_counts: set[Slot] = set()
        """The rounds of loops that cannot stop early."""
        self._last_slot = self._spent = self._first_own_scope = 0
        self._numbers = count()
        self._lists: dict[tuple[Slot, ...], int] = {}
        self._constants: dict[tuple[Kind, str], Slot] = {}
        self._bounds: dict[Slot, Bounds] = {}

    @property
    def scope(self) -> Scope:
        return self.scopes[-1]

    @contextmanager
    def nested(self, is_conditional: bool = False, loop: Loop | None = None) -> Iterator[None]:
        self.scopes.append(Scope(is_conditional or self.scope.is_conditional, loop))
        try:
            yield
        finally:
            self.scopes.pop()

    @contextmanager
    def apart(self) -> Iterator[list[Step]]:
        """For the body of a function, whose steps are taken off the tape. It can use the values
        outside it, but not their matrices or lists."""
        outside = self.steps, self._lists, self._first_own_scope
        self.steps, self._lists, self._first_own_scope = [], {}, len(self.scopes)
        try:
            with self.nested():
                yield self.steps
        finally:
            self.steps, self._lists, self._first_own_scope = outside

    def open_loops(self) -> list[Loop]:
        """The outermost first."""
        return [scope.loop for scope in self.scopes[self._first_own_scope :] if scope.loop]

    def expect(self, values: int) -> None:
        """Refuses work that is past the limit before it is done."""
        check_size(self._spent + values)

    def record(self, *step: Any, results: int = 0) -> range:
        """It gives the slots of the step's results."""
        self._spent += results
        check_size(self._spent)
        self.steps.append(step)
        self._last_slot += results
        return range(self._last_slot + 1 - results, self._last_slot + 1)

    def start_loop(self) -> Loop:
        """Call it just before the loop's own step."""
        loop = Loop([], self._last_slot)
        self.record("run", loop.before)
        return loop

    def new_number(self) -> int:
        """For a matrix or a list."""
        return next(self._numbers)

    def matrix(self, loop: Loop, kind: Kind, rows: int, columns: int) -> int:
        """The number of a new one, which is made before the loop."""
        loop.before.append(("matrix", number := self.new_number(), kind, rows, columns))
        return number

    def choices(self, slots: tuple[Slot, ...]) -> int:
        """The number of a list to pick from."""
        if slots not in self._lists:
            self._spent += len(slots)
            self._lists[slots] = self.new_number()
            self.record("choices", self._lists[slots], slots)
        return self._lists[slots]

    def value(self, *step: Any) -> Slot:
        return self.record(*step, results=1)[0]

    def constant(self, kind: Kind, value: float) -> Slot:
        value = float(value) if kind is Kind.REAL else int(value)
        if (key := (kind, repr(value))) not in self._constants:
            slot = self._constants[key] = self.value("constant", kind, value)
            self.known[slot] = value
            if kind is Kind.INT:
                if not ANY_INT[0] <= value <= ANY_INT[1]:
                    raise TracingError(f"traced integers are int32, and {value} does not fit")
                self.set_bounds(slot, (int(value), int(value)))
        return self._constants[key]

    def apply(self, operation: str, kind: Kind, *operands: Slot) -> Slot:
        slot = self.value(operation, *operands)
        if kind is Kind.INT and operation in _BOUNDS:
            corners = _BOUNDS[operation](*map(self.bounds, operands))
            self.set_bounds(slot, (min(corners), max(corners)))
        return slot

    def bounds(self, slot: Slot) -> Bounds:
        return self._bounds.get(slot, ANY_INT)

    def set_bounds(self, slot: Slot, bounds: Bounds) -> None:
        if ANY_INT[0] <= bounds[0] and bounds[1] <= ANY_INT[1]:  # or else it may have wrapped
            self._bounds[slot] = bounds


def check_size(values: int) -> None:
    if values > MOST_VALUES:
        raise TracingError(
            f"a traced function can hold and compute at most {MOST_VALUES} values, and Python's "
            "loops are unrolled; use crocket.loop, or move an axis into the batch"
        )


def the_tape() -> Tape:
    if (tape := current_tape.get()) is None:
        raise TracingError(
            "this array was left over from tracing a function, and has no values; "
            "return it from that function instead"
        )
    return tape
