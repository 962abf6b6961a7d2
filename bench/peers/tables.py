"""Writes the results as Markdown, between two marks on each of two pages."""

import math
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from statistics import median

from .cases import (
    CLOCKS,
    CLOSED_FORM,
    IK_METRES,
    IK_RADIANS,
    LARGE_BATCH,
    MOST_ROWS_CHECKED,
    ROBOTS,
    WORK,
)
from .files import write_atomically
from .libraries import LIBRARIES
from .results import Cell, Results
from .standings import LARGE_LEAD, Lead, Limits, leads, microseconds

BEGIN, END = "<!-- begin: written by bench.peers -->", "<!-- end: written by bench.peers -->"
WRONG, ABSENT = "†", "-"


def write_pages(folder: Path, results: Results, limits: Limits) -> None:
    write_page(folder / "performance.md", [*summary(results), *floors(results, limits)])
    everything = [
        *method(),
        *libraries(results),
        *shortfalls(results),
        *timings(results, limits, gpu=True),
        *timings(results, limits, gpu=False),
        *gaps(results),
    ]
    write_page(folder / "peers.md", everything)


def write_page(page: Path, parts: list[str]) -> None:
    """A page without the marks gets them at its end."""
    text = page.read_text() if page.exists() else ""
    if BEGIN not in text and END not in text:
        text += f"\n{BEGIN}{END}\n"
    before, _, rest = text.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise SystemExit(f"{page} must have both marks, in this order: {BEGIN} {END}")
    write_atomically(page, "\n\n".join([before + BEGIN, *parts, END + after]))


def table(names: list[str], figures: list[str], rows: Iterable[list[str]]) -> str:
    rule = "|" + "---|" * len(names) + "--:|" * len(figures)
    head, *body = (f"| {' | '.join(row)} |" for row in [names + figures, *rows])
    return "\n".join([head, rule, *body])


def figure(value: float) -> str:
    """To three significant digits."""
    decimals = 2 - math.floor(math.log10(float(f"{value:.3g}")))
    return f"{round(value, decimals):.{max(decimals, 0)}f}"


def method() -> list[str]:
    clocks = {
        "kernel": "The time in which the GPU ran a call's kernels, from CUPTI. Gaps between them "
        "are left out, and so are the peers' copies; crocket's copies count.",
        "call": "The wall time of a call from Python and the wait for its end.",
        "graph": f"The same for a call replayed as a CUDA graph, up to {LARGE_BATCH} problems.",
    }
    strict, loose = (f"{WORK[work].tolerance:g}" for work in ("rnea", "aba"))
    return [
        "### How the libraries are compared",
        "All get the same inputs, already on the device and in their own conventions. The GPU "
        "works in full float32. Each figure is a median, taken while the benchmark's other "
        "processes are suspended.",
        table(["clock", "measures"], [], map(list, clocks.items())),
        f"Up to {MOST_ROWS_CHECKED} problems of each timed result, spread over the batch, are "
        f"checked against Pinocchio in float64. Every element must be within {strict} ({loose} "
        "for forward dynamics and its derivatives) times the largest element of its vector or "
        "matrix, or times 1 if that is more. The Jacobian comes without the pose, and the "
        "derivatives are by the positions and the velocities.",
    ]


def libraries(results: Results) -> list[str]:
    present = {name: library for name, library in LIBRARIES.items() if name in results.hardware}
    rows = [
        [library.title, *(" and ".join(listed[name]) for listed in details), library.settings]
        for name, library in present.items()
        for details in [(results.versions, results.hardware)]
    ]
    parts = ["### The libraries", table(["library", "version", "on", "settings"], [], rows)]
    for gpu, kind in ((True, "GPU"), (False, "CPU")):
        used = {
            one for name in present if present[name].gpu == gpu for one in results.hardware[name]
        }
        if len(used) > 1:
            parts.append(f"**The {kind} times are from several machines, and do not compare.**")
    return parts


def summary(results: Results) -> list[str]:
    every = leads(results, gpu=True) + leads(results, gpu=False)

    def spread(name: str, clock: str, large: bool) -> str:
        ratios = [
            lead.ratio
            for lead in every
            if (lead.peer.library, lead.clock, lead.peer.batch >= LARGE_BATCH)
            == (name, clock, large)
        ]
        return " / ".join(figure(of(ratios)) for of in (min, median, max)) if ratios else ABSENT

    columns = list(product(CLOCKS, (False, True)))
    heads = [f"{clock}, {'from' if large else 'under'} {LARGE_BATCH}" for clock, large in columns]
    rows = [
        [library.title, str(count), *(spread(name, clock, large) for clock, large in columns)]
        for name, library in LIBRARIES.items()
        if (count := len({lead.peer.key for lead in every if lead.peer.library == name}))
    ]
    return [
        "The peer's time over crocket's on the same processor: least / median / most, over the "
        "cells that both ran. A cell is a robot, a kind of work and a batch size.",
        table(["peer"], ["cells", *heads], rows),
    ]


def over_floor(ours: Cell | None, limits: Limits) -> str:
    floor = limits.floor_us(ours) if ours else None
    return f"{ours.kernel_us / floor:.1f}" if ours and ours.kernel_us and floor else ABSENT


def floors(results: Results, limits: Limits) -> list[str]:
    batch = max((cell.batch for cell in results.cells.values()), default=0)
    rows = [
        [WORK[work].title]
        + [over_floor(results.cells.get(("crocket", name, work, batch)), limits) for name in ROBOTS]
        for work in CLOSED_FORM
    ]
    return [
        f"crocket's kernel time over the hardware's floor, for {batch} problems:",
        table(["work"], [robot.title for robot in ROBOTS.values()], rows),
    ]


def shortfalls(results: Results) -> list[str]:
    every = leads(results, gpu=True)
    short = [lead for lead in every if lead.short]

    def row(lead: Lead) -> list[str]:
        cell = lead.peer
        peer = LIBRARIES[cell.library].title + (WRONG if cell.status == "wrong" else "")
        times = map(figure, (lead.ours_us, lead.theirs_us, lead.ratio))
        return [ROBOTS[cell.robot].title, cell.work, peer, lead.clock, str(cell.batch), *times]

    parts = [
        "### Where the lead falls short",
        f"On the GPU the aim is to be ahead everywhere, and {LARGE_LEAD} times ahead from "
        f"{LARGE_BATCH} problems on. Of {len(every)} comparisons, {len(short)} miss it.",
    ]
    if short:
        names, figures = ["robot", "work", "peer", "clock"], ["batch", "crocket", "peer", "lead"]
        parts.append(table(names, figures, map(row, sorted(short, key=lambda lead: lead.ratio))))
    return parts


def entry(cell: Cell | None) -> str:
    times = [figure(us) for clock in CLOCKS if (us := microseconds(cell, clock))]
    if cell is None or not times:
        return ABSENT
    # Rounded down, so that 100% means all.
    rate = "" if cell.solved is None else f" ({math.floor(cell.solved * 1000) / 10:g}%)"
    return " / ".join(times) + rate + (WRONG if cell.status == "wrong" else "")


def timings(results: Results, limits: Limits, gpu: bool) -> list[str]:
    timed = [cell for cell in results.cells.values() if entry(cell) != ABSENT]
    parts = []
    for work, kind in WORK.items():
        cells = [cell for cell in timed if cell.work == work and LIBRARIES[cell.library].gpu == gpu]
        names = [name for name in LIBRARIES if any(cell.library == name for cell in cells)]
        rows, has_floor = [], gpu and work in CLOSED_FORM
        for robot, described in ROBOTS.items():
            batches = sorted({cell.batch for cell in cells if cell.robot == robot})
            for batch in batches:
                row = [described.title if batch == batches[0] else "", str(batch)]
                row += [entry(results.cells.get((name, robot, work, batch))) for name in names]
                ours = results.cells.get(("crocket", robot, work, batch))
                rows.append([*row, over_floor(ours, limits)] if has_floor else row)
        heads = [LIBRARIES[name].title for name in names] + ["crocket / floor"] * has_floor
        if rows:
            parts += [f"#### {kind.title}", table(["robot"], ["batch", *heads], rows)]
    if not parts:
        return []
    key = (
        f"IK takes the first targets of a list. It shows the share solved to "
        f"{IK_METRES * 1e3:g} mm and {IK_RADIANS * 1e3:g} mrad, within the limits. "
        f"{WRONG} marks a result that failed its check."
    )
    if not gpu:
        return ["### On the CPU", f"Microseconds for a call from Python. {key}", *parts]
    return [
        "### On the GPU",
        "Microseconds by the clocks kernel / call / graph, as far as a library has them. "
        f"{key} The floor is the largest of {limits.launch_us:g} µs, the ports' bytes at "
        f"{limits.bytes_per_second / 1e12:g} TB/s, and crocket's operations at "
        f"{limits.operations_per_second / 1e12:g} T/s.",
        *parts,
    ]


def gaps(results: Results) -> list[str]:
    """A row stands for every combination of its robots, work and batches."""
    groups: dict[tuple[str, str], list[Cell]] = {}
    for cell in results.cells.values():
        if cell.status != "ok":
            groups.setdefault((cell.library, cell.reason), []).append(cell)

    rows, every_batch = [], sorted({cell.batch for cell in results.cells.values()})
    for (library, reason), cells in sorted(groups.items()):
        batches_of = {
            (robot, work): sorted(c.batch for c in cells if (c.robot, c.work) == (robot, work))
            for robot, work in product(ROBOTS, WORK)
        }
        merged: dict[tuple[str, str], list[str]] = {}
        for work in WORK:
            robots: dict[str, list[str]] = {}
            for robot in ROBOTS:
                if batches := batches_of[robot, work]:
                    sizes = "all" if batches == every_batch else ", ".join(map(str, batches))
                    robots.setdefault(sizes, []).append(robot)
            for sizes, names in robots.items():
                whole = all(robot in names for robot in ROBOTS if work in ROBOTS[robot].work)
                titles = "all" if whole else ", ".join(ROBOTS[robot].title for robot in names)
                merged.setdefault((titles, sizes), []).append(work)
        for (titles, sizes), kinds in merged.items():
            errors = [cell.error for cell in cells if cell.work in kinds and cell.error]
            why = reason.replace("|", "/") + (f" (up to {max(errors):.2g})" if errors else "")
            rows.append([LIBRARIES[library].title, titles, ", ".join(kinds), sizes, why])
    heads = ["library", "robots", "work", "batches", "why"]
    return ["### What did not run, or was wrong", table(heads, [], rows)] if rows else []
