"""crocket, on the CPU."""

from functools import partial

from ..model import Arrays
from .base import Candidate
from .crocket_calls import CrocketAdapter


class Runner(CrocketAdapter):
    def candidates(self, work: str, inputs: Arrays) -> list[Candidate]:
        method, given = self.method(work), self.ordering.inputs(inputs).values()
        method(*(values[:1] for values in given))  # The first call traces the algorithm.
        read = partial(self.read, work, lambda array, rows: array[rows])
        return [Candidate("", partial(method, *given), read)]
