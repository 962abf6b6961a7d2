"""crocket, on PyTorch's tensors."""

from functools import partial

from ..cases import LARGE_BATCH
from ..model import Arrays
from .base import Candidate
from .crocket_calls import CrocketAdapter
from .torch_calls import TorchAdapter, download


class Runner(CrocketAdapter, TorchAdapter):
    def candidates(self, work: str, inputs: Arrays) -> list[Candidate]:
        tensors = self.upload(self.ordering.inputs(inputs))
        launch, read = partial(self.method(work), *tensors), partial(self.read, work, download)
        self.waited(launch)()  # The first one tunes.
        self.release()
        return self.eager_and_graphed("", launch, read, graph=len(tensors[0]) <= LARGE_BATCH)
