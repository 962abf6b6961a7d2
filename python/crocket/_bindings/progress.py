"""The progress of a tuning, for someone who is watching."""

import sys
from contextlib import suppress

BAR_WIDTH, LINE_WIDTH = 24, 79

# A notebook keeps all that is written, so the bar is drawn only so often, in seconds.
PERIOD = 0.25

_drawn_at = 0.0


def _is_watched() -> bool:
    is_notebook = type(sys.stderr).__module__.startswith(("ipykernel", "google.colab", "marimo"))
    with suppress(AttributeError, ValueError):  # there is no stream, or it is closed
        return is_notebook or sys.stderr.isatty()
    return False


def draw(name: str, finished: int, planned: int, seconds: float, is_done: bool) -> None:
    """Redraws one line of standard error, and clears it at the end. A quick tuning shows none."""
    global _drawn_at
    if seconds < _drawn_at:  # the last tuning was interrupted
        _drawn_at = 0.0
    if not (_drawn_at if is_done else seconds >= _drawn_at + PERIOD) or not _is_watched():
        return
    _drawn_at = 0.0 if is_done else seconds
    bar = "#" * (BAR_WIDTH * finished // max(planned, 1))
    line = f"compiling {name:.20} [{bar:.<{BAR_WIDTH}}] {finished}/{planned}, {seconds:.1f} s"
    with suppress(OSError):
        sys.stderr.write(f"\r{'':{LINE_WIDTH}}\r" if is_done else f"\r{line:{LINE_WIDTH}}")
        sys.stderr.flush()
