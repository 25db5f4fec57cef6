"""Finds what a checker file passes to `verify`, by running its tests with a `verify` that only takes notes.

Reading the source could not tell: a setting may come from a fixture, a parameter or a function.
"""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import pytest

from lemmacheck.bounds import Claim
from lemmacheck.verification.commands.checker_file import top_level
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.models.setting import PAPER, Setting

# Our own plugin would check claims and write a report, and the next two leave folders behind.
_OPTIONS = ("-p", "no:lemmacheck", "-p", "no:cacheprovider", "-p", "no:benchmark", "-o", "addopts=", "--capture=sys")


class Call(NamedTuple):
    claim: Claim
    setting: Setting


@dataclass(eq=False)
class Notes:
    """A pytest plugin. The file has been run already, and pytest gets its names in place of importing it again."""

    module: ModuleType
    calls: list[Call] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)  # the tests that may have had more calls to make

    @pytest.fixture
    def verify(self) -> Callable[..., Result]:
        def note(claim: Claim, setting: Setting | None = None, **evidence: object) -> Result:
            if not isinstance(claim, Claim) or not isinstance(setting, Setting | None):
                raise TypeError("verify takes a Claim, and as `setting` a Setting.")
            self.calls.append(Call(claim, setting or PAPER))
            return Result(claim.id, "not-run")

        return note

    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> pytest.Module:
        collector = pytest.Module.from_parent(parent, path=module_path)
        collector.obj = self.module
        collector.own_markers.extend(_marks(self.module))
        return collector

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if "verify" in getattr(item, "fixturenames", ())]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not report.passed:
            self.unfinished.append(report.nodeid.partition("::")[2])


def notes_on(path: Path, names: Mapping[str, object]) -> Notes:
    """`names` are what the file defined when it was run."""
    notes = Notes(ModuleType(path.stem))
    for name, value in names.items():
        setattr(notes.module, name, value)
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        status = pytest.main([str(path.resolve()), *_OPTIONS], plugins=[notes])
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED):
        notes.unfinished.append("the collection of its tests")
    return notes


def claims_in(path: Path) -> list[Call]:
    """What the file's tests check, each under its setting. If they check nothing, the claims at its top level."""
    names = top_level(path)
    notes = notes_on(path, names)
    if notes.unfinished:
        checked = {call.claim.id for call in notes.calls}
        if missed := [each.id for each in names.values() if isinstance(each, Claim) and each.id not in checked]:
            raise ValueError(
                f"Cannot tell what {missed[0]} is checked under: {notes.unfinished[0]} stopped early. Mend that test."
            )
    calls = notes.calls or [Call(value, PAPER) for value in names.values() if isinstance(value, Claim)]
    return list({(call.claim.id, str(call.setting)): call for call in calls}.values())


def _marks(module: ModuleType) -> list[pytest.Mark]:
    """The file's `pytestmark`, which pytest reads only from a module that it imports itself."""
    marks = getattr(module, "pytestmark", [])
    return [decorator.mark for decorator in (marks if isinstance(marks, list) else [marks])]
