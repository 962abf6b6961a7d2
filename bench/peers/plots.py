"""Draws the kernel times against the batch size, with a panel for each robot."""

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from .cases import ROBOTS, WORK
from .libraries import LIBRARIES
from .results import Cell, Results
from .standings import Limits

PLOTTED_WORK = "rnea"
# Told apart without colour too.
STYLES = {
    "crocket": ("#d55e00", "o"),
    "grid": ("#56b4e9", "D"),
    "grid-header": ("#0072b2", "s"),
    "frax": ("#009e73", "^"),
    "mjx": ("#cc79a7", "v"),
    "pytorch-kinematics": ("#e69f00", "P"),
}
TIME_TICKS = {10**n: f"{10 ** (n % 3)} {('µs', 'ms', 's')[n // 3]}" for n in range(8)}
BATCH_TICKS = {1: "1", 128: "128", 16384: "16k", 1048576: "1M"}
# Text stays text, and the same results give the same bytes.
SVG_SETTINGS: Any = {"svg.fonttype": "none", "svg.hashsalt": "crocket", "font.size": 9}


def write_plot(path: Path, results: Results, limits: Limits) -> None:
    with matplotlib.rc_context(SVG_SETTINGS):
        if figure := plot(results, limits):
            figure.savefig(path, metadata={"Date": None, "Creator": None})


def plot(results: Results, limits: Limits) -> Figure | None:
    cells = [
        cell
        for _, cell in sorted(results.cells.items())
        if cell.work == PLOTTED_WORK and cell.library in STYLES and cell.kernel_us
    ]
    if any(cell.library == "grid-header" for cell in cells):  # Its line would hide the other.
        cells = [cell for cell in cells if cell.library != "grid"]
    robots = [robot for robot in ROBOTS if any(cell.robot == robot for cell in cells)]
    if all(LIBRARIES[cell.library].ours for cell in cells):
        return None
    figure = Figure(figsize=(8.6, 3.2), layout="constrained")
    panels = figure.subplots(1, len(robots), sharex=True, sharey=True, squeeze=False)[0]
    for panel, robot in zip(panels, robots, strict=True):
        draw(panel, [cell for cell in cells if cell.robot == robot], limits)
        panel.set_title(ROBOTS[robot].title)
    # Only now are the shared limits known, which ticks outside them would widen.
    low, high = panels[0].get_ylim()
    shown = {time: text for time, text in TIME_TICKS.items() if low <= time <= high}
    panels[0].set_yticks(list(shown), list(shown.values()))
    panels[0].set_ylabel("time in kernels")
    lines = {str(line.get_label()): line for panel in panels for line in panel.get_lines()}
    figure.legend(lines.values(), lines.keys(), loc="outside lower center", ncols=7, frameon=False)
    processors = {name for cell in cells for name in results.hardware[cell.library]}
    figure.suptitle(f"{WORK[PLOTTED_WORK].title} in float32, on {' and '.join(sorted(processors))}")
    return figure


def draw(panel: Axes, cells: list[Cell], limits: Limits) -> None:
    for library, (colour, marker) in STYLES.items():
        points = [(c.batch, c.kernel_us) for c in cells if c.library == library]
        if points:
            title, width = LIBRARIES[library].title, 2.2 if library == "crocket" else 1.2
            batches, times = zip(*points, strict=True)
            panel.plot(batches, times, color=colour, marker=marker, ms=4, lw=width, label=title)
    floors = [(cell.batch, floor) for cell in cells if (floor := limits.floor_us(cell))]
    if floors:
        panel.plot(*zip(*floors, strict=True), color="0.4", ls=":", label="hardware floor")
    panel.set(xscale="log", yscale="log", xlabel="batch")
    panel.set_xticks(list(BATCH_TICKS), list(BATCH_TICKS.values()))
    panel.xaxis.set_minor_locator(NullLocator())
    panel.yaxis.set_minor_locator(NullLocator())
    panel.grid(color="0.9")
    panel.spines[["top", "right"]].set_visible(False)
