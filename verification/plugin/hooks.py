"""The entry point: options, the `verify` fixture, and the wiring between collection, checks and the report."""

from __future__ import annotations

import json
from argparse import ArgumentTypeError
from collections.abc import Generator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest

from lemmacheck.verification.plugin import parallel
from lemmacheck.verification.plugin.discovery import is_checker
from lemmacheck.verification.plugin.plan import Plan, Planner
from lemmacheck.verification.plugin.recorder import Recorder
from lemmacheck.verification.plugin.verifier import SETTING, Verifier
from lemmacheck.verification.report.document import plain, typed

PLANNER, RECORDER = pytest.StashKey[Planner](), pytest.StashKey[Recorder]()
VERIFIER, MAILBOX = pytest.StashKey[Verifier](), pytest.StashKey[Path]()
DRY_RUNS = ("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test", "cacheshow")


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is no seed; give an integer from 0 up")
    return int(text)


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("lemmacheck").addoption
    add("--lemma", action="append", default=[], metavar="ID", help="check only this id (exact; repeatable)")
    add("--lemma-seed", type=_seed, default=0, metavar="N", help="seed of every search (default: 0)")
    add("--lemma-effort", choices=("quick", "default", "deep"), default="default", help="how hard to search")
    add("--lemma-reports", default="reports", metavar="DIR", help="folder of the report (default: reports)")
    add(
        "--lemma-setting",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change the setting, as in momentum=0.5, and list the statements that break (repeatable)",
    )
    add("--lemma-witnesses", metavar="DIR", help="witnesses to try first (default: witnesses/ beside each checker)")


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, Any, Any]:
    parallel.distribute(config)
    return (yield)


def pytest_configure(config: pytest.Config) -> None:
    option = config.option
    if option.lemma_witnesses and not (config.invocation_params.dir / option.lemma_witnesses).is_dir():
        raise pytest.UsageError(f"--lemma-witnesses {option.lemma_witnesses}: no such folder.")
    if option.lemma_setting:
        from lemmacheck.verification.models.setting import Setting

        try:
            config.stash[SETTING] = Setting.parse(option.lemma_setting)
        except ValueError as error:
            raise pytest.UsageError(f"--lemma-setting: {error}") from None
    config.pluginmanager.register(config.stash.setdefault(PLANNER, Planner()))
    if not hasattr(config, "workerinput") and not any(config.getoption(name, False) for name in DRY_RUNS):
        config.pluginmanager.register(config.stash.setdefault(RECORDER, Recorder(config)))


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Under xdist only workers collect, and xdist passes on nothing but test names. So the plan travels by file."""
    if MAILBOX not in node.config.stash:
        folder = TemporaryDirectory(prefix="lemmacheck-")
        node.config.add_cleanup(folder.cleanup)
        node.config.stash[MAILBOX] = Path(folder.name)
    node.workerinput["lemma_plan"] = str(node.config.stash[MAILBOX] / f"{node.gateway.id}.json")
    node.workerinput["lemma_slow_first"] = node.config.option.dist == "loadfile"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_finish(session: pytest.Session) -> None:
    config, planner = session.config, session.config.stash[PLANNER]
    if RECORDER in config.stash:
        config.stash[RECORDER].begin(planner.plan)
    elif hasattr(config, "workerinput") and (planner.checkers or planner.plan.broken):
        Path(config.workerinput["lemma_plan"]).write_text(json.dumps(plain(planner.plan)))
        if config.workerinput["lemma_slow_first"]:
            parallel.slow_files_first(session.items, planner.checkers)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_node_collection_finished(node: Any) -> None:
    letter = Path(node.workerinput["lemma_plan"])
    if letter.exists() and RECORDER in node.config.stash:
        node.config.stash[RECORDER].begin(typed(Plan, json.loads(letter.read_text())))


@pytest.fixture
def lemma_verifier(request: pytest.FixtureRequest) -> Verifier:
    """`verify`, for a project that has another fixture of that name."""
    request.node.stash[VERIFIER] = Verifier(request.node)
    return request.node.stash[VERIFIER]


@pytest.fixture
def verify(lemma_verifier: Verifier) -> Verifier:
    """verify(claim, **evidence) checks a Claim, adds it to the report and returns its Result."""
    return lemma_verifier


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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Attach the results, and whatever stopped the checker, as plain data that xdist can carry."""
    report = yield
    if is_checker(item):
        found: dict[str, Any] = {}
        error = call.excinfo.value if call.excinfo else None
        if call.when == "call" and (verifier := item.stash.get(VERIFIER, None)):
            found["results"], error = plain(verifier.results), verifier.raised
        skipped = isinstance(error, pytest.skip.Exception | pytest.xfail.Exception)
        cause = f"{type(error).__name__}: {str(error).strip()}".partition("\n")[0] if error else ""
        vars(report)["lemmacheck"] = {**found, "skipped": skipped, "stopped": plain(cause)}
    return report
