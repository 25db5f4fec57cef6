"""The entry point: options, the `verify` fixture, and the wiring between collection, checks and the report."""

from __future__ import annotations

import json
import math
from argparse import SUPPRESS, ArgumentTypeError
from collections.abc import Generator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pytest

from lemmacheck.verification.plugin import earlier, hookspecs, parallel
from lemmacheck.verification.plugin.outcome import Outcome, attach, overrule
from lemmacheck.verification.plugin.plan import PLANNER, Plan, Planner
from lemmacheck.verification.plugin.recorder import RECORDER, Recorder
from lemmacheck.verification.plugin.scope import Command
from lemmacheck.verification.plugin.selection import PASSED_OVER, SELECTION, is_checker
from lemmacheck.verification.plugin.verifier import SETTING, Verifier
from lemmacheck.verification.report.document import plain, restore

if TYPE_CHECKING:
    from xdist.workermanage import WorkerController

VERIFIER = pytest.StashKey[Verifier]()
PLAN_FOLDER = pytest.StashKey[Path]()
NOTHING_RAN = (pytest.ExitCode.NO_TESTS_COLLECTED, pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.INTERNAL_ERROR)


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is no seed; give an integer from 0 up")
    return int(text)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise ArgumentTypeError(f"{text!r} is no time limit; give a positive number of seconds")
    return seconds


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hookspecs)


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("lemmacheck").addoption
    add("--lemma", action="append", default=[], metavar="ID", help="check only this id (exact; repeatable)")
    add("--lemma-seed", type=_seed, default=0, metavar="N", help="seed of every search (default: 0)")
    add("--lemma-effort", choices=("quick", "default", "deep"), default="default", help="how hard to search")
    add("--lemma-prover-seconds", type=_seconds, metavar="S", help="the prover's time limit for one statement")
    add("--lemma-reports", default="reports", metavar="DIR", help="folder of the report (default: reports)")
    add(
        "--lemma-setting",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change the setting, as in momentum=0.5, and list the statements that break (repeatable)",
    )
    add("--lemma-witnesses", metavar="DIR", help="witnesses to try first (default: witnesses/ beside each checker)")
    add("--lemma-list", action="store_true", help=SUPPRESS)  # for `lemmacheck checklist`: name the claims, check none


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None]:
    """A conftest.py that cannot be imported ends the run before any other hook of ours."""
    __tracebackhide__ = True
    try:
        yield
    except (Exception, SystemExit, pytest.skip.Exception, pytest.fail.Exception):
        command = Command(early_config, early_config.known_args_namespace)
        if not command.is_dry_run:
            earlier.withdraw_covered(command, "could not load its conftest.py")
        raise


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, int, int]:
    __tracebackhide__ = True
    if config.option.help or config.option.version:
        return (yield)
    _read_options(config)
    command = Command(config)
    if parallel.is_worker(config):
        return (yield)
    parallel.distribute(command)
    if command.is_dry_run:
        return (yield)

    recorder = config.stash.setdefault(RECORDER, Recorder(command))
    earlier.clear_full_report(command)
    status: int = pytest.ExitCode.INTERNAL_ERROR
    try:
        status = yield
        return status
    finally:
        if status in NOTHING_RAN and not (recorder.plan.checkers or recorder.plan.broken):
            earlier.withdraw_covered(command, "collected no checker")


def _read_options(config: pytest.Config) -> None:
    """A bad option stops the run before it touches a report."""
    option = config.option
    if option.lemma_witnesses and not (config.invocation_params.dir / option.lemma_witnesses).is_dir():
        raise pytest.UsageError(f"--lemma-witnesses {option.lemma_witnesses}: no such folder.")
    if option.lemma_setting:
        from lemmacheck.verification.models.setting import Setting

        try:
            config.stash[SETTING] = Setting.parse(option.lemma_setting)
        except ValueError as error:
            raise pytest.UsageError(f"--lemma-setting: {error}") from None


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(config.stash.setdefault(PLANNER, Planner()))
    if RECORDER in config.stash:
        config.pluginmanager.register(config.stash[RECORDER])


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: WorkerController) -> None:
    """Under xdist only workers collect, and xdist passes on nothing but test names. So the plan travels by file."""
    if PLAN_FOLDER not in node.config.stash:
        folder = TemporaryDirectory(prefix="lemmacheck-")
        node.config.add_cleanup(folder.cleanup)
        node.config.stash[PLAN_FOLDER] = Path(folder.name)
    node.workerinput["lemma_plan"] = str(node.config.stash[PLAN_FOLDER] / f"{node.gateway.id}.json")
    node.workerinput["lemma_slow_first"] = node.config.option.dist == "loadfile"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_finish(session: pytest.Session) -> None:
    config, plan = session.config, session.config.stash[PLANNER].plan
    if RECORDER in config.stash:
        config.stash[RECORDER].begin(plan)
    elif hasattr(config, "workerinput") and plan != Plan():
        Path(config.workerinput["lemma_plan"]).write_text(json.dumps(plain(plan)))
        if config.workerinput["lemma_slow_first"]:
            parallel.slow_files_first(session.items)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_node_collection_finished(node: WorkerController) -> None:
    file = Path(node.workerinput["lemma_plan"])
    if file.exists() and RECORDER in node.config.stash:
        node.config.stash[RECORDER].begin(restore(Plan, json.loads(file.read_text())))


@pytest.fixture
def lemma_verifier(request: pytest.FixtureRequest) -> Verifier:
    """`verify`, for a project that has another fixture of that name."""
    request.node.stash[VERIFIER] = Verifier(request.node)
    return request.node.stash[VERIFIER]


@pytest.fixture
def verify(lemma_verifier: Verifier) -> Verifier:
    """verify(claim, **evidence) checks a Claim, adds it to the report and returns its Result."""
    return lemma_verifier


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if SELECTION in item.config.stash and item.config.stash[SELECTION].is_needless(item):
        pytest.skip(PASSED_OVER)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    __tracebackhide__ = True
    verifier = item.stash.get(VERIFIER, None)
    try:
        yield
    except BaseException as error:
        if verifier and not isinstance(error, KeyboardInterrupt | pytest.exit.Exception):
            verifier.raised = error
            verifier.fail_if_due()
        raise
    if verifier:
        verifier.conclude()


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if is_checker(item):
        outcome = _outcome(item, call)
        if outcome.passed_over:
            overrule(report, "skipped", PASSED_OVER)
        attach(outcome, report)
    return report


def _outcome(item: pytest.Item, call: pytest.CallInfo[None]) -> Outcome:
    outcome = Outcome()
    error = call.excinfo.value if call.excinfo else None
    if call.when == "call" and (verifier := item.stash.get(VERIFIER, None)):
        outcome = Outcome(verifier.results, verifier.named, sorted(map(str, verifier.witnesses)))
        error = verifier.raised
    if error:
        outcome.stopped = f"{type(error).__name__}: {str(error).strip()}".partition("\n")[0]
        outcome.skipped = isinstance(error, pytest.skip.Exception | pytest.xfail.Exception)
    is_over = call.when == "call" or (call.when == "setup" and error is not None)
    is_candidate = SELECTION in item.config.stash and item in item.config.stash[SELECTION].candidates
    outcome.passed_over = is_over and is_candidate and not outcome.results
    return outcome


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report: pytest.CollectReport | pytest.TestReport) -> tuple[str, str, str] | None:
    """A checker that was run only to learn its ids counts as deselected."""
    if isinstance(report.longrepr, tuple) and report.longrepr[-1] == PASSED_OVER:
        return "deselected", "", "DESELECTED"
    return None
