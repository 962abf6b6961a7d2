"""A call that keeps recurring gets a shortcut, which checks, allocates and launches in C. This
halves the time of a call, and changes nothing else."""

import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

from crocket._bindings.kernel import NativeKernel
from crocket._bindings.library import check
from crocket._bindings.ports import SCENE
from crocket._dispatch.framework import Framework
from crocket._dispatch.launch import EagerFramework
from crocket._dispatch.plan import Plan
from crocket._dispatch.scene_state import SceneState
from crocket._dispatch.scene_tables import lock, steady
from crocket.native.shortcut import make_shortcut

MOST_SHORTCUTS = 8
# Making one costs several calls, so only one call in so many tries. It is a prime, so that in a
# loop of different calls each gets its turn.
PERIOD = 13

Test = Callable[[Any], object]
Chooser = Callable[[Sequence[Any]], tuple[Framework, Any]]
Shortcut = Callable[[tuple[Any, ...], dict[str, Any]], Any]


class Condition(NamedTuple):
    probe: Callable[[], object]
    wanted: object


class Slot(NamedTuple):
    function: Callable[..., Any]
    offset: int = 0
    """Of the pointer in the model that it supplies; 0 for none."""
    table: Callable[[Any], Any] | None = None
    """For the argument that is the scene: gives the array to read, and to hold meanwhile."""


class Recipe(NamedTuple):
    model: bytes
    """The plan's."""
    conditions: tuple[Condition, ...]
    arguments: tuple[Slot, ...]
    """Each tests whether a value is like its model."""
    names: tuple[str, ...]
    lasting: tuple[Slot, ...]
    """Each gives a pointer that is no argument's, such as a Scene's or the stream."""
    outputs: tuple[Slot, ...]
    """Each allocates an array. The scratch, if there is any, is the last."""
    address: Callable[[Any], int]
    result: Callable[[tuple[Any, ...]], Any] | None
    """None if there is one output, which is the result."""
    locking: tuple[Callable[[], object], ...]
    """Empty, or what to call before the launch and after it."""
    is_alone: bool
    """Whether it is one problem on the CPU, for which a crocket_runner is fastest."""
    owner: object = None
    check: Callable[[int], None] = check


class Shortcuts:
    """Those of one method, or of one Kernel, which they need not keep alive."""

    def __init__(self, choose: Chooser, holds_kernels: bool = True) -> None:
        self._choose, self._holds_kernels = choose, holds_kernels
        self.newest_first: tuple[Shortcut, ...] = ()
        self._misses = -2  # so the second call already tries

    def note_miss(
        self,
        kernel: NativeKernel,
        inputs: Sequence[Any],
        keywords: Mapping[str, Any],
        named: Mapping[str, Any],
    ) -> None:
        """After a call that took the long way. `named` are the inputs among its keywords."""
        self._misses += 1
        if not kernel.was_called:  # a shortcut would hold a kernel that may never run again
            kernel.was_called = True
            return
        if self._misses % PERIOD:
            return
        if recipe := _recipe(self._choose, kernel, inputs, keywords, named):
            recipe = recipe._replace(owner=kernel if self._holds_kernels else None)
            self.newest_first = (make_shortcut(recipe), *self.newest_first)[:MOST_SHORTCUTS]


def _recipe(
    choose: Chooser,
    kernel: NativeKernel,
    inputs: Sequence[Any],
    keywords: Mapping[str, Any],
    named: Mapping[str, Any],
) -> Recipe | None:
    values = kernel.in_order(inputs, named)
    framework, lead = choose(values)
    if not isinstance(framework, EagerFramework) or not framework.is_plain(kernel, values, lead):
        return None
    plan = kernel.plans.get(framework.signature(values))
    if plan is None or plan.needs_preparing or plan.is_converting:
        return None

    offsets = iter(plan.offsets)
    arguments = {
        source: Slot(framework.guard(value) if framework.owns(value) else _is_same_as(value))
        for source, value in (*enumerate(inputs), *keywords.items())
    }
    sources = kernel.in_order(range(len(inputs)), {name: name for name in named})
    lasting = []
    table = kernel.places[SCENE] if kernel.has_scene else None
    for place, (source, value, operand) in enumerate(
        zip(sources, values, plan.operands(values), strict=True)
    ):
        if place == table and value is not None:
            supplier = _table_supplier(framework, value, operand)
            arguments[source] = arguments[source]._replace(offset=next(offsets), table=supplier)
        elif operand is value:
            arguments[source] = arguments[source]._replace(offset=next(offsets))
        else:
            lasting.append(Slot(partial(framework.address, operand), next(offsets)))
    probes = [*framework.probes(plan.device)]
    if plan.device is not None:
        if not kernel.lifetime.is_kept:  # a capture then takes the long way, which keeps it
            probes.append(partial(framework.is_capturing, plan.device))
        stream = partial(framework.stream, plan.device)
        lasting.append(Slot(stream, plan.offsets[-1]))

    is_shared_with_set = kernel.has_scene and plan.device is not None
    return Recipe(
        model=plan.model,
        conditions=tuple(Condition(probe, probe()) for probe in probes),
        arguments=tuple(arguments.values()),
        names=tuple(keywords),
        lasting=tuple(lasting),
        outputs=tuple(Slot(allocator, next(offsets)) for allocator in _allocators(framework, plan)),
        address=framework.address,
        result=_result_maker(kernel, plan),
        locking=(lock.acquire, lock.release) if is_shared_with_set else (),
        is_alone=plan.device is None and plan.count == 1,
    )


def _allocators(framework: EagerFramework, plan: Plan) -> Iterator[Callable[[], Any]]:
    for blueprint in plan.outputs:
        yield framework.allocator(blueprint, plan.device)
    if plan.scratch_bytes:
        yield partial(framework.scratch, plan.scratch_bytes, plan.device)


def _result_maker(kernel: NativeKernel, plan: Plan) -> Callable[[tuple[Any, ...]], Any] | None:
    if not kernel.gives_tuple:
        return itemgetter(0) if plan.scratch_bytes else None
    as_result = partial(tuple.__new__, kernel.result)
    return (lambda arrays: as_result(arrays[:-1])) if plan.scratch_bytes else as_result


def _table_supplier(
    framework: EagerFramework, scene: Any, table: Any
) -> Callable[[Any], Any] | None:
    if isinstance(scene, SceneState):
        return scene._home(framework, table).supplier()
    return None if framework.is_on_device(table) else partial(steady, framework)


def _is_same_as(model: object) -> Test:
    """It holds no Scene, and no list that the caller might change."""
    if isinstance(model, SceneState):
        same = weakref.ref(model)
        return lambda value: value is not None and value is same()
    kind, kept = type(model), deepcopy(model)
    return lambda value: type(value) is kind and value == kept
