"""A motion as one HTML file, which viser plays without a server."""

import os
from pathlib import Path

import numpy as np
import viser

from crocket._files import write_atomically
from crocket._viewer.panel import Panel
from crocket._viewer.stage import Stage
from crocket.errors import BadInputError

MARK = "<!-- Written by crocket view -->"


def _refuse_foreign(path: Path) -> None:
    """That also keeps every input from being replaced."""
    if not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(1024)
        if not start or MARK.encode() in start:
            return
    raise BadInputError(f"{path}: crocket view did not write this, so it stays")


def _record(server: viser.ViserServer, stage: Stage, panel: Panel) -> str:
    """A recording has no panel, so a label above the robot says the same."""
    top = stage.center + np.array([0, 0, 1.3 * stage.radius])
    caption = server.scene.add_label("/caption", "", position=top, anchor="top-center")
    try:
        recording = server.get_scene_serializer()
        for index in range(len(panel.motion)):
            caption.text = "\n".join(stage.show(index).lines())
            recording.insert_sleep(panel.dt)
        return recording.as_html()
    finally:
        caption.remove()
        panel.go_to(panel.index)


def save_html(
    path: str | os.PathLike[str], server: viser.ViserServer, stage: Stage, panel: Panel
) -> None:
    _refuse_foreign(target := Path(path).resolve())
    with panel.lock:
        doctype, end, rest = _record(server, stage, panel).partition(">")
    write_atomically(target, f"{doctype}{end}{MARK}{rest}".encode())
