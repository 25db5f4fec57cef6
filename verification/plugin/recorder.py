"""Keeps the report on disk true at every moment of a run. Lives in the main process."""

from __future__ import annotations

import os
import time
from collections.abc import Generator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import pytest

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.plugin import scope, terminal
from lemmacheck.verification.plugin.ledger import Ledger
from lemmacheck.verification.plugin.plan import Plan
from lemmacheck.verification.plugin.provenance import describe
from lemmacheck.verification.plugin.selection import unknown
from lemmacheck.verification.report.document import Report, Run, load, typed
from lemmacheck.verification.report.folder import MANIFEST
from lemmacheck.verification.report.order import arrange

SAVE_EVERY = 60.0  # seconds of finished checks that a kill may cost
KEPT = ("title", "part_of", "uses", "erratum", "repairs", "source", "checker")


class Recorder:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.root: Path = config.invocation_params.dir / config.option.lemma_reports
        self.plan = Plan()
        self.ledger: Ledger | None = None
        self.report: Report | None = None
        self.problems: list[str] = []
        self.started = self.saved = time.monotonic()

    @cached_property
    def run(self) -> Run:
        return describe(self.config)

    @cached_property
    def why_partial(self) -> str:
        return scope.why_partial(self.config)

    @property
    def folder(self) -> Path:
        return self.root / "partial" if self.run.partial else self.root

    @pytest.hookimpl(trylast=True)
    def pytest_sessionstart(self) -> None:
        """Withdraw the verdicts of the last full run, in case this one dies while it is still collecting."""
        if scope.filters_tests(self.config) or not os.path.isfile(self.root / MANIFEST):
            return
        with suppress(ValueError, OSError):
            earlier = load(self.root / "results.json").results
            files = (file for path in scope.arguments(self.config) for file in scope.checker_files(path, self.config))
            due = {scope.shown(file, self.config) for file in files}
            if any(row.checker in due for row in earlier) and not self.why_partial:
                summary = "The run ended before its checkers were collected."
                blank = [
                    Result(row.id, "not-run", summary=summary, **{name: getattr(row, name) for name in KEPT})
                    for row in earlier
                ]
                self._write(blank)

    def begin(self, plan: Plan) -> None:
        if self.ledger or not (plan.tasks or plan.broken):
            return
        self.plan, self.ledger = plan, Ledger(plan)
        self.run.partial = self.why_partial or ("some checkers were deselected" if plan.deselected else "")
        try:
            self._write(self.ledger.results())
        except OSError as error:
            self.ledger = self.report = None
            raise pytest.UsageError(f"Cannot write the report (--lemma-reports): {error}") from None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        """Runs before pytest counts the test: only this process sees all ids, and can fail a duplicate."""
        if self.ledger and (task := self.ledger.tasks.get(report.nodeid)):
            found = getattr(report, "lemmacheck", {})
            if "results" in found:
                results = typed(list[Result], found["results"])
                if complaints := self.ledger.record(task, results, returned=not found["stopped"]):
                    earlier = [report.longreprtext] if report.failed else []
                    report.outcome, report.longrepr = "failed", "\n".join([*complaints, *earlier])
                    vars(report).pop("wasxfail", None)
            if report.when not in ("setup", "call", "teardown"):
                self.ledger.withdraw(task, "not-run", "Its process died during the check.", passes=True)
            elif found.get("skipped"):
                self.ledger.withdraw(task, "not-run", f"The checker was skipped: {found['stopped']}", passes=False)
            elif found.get("stopped"):
                self.ledger.withdraw(task, "error", f"The checker raised {found['stopped']}", passes=True)
            if time.monotonic() - self.saved > SAVE_EVERY:
                with suppress(OSError):
                    self._write(self.ledger.results())
        yield

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if not self.ledger:
            return
        results = self.ledger.results()
        ended = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)
        self.run.finished = ended and not (session.shouldfail or session.shouldstop)
        seen = {*self.plan.known, *(result.id for result in results)}
        self.problems = [unknown(name, seen) for name in self.config.option.lemma if name not in seen and ended]
        try:
            self._write(results)
        except OSError as error:
            self.problems.append(f"Cannot write the report (--lemma-reports): {error}")
        if self.problems:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.report:
            terminal.summarise(terminalreporter, self.report, scope.shown(self.folder, self.config), self.problems)

    def _write(self, results: list[Result]) -> None:
        from lemmacheck.verification.report.site import write

        self.run.seconds = round(time.monotonic() - self.started, 2)
        self.report = arrange(results, self.run)
        write(self.report, self.folder, scope.shown(self.folder, self.config))
        self.saved = time.monotonic()
