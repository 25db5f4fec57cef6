"""Spreads the paper's checkers over the cores with pytest-xdist, a file at a time."""

from __future__ import annotations

import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from lemmacheck.verification.plugin.scope import Command, is_paper_folder
from lemmacheck.verification.plugin.selection import declared_claim, is_checker

if TYPE_CHECKING:
    from xdist.remote import Producer
    from xdist.scheduler import Scheduling
    from xdist.workermanage import WorkerController

MOST_WORKERS = 6  # each holds its own imports and runs, and beyond this the slowest file sets the time
# Rough costs of a checker, relative to a proof. They decide the order of the files, and never a verdict.
PROOF_COST, SEARCH_COST, LONG_COST = 1, 5, 15


def is_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")


def _runs_paper(command: Command) -> bool:
    if command.options.pyargs and "lemmacheck.verification" not in command.arguments:
        return False  # to locate another package would import it
    return any(map(is_paper_folder, command.paths))


def distribute(command: Command) -> None:
    """Choose what the user left open. Must run before xdist reads its options."""
    config, option = command.config, command.options
    if not hasattr(option, "numprocesses"):
        return
    if option.lemma_list:  # its caller listens in this process, whatever the project's addopts say
        option.numprocesses = 0
    if not _runs_paper(command):
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    interactive = option.usepdb or config.getoption("trace", False) or option.capture == "no"
    left_open = option.numprocesses is None and not option.tx
    if left_open and cores > 1 and not interactive and not command.filters_tests:
        option.numprocesses = min(cores, MOST_WORKERS)
    if option.numprocesses and option.dist == "no":
        option.dist, option.loadscopereorder = "loadfile", False
        config.pluginmanager.register(_FileAtATime())


def _cost(item: pytest.Item) -> int:
    """A checker that declares no claim was mostly written apart to pass rates or full-size runs."""
    claim = declared_claim(item)
    if claim is None or claim.probability or claim.up_to:
        return LONG_COST
    return PROOF_COST if claim.expected == "proved" else SEARCH_COST


def slow_files_first(items: list[pytest.Item]) -> None:
    """The estimate uses declarations alone: every worker must arrive at the same order, also on a first run."""
    cost: Counter[Path] = Counter()
    for item in filter(is_checker, items):
        cost[item.path] += _cost(item)
    items.sort(key=lambda item: -cost[item.path])


class _FileAtATime:
    def pytest_xdist_setupnodes(self) -> None:
        # Workers inherit these. With a process on each core, more threads only fight.
        for library in ("OMP", "OPENBLAS", "MKL"):
            os.environ.setdefault(f"{library}_NUM_THREADS", "1")
        os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")

    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Producer) -> Scheduling:
        from xdist.scheduler import LoadFileScheduling

        class Scheduler(LoadFileScheduling):
            def remove_node(self, node: WorkerController) -> str | None:
                """Pass over the test that killed a worker. xdist would feed it to each replacement in turn."""
                for tests in self.assigned_work[node].values():
                    for fatal in (nodeid for nodeid, done in tests.items() if not done):
                        tests[fatal] = True
                        super().remove_node(node)
                        return fatal
                return super().remove_node(node)

        return Scheduler(config, log)
