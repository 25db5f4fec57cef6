"""The object behind the `verify` fixture: runs the checks of one test, then decides the test's outcome."""

from __future__ import annotations

import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pytest

from lemmacheck.bounds.claim import Claim
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.plugin.scope import INSTALLED, module_name, shown
from lemmacheck.verification.report.document import ID_RULE, is_valid_id
from lemmacheck.verification.report.order import source
from lemmacheck.verification.report.wording import surprise

SETTING = pytest.StashKey[Any]()


def pending(claim: Claim, item: pytest.Item, by_id: bool = True) -> Result:
    """The result that stands for `claim` until its check has run."""
    config, printed = item.config, source(claim)
    option, file = config.option, shown(item.path, config)
    target = [file]
    if option.pyargs and item.path.is_relative_to(INSTALLED):
        target = ["--pyargs", module_name(item.path)]
    words = ["pytest", *target, *(["--lemma", str(claim.id)] if by_id else [])]
    words += ["--lemma-seed", str(option.lemma_seed), "--lemma-effort", option.lemma_effort]
    words += [word for change in option.lemma_setting for word in ("--lemma-setting", change)]
    words += ["--lemma-witnesses", option.lemma_witnesses] if option.lemma_witnesses else []
    return Result(
        str(claim.id),
        "not-run",
        str(claim.title),
        "The run ended before this check did.",
        part_of=str(claim.part_of),
        uses=[str(name) for name in claim.uses] if isinstance(claim.uses, list | tuple) else [],
        erratum=str(claim.erratum or ""),
        repairs=str(claim.repairs),
        note=str(claim.note),
        source=printed,
        expected=claim.expected if printed and not option.lemma_setting else "",
        checker=file,
        rerun=shlex.join(words),
    )


def _complaint(result: Result) -> str:
    state = "could not be checked" if result.verdict == "error" else f"is {result.verdict}"
    state = result.verdict if result.verdict == "holds" else state
    lead = "" if result.summary.startswith(f"{result.id} ") else f"{result.id} {state}: "
    return f"{lead}{result.summary} {surprise(result)}".strip()


@dataclass
class Verifier:
    """A failed check does not raise at once, so the later checks of the same test still run."""

    item: pytest.Item
    results: list[Result] = field(default_factory=list)
    crash: Exception | None = None  # the first exception that was more than a bad declaration
    raised: BaseException | None = None  # what the test's own code raised

    def __call__(self, claim: Claim, **evidence: Any) -> Result:
        __tracebackhide__ = True
        if not isinstance(claim, Claim):
            raise TypeError(f"verify takes a Claim, not {claim!r:.60}. Write verify(Claim(id, title, show=...)).")
        blank, start = pending(claim, self.item), time.perf_counter()
        try:
            stamp = {name: getattr(blank, name) for name in ("source", "expected", "checker", "rerun", "erratum")}
            result = replace(self._check(claim, evidence), **stamp)
        except ValueError as error:
            result = replace(blank, verdict="error", summary=str(error))
            self.crash = self.crash or (error if self.item.config.option.usepdb else None)
        except Exception as error:
            result = replace(blank, verdict="error", summary=f"The check raised {type(error).__name__}: {error}")
            self.crash = self.crash or error
        result.seconds = result.seconds or time.perf_counter() - start
        if "setting" in evidence and SETTING in self.item.config.stash:
            result.remarks = [*result.remarks, "Its checker fixes a setting, so --lemma-setting did not reach it."]
        self.results.append(result)
        self.item.user_properties.append((result.id, result.verdict))
        return result

    def _check(self, claim: Claim, evidence: dict[str, Any]) -> Result:
        if not is_valid_id(claim.id):
            raise ValueError(f"The id {claim.id!r} cannot name a page of the report: {ID_RULE}.")
        from lemmacheck.verification.harness.witnesses.files import files
        from lemmacheck.verification.models.checking import check

        config = self.item.config
        chosen = config.option.lemma_witnesses
        folder = config.invocation_params.dir / chosen if chosen else self.item.path.parent / "witnesses"
        stored: Sequence[Path] = files(folder) if folder.is_dir() else []
        # What a checker pins is part of its claim, and wins over the command line.
        options = {"seed": config.option.lemma_seed, "effort": config.option.lemma_effort} | evidence
        options.setdefault("setting", config.stash.get(SETTING, None))
        options["witnesses"] = [*evidence.get("witnesses", ()), *stored]
        return check(claim, **options)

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
