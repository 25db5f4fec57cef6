"""From what a search found to a verdict, and the sentence that explains it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.evidence.describe import row_of, sides
from lemmacheck.verification.harness.result import Mutant, Result, Witness
from lemmacheck.verification.harness.search.finding import CONFIRMATIONS, Finding
from lemmacheck.verification.harness.search.mutation import Mutation
from lemmacheck.verification.harness.search.shrinking import simplest
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.harness.witnesses import files as witness
from lemmacheck.verification.harness.witnesses.judge import judge

_WORST_FIRST = ("refuted", "inconclusive", "vacuous", "holds")
_BY_CHANCE = 0.02  # under an unsolved equality, a smaller share of instances inside the hypotheses is no search


def verdict_of(finding: Finding) -> str:
    if finding.violation:
        return "refuted"
    if finding.doubt or finding.cleared["violation"] >= CONFIRMATIONS["violation"]:
        return "inconclusive"
    if finding.met:
        return "inconclusive" if _by_chance(finding) else "holds"
    return "inconclusive" if finding.overflowed else "vacuous"


def _by_chance(finding: Finding) -> bool:
    return bool(finding.goal.unsolved) and 0 < finding.met.total() < _BY_CHANCE * finding.evaluations


def blocked_by(goal: Goal, scope: Scope) -> str:
    """The hypothesis that the first instance is farthest from meeting."""
    trial = Trial(scope)
    index = int(np.argmax([trial.excess_of(part.comparison)[0] for part in goal.conditions]))
    part = (*goal.given, *goal.conditions[len(goal.given) :])[index]
    left, right = sides(scope, goal.conditions[index].comparison)
    name = "" if part.hypothesis.name == part.hypothesis.formula else f"{part.hypothesis.name}: "
    return f"{name}{text(part.comparison)}, where the sides are {left:.4g} and {right:.4g}"


def _witnesses(claim_id: str, finding: Finding) -> list[Witness]:
    """The simplest, and the one first found where that differs."""
    assert finding.violation is not None
    goal, (instance, ruling) = finding.goal, finding.violation
    found = witness.written(claim_id, goal, instance, ruling)
    stored = any(values.dtype == object for values in instance.values())
    if stored or ruling.sampling or sum(np.size(values) for values in instance.values()) > 400:
        return [found]
    instance = simplest(
        {name: values for name, values in instance.items() if name in ruling.read} or instance,
        goal.positive,
        lambda candidates: Trial.violating(goal, candidates),
        lambda candidate: judge(goal, candidate).outcome == "violated",
        goal.setting.fixed,
    )
    simple = witness.written(claim_id, goal, instance, judge(goal, instance))
    return [simple] if simple == found else [simple, found]


def _numbers(values: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in list(values.items())[:8])


def _explain(result: Result, finding: Finding) -> str:
    goal = finding.goal
    if result.verdict == "refuted":
        first = result.witnesses[0]
        shown = first["sides"]
        where = f" at {_numbers(first['values'])}" if first["values"] else ""
        return f"{shown['text']} fails{where}: the sides are {shown['left']} and {shown['right']}. {first['about']}"
    if result.verdict == "vacuous":
        nearest = finding.nearest[1]
        blocker = (
            f" The nearest miss is blocked by {blocked_by(goal, Scope.of(goal, nearest))}."
            if nearest and not goal.budget
            else ""
        )
        return (
            f"0 of {finding.evaluations:,} instances met the hypotheses.{blocker} "
            "Check that they can all hold at once, or pass an instance that meets them with on=."
        )
    if finding.doubt:
        at = f" at {_numbers(finding.doubt.values)}" if finding.doubt.values else ""
        remedy = " Add a hypothesis that rules this out, or multiply the fraction out." * (
            finding.doubt.outcome == "undefined"
        )
        return f"Not settled: {finding.doubt.reason}{at}.{remedy}"
    if result.verdict == "inconclusive":
        if _by_chance(finding):
            return f"Only {finding.met.total():,} of {finding.evaluations:,} instances met the hypotheses."
        if not finding.met:
            return "Every instance inside the hypotheses overflowed or gave NaN. Bound the quantities that grow."
        return (
            "Floats report violations that ball arithmetic does not confirm, too many to clear one by one. "
            "A formula or a measured quantity loses its digits, or the engine is at fault."
        )
    kinds = [f"{count:,} {kind}" for kind, count in result.networks.items()]
    networks = f" (W1: {', '.join(kinds)}; width up to {result.max_width:.2g})" if kinds else ""
    return (
        f"No violation on the {result.instances:,} instances that met every hypothesis{networks}. "
        "This is evidence, not proof."
    )


def conclude(result: Result, findings: Sequence[Finding]) -> None:
    verdicts = [verdict_of(finding) for finding in findings]
    result.verdict = min(verdicts, key=_WORST_FIRST.index)
    deciding = findings[verdicts.index(result.verdict)]
    met = Counter[str]()
    for finding in findings:
        met |= finding.met
        if finding.violation:
            result.witnesses += _witnesses(result.id, finding)
    result.instances = met.total() + bool(result.witnesses)
    result.networks = {kind: count for kind, count in met.items() if kind}
    result.evaluations = max(finding.evaluations for finding in findings)
    widths = [finding.max_width for finding in findings if finding.max_width]
    widths += [float(w["instance"]["m"]) for w in result.witnesses if "x_norm" in findings[0].goal.domain.symbols]
    result.max_width = max(widths, default=None)
    result.summary = _explain(result, deciding)
    if deciding.goal.unsolved and result.verdict in ("vacuous", "inconclusive"):
        result.summary += (
            f" The search cannot solve {' and '.join(map(text, deciding.goal.unsolved))} for a parameter. "
            "Leave some room, as in 1.9 <= x <= 2 for x == 2."
        )
    if overflowed := max(finding.overflowed for finding in findings):
        result.remarks.append(
            f"{overflowed:,} instances gave NaN or infinity in floats, and are not counted as passes."
        )
    if cleared := sum(finding.cleared.total() - finding.cleared["not finite"] for finding in findings):
        result.remarks.append(f"{cleared} suspects were examined again and are no violations.")


def tabulate_mutants(result: Result, mutations: Sequence[Mutation], findings: Mapping[Goal, Finding]) -> None:
    for mutation in mutations:
        broken = next((findings[goal] for goal in mutation.goals if findings[goal].violation), None)
        proof = witness.written(result.id, broken.goal, *broken.violation) if broken and broken.violation else None
        result.mutants.append(Mutant(mutation.change, "refuted" if proof else "survived", proof))
        for condition in mutation.dropped:
            row_of(result, condition).needed = proof is not None
    if mutations and not any(mutant.witness for mutant in result.mutants):
        result.remarks.append("No nearby statement was refuted, so this check has not shown that it has teeth.")
