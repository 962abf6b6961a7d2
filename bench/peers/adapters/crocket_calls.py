"""What crocket's adapters share: its calls, and the meaning of their outputs."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import crocket

from ..cases import WORK
from ..model import Arrays, Floats, Model, Rows
from .base import Adapter
from .ordering import Ordering

ALGORITHMS = {
    "pose": "frame_poses",
    "jacobian": "frame_jacobian",
    "ik": "ik_solve",
    "collision": "collision_check",
}
WITH_SPARE_OUTPUTS = ("jacobian", "aba_derivatives")  # which the peers do not compute
FLOAT_BYTES = 4


class CrocketAdapter(Adapter):
    def __init__(self, model: Model, on_gpu: bool) -> None:
        super().__init__(model, on_gpu)
        self.robot = crocket.Robot(model.urdf, floating_base=model.floating)
        self.ordering = Ordering(model, self.robot.joint_names)

    def options(self, work: str) -> dict[str, Any]:
        if work == "collision":
            return {"scene": crocket.Scene.load(self.model.scene), "srdf": self.model.srdf}
        frame = {"frame": self.model.frame} if work in ALGORITHMS else {}
        return {**frame, "only": WORK[work].outputs} if work in WITH_SPARE_OUTPUTS else frame

    def method(self, work: str) -> Callable[..., Any]:
        return partial(getattr(self.robot, ALGORITHMS.get(work, work)), **self.options(work))

    def read(
        self, work: str, download: Callable[[Any, Rows], Floats], output: Any, rows: Rows
    ) -> Arrays:
        named = output._asdict() if hasattr(output, "_asdict") else {WORK[work].outputs[0]: output}
        found = {name: download(array, rows) for name, array in named.items()}
        if work == "ik":
            found = {"q": found["q"], "claimed": found["status"] == crocket.IkStatus.SOLVED}
        if "pose" in found:
            found["pose"] = np.roll(found["pose"].reshape(-1, 4, 3), -1, axis=1).swapaxes(1, 2)
        return self.ordering.outputs(found)

    def version(self, package: str) -> str:
        return str(crocket.__version__)

    def cost(self, work: str) -> tuple[int, int]:
        kernel = self.robot.kernel(ALGORITHMS.get(work, work), **self.options(work))
        elements = sum(math.prod(port.shape) for port in (*kernel.inputs, *kernel.outputs))
        return FLOAT_BYTES * elements, kernel.operations
