"""How crocket stands against the hardware's floor and against each peer."""

from dataclasses import dataclass

from .cases import CLOCKS
from .libraries import LIBRARIES
from .results import Cell, Results


@dataclass(frozen=True)
class Limits:
    launch_us: float
    bytes_per_second: float
    operations_per_second: float

    def floor_us(self, ours: Cell) -> float | None:
        if ours.port_bytes is None or ours.operations is None:
            return None
        moving = ours.port_bytes / self.bytes_per_second
        computing = ours.operations / self.operations_per_second
        return max(self.launch_us, 1e6 * ours.batch * max(moving, computing))


@dataclass(frozen=True)
class Lead:
    """A peer's time over crocket's."""

    peer: Cell
    clock: str
    ratio: float


def microseconds(cell: Cell | None, clock: str) -> float | None:
    if cell is None:
        return None
    return {"kernel": cell.kernel_us, "call": cell.call_us, "graph": cell.graph_us}[clock]


def leads(results: Results, gpu: bool) -> list[Lead]:
    """Only crocket's right answers count. A peer's time counts even if it missed the tolerance."""
    found = []
    for (library, *_), peer in sorted(results.cells.items()):
        if LIBRARIES[library].ours or LIBRARIES[library].gpu != gpu:
            continue
        ours = results.cells.get(("crocket" if gpu else "crocket-cpu", *peer.key[1:]))
        for clock in CLOCKS:
            ours_us, theirs_us = microseconds(ours, clock), microseconds(peer, clock)
            if ours and ours.status == "ok" and ours_us and theirs_us:
                found.append(Lead(peer, clock, theirs_us / ours_us))
    return found
