"""VAMP, on the CPU.

Its Python package checks one configuration a call, and has no wheels. So this compiles a loop
against the headers of its source distribution, unpacked at $VAMP_SOURCE. That needs the
headers of Eigen and pdqsort (Debian's libeigen3-dev and pdqsort-dev).
"""

import ctypes
import hashlib
import os
import subprocess
from email import message_from_string
from functools import partial
from pathlib import Path

import numpy as np

from .. import hardware, reference
from ..model import Arrays, Model, Rows
from .base import Adapter, Candidate, Unavailable
from .ordering import Ordering

SOURCE = Path(__file__).with_name("vamp_check.cc")
# From -O3 on, these are the flags of its own release build.
FLAGS = (
    "-std=c++17 -shared -fPIC -fopenmp -w -DNDEBUG -O3 -fno-math-errno -fno-signed-zeros "
    "-fno-trapping-math -fno-rounding-math -ffp-contract=fast -fassociative-math "
    + os.environ.get("VAMP_ARCH", "-march=native")
)


def built(root: Path) -> Path:
    digest = hashlib.sha256(SOURCE.read_bytes() + FLAGS.encode()).hexdigest()[:12]
    library = root / f"check-{digest}.so"
    if not library.exists():
        draft = library.with_suffix(f".{os.getpid()}")
        includes = [f"-I{root / 'src' / 'impl'}", "-I/usr/include/eigen3"]
        subprocess.run(["c++", *FLAGS.split(), *includes, SOURCE, "-o", draft], check=True)
        draft.replace(library)
    return library


class Runner(Adapter):
    def __init__(self, model: Model, on_gpu: bool) -> None:
        super().__init__(model, on_gpu)
        if "VAMP_SOURCE" not in os.environ:
            raise Unavailable("VAMP_SOURCE does not name its unpacked source distribution")
        self.root = Path(os.environ["VAMP_SOURCE"])
        library = ctypes.CDLL(str(built(self.root)))
        self.check, joint_name = library[f"{model.name}_check"], library[f"{model.name}_joint"]
        joint_name.restype, library.make_scene.restype = ctypes.c_char_p, ctypes.c_void_p
        self.ordering = Ordering(model, [joint_name(i).decode() for i in range(model.n_q)])

        centres, turns, halves = reference.boxes(model)
        boxes = np.hstack([centres, turns.swapaxes(1, 2).reshape(-1, 9), halves], dtype=np.float32)
        self.scene = ctypes.c_void_p(library.make_scene(boxes.ctypes, len(boxes)))

    def version(self, package: str) -> str:
        return str(message_from_string((self.root / "PKG-INFO").read_text())["Version"])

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
