"""Judges a library's outputs by the reference."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from . import reference
from .cases import IK_METRES, IK_RADIANS, WORK
from .model import Arrays, Floats, Model

# What float32 can blur of a length or an angle, where a yes or no hangs on it.
ROUNDING = 2e-6


@dataclass(frozen=True)
class Verdict:
    fault: str = ""
    error: float | None = None
    solved: float | None = None


Check = Callable[[Arrays], Verdict]


def check_for(model: Model, work: str, inputs: Arrays) -> Check:
    if work == "ik":
        return partial(judge_ik, model, inputs["target"].astype(float))
    if work == "collision":
        return partial(judge_collisions, reference.clearances(model, inputs["q"]))
    return partial(judge_elements, work, reference.answers(model, work, inputs))


def judge_elements(work: str, expected: Arrays, found: Arrays) -> Verdict:
    worst = 0.0
    for name in dict.fromkeys([*WORK[work].outputs, *found]):
        right = expected[name]
        if found[name].shape != right.shape:
            return Verdict(f"{name} has the shape {found[name].shape}, not {right.shape}")
        if not np.isfinite(found[name]).all():
            return Verdict(f"{name} is not finite")
        scale = np.maximum(abs(right).reshape(len(right), -1).max(axis=1), 1)
        errors = abs(found[name] - right).reshape(len(right), -1).max(axis=1)
        worst = max(worst, float((errors / scale).max()))
    tolerance = WORK[work].tolerance
    return Verdict(f"its error is over {tolerance:g}" if worst > tolerance else "", error=worst)


def judge_collisions(clearances: Floats, found: Arrays) -> Verdict:
    differs = (found["free"].reshape(clearances.shape) != 0) != (clearances >= 0)
    share = float((differs & (abs(clearances) > ROUNDING)).mean())
    return Verdict("some verdicts differ from the spheres'" if share else "", error=share)


def judge_ik(model: Model, targets: Floats, found: Arrays) -> Verdict:
    """Leaving a target unsolved lowers the rate. Calling it solved is a wrong answer."""
    if not np.isfinite(found["q"]).all():
        return Verdict("q is not finite")
    poses = reference.answers(model, "pose", {"q": found["q"]})["pose"]
    metres = np.linalg.norm(poses[:, :, 3] - targets[:, 4:], axis=1)
    turns = poses[:, :, :3] @ reference.rotations(targets[:, :4]).swapaxes(1, 2)
    radians = Rotation.from_matrix(turns).magnitude()
    beyond = np.maximum(model.lower - found["q"], found["q"] - model.upper).max(axis=1)
    solved = np.max([metres - IK_METRES, radians - IK_RADIANS, beyond], axis=0) <= ROUNDING
    falsely = (found["claimed"].reshape(solved.shape) != 0) & ~solved
    fault = "it calls unsolved targets solved" if falsely.any() else ""
    return Verdict(fault, solved=float(solved.mean()))
