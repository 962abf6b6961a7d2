"""The registry's rules for how ports depend on settings, read backwards: which options an input
implies. Inputs and options go by their keywords."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from crocket._bindings.library import decoded, decoded_or_none, encoded, lib, listed
from crocket._bindings.ports import SCENE, SCENE_INDEX, Shape
from crocket._bindings.settings import keyword_of, keywords_of_kind, known_settings


class Form(NamedTuple):
    option: str
    value: str
    shape: Shape


class PerStep(NamedTuple):
    switch: str
    counted_by: str
    """The input that has a row for each step."""


class InputRules:
    """Those of one algorithm. Each is by input."""

    def __init__(self, algorithm: str) -> None:
        self.switches: dict[str, list[str]] = defaultdict(list)
        """The switches that add it."""
        self.lengths: dict[str, str] = {}
        """The option that is the length of its last axis but one."""
        self.needs: dict[str, str] = {}
        """The option that it needs, and cannot imply."""
        self.forms: dict[str, list[Form]] = defaultdict(list)
        """The shapes that it may have, the default first."""
        self.foldable: set[str] = set()
        """Those that are an option too. A call always passes them as inputs, and a header not."""
        self.listed_in: dict[str, tuple[str, str]] = {}
        """The repeating option that adds it, and the value that does."""
        known, switches_of_steps = known_settings(algorithm), {}
        for rule in listed(lib.crocket_algorithm_rule, encoded(algorithm)):
            port, option = decoded(rule.port), keyword_of(decoded(rule.setting))
            value = decoded_or_none(rule.value) or ""
            if rule.kind == lib.CROCKET_RULE_ADDED_BY and value and known[option].repeats:
                self.listed_in[port] = option, value
            elif rule.kind == lib.CROCKET_RULE_ADDED_BY and value:
                self.foldable.add(port)
            elif rule.kind == lib.CROCKET_RULE_ADDED_BY:
                self.switches[port].append(option)
            elif rule.kind == lib.CROCKET_RULE_LENGTH:
                self.lengths[port] = option
            elif rule.kind == lib.CROCKET_RULE_ITEMS and rule.is_mandatory:
                self.needs[port] = option
            elif rule.kind == lib.CROCKET_RULE_FORM:
                self.forms[port].append(Form(option, value, tuple(rule.shape[0 : rule.rank])))
            elif rule.kind == lib.CROCKET_RULE_PER_STEP:
                switches_of_steps[port] = option, keyword_of(value)

        self.per_step = {
            port: PerStep(switch, counter)
            for port, (switch, steps) in switches_of_steps.items()
            for counter, length in self.lengths.items()
            if length == steps
        }
        """The switch that gives it an axis of steps."""
        self.without_assets = next((name for name in known if known[name].excludes_assets), None)
        """The switch for a scene that has no room for assets."""
        scenes = keywords_of_kind(algorithm, lib.CROCKET_VALUE_SCENE_FILE)
        self.always_inputs = {*self.switches, *self.lengths, *self.foldable, *scenes}
        """Even as Python numbers. Every keyword that is no option is an input too."""
        if SCENE in known:
            self.needs[SCENE_INDEX] = SCENE


rules_of = cache(InputRules)
