"""Collection: finds the checkers, selects and orders them, and says which results the run owes."""

from __future__ import annotations

import re
from collections.abc import Generator
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

from lemmacheck.bounds.claim import Claim
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.plugin.discovery import declared, is_checker
from lemmacheck.verification.plugin.scope import INSTALLED, is_checker_file, module_name, shown
from lemmacheck.verification.plugin.selection import select
from lemmacheck.verification.plugin.verifier import pending
from lemmacheck.verification.report.document import is_valid_id


@dataclass
class Task:
    """A checker, or a file of checkers that could not be collected."""

    nodeid: str
    stand_in: Result  # its row in the report while, or if, it has no usable id
    claims: list[Result] = field(default_factory=list)


@dataclass
class Plan:
    tasks: list[Task] = field(default_factory=list)
    broken: list[Task] = field(default_factory=list)
    deselected: bool = False
    known: list[str] = field(default_factory=list)  # every id declared, selected or not


def _stand_in_id(name: str) -> str:
    """test_my_lemma.py is usually the checker of my-lemma."""
    name = re.sub(r"[^A-Za-z0-9.]+", "-", name.removeprefix("test")).strip("-.")[:70]
    return name if is_valid_id(name) else "checker"


class _InstalledModule(pytest.Module):
    """Imported by its real name. Pytest would call it `verification.test_x`, and put `network` on sys.path."""

    def _getobj(self) -> ModuleType:
        return import_module(module_name(self.path))


class Planner:
    """Runs wherever pytest collects: in the main process, or in each worker."""

    def __init__(self) -> None:
        self.plan = Plan()
        self.checkers: dict[pytest.Item, list[Claim]] = {}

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
        if not report.passed and is_checker_file(path) and b"lemmacheck" in path.read_bytes():
            file = shown(path, collector.config)
            cause = re.sub(r"^E +", "", report.longreprtext.strip().splitlines()[-1])
            verdict, fate = (
                ("error", f"could not be imported: {cause}") if report.failed else ("not-run", "was skipped")
            )
            row = Result(_stand_in_id(path.stem), verdict, path.name, f"{file} {fate}", checker=file)
            self.plan.broken.append(Task(report.nodeid, row))
            collector.config.option.continue_on_collection_errors = True
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> Generator[None]:
        self.checkers = {item: declared(item) for item in items if is_checker(item)}
        if config.option.lemma:
            chosen = select(self.checkers, config.option.lemma, bool(self.plan.broken))
            config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
            items[:] = chosen
        yield
        kept = set(items)
        self.plan.deselected = not kept.issuperset(self.checkers)
        self.plan.known = [str(claim.id) for claims in self.checkers.values() for claim in claims]
        self.plan.tasks = [
            Task(
                item.nodeid,
                pending(Claim(_stand_in_id(item.name), item.name), item, by_id=False),
                [pending(claim, item) for claim in claims],
            )
            for item, claims in self.checkers.items()
            if item in kept
        ]
