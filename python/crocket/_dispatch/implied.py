"""Options that follow from the shapes of a call's inputs, and inputs that are given as objects."""

from collections.abc import Mapping, Sequence
from typing import Any

from crocket._bindings.obstacles import held_row
from crocket._bindings.ports import Shape
from crocket._bindings.rules import Form, rules_of
from crocket._bindings.settings import known_settings
from crocket._dispatch.keywords import shape_of
from crocket.obstacles import Obstacle


def _form_of(algorithm: str, name: str, shape: Shape, forms: Sequence[Form]) -> Form:
    for form in forms:
        if not shape or shape[-len(form.shape) :] == form.shape:
            return form
    wanted = ", or ".join(
        f"(..., {', '.join(map(str, form.shape))}) as in {form.option}={form.value!r}"
        for form in forms
    )
    raise ValueError(f"{algorithm}: {name} has the shape {shape}, and needs {wanted}")


def _is_per_step(
    algorithm: str, name: str, inputs: Sequence[Any], keywords: Mapping[str, Any]
) -> bool:
    """Whether its last axis but one is as long as the steps, and is no batch axis."""
    rules, known = rules_of(algorithm), known_settings(algorithm)
    counter = rules.per_step[name].counted_by
    own, steps = shape_of(keywords[name])[:-1], shape_of(keywords.get(counter))[:-1]
    if not own or not steps or own[-1] != steps[-1]:
        return False
    # The other inputs that are known to have one axis after their batch axes.
    unknown = {name, counter, *known, *rules.needs}
    vectors = [*inputs, *(value for key, value in keywords.items() if key not in unknown)]
    batches = [steps[:-1], *(shape_of(vector)[:-1] for vector in vectors)]
    if len(own) > max(map(len, batches)):
        return True
    return all(not batch or batch[-1] != own[-1] for batch in batches)


def _holds_obstacles(value: object) -> bool:
    if isinstance(value, (list, tuple)):
        return any(_holds_obstacles(item) for item in value)
    return isinstance(value, Obstacle)


def _rows_of(held: Any) -> list[list[float]]:
    return [held_row(shape) for shape in (held if isinstance(held, (list, tuple)) else [held])]


def obstacles_as_rows(name: str, option: str, keywords: Mapping[str, Any]) -> Any:
    """The numbers of the input `name`, which may be obstacles on the frames that `option` names. A
    frame that has fewer repeats its last."""
    held, frames = keywords[name], keywords.get(option)
    if not _holds_obstacles(held):
        return held
    if not isinstance(frames, (list, tuple)):
        return _rows_of(held)
    by_frame = [_rows_of(own) for own in (held if isinstance(held, (list, tuple)) else [held])]
    if len(by_frame) != len(frames) or not all(by_frame):
        raise ValueError(
            f"{name} needs an obstacle, or a list of them, "
            f"for each of the {len(frames)} in {option}"
        )
    most = max(len(rows) for rows in by_frame)
    return [rows + rows[-1:] * (most - len(rows)) for rows in by_frame]


def with_implied(
    algorithm: str, inputs: Sequence[Any], keywords: Mapping[str, Any]
) -> Mapping[str, Any]:
    """`inputs` are those that a method passed by position. It names any that implies something."""
    if not keywords:
        return keywords
    rules = rules_of(algorithm)
    for name, forms in rules.forms.items():
        if name in keywords and keywords.get(forms[0].option) is None:
            form = _form_of(algorithm, name, shape_of(keywords[name]), forms)
            keywords = keywords if form is forms[0] else {**keywords, form.option: form.value}
    for name, (switch, _) in rules.per_step.items():
        is_open = keywords.get(name) is not None and keywords.get(switch) is None
        if is_open and _is_per_step(algorithm, name, inputs, keywords):
            keywords = {**keywords, switch: True}
    for name, option in rules.carried.items():
        if name in keywords:
            keywords = {**keywords, name: obstacles_as_rows(name, option, keywords)}
    return keywords
