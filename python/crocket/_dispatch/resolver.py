"""From a method's keywords to its kernel."""

import weakref
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from typing import Any

from crocket._bindings.kernel import NativeKernel, native_kernel
from crocket._bindings.library import lib
from crocket._bindings.model import Model, digest
from crocket._bindings.ports import SCENE
from crocket._bindings.rules import rules_of
from crocket._bindings.settings import (
    keywords_of_kind,
    known_settings,
    settings_of,
    unknown_keyword,
)
from crocket._bindings.srdf import Srdf
from crocket._dispatch.implied import with_implied, with_switch_for_scene
from crocket._dispatch.kernel_cache import KernelCache, as_input
from crocket._dispatch.keywords import options_of, sort_keywords

_all: "weakref.WeakSet[Resolver]" = weakref.WeakSet()


class Resolver:
    """The kernels of one robot."""

    def __init__(self, model: Model, srdf: Srdf | None) -> None:
        self.model, self.srdf, self.key = model, srdf, digest(model.key, srdf)
        self._kernels = KernelCache()
        _all.add(self)

    def kernel(self, algorithm: str, options: dict[str, Any]) -> NativeKernel:
        """For exactly these options, and the robot's SRDF."""
        if self.srdf:
            options = {**options, **dict.fromkeys(_srdfs_wanted(algorithm, options), self.srdf)}
        settings = settings_of(algorithm, options)
        if (kernel := self._kernels.get((algorithm, settings))) is None:
            kernel = native_kernel(self.model, algorithm, settings)
            self._kernels.add((algorithm, settings), kernel, options)
        return kernel

    def for_call(
        self, algorithm: str, inputs: Sequence[Any], keywords: Mapping[str, Any]
    ) -> tuple[NativeKernel, Any]:
        """The kernel for a method's call, and the inputs among its keywords. A number that keeps
        changing becomes one of those."""
        keywords = with_switch_for_scene(algorithm, with_implied(algorithm, inputs, keywords))
        key, named = sort_keywords(algorithm, keywords, (), ())
        if (kernel := self._kernels.get(key)) is not None:
            return kernel, named
        if changing := self._kernels.changing(algorithm, keywords):
            with suppress(TypeError):  # it has no such port; folding will say what is wrong
                kernel, named = self.for_keywords(algorithm, keywords, as_inputs=changing)
                named |= {name: as_input(kernel, name, named[name]) for name in changing}
                if all(named[name] is not None for name in changing):
                    return kernel, named
        return self.for_keywords(algorithm, keywords)

    def for_keywords(
        self,
        algorithm: str,
        keywords: Mapping[str, Any],
        as_options: Container[str] = (),
        as_inputs: Container[str] = (),
    ) -> tuple[NativeKernel, Any]:
        """The kernel that a method's keywords ask for, and the inputs among them."""
        key, inputs = sort_keywords(algorithm, keywords, as_options, as_inputs)
        if (kernel := self._kernels.get(key)) is None:
            options = options_of(algorithm, keywords, inputs)
            kernel = self.kernel(algorithm, options)
            ports = [port.name for port in kernel.inputs]
            for name in inputs.keys() - ports:
                raise unknown_keyword(algorithm, name, [*known_settings(algorithm), *ports])
            self._kernels.add(key, kernel, options)
        return kernel, inputs


def _srdfs_wanted(algorithm: str, options: Mapping[str, Any]) -> list[str]:
    """The options that take an SRDF and have none, unless collisions are turned off."""
    if any(options.get(switch) is False for switch in rules_of(algorithm).switches.get(SCENE, ())):
        return []
    known = known_settings(algorithm)
    return [
        name
        for name in keywords_of_kind(algorithm, lib.CROCKET_VALUE_SRDF_FILE)
        if options.get(name) is None and not options.get(known[name].cancelled_by or "")
    ]


def resolver_with_key(key: str) -> Resolver:
    return next(resolver for resolver in _all if resolver.key == key)
