"""A call that keeps recurring gets a shortcut, which checks, allocates and launches in C. This
halves the time of a call, and changes nothing else."""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from crocket._frameworks import choose
from crocket._launch import EagerFramework, token
from crocket._library import check, function_maker
from crocket._structs import RunOptions
from crocket.scene import Scene

if TYPE_CHECKING:
    from crocket.kernel import Kernel

MOST_SHORTCUTS = 8
# Making one costs several calls, so only one call in so many tries. It is a prime, so that in a
# loop of different calls each gets its turn.
PERIOD = 13

Test = Callable[[Any], object]
Shortcut = Callable[[tuple[Any, ...], dict[str, Any]], Any]

_from_recipe = function_maker("crocket_shortcut")


class Condition(NamedTuple):
    probe: Callable[[], object]
    wanted: object


class Slot(NamedTuple):
    function: Callable[..., Any]
    offset: int = 0
    """Of the pointer in the launch that it supplies; 0 for none."""


class Recipe(NamedTuple):
    launch: bytes
    """The arguments of crocket_kernel_launch, side by side, less their pointers."""
    conditions: tuple[Condition, ...]
    arguments: tuple[Slot, ...]
    """Each tests whether a value is like its model."""
    names: tuple[str, ...]
    lasting: tuple[Slot, ...]
    """Each gives a pointer that is no argument's, such as a Scene's or the stream."""
    outputs: tuple[Slot, ...]
    """Each allocates an array."""
    address: Callable[[Any], int]
    result: Callable[[tuple[Any, ...]], Any]
    check: Callable[[int], None] = check
    declined: None = None


class Shortcuts:
    """Those of one method or one Kernel, whose owner keeps their kernels alive."""

    def __init__(self) -> None:
        self.newest_first: tuple[Shortcut, ...] = ()
        self._misses = -2  # so the second call already tries

    def note_miss(
        self,
        kernel: Kernel,
        inputs: Sequence[Any],
        keywords: Mapping[str, Any],
        named: Mapping[str, Any],
    ) -> None:
        """After a call that took the long way. `named` are the inputs among its keywords."""
        self._misses += 1
        if self._misses % PERIOD == 0 and (recipe := _recipe(kernel, inputs, keywords, named)):
            self.newest_first = (_from_recipe(recipe), *self.newest_first)[:MOST_SHORTCUTS]


def _recipe(
    kernel: Kernel, inputs: Sequence[Any], keywords: Mapping[str, Any], named: Mapping[str, Any]
) -> Recipe | None:
    values = kernel._in_order(inputs, named)
    framework, lead = choose(values)
    if not isinstance(framework, EagerFramework) or not framework.is_plain(kernel, values, lead):
        return None
    plan = kernel._plans.get(framework.signature(values))
    if plan is None or plan.needs_preparing or plan.is_converting:
        return None

    head = struct.pack("PN", kernel._handle.value, plan.count.value)
    options, offsets = plan.options_on(0), plan.offsets()
    places = iter(len(head) + len(options) + offset for offset in offsets)
    arguments = {
        source: Slot(framework.guard(value) if framework.owns(value) else _is_same_as(value))
        for source, value in (*enumerate(inputs), *keywords.items())
    }
    sources = kernel._in_order(range(len(inputs)), {name: name for name in named})
    lasting = []
    for source, value, operand in zip(sources, values, plan.operands(values), strict=True):
        if operand is value:
            arguments[source] = arguments[source]._replace(offset=next(places))
        else:
            lasting.append(Slot(partial(framework.address, operand), next(places)))
    if plan.device is not None:
        stream = partial(framework.stream, plan.device)
        lasting.append(Slot(stream, len(head) + RunOptions.stream.offset))

    return Recipe(
        launch=head + options + plan.buffers([0] * len(offsets)),
        conditions=tuple(Condition(probe, probe()) for probe in framework.probes(plan.device)),
        arguments=tuple(arguments.values()),
        names=tuple(keywords),
        lasting=tuple(lasting),
        outputs=tuple(
            Slot(framework.allocator(output, plan.device), next(places)) for output in plan.outputs
        ),
        address=framework.address,
        result=partial(tuple.__new__, kernel._result) if kernel._gives_tuple else itemgetter(0),
    )


def _is_same_as(model: object) -> Test:
    """It holds no Scene, and no list that the caller might change."""
    if isinstance(model, Scene):
        key = token(model)
        return lambda value: token(value) == key
    kind, kept = type(model), deepcopy(model)
    return lambda value: type(value) is kind and value == kept
