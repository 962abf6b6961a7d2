"""What the adapters on PyTorch share."""

from collections.abc import Callable
from typing import Any

import torch

from ..model import Arrays, Floats, Rows
from .base import Adapter

Call = Callable[[], Any]


class TorchAdapter(Adapter):
    @property
    def device(self) -> str:
        return "cuda" if self.on_gpu else "cpu"

    def upload(self, inputs: Arrays) -> list[torch.Tensor]:
        return [torch.from_numpy(values).to(self.device) for values in inputs.values()]

    def waited(self, launch: Call) -> Call:
        if not self.on_gpu:
            return launch
        wait = torch.cuda.current_stream().synchronize

        def call() -> Any:
            output = launch()
            wait()
            return output

        return call

    def graphed(self, launch: Call) -> Call:
        """The launch must have run once already."""
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            output = launch()

        def replay() -> Any:
            graph.replay()
            return output

        return self.waited(replay)

    def release(self) -> None:
        if self.on_gpu:
            torch.cuda.empty_cache()


def download(tensor: torch.Tensor, rows: Rows) -> Floats:
    return tensor[torch.from_numpy(rows).to(tensor.device)].cpu().numpy()
