"""What differs between two runs: statements, verdicts and tightness figures."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from lemmacheck.verification.harness.result import Conclusion, Result
from lemmacheck.verification.report.document import Report
from lemmacheck.verification.report.wording import number

NOISE = 0.01  # a smaller relative change of a tightness figure is not listed
Lines = dict[str, list[str]]  # id -> what changed


@dataclass
class Changes:
    verdicts: Lines = field(default_factory=dict)
    statements: Lines = field(default_factory=dict)
    tightness: Lines = field(default_factory=dict)
    compared: int = 0
    skipped: int = 0  # results that one report lacks because it is partial


def compare(old: Report, new: Report, noise: float = NOISE) -> Changes:
    """A result that a full report lacks has gained or lost its verdict."""
    changes = Changes()
    before, after = ({result.id: result for result in report.results} for report in (old, new))
    for name in {**after, **before}:
        first, second = before.get(name), after.get(name)
        if (not first and old.run.partial) or (not second and new.run.partial):
            changes.skipped += 1
            continue
        changes.compared += 1
        if _verdict(first) != _verdict(second):
            changes.verdicts[name] = [f"{_verdict(first)} -> {_verdict(second)}"]
        if first and second and first.conclusions and second.conclusions:  # a check that broke off records none
            if lines := [*_restated(first, second)]:
                changes.statements[name] = lines
            if lines := [*_ratios(first, second, noise)]:
                changes.tightness[name] = lines
    return changes


def _verdict(result: Result | None) -> str:
    return f"{result.verdict} ({result.status})" if result else "absent"


def _parts(result: Result) -> list[str]:
    parts = [f"given {row.text or row.name or row.words}" for row in result.hypotheses]
    parts += [f"show {conclusion.text}" for conclusion in result.conclusions]
    parts += [f"under {option}" for option in result.setting]
    return parts + [text for text in (result.quantifier, result.domain and f"over {result.domain}") if text]


def _restated(old: Result, new: Result) -> Iterator[str]:
    """Definitions are compared as formulas. A file that has them only typeset is compared in that form."""
    as_formulas = all(any(entry.formula for entry in result.symbols) for result in (old, new))

    def parts(result: Result) -> list[str]:
        defined = {entry.name: entry.formula if as_formulas else entry.definition for entry in result.symbols}
        return _parts(result) + [f"where {name} = {formula}" for name, formula in defined.items() if formula]

    before, after = parts(old), parts(new)
    yield from (f"- {part}" for part in before if part not in after)
    yield from (f"+ {part}" for part in after if part not in before)


def _figures(result: Result) -> dict[str, float | None]:
    def label(place: int, conclusion: Conclusion) -> str:
        is_distinct = conclusion.name and [each.name for each in result.conclusions].count(conclusion.name) == 1
        return conclusion.name if is_distinct else f"conclusion {place}"

    labelled = {label(place, conclusion): conclusion for place, conclusion in enumerate(result.conclusions, 1)}
    moving = {f"{name}, in motion": each.moving for name, each in labelled.items() if each.at_rest}
    return {name: each.tightness for name, each in labelled.items()} | moving


def _ratios(old: Result, new: Result, noise: float) -> Iterator[str]:
    before, after = _figures(old), _figures(new)
    for name in (name for name in after if name in before):
        first, second = before[name], after[name]
        if first != second and (first is None or second is None or not math.isclose(first, second, rel_tol=noise)):
            shown = " -> ".join("none" if ratio is None else number(ratio) for ratio in (first, second))
            yield f"{name}: {shown}" if len(after) > 1 else shown
