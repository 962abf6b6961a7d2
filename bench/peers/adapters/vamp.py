"""VAMP, on the CPU.

Its Python package checks one configuration a call, and has no wheels. So this compiles a loop
against its headers; see bench/vamp_source.py.
"""

import ctypes
from functools import partial
from pathlib import Path

import numpy as np

from bench import vamp_source

from .. import hardware, reference
from ..model import Arrays, Model, Rows
from .base import Adapter, Candidate, Unavailable
from .ordering import Ordering

SOURCE = Path(__file__).with_name("vamp_check.cc")


class Runner(Adapter):
    def __init__(self, model: Model, on_gpu: bool) -> None:
        super().__init__(model, on_gpu)
        if not (root := vamp_source.root()):
            raise Unavailable("VAMP_SOURCE does not name its unpacked source distribution")
        self.root = root
        library = vamp_source.built(root, SOURCE)
        self.check, joint_name = library[f"{model.name}_check"], library[f"{model.name}_joint"]
        joint_name.restype, library.make_scene.restype = ctypes.c_char_p, ctypes.c_void_p
        self.ordering = Ordering(model, [joint_name(i).decode() for i in range(model.n_q)])

        centres, turns, halves = reference.boxes(model)
        boxes = np.hstack([centres, turns.swapaxes(1, 2).reshape(-1, 9), halves], dtype=np.float32)
        self.scene = ctypes.c_void_p(library.make_scene(boxes.ctypes, len(boxes)))

    def version(self, package: str) -> str:
        return vamp_source.version(self.root)

    def candidates(self, work: str, inputs: Arrays) -> list[Candidate]:
        q = self.ordering.inputs(inputs)["q"]
        free = np.zeros(len(q), np.float32)

        def read(_: object, rows: Rows) -> Arrays:
            return {"free": free[rows]}

        return [
            Candidate(
                f"{threads} threads",
                partial(self.check, self.scene, q.ctypes, len(q), threads, free.ctypes),
                read,
                partial(free.fill, 0),
            )
            for threads in sorted({1, hardware.cores()})
        ]
