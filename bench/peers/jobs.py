"""Divides the cells among worker processes."""

from dataclasses import dataclass
from itertools import product

from .cases import LARGE_BATCH, ROBOTS, WORK
from .libraries import LIBRARIES, reason_to_skip
from .results import Cell, Key, Results


@dataclass(frozen=True)
class Job:
    library: str
    robot: str
    batches: dict[str, list[int]]  # For each kind of work, in rising order.
    # It only fills crocket's cache.
    tune_only: bool = False

    def cells(self) -> list[Key]:
        return [
            (self.library, self.robot, work, batch)
            for work, batches in self.batches.items()
            for batch in batches
        ]

    @property
    def largest_batch(self) -> int:
        return max(map(max, self.batches.values()))

    @property
    def is_bulky(self) -> bool:
        """Its compiler tries out kernels on the largest batches, and keeps their memory."""
        return LIBRARIES[self.library].process_per_work and self.largest_batch > LARGE_BATCH

    @property
    def suits_bulky_company(self) -> bool:
        return self.is_bulky or self.largest_batch < LARGE_BATCH

    def __str__(self) -> str:
        work = list(self.batches) if len(self.batches) == 1 else []
        return " ".join([*(["tuning"] if self.tune_only else []), self.library, self.robot, *work])


@dataclass(frozen=True)
class Selection:
    libraries: list[str]
    robots: list[str]
    work: list[str]
    batches: list[int]
    every_batch: bool
    resume: bool
    cpu_for_gpu: bool


def plan(selection: Selection, has_gpu: bool, results: Results) -> list[Job]:
    """The cells that will not run go straight into the results, with the reason."""
    jobs = []
    for name, robot in product(selection.libraries, selection.robots):
        library, batches = LIBRARIES[name], dict[str, list[int]]()
        for work, batch in product(selection.work, sorted(set(selection.batches))):
            done = results.has_time((name, robot, work, batch))
            if work not in ROBOTS[robot].work or (selection.resume and done):
                continue
            reason = reason_to_skip(library, robot, work, batch, selection.every_batch)
            stands_in = selection.cpu_for_gpu and not library.needs_cuda
            if not reason and library.gpu and not has_gpu and not stands_in:
                reason = "it needs a GPU"
            if reason:
                results.add(Cell(name, robot, work, batch, "skipped", reason))
            else:
                results.add(Cell(name, robot, work, batch, "unfinished", "the run ran out of time"))
                batches.setdefault(work, []).append(batch)
        jobs += divided(name, robot, batches)
    results.forget_untimed_libraries()
    return sorted(jobs, key=urgency)


def divided(name: str, robot: str, batches: dict[str, list[int]]) -> list[Job]:
    library = LIBRARIES[name]
    if not library.process_per_work:
        return [Job(name, robot, batches)] if batches else []
    jobs = []
    for work, sizes in batches.items():
        alone = [size for size in sizes if work in library.process_per_batch or size > LARGE_BATCH]
        parts = [[size for size in sizes if size not in alone], *([size] for size in alone)]
        jobs += [Job(name, robot, {work: part}) for part in parts if part]
    return jobs


def narrowed(jobs: list[Job], keys: set[Key]) -> list[Job]:
    """What these jobs do for these cells."""
    found = []
    for job in jobs:
        batches = dict[str, list[int]]()
        for _, _, work, batch in filter(keys.__contains__, job.cells()):
            batches.setdefault(work, []).append(batch)
        found += [Job(job.library, job.robot, batches)] if batches else []
    return found


def tuning_jobs(jobs: list[Job]) -> list[Job]:
    """crocket times its candidates while it compiles, so it tunes before anything else starts."""
    wanted: dict[tuple[str, str], set[int]] = {}
    for job in jobs:
        if LIBRARIES[job.library].ours and LIBRARIES[job.library].gpu:
            for work, batches in job.batches.items():
                wanted.setdefault((job.robot, work), set()).update(batches)
    tunings = [
        Job("crocket", robot, {work: sorted(batches)}, tune_only=True)
        for (robot, work), batches in wanted.items()
    ]
    return sorted(tunings, key=urgency)


def urgency(job: Job) -> tuple[bool, bool, int]:
    """First what compiles little, then the longest compilations, so that none is left to last."""
    heaviest = max(list(WORK).index(work) for work in job.batches)
    return LIBRARIES[job.library].process_per_work, job.robot != "g1", -heaviest
