"""Writing a file so that a run which is cut off leaves the old one whole."""

from pathlib import Path


def write_atomically(path: Path, text: str) -> None:
    draft = path.with_name(f"{path.name}.draft")
    draft.write_text(text)
    draft.replace(path)
