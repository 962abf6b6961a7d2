"""Translates between the reference's order of the joints and a library's."""

from collections.abc import Sequence

import numpy as np

from ..model import Arrays, Model

VECTORS = ("tau", "qdd")
UNORDERED = ("target", "pose", "free", "claimed")


class Ordering:
    def __init__(self, model: Model, joints: Sequence[str]) -> None:
        """A serial chain lists only its own joints. A floating base comes first everywhere."""
        self.model = model
        places = [model.joints.index(name) for name in joints]
        self.q = [*range(model.base_q), *(model.base_q + place for place in places)]
        self.v = [*range(model.base_v), *(model.base_v + place for place in places)]

    def inputs(self, given: Arrays) -> Arrays:
        return {
            name: values
            if name in UNORDERED
            else values.take(self.q if name == "q" else self.v, axis=1)
            for name, values in given.items()
        }

    def outputs(self, found: Arrays) -> Arrays:
        model, ordered = self.model, {}
        for name, values in found.items():
            count = len(values)
            if name in UNORDERED:
                ordered[name] = values
            elif name == "q":  # The joints off the chain may be anywhere within their limits.
                ordered[name] = np.tile(model.lower, (count, 1))
                ordered[name][:, self.q] = values
            elif name in VECTORS or name == "jacobian":
                ordered[name] = np.zeros((*values.shape[:-1], model.n_v))
                ordered[name][..., self.v] = values
            else:
                back = np.argsort(self.v)
                ordered[name] = values.take(back, axis=1).take(back, axis=2)
        return ordered
