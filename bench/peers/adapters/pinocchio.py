"""Pinocchio, on the CPU."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pinocchio as pin

from .. import hardware
from ..cases import WORK
from ..model import Arrays, Floats, Rows
from .base import Adapter, Candidate

IN_PARALLEL = {"rnea": pin.rneaInParallel, "aba": pin.abaInParallel}


class Runner(Adapter):
    def candidates(self, work: str, inputs: Arrays) -> list[Candidate]:
        given = [values.astype(float) for values in inputs.values()]
        names = WORK[work].outputs
        outputs = [np.full((len(given[0]), *self.shape(work)), np.nan) for _ in names]

        def read(_: None, rows: Rows) -> Arrays:
            return {name: output[rows] for name, output in zip(names, outputs, strict=True)}

        def forget() -> None:
            for output in outputs:
                output.fill(np.nan)

        if work not in IN_PARALLEL:
            return [Candidate("a loop", self.loop(work, given, outputs), read)]
        pool = pin.ModelPool(self.model.pin, hardware.cores())
        columns = [values.T for values in (*given, *outputs)]
        return [
            Candidate(f"{n} threads", partial(IN_PARALLEL[work], n, pool, *columns), read, forget)
            for n in sorted({1, hardware.cores()})
        ]

    def shape(self, work: str) -> tuple[int, ...]:
        n = self.model.n_v
        return {"pose": (3, 4), "jacobian": (6, n), "rnea": (n,), "aba": (n,)}.get(work, (n, n))

    def loop(self, work: str, given: list[Floats], outputs: list[Floats]) -> Callable[[], None]:
        robot, data, frame = self.model.pin, self.model.pin.createData(), self.model.frame_id
        problems = list(enumerate(zip(*given, strict=True)))

        def pose(q: Floats) -> Any:
            pin.forwardKinematics(robot, data, q)
            return pin.updateFramePlacement(robot, data, frame).homogeneous[:3]

        def jacobian(q: Floats) -> Any:
            return pin.computeFrameJacobian(robot, data, q, frame, pin.LOCAL_WORLD_ALIGNED)

        functions: dict[str, Callable[..., Any]] = {
            "pose": pose,
            "jacobian": jacobian,
            "crba": partial(pin.crba, robot, data),
            "rnea_derivatives": partial(pin.computeRNEADerivatives, robot, data),
            "aba_derivatives": partial(pin.computeABADerivatives, robot, data),
        }
        function, first, last = functions[work], outputs[0], outputs[-1]

        def one_output() -> None:
            for row, problem in problems:
                first[row] = function(*problem)

        def two_outputs() -> None:
            for row, problem in problems:
                first[row], last[row], _ = function(*problem)

        return one_output if len(outputs) == 1 else two_outputs
