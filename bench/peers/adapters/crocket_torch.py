"""crocket, on PyTorch's tensors."""

from functools import partial

from ..model import Arrays
from .base import Candidate
from .crocket_calls import CrocketAdapter
from .torch_calls import TorchAdapter, download


class Runner(CrocketAdapter, TorchAdapter):
    def candidates(self, work: str, inputs: Arrays) -> list[Candidate]:
        call = self.waited(partial(self.method(work), *self.upload(self.ordering.inputs(inputs))))
        call()  # The first one tunes.
        self.release()
        return [Candidate("", call, partial(self.read, work, download))]
