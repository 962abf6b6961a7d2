"""Options that follow from the shapes of a call's inputs, and inputs that are given as objects."""

from collections.abc import Mapping, Sequence
from typing import Any

from crocket._bindings.kernel import NativeKernel
from crocket._bindings.ports import HELD, SCENE, Shape
from crocket._bindings.rules import Form, rules_of
from crocket._bindings.settings import known_settings
from crocket._dispatch.held import with_held_as_rows
from crocket._dispatch.keywords import shape_of
from crocket._dispatch.scene_state import SceneState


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


def switch_for_scene(algorithm: str, scene: object) -> str:
    """The one that leaves out the code for assets, if the scene can never have any; or else "".
    A bare table may have them."""
    switch = rules_of(algorithm).without_assets
    is_plain = scene is None or (isinstance(scene, SceneState) and not scene._has_room_for_assets())
    return switch if switch and is_plain else ""


def with_switch_for_scene(algorithm: str, keywords: Mapping[str, Any]) -> Mapping[str, Any]:
    switch = switch_for_scene(algorithm, keywords.get(SCENE))
    return {**keywords, switch: True} if switch and keywords.get(switch) is None else keywords


def kernel_for_scene(kernel: NativeKernel, scene: object) -> NativeKernel:
    switch = "" if kernel.excludes_assets else switch_for_scene(kernel.algorithm, scene)
    return kernel.with_switch(switch) if switch else kernel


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
    if HELD in keywords and (option := rules.needs.get(HELD)):
        keywords = with_held_as_rows(option, keywords)
    return keywords
