"""What the benchmark asks of a library."""

import importlib.metadata
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from ..model import Arrays, Model, Rows


class Unavailable(Exception):
    """The library cannot run here. The text is the reason that the report gives."""


@dataclass(frozen=True)
class Candidate:
    """One way of doing a cell, compiled, with its inputs on the device."""

    name: str
    # The timed part. It returns once the output is complete.
    call: Callable[[], Any]
    # Some rows of that output, in the conventions of the reference.
    read: Callable[[Any, Rows], Arrays]
    select: Callable[[], object] = lambda: None
    # What its wall time counts as. None if users have no such call in Python.
    clock: Literal["call", "graph"] | None = "call"


class Adapter(ABC):
    def __init__(self, model: Model, on_gpu: bool) -> None:
        self.model, self.on_gpu = model, on_gpu

    @abstractmethod
    def candidates(self, work: str, inputs: Arrays) -> list[Candidate]:
        """Other workers run meanwhile, so this must not keep large outputs on the GPU."""

    def version(self, package: str) -> str:
        return importlib.metadata.version(package)

    def cost(self, work: str) -> tuple[int, int] | None:
        """The bytes and the operations of one problem, if the library knows them."""
        return None

    def release(self) -> None:
        """Gives back the GPU memory that the timed calls took."""
        return None
