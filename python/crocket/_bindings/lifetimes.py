"""When the library's kernels are freed. One that only ran on the CPU goes with its last reference.
Queued work may still need any other, and a CUDA graph or a compiled program may for ever."""

import weakref
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any

from crocket._bindings.library import lib

# So many kernels are kept once they have run on a GPU, which spares their calls the question
# whether a graph is being captured.
KEPT_WITHOUT_ASKING = 32

Waits = dict[Hashable, Callable[[], None]]

_kept: set[object] = set()
_retired: list[tuple[Any, object, Waits]] = []


class Lifetime:
    def __init__(self, kernel: object, handle: Any, model: object) -> None:
        self.is_kept = False
        self.waits: Waits = {}
        """By device or framework: each returns when the work that was queued there is done."""
        self._kernel = weakref.ref(kernel)
        weakref.finalize(kernel, _retire, handle, model, self.waits).atexit = False

    def keep(self) -> None:
        _kept.add(self._kernel())
        self.is_kept = True

    def keep_if_early(self) -> None:
        if len(_kept) < KEPT_WITHOUT_ASKING:
            self.keep()


def _retire(handle: Any, model_that_must_outlive_it: object, waits: Waits) -> None:
    """The collector can run at any time, such as during a capture, when nothing may wait."""
    if waits:
        _retired.append((handle, model_that_must_outlive_it, waits))
    else:
        lib.crocket_kernel_destroy(handle)


def free_retired() -> None:
    """For a caller that is about to compile, and so may wait."""
    with suppress(IndexError):
        while True:
            handle, _model, waits = _retired.pop()
            for wait in waits.values():
                wait()
            lib.crocket_kernel_destroy(handle)
