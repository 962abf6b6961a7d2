"""Options that follow from the shapes of a call's inputs, and inputs that are given as objects."""

from collections.abc import Mapping, Sequence
from typing import Any

from crocket._keywords import shape_of
from crocket.obstacles import Obstacle, held_row

_TARGET_PLACES = {
    "ik_solve": 0,
    **dict.fromkeys(("ik_pose_cost", "ik_lm_step", "ik_ls_step", "ik_ls_system"), 1),
}


def _target_format(algorithm: str, target: Any) -> str | None:
    shape = shape_of(target)
    if shape[-2:] == (4, 4):
        return "matrix"
    if shape and shape[-1] not in (7, 12):
        raise ValueError(
            f"{algorithm}: target has the shape {shape}, and needs (..., 7) for qw qx qy qz x y z, "
            "(..., 12) for a pose, or (..., 4, 4)"
        )
    return "pose" if shape and shape[-1] == 12 else None


def _has_target_per_step(given: Mapping[str, Any]) -> bool:
    """Whether the last axis but one of q_target is as long as the rollout, and is no batch axis."""
    target, tau = shape_of(given["q_target"])[:-1], shape_of(given.get("tau"))[:-1]
    if not target or not tau or target[-1] != tau[-1]:
        return False
    others = [tau[:-1], *(shape_of(given.get(name))[:-1] for name in ("q", "qd", "kp", "kd"))]
    if len(target) > max(map(len, others)):
        return True
    return all(not batch or batch[-1] != target[-1] for batch in others)


def _holds_obstacles(value: object) -> bool:
    if isinstance(value, (list, tuple)):
        return any(_holds_obstacles(item) for item in value)
    return isinstance(value, Obstacle)


def _rows_of(held: Any) -> list[list[float]]:
    return [held_row(shape) for shape in (held if isinstance(held, (list, tuple)) else [held])]


def held_as_rows(held: Any, attach: object) -> Any:
    """Obstacles become the numbers of the port. A frame that has fewer repeats its last."""
    if not _holds_obstacles(held):
        return held
    if not isinstance(attach, (list, tuple)):
        return _rows_of(held)
    by_frame = [_rows_of(own) for own in (held if isinstance(held, (list, tuple)) else [held])]
    if len(by_frame) != len(attach) or not all(by_frame):
        raise ValueError(
            f"held needs an obstacle, or a list of them, for each of the {len(attach)} in attach"
        )
    most = max(len(rows) for rows in by_frame)
    return [rows + rows[-1:] * (most - len(rows)) for rows in by_frame]


def with_implied(
    algorithm: str, inputs: Sequence[Any], keywords: Mapping[str, Any]
) -> Mapping[str, Any]:
    """`inputs` are those that a method got by position."""
    if algorithm in _TARGET_PLACES and keywords.get("target_format") is None:
        target = inputs[_TARGET_PLACES[algorithm]] if inputs else keywords.get("target")
        if found := _target_format(algorithm, target):
            keywords = {**keywords, "target_format": found}
    if keywords.get("q_target") is not None and keywords.get("pd_per_step") is None:
        by_position = dict(zip(("q", "qd", "tau"), inputs, strict=False))
        if algorithm == "rollout" and _has_target_per_step({**keywords, **by_position}):
            keywords = {**keywords, "pd_per_step": True}
    if "held" in keywords:
        keywords = {**keywords, "held": held_as_rows(keywords["held"], keywords.get("attach"))}
    return keywords
