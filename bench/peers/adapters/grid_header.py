"""GRiD, through its generated header: every tier, any batch, and no copies."""

import ctypes
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import grid_rbd
import numpy as np
import torch
from URDFParser import URDFParser

from ..model import Arrays, Model, Rows
from . import grid
from .base import Candidate
from .ordering import Ordering
from .torch_calls import TorchAdapter, download

SOURCE = Path(__file__).with_suffix(".cu")
CONSUMER = "crocket-bench"
TIERS = ("shared", "lite", "minimal")


class Launch(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int) for name in ("algorithm", "tier", "threads", "most_blocks")),
        *((name, ctypes.c_int) for name in ("batch", "joint", "input_width", "output_width")),
        *((name, ctypes.c_void_p) for name in ("input", "qdd", "output", "workspace")),
    )


class Runner(TorchAdapter):
    def __init__(self, model: Model, on_gpu: bool) -> None:
        super().__init__(model, on_gpu)
        name = grid.build_name(model, SOURCE)
        try:
            built: Any = grid_rbd.load_artifact(CONSUMER, name)
        except grid_rbd.ConsumerArtifactError:
            options = grid.build_options(model)
            built = grid_rbd.build_artifact(CONSUMER, name, model.urdf, sources=[SOURCE], **options)
        self.library = ctypes.CDLL(str(built.path))
        self.library.run.restype = ctypes.c_char_p
        self.library.workspace_bytes_per_block.restype = ctypes.c_size_t
        parsed = URDFParser().parse(str(model.urdf), floating_base=model.floating)
        self.joints = [joint.get_name() for joint in parsed.get_joints_ordered_by_id()]
        self.ordering = Ordering(model, grid.moving_joints(model, self.joints))
        size = grid.most_blocks(self.model) * self.library.workspace_bytes_per_block()
        self.workspace = torch.empty(size, dtype=torch.uint8, device="cuda")
        self.output = torch.empty(0, device="cuda")

    def output_width(self, work: str) -> int:
        n_q, n_v = self.model.n_q, self.model.n_v
        widths = {"pose": 6, "jacobian": 6 * n_v, "rnea": n_q, "aba": n_q, "crba": n_v**2}
        return widths.get(work, 2 * n_v**2)

    def packed(self, work: str, inputs: Arrays) -> Arrays:
        """Each vector is padded to the width of q, and all but qdd share a row."""
        padded = {
            name: np.pad(values, ((0, 0), (0, self.model.n_q - values.shape[1])))
            for name, values in self.ordering.inputs(inputs).items()
        }
        qdd = padded.pop("qdd", np.zeros(1, np.float32))
        parts = [padded["q"]] * 2 if work == "crba" else list(padded.values())
        return {"state": np.hstack(parts), "qdd": qdd}

    def candidates(self, work: str, inputs: Arrays) -> list[Candidate]:
        state, qdd = self.upload(self.packed(work, inputs))
        shape = len(state), self.output_width(work)

        def select(launch: Launch) -> None:
            if self.output.shape != shape:
                self.output = torch.empty(shape, device="cuda")
            self.output.fill_(torch.nan)
            launch.input, launch.qdd = state.data_ptr(), qdd.data_ptr()
            launch.output, launch.workspace = self.output.data_ptr(), self.workspace.data_ptr()

        def call(launch: Launch) -> None:
            if complaint := self.library.run(ctypes.byref(launch)):
                raise RuntimeError(complaint.decode())

        def read(algorithm: str, _: None, rows: Rows) -> Arrays:
            raw = download(self.output, rows)
            return self.ordering.outputs(grid.decode(self.model, algorithm, raw, inputs["q"][rows]))

        found, joint = [], self.joints.index(self.model.frame_parent)
        choices = product(enumerate(grid.ALGORITHMS), enumerate(TIERS), grid.BLOCK_SIZES)
        for (number, algorithm), (tier, tier_name), threads in choices:
            if grid.ALGORITHMS[algorithm] == work:
                sizes = shape[0], joint, state.shape[1], shape[1]
                launch = Launch(number, tier, threads, grid.most_blocks(self.model), *sizes)
                found.append(
                    Candidate(
                        f"{algorithm}, {tier_name}, {threads} threads",
                        partial(call, launch),
                        partial(read, algorithm),
                        partial(select, launch),
                        clock=None,
                    )
                )
        return found

    def release(self) -> None:
        self.output = torch.empty(0, device="cuda")
        super().release()
