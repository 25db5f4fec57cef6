"""Runs a claim over a grid, to map where its conclusions hold against where it promises them (docs/sweep.md)."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from tqdm import tqdm

from lemmacheck.bounds import Claim
from lemmacheck.bounds.formula import substitute
from lemmacheck.bounds.printing import text
from lemmacheck.network.validation import positive, whole
from lemmacheck.verification.models.checking import read
from lemmacheck.verification.models.setting import PAPER, Setting
from lemmacheck.verification.models.shallow.measured import measurements
from lemmacheck.verification.models.shallow.probing import guarded
from lemmacheck.verification.report.folder import publish
from lemmacheck.verification.studies import journal, sweep_map
from lemmacheck.verification.studies.cells import AXES, Cell, Experiment
from lemmacheck.verification.studies.separable import GAUSSIAN_UP_TO, SeparableRun

WIDTHS = (2, 16, 128, 1024, 4096, 16384, 10**8, 10**13, 10**18, 10**23)
MAX_CELLS, MAX_PANELS = 100_000, 24
CONNECT_SECONDS = 5
Task = tuple[SeparableRun, int]
Axis = float | Sequence[float]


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
    m: Axis = WIDTHS,
    n: Axis = 64,
    gamma: Axis = (0.05, 0.1, 0.2),
    eta: Axis = 1.0,
    seeds: int = 3,
    T: int = 0,
    d: int = 4,
    delta: float = 0.1,
    gaussian_up_to: int = GAUSSIAN_UP_TO,
    setting: Setting = PAPER,
    out: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Sweep:
    """Train once for each m, n, gamma, eta and seed. T = 0 stands for n / eta steps.

    With `out`, each finished cell is saved in that folder, and the same call resumes from them. `jobs` processes run
    at once, one for each core by default, or else the workers of the Dask `scheduler`.
    """
    experiment = _experiment(claim, setting, delta, gaussian_up_to)
    grid = {axis: _axis(axis, values) for axis, values in zip(AXES, (m, n, gamma, eta), strict=True)}
    seeds, jobs = whole("seeds", seeds), joblib.cpu_count() if jobs is None else whole("jobs", jobs)
    if (size := seeds * math.prod(map(len, grid.values()))) > MAX_CELLS:
        raise ValueError(f"The grid has {size:,} cells, and the limit is {MAX_CELLS:,}. Split it.")
    if math.prod([len(grid[axis]) for axis in sweep_map.panel_axes(grid)[1]]) > MAX_PANELS:
        raise ValueError(f"The picture would have over {MAX_PANELS} panels. Give n, gamma or eta fewer values.")
    if T and "eta" in experiment.goals[0].pins:
        raise ValueError(f"{claim.id} fixes eta by an equality, so T and eta cannot both be chosen. Leave T out.")
    runs = [SeparableRun(*place, T=T, d=d) for place in product(*grid.values())]  # type: ignore[misc]
    tasks = {(run.m, run.n, run.gamma, run.eta, seed): (run, seed) for run in runs for seed in range(seeds)}
    if not scheduler:
        for run in {(run.m, run.T, run.bulk): run for run in runs}.values():
            experiment.require_memory(run, min(jobs, size))

    folder, done = None if out is None else Path(out), {}
    if folder:
        options = {"seeds": seeds, "T": int(T), "d": runs[0].d, "delta": experiment.delta}
        definition = _statement(experiment) | grid | options | {"gaussian_up_to": experiment.gaussian_up_to}
        done = {cell.place: cell for cell in journal.resume(folder, definition) if cell.place in tasks}
        _require_same_code(experiment, tasks, done, folder)
    resumed, todo = len(done), [task for place, task in tasks.items() if place not in done]
    with tqdm(desc=claim.id, total=size, initial=resumed, unit="run", mininterval=0.5) as progress:
        for cell in _computed(experiment, todo, jobs, scheduler) if todo else ():
            if folder:
                journal.append(folder, cell)
            done[cell.place] = cell
            progress.update()
    title = ": ".join(filter(None, [claim.id, claim.title])) + f" ({setting})" * (setting != PAPER)
    cells = [done[place] for place in tasks]
    if folder:
        pictures = {f"sweep.{kind}": sweep_map.picture(title, cells, kind) for kind in ("png", "pdf")}
        publish(folder, {"sweep.csv": sweep_map.table(cells).encode(), **pictures})
    return Sweep(title, cells, resumed)


def _experiment(claim: Claim, setting: Setting, delta: float, gaussian_up_to: int) -> Experiment:
    if not isinstance(claim, Claim) or not isinstance(setting, Setting):
        raise ValueError("sweep takes a Claim, and as `setting` a Setting.")
    if claim.over not in ("runs", "initialisations"):
        raise ValueError(f"{claim.id} is over {claim.over}. A sweep takes a claim over runs or initialisations.")
    if claim.up_to:
        cores = [name for name in claim.uses if name.endswith("-core")]
        remedy = f"Sweep {cores[0]}, or state" if cores else "State"
        raise ValueError(f"{claim.id} hides a constant, so no run violates it. {remedy} it with a constant.")
    if setting.data:
        raise ValueError("A sweep draws its own data for each n and gamma. Leave `data` out of the setting.")
    if positive("delta", delta) >= 1:
        raise ValueError(f"delta is {delta}; pass a probability strictly between 0 and 1.")
    own = measurements(read(claim, setting)).values()
    limit = whole("gaussian_up_to", gaussian_up_to, 4096)
    return Experiment(guarded(claim, setting), setting, list(own), float(delta), limit)


def _axis(name: str, values: Any) -> list[Any]:
    """Sorted, without repeats, and each value as a run holds it."""
    if not len(entries := np.array(values, dtype=object).ravel()):
        raise ValueError(f"{name} has no values; pass at least one.")
    return sorted({getattr(SeparableRun(**{"T": 1, name: value}), name) for value in entries})


def _statement(experiment: Experiment) -> dict[str, Any]:
    goal = (goals := experiment.goals)[0]
    given, show = [part.comparison for part in goal.given], [each.show for each in goals]
    free = {name: text(near) for name, near in goal.free.items() if near}
    written = [[text(part.map(lambda side: substitute(side, goal.where))) for part in parts] for parts in (given, show)]
    statement = {"given": written[0], "show": written[1], "free": free}
    return {"claim": experiment.claim.id, "statement": statement, "setting": experiment.setting.options}


def _require_same_code(experiment: Experiment, tasks: dict[Any, Task], done: dict[Any, Cell], folder: Path) -> None:
    """No text tells whether a user's function has been edited, so a cheap finished cell is computed again."""
    if done and any(goal.custom for goal in experiment.goals):
        old = min(done.values(), key=lambda cell: (cell.m < 32, cell.m, cell.T))
        new = experiment.cell(*tasks[old.place])
        if (old.held, old.unmet) != (new.held, new.unmet) or not math.isclose(old.ratio or 0, new.ratio or 0):
            raise ValueError(f"Your own functions no longer give the numbers in {folder}. {journal.ELSEWHERE}")


def _computed(experiment: Experiment, tasks: Sequence[Task], jobs: int, scheduler: str | None) -> Iterator[Cell]:
    if scheduler:
        # Not joblib's backend for Dask, which silently runs here when the cluster has one thread.
        with _client(scheduler) as client:
            from distributed import as_completed

            futures = [client.submit(experiment.cell, *task, pure=False) for task in tasks]
            yield from (future.result() for future in as_completed(futures))
    else:
        parallel = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1)
        yield from parallel(joblib.delayed(experiment.cell)(*task) for task in tasks)


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("A scheduler needs Dask: pip install 'dask[distributed]'.") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ValueError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from None
