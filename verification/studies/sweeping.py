"""Runs a claim over a grid, to map where its conclusions hold against where it promises them (docs/sweep.md)."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TypeAlias

import joblib
import numpy as np
from tqdm import tqdm

from lemmacheck.bounds import Claim
from lemmacheck.bounds.formula import Comparison, substitute
from lemmacheck.bounds.printing import text
from lemmacheck.network.validation import positive, whole
from lemmacheck.verification.models.built_in import find
from lemmacheck.verification.models.checking import read, setting_of
from lemmacheck.verification.models.dense.examples import require_width
from lemmacheck.verification.models.setting import PAPER, Setting
from lemmacheck.verification.models.shallow.measured import measurements
from lemmacheck.verification.report.folder import publish
from lemmacheck.verification.studies import journal, sweep_map, workers
from lemmacheck.verification.studies.cells import AXES, Cell, Experiment, Place, Task
from lemmacheck.verification.studies.release import fingerprint
from lemmacheck.verification.studies.separable import GAUSSIAN_UP_TO, SeparableRun

WIDTHS = (2, 16, 128, 1024, 4096, 16384, 10**8, 10**13, 10**18, 10**23)  # from one pair to past Theorem 18's demand
WRITTEN_OUT_WIDTHS = (2, 8, 32, 128, 256)  # for any other network than the paper's, which has no counted rows
MAX_CELLS = 100_000  # hours of work already; more is likely a slip in an option
MAX_PANELS = 24  # twelve rows of two, which can still be read on a page
LEAST_GAUSSIAN_LIMIT = 4096  # a stratified network has over 2,000 rows, so a narrower one would save nothing
TYPICAL_WIDTH = 32  # narrower networks often have no active neuron, and then exercise little of a user's function
Axis: TypeAlias = float | Sequence[float]


@dataclass(frozen=True, repr=False)
class Sweep:
    title: str
    cells: list[Cell]  # in the order of m, n, gamma, eta, seed
    resumed: int  # how many of them an earlier call had finished

    def __repr__(self) -> str:
        return f"{self.title}\n{sweep_map.summary(self.cells)}"

    def _repr_png_(self) -> bytes:
        return sweep_map.picture(self.title, self.cells, "png")


def sweep(
    claim: Claim,
    *,
    m: Axis | None = None,
    n: Axis = 64,
    gamma: Axis = (0.05, 0.1, 0.2),
    eta: Axis = 1.0,
    seeds: int = 3,
    T: int = 0,
    d: int = 4,
    delta: float = 0.1,
    gaussian_up_to: int = GAUSSIAN_UP_TO,
    setting: Setting | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Sweep:
    """Train once for each m, n, gamma, eta and seed. T = 0 stands for n / eta steps.

    The setting is the claim's `under`, or else `setting`, or else the paper's. With `out`, each finished cell is saved
    in that folder, and the same call resumes from them. `jobs` processes run at once, one for each core by default,
    or else the workers of the Dask `scheduler`.
    """
    experiment = _experiment(claim, setting, delta, gaussian_up_to)
    if m is None:
        m = WRITTEN_OUT_WIDTHS if experiment.setting.structure else WIDTHS
    grid = {axis: _axis(axis, values) for axis, values in zip(AXES, (m, n, gamma, eta), strict=True)}
    for width in grid["m"]:
        require_width(experiment.setting, int(width))
    seeds = whole("seeds", seeds)
    jobs = joblib.cpu_count() if jobs is None else whole("jobs", jobs)
    if T and "eta" in experiment.goals[0].solutions:
        raise ValueError(f"{claim.id} fixes eta by an equality, so T and eta cannot both be chosen. Leave T out.")
    tasks = _tasks(grid, seeds, T, d)
    if not scheduler:
        run_of_each_size = {(run.m, run.T, run.bulk): run for run, _ in tasks.values()}
        for run in run_of_each_size.values():
            experiment.require_memory(run, min(jobs, len(tasks)))

    folder = None if out is None else Path(out)
    done: dict[Place, Cell] = {}
    if folder:
        definition = _definition(experiment, grid, seeds, int(T), int(d))
        done = _resumed(experiment, folder, definition, tasks, jobs, scheduler)
    resumed = len(done)
    todo = [task for place, task in tasks.items() if place not in done]
    with tqdm(desc=claim.id, total=len(tasks), initial=resumed, unit="run", mininterval=0.5) as progress:
        for cell in workers.computed(experiment, todo, jobs, scheduler):
            if folder:
                journal.append(folder, cell, experiment.release)
            done[cell.place] = cell
            progress.update()

    title, cells = _title(experiment), [done[place] for place in tasks]
    if folder:
        pictures = {f"sweep.{kind}": sweep_map.picture(title, cells, kind) for kind in ("png", "pdf")}
        publish(folder, {"sweep.csv": sweep_map.table(cells).encode(), **pictures})
    return Sweep(title, cells, resumed)


def _experiment(claim: Claim, asked: Setting | None, delta: float, gaussian_up_to: int) -> Experiment:
    if not isinstance(claim, Claim) or not isinstance(asked, Setting | None):
        raise ValueError("sweep takes a Claim, and as `setting` a Setting.")
    if (domain := find(claim.over).name) not in ("runs", "initialisations"):
        raise ValueError(f"{claim.id} is over {domain}. A sweep takes a claim over runs or initialisations.")
    if claim.up_to:
        cores = [name for name in claim.uses if name.endswith("-core")]
        remedy = f"Sweep {cores[0]}, or state" if cores else "State"
        raise ValueError(f"{claim.id} hides a constant, so no run violates it. {remedy} it with a constant.")
    setting = setting_of(claim, asked)
    if asked and not {*asked.options} <= {*setting.options}:
        raise ValueError(
            f"{claim.id} is stated under {setting}, and not {asked}. Leave the setting out, or edit `under`."
        )
    if setting.data or (asked and asked.data):
        raise ValueError("A sweep draws its own data for each n and gamma. Leave `data` out of the setting.")
    if positive("delta", delta) >= 1:
        raise ValueError(f"delta is {delta}; pass a probability strictly between 0 and 1.")
    own = list(measurements(read(claim, setting)).values())
    limit = whole("gaussian_up_to", gaussian_up_to, LEAST_GAUSSIAN_LIMIT)
    return Experiment(claim, setting, own, float(delta), limit, fingerprint())


def _axis(name: str, values: Axis) -> list[float]:
    """Sorted, without repeats, and each value as a run holds it."""
    entries = np.array(values, dtype=object).ravel()
    if not len(entries):
        raise ValueError(f"{name} has no values; pass at least one.")
    runs = [SeparableRun.at({"T": 1, name: value}) for value in entries]
    return sorted({getattr(run, name) for run in runs})


def _tasks(grid: Mapping[str, Sequence[float]], seeds: int, T: int, d: int) -> dict[Place, Task]:
    size = seeds * math.prod(len(values) for values in grid.values())
    if size > MAX_CELLS:
        raise ValueError(f"The grid has {size:,} cells, and the limit is {MAX_CELLS:,}. Split it.")
    _, across_panels = sweep_map.panel_axes(grid)
    if math.prod(len(grid[axis]) for axis in across_panels) > MAX_PANELS:
        raise ValueError(f"The picture would have over {MAX_PANELS} panels. Give n, gamma or eta fewer values.")
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    runs = [SeparableRun.at({**point, "T": T, "d": d}) for point in points]
    tasks = [Task(run, seed) for run in runs for seed in range(seeds)]
    return {task.place: task for task in tasks}


def _title(experiment: Experiment) -> str:
    claim, setting = experiment.claim, experiment.setting
    title = f"{claim.id}: {claim.title}" if claim.title else claim.id
    return title if setting == PAPER else f"{title} ({setting})"


def _definition(
    experiment: Experiment, grid: Mapping[str, Sequence[float]], seeds: int, T: int, d: int
) -> dict[str, object]:
    """The first line of the journal: all that the caller chose, and that a cell depends on."""
    goals = experiment.goals
    first = goals[0]

    def written_out(comparison: Comparison) -> str:
        return text(comparison.map(lambda side: substitute(side, first.where)))

    statement = {
        "given": [written_out(part.comparison) for part in first.given],
        "show": [written_out(goal.show) for goal in goals],
        "free": {name: text(near) for name, near in first.free.items() if near},
    }
    return {
        "claim": experiment.claim.id,
        "statement": statement,
        "setting": experiment.setting.options,
        **grid,
        "seeds": seeds,
        "T": T,
        "d": d,
        "delta": experiment.delta,
        "gaussian_up_to": experiment.gaussian_up_to,
    }


def _resumed(
    experiment: Experiment,
    folder: Path,
    definition: Mapping[str, object],
    tasks: Mapping[Place, Task],
    jobs: int,
    scheduler: str | None,
) -> dict[Place, Cell]:
    """The folder's finished cells, once it is known that they may stand beside the ones still to come."""
    saved = [entry for entry in journal.resume(folder, definition) if entry.cell.place in tasks]
    done = {cell.place: cell for cell, _ in saved}

    def require_same(again: Iterable[Cell], complaint: str) -> None:
        for cell in again:
            if differences := cell.differences(done[cell.place]):
                where = f"{differences[0]} differs at m = {cell.m:g}"
                raise ValueError(f"{complaint} the numbers in {folder}: {where}. {journal.ELSEWHERE}")

    if done and any(goal.custom for goal in experiment.goals):
        # No text tells whether a user's function has been edited, so a cheap finished cell is computed again.
        cheap = min(done.values(), key=lambda cell: (cell.m < TYPICAL_WIDTH, cell.m, cell.T))
        require_same([experiment.cell(*tasks[cheap.place])], "Your own functions, or this release, no longer give")

    foreign = [tasks[cell.place] for cell, release in saved if release != experiment.release]
    if foreign and len(done) == len(tasks):
        print(f"{folder} is complete, and is shown as another release computed it.", file=sys.stderr)
    elif foreign:
        # A release may change one kind of network or one width alone, so no few cells can stand for the rest.
        again = workers.computed(experiment, foreign, jobs, scheduler)
        with tqdm(again, "checking another release's cells", len(foreign), unit="run") as progress:
            require_same(progress, "This release does not give")
        journal.adopt(folder, experiment.release)
    return done
