"""Writes a summary of the results as Markdown, between two marks on a page."""

import math
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from statistics import median

from .cases import CLOCKS, LARGE_BATCH
from .files import write_atomically
from .libraries import LIBRARIES
from .results import Results
from .standings import leads

BEGIN, END = "<!-- begin: written by bench.peers -->", "<!-- end: written by bench.peers -->"


def write_page(page: Path, results: Results) -> None:
    """A page without the marks gets them at its end."""
    text = page.read_text() if page.exists() else ""
    if BEGIN not in text and END not in text:
        text += f"\n{BEGIN}{END}\n"
    before, _, rest = text.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise SystemExit(f"{page} must have both marks, in this order: {BEGIN} {END}")
    parts = [summary(results), *libraries(results)]
    write_atomically(page, "\n\n".join([before + BEGIN, *parts, END + after]))


def table(names: list[str], figures: list[str], rows: Iterable[list[str]]) -> str:
    rule = "|" + "---|" * len(names) + "--:|" * len(figures)
    head, *body = (f"| {' | '.join(row)} |" for row in [names + figures, *rows])
    return "\n".join([head, rule, *body])


def figure(value: float) -> str:
    """To three significant digits."""
    decimals = 2 - math.floor(math.log10(float(f"{value:.3g}")))
    return f"{round(value, decimals):.{max(decimals, 0)}f}"


def libraries(results: Results) -> list[str]:
    present = {name: library for name, library in LIBRARIES.items() if name in results.hardware}
    rows = [
        [library.title, *(" and ".join(listed[name]) for listed in details), library.settings]
        for name, library in present.items()
        for details in [(results.versions, results.hardware)]
    ]
    parts = [table(["library", "version", "on", "settings"], [], rows)]
    for gpu, kind in ((True, "GPU"), (False, "CPU")):
        used = {
            one for name in present if present[name].gpu == gpu for one in results.hardware[name]
        }
        if len(used) > 1:
            parts.append(f"**The {kind} times are from several machines, and do not compare.**")
    return parts


def summary(results: Results) -> str:
    every = leads(results, gpu=True) + leads(results, gpu=False)

    def spread(name: str, clock: str, large: bool) -> str:
        ratios = [
            lead.ratio
            for lead in every
            if (lead.peer.library, lead.clock, lead.peer.batch >= LARGE_BATCH)
            == (name, clock, large)
        ]
        return " / ".join(figure(of(ratios)) for of in (min, median, max)) if ratios else "-"

    columns = list(product(CLOCKS, (False, True)))
    heads = [f"{clock}, {'from' if large else 'under'} {LARGE_BATCH}" for clock, large in columns]
    rows = [
        [library.title, str(count), *(spread(name, clock, large) for clock, large in columns)]
        for name, library in LIBRARIES.items()
        if (count := len({lead.peer.key for lead in every if lead.peer.library == name}))
    ]
    return table(["peer"], ["cells", *heads], rows)
