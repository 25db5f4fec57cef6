"""The object behind the `verify` fixture: runs the checks of one test, then decides the test's outcome."""

from __future__ import annotations

import json
import shlex
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, cast

import pytest

from lemmacheck.bounds import Claim
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.plugin.library import library
from lemmacheck.verification.plugin.scope import INSTALLED, module_name, shown
from lemmacheck.verification.plugin.selection import SELECTION
from lemmacheck.verification.report.document import ID_RULE, is_valid_id
from lemmacheck.verification.report.wording import WITNESSES, surprise

if TYPE_CHECKING:
    from lemmacheck.verification.models.checking import Evidence
    from lemmacheck.verification.models.setting import Setting

SETTING: pytest.StashKey[Setting] = pytest.StashKey()


def pending(claim: Claim, item: pytest.Item) -> Result:
    """The result that stands for `claim` until its check has run."""
    row = library(item.config).row(claim)
    promised = row.source and not item.config.option.lemma_setting
    return replace(
        row,
        expected=claim.expected if promised else "",
        checker=shown(item.path, item.config),
        rerun=rerun_command(item, "--lemma", row.id),
    )


def rerun_command(item: pytest.Item, *selection: str) -> str:
    option = item.config.option
    installed = option.pyargs and item.path.is_relative_to(INSTALLED)
    target = ["--pyargs", module_name(item.path)] if installed else [shown(item.path, item.config)]
    words = ["pytest", *target, *selection]
    words += ["--lemma-seed", str(option.lemma_seed), "--lemma-effort", option.lemma_effort]
    for change in option.lemma_setting:
        words += ["--lemma-setting", change]
    if option.lemma_witnesses:
        words += ["--lemma-witnesses", option.lemma_witnesses]
    if option.lemma_prover_seconds:
        words += ["--lemma-prover-seconds", f"{option.lemma_prover_seconds:g}"]
    return shlex.join(words)


def _placed(result: Result, row: Result) -> Result:
    """What the harness found, under the ids of this run. Its witnesses say which source they are for."""
    if row.source:
        for witness in [*result.witnesses, *(mutant.witness for mutant in result.mutants if mutant.witness)]:
            witness["source"] = row.source
    cites = row.cites if result.cites else []  # a proof that was set aside cites nothing
    return replace(
        result,
        id=row.id,
        part_of=row.part_of,
        uses=list(dict.fromkeys([*row.uses, *cites])),
        cites=cites,
        erratum=row.erratum,
        weight=row.weight,
        same_error=row.same_error,
        repairs=row.repairs,
        printed=row.printed,
        source=row.source,
        expected=row.expected,
        checker=row.checker,
        rerun=row.rerun,
    )


def _is_of_another_source(witness: Path, source: str) -> bool:
    try:
        content = json.loads(witness.read_bytes())
    except (OSError, ValueError, RecursionError):
        return False  # the harness says what is wrong with it
    return isinstance(content, dict) and content.get("source", source) != source


def _complaint(result: Result) -> str:
    state = {"error": "could not be checked", "holds": "holds"}.get(result.verdict, f"is {result.verdict}")
    lead = "" if result.summary.startswith(f"{result.id} ") else f"{result.id} {state}: "
    return f"{lead}{result.summary} {surprise(result)}".strip()


class _ResultOnDemand:
    """For a claim that --lemma leaves out. It is checked only if its checker looks at the result."""

    def __init__(self, check: Callable[[], Result]) -> None:
        self._check = cache(check)

    def __getattr__(self, name: str) -> object:
        return getattr(self._check(), name)


@dataclass
class Verifier:
    """The type of `verify`. A failed check does not raise at once, so the later checks of the same test still run."""

    item: pytest.Item
    results: list[Result] = field(default_factory=list)
    named: list[Result] = field(default_factory=list)  # the claims that --lemma leaves out
    witnesses: set[Path] = field(default_factory=set)  # the stored ones that its checks were given
    crash: Exception | None = None  # the first exception that was more than a bad declaration
    raised: BaseException | None = None  # what the test's own code raised

    def __call__(self, claim: Claim, **evidence: Unpack[Evidence]) -> Result:
        __tracebackhide__ = True
        if not isinstance(claim, Claim):
            raise TypeError(f"verify takes a Claim, not {claim!r:.60}. Write verify(Claim(id, title, show=...)).")
        row = pending(claim, self.item)
        selection = self.item.config.stash.get(SELECTION, None)
        if selection and not selection.admits(self.item, row.id):
            self.named.append(replace(row, expected=claim.expected))
            return cast(Result, _ResultOnDemand(lambda: self._result(claim, row, evidence)))
        result = self._result(claim, row, evidence)
        self.results.append(result)
        self.item.user_properties.append((result.id, result.verdict))
        return result

    def _result(self, claim: Claim, row: Result, evidence: Evidence) -> Result:
        __tracebackhide__ = True
        start = time.perf_counter()
        try:
            result = _placed(self._check(claim, row, evidence), row)
        except ValueError as error:
            result = replace(row, verdict="error", summary=str(error))
            if self.item.config.option.usepdb:
                self.crash = self.crash or error
        except Exception as error:
            result = replace(row, verdict="error", summary=f"The check raised {type(error).__name__}: {error}")
            self.crash = self.crash or error
        result.seconds = result.seconds or time.perf_counter() - start
        if "setting" in evidence and SETTING in self.item.config.stash:
            result.remarks = [*result.remarks, "Its checker fixes a setting, so --lemma-setting did not reach it."]
        return result

    def _check(self, claim: Claim, row: Result, evidence: Evidence) -> Result:
        if not isinstance(claim.id, str) or not is_valid_id(row.id):
            raise ValueError(f"The id {claim.id!r} cannot name a page of the report: {ID_RULE}.")
        from lemmacheck.verification.models.checking import check

        config = self.item.config
        options: Evidence = {
            "seed": config.option.lemma_seed,
            "effort": config.option.lemma_effort,
            "setting": config.stash.get(SETTING, None),
        }
        if config.option.lemma_prover_seconds:
            options["prover_seconds"] = config.option.lemma_prover_seconds
        options.update(evidence)  # what a checker passes is part of its claim, and wins over the command line
        options["witnesses"] = self._witnesses(row.source, evidence.get("witnesses", ()))
        result = check(claim, **options)
        if options["effort"] == "deep" and result.conclusions and not claim.part_of:
            from lemmacheck.verification.models.sharpening import add_constants

            add_constants(result, claim, options["setting"], options["seed"])
        return result

    def _witnesses(self, source: str, passed: Sequence[Path | str]) -> list[Path]:
        """Those that the checker passes, then those of its folder that are not for another source."""
        config = self.item.config
        chosen = config.option.lemma_witnesses
        folder = config.invocation_params.dir / chosen if chosen else self.item.path.parent / WITNESSES
        own = [Path(passed)] if isinstance(passed, str | Path) else [Path(path) for path in passed]
        stored = sorted(folder.glob("*.json"))
        self.witnesses.update(path.resolve() for path in [*own, *stored])
        return own + [path for path in stored if not (source and _is_of_another_source(path, source))]

    def fail_if_due(self) -> None:
        if self.crash:
            raise self.crash
        if failed := [_complaint(result) for result in self.results if result.status == "FAIL"]:
            pytest.fail("\n".join(failed), pytrace=False)

    def conclude(self) -> None:
        __tracebackhide__ = True
        self.fail_if_due()
        if errata := [f"{result.id}: {result.erratum}" for result in self.results if result.erratum]:
            pytest.xfail("; ".join(errata))
