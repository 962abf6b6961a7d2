"""Acting when a library is imported, without importing it."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _Loader:
    """Stands in for a module's loader until the module runs."""

    def __init__(self, spec: ModuleSpec, afterwards: Callable[[], None]) -> None:
        self._spec, self._own, self._afterwards = spec, spec.loader, afterwards

    def __getattr__(self, name: str) -> Any:
        return getattr(self._own, name)

    def exec_module(self, module: ModuleType) -> None:
        own: Any = self._own
        self._spec.loader = module.__loader__ = own
        own.exec_module(module)
        self._afterwards()


class _Finder:
    def __init__(self, name: str, afterwards: Callable[[], None]) -> None:
        self._name, self._afterwards = name, afterwards

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name != self._name:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if spec.loader:
                    spec.loader = _Loader(spec, self._afterwards)  # type: ignore[assignment]
                return spec
        return None


def when_imported(name: str, action: Callable[[], None]) -> None:
    """At once, if it already is."""
    if sys.modules.get(name):
        action()
    else:
        sys.meta_path.insert(0, _Finder(name, action))
