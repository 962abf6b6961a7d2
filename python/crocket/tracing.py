"""Your own function as one kernel. docs/python-tracing.md is the guide."""

import operator
import sys
from collections import deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial, update_wrapper
from typing import Any, Generic, Literal, NamedTuple, ParamSpec, TypeVar, overload

import numpy as np

from crocket._bindings.kernel import native_kernel
from crocket._bindings.library import warn
from crocket._bindings.ports import SCENE, SCENE_INDEX
from crocket._bindings.settings import settings_of
from crocket._bindings.steps import Kind
from crocket._dispatch.scene_state import NO_OBSTACLES, SceneState
from crocket._frameworks import choice
from crocket._tracing import control, elementwise, trees
from crocket._tracing.record import record
from crocket._tracing.signature import Place, Signature, precision_of
from crocket._tracing.tape import current_tape
from crocket._tracing.tracer import Tracer, holds_tracer, lift
from crocket._tracing.watch import Guard, guarded
from crocket.errors import TracingError
from crocket.kernel import Kernel, public_kernel
from crocket.robot import Robot

P = ParamSpec("P")
R = TypeVar("R")
State = TypeVar("State")
Tier = Literal["thread", "split", "warp", "block"]

# A function keeps its recordings for so many kinds of call, and so many kernels besides.
MOST_KEPT, RECENT_KERNELS = 64, 8


class _Compiled(NamedTuple):
    """A function's kernel for one kind of call."""

    guard: Guard
    kernel: Kernel
    inputs: tuple[tuple[Place, Kind], ...]
    build_result: trees.Builder
    scene: Any
    """The one that it closes over, or the place of the argument."""
    same_scenes: Mapping[Place, SceneState]
    """Arguments that it could not tell from another Scene, and so serves alone."""
    changes: int = 0
    """How often it has been recorded again for a change."""


class TracedFunction(Generic[P, R]):
    """What `trace` gives. Call it as you call the function."""

    __wrapped__: Callable[P, R]
    """The function itself, which runs untraced."""
    __name__: str
    __qualname__: str

    def __init__(
        self,
        function: Callable[P, R],
        ranks: Mapping[str, int],
        static: Sequence[str],
        options: Mapping[str, Any],
    ) -> None:
        self.__name__ = self.__qualname__ = type(function).__name__
        update_wrapper(self, function, updated=())
        self._made_from = function, ranks, static, options
        self._signature = Signature(function, ranks, static)
        self._settings = settings_of(None, options)
        self._compiled: dict[Hashable, _Compiled] = {}
        self._recent: deque[Kernel] = deque(maxlen=RECENT_KERNELS)
        self._warned: set[str] = set()

    def __call__(self, *args: P.args, **keywords: P.kwargs) -> R:
        # torch.compile would keep one kernel for good, and miss a change to the function.
        run = (
            sys.modules["torch"].compiler.disable(self._run) if choice.is_compiling() else self._run
        )
        result: R = run(*args, **keywords)
        return result

    def kernel(self, *args: P.args, **keywords: P.kwargs) -> Kernel:
        """The kernel for arguments like these, from the function as it is now.

        Give it to `generate` for a header, or to `tune`. You can also call it with just the
        arrays, and any `scene`, which suits `torch.compile(fullgraph=True)`.
        """
        return self._find(_robot_among(self.__name__, args), args[1:], keywords).kernel

    def __repr__(self) -> str:
        return f"<crocket.TracedFunction {self.__name__}>"

    def __reduce__(self) -> str | tuple[object, ...]:
        is_global = getattr(sys.modules.get(self.__module__), self.__qualname__, None) is self
        return self.__qualname__ if is_global else (TracedFunction, self._made_from)

    def _run(self, /, *args: Any, **keywords: Any) -> Any:
        robot, args = _robot_among(self.__name__, args), args[1:]
        if current_tape.get():
            return self._inline(robot, args, keywords)
        compiled = self._find(robot, args, keywords)
        inputs = []
        for place, kind in compiled.inputs:
            value = args[place] if isinstance(place, int) else keywords[place]
            inputs.append(value if kind is Kind.REAL else self._integers(place, kind, value))
        if (scene := compiled.scene) is None:
            outputs = compiled.kernel(*inputs)
        else:
            scene = _at(scene, args, keywords) if isinstance(scene, Place) else scene
            outputs = compiled.kernel(*inputs, **_scene_keywords(scene))
        return compiled.build_result(iter(outputs if isinstance(outputs, tuple) else (outputs,)))

    def _integers(self, place: Place, kind: Kind, value: Any) -> Any:
        """No port holds booleans, and one of integers would wrap what does not fit."""
        if kind is Kind.BOOL:
            return np.multiply(value, 1).tolist() if isinstance(value, list | tuple) else value * 1
        if isinstance(value, np.ndarray | np.generic | int | list | tuple):
            numbers = np.asarray(value)
            if numbers.dtype != np.int32 and (numbers.astype(np.int32) != numbers).any():
                name = self._signature.name(place)
                raise ValueError(f"{self.__name__}: {name} does not fit in int32; pass floats")
        return value

    def _find(self, robot: Robot, args: Sequence[Any], keywords: Mapping[str, Any]) -> _Compiled:
        key = id(robot), self._signature.key(args, keywords)
        old, change = self._compiled.get(key), ""
        if old and not (change := old.guard.watch.change() or _other_scene(old, args, keywords)):
            return old
        new = self._compile(
            robot, dict(enumerate(args)) | dict(keywords), old.guard if old else None
        )
        if old:
            new = new._replace(changes=old.changes + 1)
            self._recent.append(old.kernel)
        self._warn_of_tracing(new, change)
        if _holds_frozen_scene(new):
            self._recent.append(new.kernel)
        else:
            self._compiled[key] = new
        for oldest in list(self._compiled)[:-MOST_KEPT]:
            self._compiled.pop(oldest, None)
        return new

    def _warn_of_tracing(self, new: _Compiled, change: str) -> None:
        """Once for each cause."""
        if new.guard.hidden:
            message = (
                "is traced again at every call, because crocket cannot tell whether "
                f"{new.guard.hidden} has changed; pass its values as an argument"
            )
        elif new.changes >= RECENT_KERNELS:
            message = f"keeps being traced again, because {change} changes; pass it as an argument"
        elif len(self._compiled) >= MOST_KEPT:
            message = (
                "keeps being traced again, for new robots, shapes or constant arguments; "
                "pass what changes as an array or a number, and reuse other objects"
            )
        else:
            return
        if message not in self._warned:
            self._warned.add(message)
            warn(f"{self.__name__} {message}")

    def _compile(self, robot: Robot, given: Mapping[Place, Any], last: Guard | None) -> _Compiled:
        name, signature = self.__name__, self._signature
        inputs = {place: own for place in given if (own := signature.input(place, given[place]))}
        scenes = {place: x for place, x in given.items() if isinstance(x, SceneState)}
        if not inputs:
            raise TracingError(f"{name} needs an array among its arguments")
        folded = {place: given[place] for place in given if place not in inputs}
        folded |= dict.fromkeys(scenes, NO_OBSTACLES)  # any will do
        roots = [(signature.name(place), value) for place, value in folded.items()]
        roots += ("robot", robot), (name, self.__wrapped__)

        def run(arrays: list[Tracer]) -> Any:
            return self._call_with(robot, {**given, **dict(zip(inputs, arrays, strict=True))})

        named = {signature.name(place): own for place, own in inputs.items()}
        precision = precision_of(given[place] for place in inputs)
        recorded, guard = guarded(
            roots, partial(record, robot._model, name, named, precision, run), last
        )
        native = native_kernel(robot._model, recorded.recording, self._settings, warns=False)
        ids = [*map(id, scenes.values())]
        return _Compiled(
            guard,
            public_kernel(native),
            tuple((place, own.kind) for place, own in inputs.items()),
            recorded.build_result,
            next((place for place in scenes if scenes[place] is recorded.scene), recorded.scene),
            {p: x for p, x in scenes.items() if guard.watch.reaches(x) or ids.count(id(x)) > 1},
        )

    def _call_with(self, robot: Robot, given: Mapping[Place, Any]) -> Any:
        function: Callable[..., Any] = self.__wrapped__
        args = [value for place, value in given.items() if isinstance(place, int)]
        return function(robot, *args, **{k: x for k, x in given.items() if isinstance(k, str)})

    def _inline(self, robot: Robot, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        """Within another traced function, once for each problem of the batch."""
        given: dict[Place, Any] = dict(enumerate(args)) | dict(keywords)
        given = {place: lift(x) if holds_tracer(x) else x for place, x in given.items()}
        inputs = {p: own for p in given if (own := self._signature.input(p, given[p]))}
        arrays = {place: lift(given[place]) for place in inputs}
        batch = np.broadcast_shapes(
            *(x.shape[: x.ndim - len(inputs[p].shape)] for p, x in arrays.items())
        )
        spread = {p: np.broadcast_to(x, batch + inputs[p].shape) for p, x in arrays.items()}
        results = [
            trees.mapped(
                lift, self._call_with(robot, given | {p: x[i].copy() for p, x in spread.items()})
            )
            for i in np.ndindex(batch)
        ]
        return trees.mapped(lambda *x: np.stack(x).reshape(batch + x[0].shape).copy(), *results)


def _robot_among(function: str, args: Sequence[Any]) -> Robot:
    if not args or not isinstance(robot := args[0], Robot):
        raise TypeError(
            f"the first argument of {function} must be a crocket.Robot; "
            "to trace a method, bind it first, as in crocket.trace(self.cost)"
        )
    return robot


def _at(place: Place, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    return args[place] if isinstance(place, int) else keywords[place]


def _other_scene(compiled: _Compiled, args: Sequence[Any], keywords: Mapping[str, Any]) -> str:
    for place, scene in compiled.same_scenes.items():
        if _at(place, args, keywords) is not scene:
            return "a Scene"
    return ""


def _holds_frozen_scene(compiled: _Compiled) -> bool:
    """Its table may be a tracer of JAX, which must not outlive its transformation."""
    scenes = compiled.scene, *compiled.same_scenes.values()
    return any(isinstance(scene, SceneState) and scene._frozen for scene in scenes)


def _scene_keywords(scene: SceneState) -> dict[str, Any]:
    """Each call in the function has chosen among several scenes by itself."""
    if scene is NO_OBSTACLES:
        return {}
    return {SCENE: scene, SCENE_INDEX: 0} if scene._count > 1 else {SCENE: scene}


@overload
def trace(
    function: Callable[P, R],
    *,
    ranks: Mapping[str, int] | None = None,
    static: str | Sequence[str] = (),
    tier: Tier | None = None,
    reproducible: bool = False,
) -> TracedFunction[P, R]: ...
@overload
def trace(
    *,
    ranks: Mapping[str, int] | None = None,
    static: str | Sequence[str] = (),
    tier: Tier | None = None,
    reproducible: bool = False,
) -> Callable[[Callable[P, R]], TracedFunction[P, R]]: ...
def trace(
    function: Callable[..., Any] | None = None,
    *,
    ranks: Mapping[str, int] | None = None,
    static: str | Sequence[str] = (),
    tier: Tier | None = None,
    reproducible: bool = False,
) -> Any:
    """Turns `function(robot, *arrays)` into a function with the same arguments that runs as one
    kernel, on a batch of problems. It also serves as a decorator, with or without options.

        @crocket.trace
        def power(robot, q, qd, qdd):
            return robot.rnea(q, qd, qdd) @ qd

    Write the function for one problem, with NumPy and the robot's methods. The result takes the
    arrays of any framework, and PyTorch and JAX can differentiate it.

    Args:
        function: it returns an array, or tuples, lists and dicts of arrays.
        ranks: for an argument's name, how many of its last axes belong to one problem. The others
            are batch axes. The default is 1.
        static: the names of arguments that are folded in, so that Python's `if` and `range` can
            use them. Each new value compiles a kernel.
        tier: how problems map to a GPU's threads. By default the tuner chooses.
        reproducible: gives the same bits in every tier and on the CPU.
    """
    names = (static,) if isinstance(static, str) else tuple(static)
    options = {"tier": tier, "reproducible": reproducible}
    make = partial(TracedFunction, ranks=dict(ranks or {}), static=names, options=options)
    return make if function is None else make(function)


# ---- For traced functions. Each also runs untraced. ----


def _copied(tree: Any) -> Any:
    return trees.mapped(lambda x: x.copy() if isinstance(x, np.ndarray | Tracer) else x, tree)


def loop(
    count: int,
    body: Callable[[Any, State], State],
    state: State,
    *,
    until: Callable[[State], Any] | None = None,
) -> State:
    """The state after `state = body(k, state)` for each k in `range(count)`. Unlike Python's `for`,
    it is compiled once however many rounds there are.

    Args:
        count: a Python integer.
        body: it gives a state of the same form, shapes and types.
        state: an array, or tuples, lists and dicts of arrays.
        until: it gets the state after each round, and ends the loop by giving true.
    """
    if not 0 <= (count := operator.index(count)) < 2**31:
        raise ValueError(f"a loop cannot have {count} rounds")
    if count and current_tape.get():
        state = control.loop(count, body, state, until)
        return state
    state = _copied(state)
    for k in range(count):
        state = body(k, state)
        if until and until(state):
            break
    return state


def scan(
    body: Callable[[State, Any], tuple[State, Any]], state: State, rows: Any
) -> tuple[State, Any]:
    """A `loop` over the first axis of `rows`, which keeps an output of each round. It gives the
    last state, and the outputs along a new first axis.

    Args:
        body: `state, output = body(state, row)`. The output may be None.
        state: as for `loop`.
        rows: an array, or tuples, lists and dicts of arrays of one length.
    """
    lengths = {np.shape(x)[:1] for x in trees.leaves(rows).values()}
    if len(lengths) != 1 or min(lengths) <= (0,):
        raise ValueError(f"the rows of a scan need first axes of one length, not {sorted(lengths)}")
    (count,) = lengths.pop()
    if current_tape.get():
        return control.scan(count, body, state, rows)
    state, outputs = _copied(state), []
    for k in range(count):
        row = _copied(trees.mapped(operator.itemgetter(k), rows))
        state, output = control.as_pair(body(state, row))
        outputs.append(_copied(output))
    return state, trees.mapped(lambda *each: np.stack(each), *outputs)


def branch(condition: Any, if_true: Callable[[], R], if_false: Callable[[], R]) -> R:
    """`if_true() if condition else if_false()`. Unlike `np.where`, it computes only one side. Both
    must give the same form, shapes and types."""
    if holds_tracer(condition):
        chosen: R = control.branch(condition, if_true, if_false)
        return chosen
    chosen = _copied(if_true() if condition else if_false())
    return chosen


def detach(x: Any) -> Any:
    """The same values, which derivatives take for constants."""
    return elementwise.detach(lift(x)) if holds_tracer(x) else np.array(x)


def mul_add(a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`. When traced it is one instruction, and is rounded once."""
    return elementwise.mul_add(a, b, c) if holds_tracer((a, b, c)) else np.multiply(a, b) + c
