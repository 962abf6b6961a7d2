"""GRiD, through its PyTorch operators."""

import os
from functools import partial
from itertools import product
from typing import Any

import grid_rbd
import torch

from ..cases import LARGE_BATCH
from ..model import Arrays, Model, Rows
from . import grid
from .base import Candidate
from .ordering import Ordering
from .torch_calls import Call, TorchAdapter, download

GRAVITY = -9.81
LOCAL_WORLD_ALIGNED = 2


class Runner(TorchAdapter):
    def __init__(self, model: Model, on_gpu: bool) -> None:
        super().__init__(model, on_gpu)
        os.environ["GRID_WORKSPACE_TIMESTEP_SLOTS"] = str(grid.most_blocks(model))
        self.robot: Any = grid_rbd.get_robot(
            grid.build_name(model),
            backend="torch",
            urdf_path=str(model.urdf),
            max_batch_size=LARGE_BATCH,
            **grid.build_options(model),
        )
        self.joints = list(self.robot._base.joint_names)
        self.ordering = Ordering(model, grid.moving_joints(model, self.joints))

    def launcher(self, algorithm: str, tensors: list[torch.Tensor]) -> Call:
        """The public methods add autograd, a second kernel and copies to these operators."""
        operator = getattr(getattr(torch.ops, self.robot._ns), algorithm).default
        arguments: list[object] = [*tensors]
        if algorithm == "frame_jacobian":
            arguments += [self.joints.index(self.model.frame_parent), LOCAL_WORLD_ALIGNED]
        elif not algorithm.startswith("end_effector"):
            arguments.insert(2 if algorithm.startswith("inverse") else len(tensors), GRAVITY)
        return partial(operator, *arguments, ctx_id=self.robot.ctx_id)

    def candidates(self, work: str, inputs: Arrays) -> list[Candidate]:
        tensors = self.upload(self.ordering.inputs(inputs))

        def read(algorithm: str, output: torch.Tensor, rows: Rows) -> Arrays:
            found = grid.decode(self.model, algorithm, download(output, rows), inputs["q"][rows])
            return self.ordering.outputs(found)

        found: list[Candidate] = []
        algorithms = [name for name, does in grid.ALGORITHMS.items() if does == work]
        for algorithm, threads in product(algorithms, grid.BLOCK_SIZES):
            select = partial(self.robot._base.set_threads_per_block, threads)
            launch, name = self.launcher(algorithm, tensors), f"{algorithm}, {threads} threads"
            select()
            try:
                launch()
            except RuntimeError:
                if not found:  # Only the larger blocks may be too large.
                    raise
                continue
            found += self.eager_and_graphed(name, launch, partial(read, algorithm), select)
        return found
