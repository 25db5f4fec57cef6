"""Keeps the report on disk true at every moment of a run. Lives in the main process."""

from __future__ import annotations

import time
from collections.abc import Generator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import pytest

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.plugin import earlier, terminal
from lemmacheck.verification.plugin.ledger import Ledger
from lemmacheck.verification.plugin.outcome import detach, overrule
from lemmacheck.verification.plugin.plan import Plan
from lemmacheck.verification.plugin.provenance import describe
from lemmacheck.verification.plugin.scope import Command, shown
from lemmacheck.verification.plugin.selection import unknown
from lemmacheck.verification.report.document import Report, RunRecord
from lemmacheck.verification.report.order import arrange

SAVE_EVERY = 60.0  # seconds of finished checks that a kill may cost
ENDED = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)


class Recorder:
    def __init__(self, command: Command) -> None:
        self.command, self.config = command, command.config
        self.plan = Plan()
        self.ledger: Ledger | None = None
        self.report: Report | None = None
        self.problems: list[str] = []
        self.corrected: list[Path] = []  # the folders of earlier reports that this run has changed
        self.started = self.saved = time.monotonic()

    @cached_property
    def run(self) -> RunRecord:
        return describe(self.config)

    @property
    def folder(self) -> Path:
        return self.command.reports / earlier.PARTIAL if self.run.partial else self.command.reports

    def begin(self, plan: Plan) -> None:
        if self.ledger:
            return  # every worker sends the same plan
        self.plan, self.problems = plan, list(plan.refusals)
        if not plan.tasks:
            return
        self.ledger = Ledger(plan)
        self.run.partial = self.command.why_partial or ("some checkers were deselected" if plan.deselected else "")
        try:
            self._write(self.ledger)
        except OSError as error:
            self.ledger = self.report = None
            raise pytest.UsageError(f"Cannot write the report (--lemma-reports): {error}") from None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        """Runs before pytest counts the test: only this process sees all ids, and can fail a duplicate."""
        if self.ledger and (task := self.ledger.tasks.get(report.nodeid)):
            if complaints := self.ledger.enter(task, detach(report), report.when):
                own_failure = [report.longreprtext] if report.failed else []
                overrule(report, "failed", "\n".join([*complaints, *own_failure]))
            if time.monotonic() - self.saved > SAVE_EVERY:
                with suppress(OSError):
                    self._write(self.ledger)
                self._correct_earlier_reports()
        yield

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        """Only when all checkers have run is it known which ids exist. A bad reference is an error of its checker."""
        try:
            return (yield)
        finally:
            if self.ledger:
                for nodeid, causes in self.ledger.check_references(self.command.collects_every_checker).items():
                    file, _, name = nodeid.partition("::")
                    error = pytest.TestReport(nodeid, (file, None, name), {}, "failed", "\n".join(causes), "teardown")
                    self.config.hook.pytest_runtest_logreport(report=error)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if self.ledger:
            self.run.finished = exitstatus in ENDED and not (session.shouldfail or session.shouldstop)
            if self.run.finished:
                self._complain_of_missing_ids(self.ledger)
            try:
                self._write(self.ledger)
            except OSError as error:
                self.problems.append(f"Cannot write the report (--lemma-reports): {error}")
        self._correct_earlier_reports()
        if self.problems:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.report:
            terminal.summarise(terminalreporter, self.report, shown(self.folder, self.config))
        for folder in self.corrected:
            terminalreporter.line(f"Changed {shown(folder, self.config)}/index.html, where an earlier result stood.")
        for problem in self.problems:
            terminalreporter.line(f"ERROR: {problem}", red=True)

    def _complain_of_missing_ids(self, ledger: Ledger) -> None:
        known = {row.id for row in [*ledger.named, *ledger.results()]}
        if missing := [name for name in self.plan.wanted if name not in known]:
            self.problems += [unknown(name, known) for name in missing]
            self.problems += [
                f"{nodeid} may be its checker, but raised {why}" for nodeid, why in ledger.unasked.items()
            ]

    def _write(self, ledger: Ledger) -> None:
        self.run.seconds = round(time.monotonic() - self.started, 2)
        self.report = arrange(ledger.results(), self.run, self.plan.contents)
        self.saved = time.monotonic()
        earlier.save(self.report, self.folder, self.command, ledger.witnesses, tidy=True)

    def _correct_earlier_reports(self) -> None:
        """The report that this run does not write must not keep a pass that this run has lost."""
        if not (self.ledger or self.plan.uncollected):
            return
        given = self.ledger.witnesses if self.ledger else set()
        for folder in (self.command.reports, self.command.reports / earlier.PARTIAL):
            if self.ledger and folder == self.folder:
                continue
            cause = "could not finish its checker"
            changed = earlier.correct(folder, self.command, self._is_in_doubt, cause, self.report, given)
            if changed and folder not in self.corrected:
                self.corrected.append(folder)

    def _is_in_doubt(self, row: Result) -> bool:
        """Whether its file could not be collected, or a checker there broke off and this run has no verdict on it."""
        file = self.command.absolute(row.checker)
        if any(file.is_relative_to(path) for path in self.plan.uncollected):
            return True
        if not self.ledger or self.run.setting:
            return False
        if any(result.id == row.id and result.verdict != "not-run" for result in self.ledger.results()):
            return False
        return row.checker in self.ledger.broken_off or (row.id in self.plan.wanted and bool(self.ledger.unasked))


RECORDER = pytest.StashKey[Recorder]()
