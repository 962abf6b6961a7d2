"""crocket, on JAX's arrays."""

from typing import Any

from ..model import Arrays, Rows
from .base import Candidate
from .crocket_calls import CrocketAdapter
from .jax_calls import compiled, download


class Runner(CrocketAdapter):
    def candidates(self, work: str, inputs: Arrays) -> list[Candidate]:
        method = self.method(work)

        def as_tuple(*arguments: Any) -> tuple[Any, ...]:
            output = method(*arguments)
            return output if isinstance(output, tuple) else (output,)

        def read(outputs: tuple[Any, ...], rows: Rows) -> Arrays:
            return self.read(work, download, outputs if len(outputs) > 1 else outputs[0], rows)

        call = compiled(as_tuple, self.ordering.inputs(inputs), self.on_gpu)
        call()  # The first one loads the kernel.
        return [Candidate("", call, read)]
