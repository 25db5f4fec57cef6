"""The text of CHECKLIST.md: the statements of the sources, and the claims that the project's checkers name."""

from __future__ import annotations

import io
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path

import pytest

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.plugin.outcome import detach
from lemmacheck.verification.plugin.plan import PLANNER, Plan
from lemmacheck.verification.plugin.scope import is_paper_folder
from lemmacheck.verification.plugin.selection import declared_claim
from lemmacheck.verification.report.document import RunRecord
from lemmacheck.verification.report.order import arrange
from lemmacheck.verification.report.outline import Outline
from lemmacheck.verification.report.render import render


class _Declarations:
    """A pytest plugin. Checkers that declare no claim are run to hear theirs, and `verify` checks nothing."""

    def __init__(self) -> None:
        self.plan = Plan()
        self.expected: dict[str, str] = {}  # by the node id of a checker that declares its claim
        self.named: dict[str, list[Result]] = {}
        self.errors: list[str] = []

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if claim := declared_claim(item):
            self.expected[item.nodeid] = claim.expected

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.plan = session.config.stash[PLANNER].plan

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        outcome = detach(report)
        self.named.setdefault(report.nodeid, []).extend(outcome.named)
        if outcome.stopped and not outcome.skipped:
            self.errors.append(f"{report.nodeid} raised {outcome.stopped}")

    def rows(self) -> list[Result]:
        """Each has the verdict that its declaration calls for."""
        rows = []
        for task in self.plan.checkers:
            if task.declared:
                rows.append(replace(task.declared, verdict=self.expected[task.nodeid]))
            rows += [replace(row, verdict=row.expected) for row in self.named.get(task.nodeid, ())]
        return rows


def checklist() -> str:
    """Of verification/ at the top of a lemmacheck checkout. Elsewhere, of what a bare `pytest` collects."""
    targets = ["verification"] if is_paper_folder(Path("verification")) else []
    found, log = _Declarations(), io.StringIO()
    with redirect_stdout(log), redirect_stderr(log):
        options = ["--lemma-list", "-q", "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
        status = pytest.main([*targets, *options], plugins=[found])
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        raise ValueError(f"The checkers cannot be collected. `{' '.join(['pytest', *targets])} --co` says why.")
    if found.errors:
        raise ValueError(f"A checker stops before it has named its claims: {found.errors[0]}")
    if not found.plan.checkers:
        raise ValueError("There is no checker here. Run this at the top of your project, or of a lemmacheck checkout.")
    return render("checklist.md", Outline(arrange(found.rows(), RunRecord(), found.plan.contents)), declared=True)
