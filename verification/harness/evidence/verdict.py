"""From what a search found to a verdict, and the sentence that explains it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from lemmacheck.bounds.claim import Hypothesis
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.claims.domain import Domain
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.premises import is_implication
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.describe import row_of, sides
from lemmacheck.verification.harness.result import Mutant, Result, Witness
from lemmacheck.verification.harness.search.coverage import joined
from lemmacheck.verification.harness.search.finding import CONFIRMATIONS, Finding
from lemmacheck.verification.harness.search.mutation import Mutation
from lemmacheck.verification.harness.search.shrinking import simplest
from lemmacheck.verification.harness.search.trend import Trend
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.harness.witnesses import files
from lemmacheck.verification.harness.witnesses.judge import judge

_WORST_FIRST = ("refuted", "inconclusive", "vacuous", "holds")
_SIMPLIFIED_NUMBERS = 400  # a witness with more is left as it was found
_SIMPLIFIED_AT_A_ROOT = 36  # the same where each confirmation has a root to enclose
_SHOWN_VALUES = 8


def verdict_of(finding: Finding) -> str:
    if finding.violation:
        return "refuted"
    if finding.doubt or finding.cleared["violation"] >= CONFIRMATIONS["violation"]:
        return "inconclusive"
    if finding.met:
        doubts = (_by_chance, _premise_never_met, _in_one_shape, _overtaking)
        return "inconclusive" if any(doubt(finding) for doubt in doubts) else "holds"
    return "inconclusive" if finding.overflowed else "vacuous"


def _by_chance(finding: Finding) -> bool:
    return bool(finding.met and finding.is_thin and (finding.goal.unsolved or finding.trends))


def _premise_never_met(finding: Finding) -> bool:
    return bool(finding.met) and is_implication(finding.goal.show) and not finding.tested


def _in_one_shape(finding: Finding) -> bool:
    """Whether the hypotheses, which leave some size open, were met at one value of every size alone."""
    chosen = [name for name, size in finding.goal.domain.sizes.items() if size.least < size.most and not size.follows]
    spans = [span for name, span in finding.coverage.items() if name in chosen]
    return bool(finding.trends and spans) and all(span.least == span.most for span in spans)


def _overtaking(finding: Finding) -> Trend | None:
    """A ratio that heads past 1 at the limit of the search says that the claim may fail at a larger size."""
    return next((trend for trend in finding.trends if trend.overtakes), None)


def blocked_by(goal: Goal, scope: Scope) -> str:
    """The hypothesis that the first instance is farthest from meeting."""
    trial = Trial(scope)
    index = int(np.argmax([trial.excess_of(comparison)[0] for comparison in goal.comparisons]))
    part = goal.given[index] if index < len(goal.given) else goal.conditions[index]
    name = "" if part.hypothesis.name == part.hypothesis.formula else f"{part.hypothesis.name}: "
    if part.comparison.is_logical:
        return f"{name}{text(part.comparison)}"
    left, right = sides(scope, goal.comparisons[index])
    return f"{name}{text(part.comparison)}, where the sides are {left:.4g} and {right:.4g}"


def _witnesses(claim_id: str, finding: Finding) -> list[Witness]:
    """The simplest, and the one first found where that differs."""
    assert finding.violation is not None
    goal, (values, ruling, _) = finding.goal, finding.violation
    found = files.written(claim_id, goal, values, ruling)
    stored = any(entries.dtype == object for entries in values.values())
    most = _SIMPLIFIED_AT_A_ROOT if ruling.reading else _SIMPLIFIED_NUMBERS
    if stored or ruling.sampling or sum(map(np.size, values.values())) > most:
        return [found]
    values = simplest(
        goal,
        {name: entries for name, entries in values.items() if name in ruling.read} or values,
        lambda candidates: Trial.violating(goal, candidates),
        lambda candidate: judge(goal, candidate).outcome == "violated",
    )
    simple = files.written(claim_id, goal, values, judge(goal, values))
    return [simple] if simple == found else [simple, found]


def _at(values: Mapping[str, str]) -> str:
    listed = ", ".join(f"{name} = {value}" for name, value in list(values.items())[:_SHOWN_VALUES])
    return f" at {listed}" if listed else ""


def _why_refuted(witness: Witness) -> str:
    shown, where = witness["sides"], _at(witness["values"])
    return f"{shown['text']} fails{where}: the sides are {shown['left']} and {shown['right']}. {witness['about']}"


def _why_vacuous(finding: Finding) -> str:
    goal, blocker = finding.goal, ""
    if finding.nearest and not goal.budget:
        blocker = f" The nearest miss is blocked by {blocked_by(goal, Scope.of(goal, finding.nearest))}."
    return (
        f"0 of {finding.evaluations:,} instances met the hypotheses.{blocker} "
        "Check that they can all hold at once, or pass an instance that meets them with on=."
    )


def _why_inconclusive(finding: Finding) -> str:
    if doubt := finding.doubt:
        remedy = " Add a hypothesis that rules this out, or multiply the fraction out."
        return f"Not settled: {doubt.reason}{_at(doubt.values)}.{remedy if doubt.outcome == 'undefined' else ''}"
    if _by_chance(finding):
        return f"Too few instances met the hypotheses: {finding.met.total():,} of {finding.evaluations:,}."
    if _in_one_shape(finding):
        sizes = finding.goal.domain.sizes
        shape = ", ".join(f"{name} = {span.most:g}" for name, span in finding.coverage.items() if name in sizes)
        return (
            f"The search met the hypotheses only at {shape}, which is too little for a verdict. If they allow no "
            "other sizes, state these as hypotheses. Otherwise pass instances of other sizes with on=."
        )
    if trend := _overtaking(finding):
        ratios = ", ".join(f"{ratio:.3g} at {size:,}" for size, ratio in zip(trend.sizes, trend.worst, strict=True))
        return (
            f"No violation was found, but the ratio of the sides rises steadily with {' and '.join(trend.names)} "
            f"({ratios}), and at that pace passes 1 beyond the search's reach. Look for a lost factor, or bound "
            "that size by a hypothesis."
        )
    if _premise_never_met(finding):
        return f"The premise of {text(finding.goal.show)} was true on no instance, so nothing was put to the test."
    if not finding.met:
        return "Every instance inside the hypotheses overflowed or gave NaN. Bound the quantities that grow."
    return (
        "Floats report violations that ball arithmetic does not confirm, too many to clear one by one. "
        "A formula or a measured quantity loses its digits, or the engine is at fault."
    )


def kinds_and_width(result: Result) -> str:
    """Such as " (12 gaussian, 3 stratified; width up to 1e+30)"."""
    parts = [", ".join(f"{count:,} {kind}" for kind, count in result.networks.items())]
    parts.append(f"width up to {result.max_width:.2g}" if result.max_width else "")
    return f" ({'; '.join(filter(None, parts))})" if any(parts) else ""


def _explain(result: Result, finding: Finding) -> str:
    if result.verdict == "refuted":
        return _why_refuted(result.witnesses[0])
    if result.verdict == "holds":
        return (
            f"No violation on the {result.instances:,} instances that met every hypothesis{kinds_and_width(result)}. "
            "This is evidence, not proof."
        )
    reason = _why_vacuous(finding) if result.verdict == "vacuous" else _why_inconclusive(finding)
    if finding.goal.unsolved and (_by_chance(finding) or not finding.met):
        reason += (
            f" The search cannot solve {' and '.join(map(text, finding.goal.unsolved))} for a parameter. "
            "Leave some room, as in 1.9 <= x <= 2 for x == 2."
        )
    return reason


def count_instances(result: Result, kinds: Counter[str]) -> None:
    """The counts by kind add up to the total, unless no instance has a kind."""
    result.instances = kinds.total()
    result.networks = {kind or "other": count for kind, count in kinds.items()} if any(kinds) else {}


def conclude(result: Result, findings: Sequence[Finding]) -> None:
    verdicts = [verdict_of(finding) for finding in findings]
    result.verdict = min(verdicts, key=_WORST_FIRST.index)
    met = Counter[str]()
    for finding in findings:
        met |= finding.met
        result.witnesses += _witnesses(result.id, finding) if finding.violation else []
    met.update([finding.violation.kind for finding in findings if finding.violation][:1])
    count_instances(result, met)
    result.evaluations = max(finding.evaluations for finding in findings)
    width, instances = findings[0].goal.domain.width, [witness["instance"] for witness in result.witnesses]
    widths = [finding.max_width for finding in findings if finding.max_width]
    widths += [float(files.in_floats(files.exactly(each))[width][0]) for each in instances if width and width in each]
    result.max_width = max(widths, default=None)
    coverage = reduce(joined, (finding.coverage for finding in findings))
    result.coverage = {name: list(span) for name, span in coverage.items()}
    rising = (name for finding in findings for trend in finding.trends if trend.rising for name in trend.names)
    result.rising = list(dict.fromkeys(rising))
    result.summary = _explain(result, findings[verdicts.index(result.verdict)])
    if overflowed := max(finding.overflowed for finding in findings):
        result.remarks.append(
            f"{overflowed:,} instances gave NaN or infinity in floats, and are not counted as passes."
        )
    if cleared := sum(finding.cleared.total() - finding.cleared["not finite"] for finding in findings):
        result.remarks.append(f"{cleared} suspects were examined again and are no violations.")


def state_coverage(result: Result, domain: Domain) -> None:
    """Adds to a verdict that rests on instances the range of each size among them, and whether any was realistic."""

    def described(name: str, least: float, most: float) -> str:
        size = domain.sizes.get(name)
        low, high = (f"{value:,.0f}" if 1 <= value < 1e6 else f"{value:.2g}" for value in (least, most))
        label = size.meaning if size and size.counted else name
        return f"{label} {low}" if least == most else f"{label} from {low} to {high}"

    covered = "; ".join(described(name, *span) for name, span in result.coverage.items())
    if covered and result.verdict in ("holds", "consistent"):
        result.summary += f" Covered: {covered}."
    elif covered and result.verdict == "proved":
        result.remarks.insert(0, f"The proof is for every size. The search beside it covered: {covered}.")
    if domain.kinds and result.networks and result.verdict in ("holds", "consistent"):
        realistic = next(iter(domain.kinds))
        if realistic not in result.networks:
            result.summary += f" None of the instances is {realistic}."
        elif realistic not in result.summary:
            result.summary += f" The {realistic} instances number {result.networks[realistic]:,}."
    if result.rising and result.verdict == "holds":
        result.summary += f" The ratio was still rising at the largest {' and '.join(result.rising)}."


def withhold_refutation(result: Result, unchecked: Sequence[Hypothesis]) -> None:
    """A violation refutes nothing if its instance may be outside a hypothesis that is only words."""
    if result.verdict != "refuted" or not unchecked:
        return
    listed = " and ".join(repr(hypothesis.name) for hypothesis in unchecked)
    result.verdict = "inconclusive"
    result.summary = (
        f"Not settled: the violation was not checked against {listed}, given only in words. Write that as a formula. "
        f"Without it: {result.summary}"
    )
    result.conclusions = [
        replace(each, verdict="inconclusive") if each.verdict == "refuted" else each for each in result.conclusions
    ]


def tabulate_mutants(result: Result, mutations: Sequence[Mutation], findings: Mapping[Goal, Finding]) -> None:
    for mutation in mutations:
        violations = ((goal, findings[goal].violation) for goal in mutation.goals)
        witness = next((files.written(result.id, goal, v.values, v.ruling) for goal, v in violations if v), None)
        result.mutants.append(Mutant(mutation.change, "refuted" if witness else "survived", witness))
        for condition in mutation.dropped:
            row_of(result, condition).needed = witness is not None
    if mutations and not any(mutant.witness for mutant in result.mutants):
        result.remarks.append(
            "No nearby statement was refuted, so this check has not shown that it would notice a mistake."
        )
