"""The controls beside the view, and playing."""

import threading
import time
from typing import Any

import viser

from crocket._viewer.layer import Layer
from crocket._viewer.motion import Motion
from crocket._viewer.report import summary
from crocket._viewer.stage import Stage

# Playing skips configurations rather than send them more often than this, in seconds.
SHORTEST_FRAME = 1 / 60


class Panel:
    """viser calls it from many threads, so whatever touches the stage holds `lock`."""

    def __init__(self, gui: viser.GuiApi, stage: Stage) -> None:
        self.lock, self.index, self.is_closed = threading.RLock(), 0, False
        self._stage = stage
        self._slider: Any = gui.add_slider("Configuration", 0, 1, 1, 0)
        self._play = gui.add_button("Play")
        self._next = gui.add_button("Next collision")
        self._summary, self.status = gui.add_html(""), gui.add_html("")
        self._stop_playing: threading.Event | None = None
        self._slider.on_update(self._follow_slider)
        self._play.on_click(lambda _: self.play(self._stop_playing is None))
        self._next.on_click(lambda _: self._go_to_collision())
        for name, layers in stage.groups.items():
            self._add_switch(gui, name, layers)

    def _add_switch(self, gui: viser.GuiApi, name: str, layers: list[Layer]) -> None:
        switch = gui.add_checkbox(name, True, visible=bool(layers))

        @switch.on_update
        def _(_: Any) -> None:
            with self.lock:
                for layer in () if self.is_closed else layers:
                    layer.show(switch.value)

    def load(self, motion: Motion, dt: float) -> None:
        with self.lock:
            index = min(self.index, len(motion) - 1)
            self._stage.load(motion, index)
            self.motion, self.dt, self._not_free = motion, dt, motion.not_free()
            self._slider.max = max(len(motion) - 1, 1)
            self._slider.visible = self._play.visible = len(motion) > 1
            self._next.visible = len(motion) > 1 and len(self._not_free) > 0
            self._summary.content = summary(motion)
            self.go_to(index)

    def go_to(self, index: int) -> None:
        with self.lock:
            self._show(index)
            self._slider.value = index

    def _show(self, index: int) -> None:
        if not self.is_closed:
            self.index, self.report = index, self._stage.show(index)
            self.status.content = self.report.as_html()

    def _follow_slider(self, event: Any) -> None:
        """Events can pass each other, so it takes the slider's latest value."""
        if event.client_id is not None:
            with self.lock:
                self._show(min(max(int(self._slider.value), 0), len(self.motion) - 1))

    def _go_to_collision(self) -> None:
        with self.lock:
            self.play(False)
            if len(later := self._not_free):
                self.go_to(int(later[later.searchsorted(self.index, "right") % len(later)]))

    def play(self, is_on: bool) -> None:
        with self.lock:
            if self._stop_playing:
                self._stop_playing.set()
            self._stop_playing = threading.Event() if is_on and not self.is_closed else None
            self._play.label = "Pause" if is_on else "Play"
            if self._stop_playing:
                threading.Thread(
                    target=self._advance, args=[self._stop_playing], daemon=True
                ).start()

    def _advance(self, stop: threading.Event) -> None:
        shown_at = time.monotonic()
        while not stop.wait(max(shown_at + self.dt - time.monotonic(), SHORTEST_FRAME)):
            with self.lock:
                steps = int((time.monotonic() - shown_at) / self.dt)
                shown_at += steps * self.dt
                if steps and not stop.is_set():
                    self.go_to((self.index + steps) % len(self.motion))

    def close(self) -> None:
        with self.lock:
            self.play(False)
            self.is_closed = True
