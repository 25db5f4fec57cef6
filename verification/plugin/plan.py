"""Collection: finds the checkers, selects them, and says which results the run must give."""

from __future__ import annotations

import re
from collections.abc import Generator
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.plugin.library import library
from lemmacheck.verification.plugin.parallel import is_worker
from lemmacheck.verification.plugin.scope import INSTALLED, is_checker_file, module_name, shown
from lemmacheck.verification.plugin.selection import SELECTION, Selection, declared_claim, is_checker
from lemmacheck.verification.plugin.verifier import pending, rerun_command
from lemmacheck.verification.report.document import is_valid_id
from lemmacheck.verification.report.order import Contents

STAND_IN_LENGTH = 70  # leaves room in an id for the number that tells namesakes apart


@dataclass
class Task:
    """A checker, or a file of checkers that could not be collected."""

    nodeid: str
    stand_in: Result  # its row in the report while, or if, it has no usable id
    declared: Result | None = None


@dataclass
class Plan:
    checkers: list[Task] = field(default_factory=list)  # all that were collected
    deselected: list[str] = field(default_factory=list)  # the node ids of those that will not run
    broken: list[Task] = field(default_factory=list)
    uncollected: list[str] = field(default_factory=list)  # the files and folders whose collection failed
    wanted: list[str] = field(default_factory=list)  # the ids of --lemma
    refusals: list[str] = field(default_factory=list)  # the usage errors of a worker, which xdist may lose
    contents: Contents = field(default_factory=Contents)
    claims: list[Result] = field(default_factory=list)  # those of the sources, whether or not a checker has them

    @property
    def tasks(self) -> list[Task]:
        left_out = set(self.deselected)
        return [task for task in self.checkers if task.nodeid not in left_out] + self.broken


def _stand_in_id(name: str) -> str:
    """test_my_lemma is usually the checker of my-lemma."""
    name = re.sub(r"[^A-Za-z0-9.]+", "-", name.removeprefix("test")).strip("-.")[:STAND_IN_LENGTH]
    return name if is_valid_id(name) else "checker"


def _task(item: pytest.Item) -> Task:
    file, claim = shown(item.path, item.config), declared_claim(item)
    stand_in = Result(
        _stand_in_id(item.name),
        "not-run",
        f"{item.name} in {item.path.name}",
        "The run ended before this check did.",
        checker=file,
        rerun=rerun_command(item),
    )
    return Task(item.nodeid, stand_in, pending(claim, item) if claim else None)


def _broken_task(report: pytest.CollectReport, path: Path, config: pytest.Config) -> Task:
    file = shown(path, config)
    row = Result(_stand_in_id(path.stem), "not-run", path.name, f"{file} was skipped", checker=file)
    if report.failed:
        cause = re.sub(r"^E +", "", report.longreprtext.strip().splitlines()[-1])
        row.verdict, row.summary = "error", f"{file} could not be imported: {cause}"
    return Task(report.nodeid, row)


class _InstalledModule(pytest.Module):
    """Imported by its real name. Pytest would call it `verification.test_x`, and put `network` on sys.path."""

    def _getobj(self) -> ModuleType:
        return import_module(module_name(self.path))


class Planner:
    """Runs wherever pytest collects: in the main process, or in each worker."""

    def __init__(self) -> None:
        self.plan = Plan()

    @pytest.hookimpl(tryfirst=True)
    def pytest_collect_directory(self, path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        return pytest.Dir.from_parent(parent, path=path) if path.is_relative_to(INSTALLED) else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> pytest.Module | None:
        return _InstalledModule.from_parent(parent, path=module_path) if module_path.is_relative_to(INSTALLED) else None

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        path = collector.path
        if report.failed:
            self.plan.uncollected.append(str(path))
        if not report.passed and is_checker_file(path) and b"lemmacheck" in path.read_bytes():
            self.plan.broken.append(_broken_task(report, path, collector.config))
            collector.config.option.continue_on_collection_errors = True
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> Generator[None]:
        try:
            self._select(config, items)
        except pytest.UsageError as error:
            if not is_worker(config):
                raise
            self.plan.refusals = [str(cause) for cause in error.args]
            items.clear()
        yield
        kept = {item.nodeid for item in items}
        self.plan.deselected = [task.nodeid for task in self.plan.checkers if task.nodeid not in kept]

    def _select(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        plan, option = self.plan, config.option
        tasks = {item: _task(item) for item in items if is_checker(item)}
        if tasks or plan.broken or option.lemma:
            sources = library(config)
            plan.contents, plan.claims = sources.contents(), sources.rows()
            plan.wanted = [sources.resolve(name) for name in option.lemma]
        plan.checkers = list(tasks.values())
        plan.deselected = [task.nodeid for task in plan.checkers]  # until the selection has stood
        if option.lemma or option.lemma_list:
            selection = config.stash.setdefault(SELECTION, Selection(plan.wanted))
            declared = {item: task.declared.id if task.declared else "" for item, task in tasks.items()}
            chosen = selection.choose(declared, bool(plan.broken or plan.uncollected))
            config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
            items[:] = chosen


PLANNER = pytest.StashKey[Planner]()
