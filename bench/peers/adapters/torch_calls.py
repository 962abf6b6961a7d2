"""What the adapters on PyTorch share."""

import traceback
from collections.abc import Callable
from typing import Any

import torch

from ..model import Arrays, Floats, Rows
from .base import Adapter, Candidate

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

    def eager_and_graphed(
        self,
        name: str,
        launch: Call,
        read: Callable[[Any, Rows], Arrays],
        select: Call = lambda: None,
        graph: bool = True,
    ) -> list[Candidate]:
        """The launch must have run once already. A graph keeps its output in the GPU's memory."""
        eager = Candidate(name, self.waited(launch), read, select)
        if not (graph and self.on_gpu):
            return [eager]
        captured = torch.cuda.CUDAGraph()
        try:
            with torch.cuda.graph(captured):
                output = launch()
        except Exception:  # The cell then has no time for a graph, and the log says why.
            traceback.print_exc()
            return [eager]

        def replay() -> Any:
            captured.replay()
            return output

        return [eager, Candidate(name, self.waited(replay), read, clock="graph")]

    def release(self) -> None:
        if self.on_gpu:
            torch.cuda.empty_cache()


def download(tensor: torch.Tensor, rows: Rows) -> Floats:
    return tensor[torch.from_numpy(rows).to(tensor.device)].cpu().numpy()
