"""Spreads the paper's checkers over the cores with pytest-xdist, a file at a time."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pytest

from lemmacheck.bounds.claim import Claim
from lemmacheck.verification.plugin.scope import arguments, filters_tests, is_paper_folder

MOST_WORKERS = 6  # each holds its own imports and runs, and beyond this the slowest file sets the time


def runs_paper(config: pytest.Config) -> bool:
    if config.option.pyargs and "lemmacheck.verification" not in config.args:
        return False  # to locate another package would import it
    return any(map(is_paper_folder, arguments(config)))


def distribute(config: pytest.Config) -> None:
    """Choose what the user left open. Must run before xdist reads its options."""
    option = config.option
    if not hasattr(option, "numprocesses") or hasattr(config, "workerinput") or option.help or not runs_paper(config):
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    interactive = option.usepdb or config.getoption("trace", False) or option.capture == "no"
    if option.numprocesses is None and not option.tx and cores > 1 and not interactive and not filters_tests(config):
        option.numprocesses = min(cores, MOST_WORKERS)
    if option.numprocesses and option.dist == "no":
        option.dist, option.loadscopereorder = "loadfile", False
        config.pluginmanager.register(_FileAtATime())


def slow_files_first(items: list[pytest.Item], checkers: Mapping[pytest.Item, list[Claim]]) -> None:
    """The estimate uses declarations alone: every worker must arrive at the same order, also on a first run."""
    cost: Counter[Path] = Counter()
    for item, claims in checkers.items():
        cost[item.path] += sum(15 if c.probability or c.up_to else 1 if c.over == "scalars" else 5 for c in claims)
    items.sort(key=lambda item: -cost[item.path])


class _FileAtATime:
    def pytest_xdist_setupnodes(self) -> None:
        # Workers inherit these. With a process on each core, more threads only fight.
        for library in ("OMP", "OPENBLAS", "MKL"):
            os.environ.setdefault(f"{library}_NUM_THREADS", "1")
        os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")

    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> Any:
        from xdist.scheduler import LoadFileScheduling

        class Scheduler(LoadFileScheduling):
            def remove_node(self, node: Any) -> str | None:
                """Pass over the test that killed a worker. xdist would feed it to each replacement in turn."""
                for tests in self.assigned_work[node].values():
                    for fatal in (nodeid for nodeid, done in tests.items() if not done):
                        tests[fatal] = True
                        super().remove_node(node)
                        return fatal
                return super().remove_node(node)

        return Scheduler(config, log)
