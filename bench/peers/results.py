"""The results file: JSON with a line for each cell, which later runs add to."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from .files import write_atomically

Key = tuple[str, str, str, int]


@dataclass(frozen=True)
class Cell:
    library: str
    robot: str
    work: str
    batch: int
    # "skipped" is by rule, and "unfinished" for lack of time.
    status: Literal["ok", "wrong", "skipped", "failed", "unfinished"]
    reason: str = ""
    kernel_us: float | None = None
    call_us: float | None = None
    graph_us: float | None = None
    setting: str = ""
    error: float | None = None
    solved: float | None = None
    # For one problem, and only from crocket. They give the floor.
    port_bytes: int | None = None
    operations: int | None = None

    @property
    def key(self) -> Key:
        return self.library, self.robot, self.work, self.batch

    def as_json(self) -> str:
        shown = {
            name: float(f"{value:.4g}") if isinstance(value, float) else value
            for name, value in asdict(self).items()
            if value not in (None, "")
        }
        return json.dumps(shown, separators=(",", ":"))


@dataclass
class Results:
    cells: dict[Key, Cell] = field(default_factory=dict)
    # For each library, every version and hardware that its times may come from.
    versions: dict[str, list[str]] = field(default_factory=dict)
    hardware: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> "Results":
        stored = json.loads(path.read_text())
        cells = (Cell(**fields) for fields in stored["cells"])
        return cls({cell.key: cell for cell in cells}, stored["versions"], stored["hardware"])

    def add(self, cell: Cell) -> None:
        """Skipping a cell leaves its earlier time alone. Failing to measure it again does not."""
        if cell.status != "skipped" or not self.has_time(cell.key):
            self.cells[cell.key] = cell

    def has_time(self, key: Key) -> bool:
        return key in self.cells and self.cells[key].status in ("ok", "wrong")

    def describe(self, library: str, version: str, hardware: str) -> None:
        for table, value in ((self.versions, version), (self.hardware, hardware)):
            if value not in table.setdefault(library, []):
                table[library].append(value)

    def forget_untimed_libraries(self) -> None:
        """So that new times are not credited to the version and hardware of those they replace."""
        timed = {cell.library for key, cell in self.cells.items() if self.has_time(key)}
        for table in (self.versions, self.hardware):
            for library in table.keys() - timed:
                del table[library]

    def save(self, path: Path) -> None:
        cells = ",\n".join(self.cells[key].as_json() for key in sorted(self.cells))
        write_atomically(
            path,
            f'{{"versions":{json.dumps(self.versions)},\n"hardware":{json.dumps(self.hardware)},\n'
            f'"cells":[\n{cells}\n]}}\n',
        )
