"""What the page says of a configuration. It is plain text until `as_html` escapes it."""

from html import escape
from math import inf

from crocket._viewer.motion import Motion, Nearest

LONGEST_NAME = 60


def _short(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"


class Report:
    def __init__(self, motion: Motion, index: int, carriers: list[int]) -> None:
        """`carriers` has the holding frame of each shape that is carried."""
        self._motion, self._index, self._carriers = motion, index, carriers
        self.nearest = motion.nearest(index)
        self.is_invalid = any(not each.distance > -inf for each in self.nearest)
        self.hits = [not self.is_invalid and each.distance < 0 for each in self.nearest]
        if not self.nearest:
            self.verdict = "not checked"
        else:
            self.verdict = (
                "invalid" if self.is_invalid else "collides" if any(self.hits) else "free"
            )

    def _part(self, number: int) -> str:
        links = self._motion.robot.collider_links
        if number < len(links):
            return f"{_short(links[number])} (sphere {number})"
        frame = self._motion.holding_frames[self._carriers[number - len(links)]]
        return f"the object on {_short(frame)} (shape {number})"

    def _obstacle(self, number: int) -> str:
        obstacle = self._motion.obstacles[self._motion.scene_index(self._index)][number]
        return f"{_short(obstacle.name or type(obstacle).__name__.lower())} (obstacle {number})"

    def pair(self, is_self: bool) -> str:
        first, second = self.nearest[is_self].pair
        return f"{self._part(first)} and {(self._part if is_self else self._obstacle)(second)}"

    def _distance(self, nearest: Nearest, is_self: bool) -> str:
        if nearest.distance == inf:
            return "no pair to check"
        return f"{1000 * nearest.distance:.1f} mm between {self.pair(is_self)}"

    def lines(self) -> list[str]:
        """The first is the verdict."""
        lines = [f"Configuration {self._index}: {self.verdict}"]
        if self.is_invalid:
            return [*lines, "An input is NaN or out of range, so nothing is free."]
        if not self.nearest:
            return [*lines, self._motion.why_unchecked]
        is_stack = len(self._motion.scene) > 1
        scene = f"Scene {self._motion.scene_index(self._index)}" if is_stack else "Scene"
        return [
            *lines,
            f"{scene}: {self._distance(self.nearest[0], is_self=False)}",
            f"Self: {self._distance(self.nearest[1], is_self=True)}",
        ]

    def as_html(self) -> str:
        color = {"free": "#1b7f3b", "not checked": "inherit"}.get(self.verdict, "#d01414")
        verdict, *rest = map(escape, self.lines())
        rows = "".join(f'<div style="min-height:3.2em">{line}</div>' for line in rest)
        return panel_text(f'<div style="color:{color};font-weight:600">{verdict}</div>{rows}')


def summary(motion: Motion) -> str:
    if motion.why_unchecked or len(motion) == 1:
        return ""
    return panel_text(f"Not free: {len(motion.not_free())} of {len(motion)} configurations")


def panel_text(markup: str) -> str:
    return f'<div style="padding:0 .75em .5em;font-size:.8em;overflow-wrap:anywhere">{markup}</div>'
