"""pytorch-kinematics."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pytorch_kinematics as pk
import torch

from ..cases import IK_METRES, IK_RADIANS, LARGE_BATCH
from ..model import Arrays, Model, Rows
from .base import Candidate, Unavailable
from .ordering import Ordering
from .torch_calls import TorchAdapter, download

SEEDS, ITERATIONS = 32, 30


class Runner(TorchAdapter):
    def __init__(self, model: Model, on_gpu: bool) -> None:
        super().__init__(model, on_gpu)
        chain = pk.build_serial_chain_from_urdf(model.bare_urdf(), model.frame)
        self.chain = chain.to(dtype=torch.float32, device=self.device)
        self.ordering = Ordering(model, self.chain.get_joint_parameter_names())
        # Compiling is worth its minutes only where the time is reported.
        self.styles = ("eager", "compiled") if on_gpu else ("eager",)

    def pose(self, q: torch.Tensor) -> Any:
        return self.chain.forward_kinematics_tensor(q)[-1, :, :3]

    def candidates(self, work: str, inputs: Arrays) -> list[Candidate]:
        (given,) = self.upload(self.ordering.inputs(inputs))
        if work == "ik":
            if len(given) > LARGE_BATCH:
                raise Unavailable("with all its seeds, a call would take many seconds")
            return [self.solver(given, style) for style in self.styles]

        def read(output: torch.Tensor, rows: Rows) -> Arrays:
            return self.ordering.outputs({work: download(output, rows)})

        eager: Callable[[torch.Tensor], Any]
        eager = self.pose if work == "pose" else self.chain.jacobian_tensor
        found: list[Candidate] = []
        for style in self.styles:
            launch = partial(torch.compile(eager) if style == "compiled" else eager, given)
            launch()
            found += self.eager_and_graphed(style, launch, read, graph=len(given) <= LARGE_BATCH)
        self.release()
        return found

    def solver(self, targets: torch.Tensor, style: str) -> Candidate:
        torch.manual_seed(0)
        solver = pk.PseudoInverseIK(
            self.chain,
            pos_tolerance=IK_METRES,
            rot_tolerance=IK_RADIANS,
            num_retries=SEEDS,
            joint_limits=torch.stack([self.chain.low, self.chain.high], dim=1),
            max_iterations=ITERATIONS,
            early_stopping_any_converged=True,
            early_stopping_no_improvement=None,
            # Clamping each step keeps to the limits, and makes its pass of repairs needless.
            clamp_to_limits=True,
            enforce_joint_limits=False,
            use_compile=style == "compiled",
        )
        poses = pk.Transform3d(pos=targets[:, 4:], rot=targets[:, :4], device=self.device)
        call = self.waited(partial(solver.solve, poses))
        call()
        self.release()

        def read(solution: Any, rows: Rows) -> Arrays:
            converged = download(solution.converged, rows)
            q = download(solution.solutions, rows)[np.arange(len(rows)), converged.argmax(axis=1)]
            return self.ordering.outputs({"q": q, "claimed": converged.max(axis=1)})

        return Candidate(style, call, read)
