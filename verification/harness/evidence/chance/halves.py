"""A probability claim at sizes that cannot be drawn: a core inside some events, and their probability."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from lemmacheck.bounds.formula import Call, Comparison, Expression, names, parse
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.rewriting import ZERO
from lemmacheck.verification.harness.prover import attempt
from lemmacheck.verification.harness.result import PASSING, Result

_OF_THE_CORE = (
    "instances",
    "evaluations",
    "tightness",
    "max_width",
    "networks",
    "coverage",
    "rising",
    "tightest",
    "featured",
    "tables",
    "plots",
)


def require_implied(goals: Sequence[Goal], core: Sequence[Goal], events: Sequence[Sequence[Goal]]) -> None:
    """Only the halves are run, so a claim that does not follow from them would pass on their word."""
    if gap := next(_gaps(goals, core, events), None):
        raise ValueError(
            f"The claim does not follow from its `halves`: {gap}. Change them along with it, as in "
            "replace(claim, show=new, halves=[replace(core, id='my-core', show=new), event])."
        )


def _gaps(goals: Sequence[Goal], core: Sequence[Goal], events: Sequence[Sequence[Goal]]) -> Iterator[str]:
    claim, halves = goals[0], [half[0] for half in (core, *events)]
    for half in halves:
        if (half.domain.within or half.domain.name) != (claim.domain.within or claim.domain.name):
            yield f"it is over {claim.domain.name}, and a half over {half.domain.name}"
        drawn, stated = half.domain.chance.sources, claim.domain.chance.sources
        if stated and not {*drawn} <= {*stated}:
            yield f"a half's probability is over {' and '.join(drawn)}, and its own over {' and '.join(stated)}"
        if half.setting.options != claim.setting.options:
            yield "a half is `under` another setting"
    for goal in goals:
        if goal.conclusion not in [each.conclusion for each in core]:
            yield f"the core does not conclude {text(goal.show)}, with the same definitions"
    likely = [goal.conclusion for event in events for goal in event]
    for half in halves:
        known = [*claim.comparisons, *likely, *_choices(half, goals)] if half is core[0] else claim.comparisons
        for written, expanded in zip(half.given, half.comparisons, strict=False):
            if expanded not in known:
                yield f"a half assumes {text(written.comparison)}, which the claim and its events do not give"
    spent = _total([half.expand(half.budget) for half in halves if half.budget])
    if spent != (allowed := claim.expand(claim.budget or ZERO)) and not _within(spent, allowed, claim):
        failures, claimed = text(_total([half.budget for half in halves if half.budget])), text(claim.budget or ZERO)
        yield f"they may fail with probability {failures}, which is not shown to be at most {claimed}"


def _choices(core: Goal, goals: Sequence[Goal]) -> list[Comparison]:
    """The equalities by which the core picks, before the draw, a number that the claim does not speak of."""
    spoken = {name for goal in goals for name in goal.symbols}
    early = {*core.free, *(name for name, symbol in core.measured.items() if symbol.before_draw)}
    return [
        equality
        for equality, (name, value) in core.solved.items()
        if (name in core.free or core.parameters[name].auxiliary) and name not in spoken and {*names(value)} <= early
    ]


def _total(parts: Sequence[Expression]) -> Expression:
    return reduce(lambda first, second: Call("+", (first, second)), parts or [ZERO])


def _within(spent: Expression, allowed: Expression, goal: Goal) -> bool:
    """For all legal values of the parameters and sizes that the two name."""
    used = names(spent, allowed)
    facts = [fact for name in used if name in goal.parameters for fact in goal.parameters[name].bounds(name)]
    facts += [f"{name} >= 1" for name in used if name in goal.measured and goal.measured[name].is_count]
    given = [part for fact in facts for part in parse(fact)]
    return attempt(given, [Comparison("<=", spent, allowed)]).verdict == "proved"


def join_halves(result: Result, halves: Sequence[Result]) -> None:
    """A bad instance of the core is one draw, which refutes no probability: it leaves the claim inconclusive."""
    core, *events = halves
    if failed := next((half for half in halves if half.verdict not in PASSING), None):
        result.verdict = "vacuous" if failed.verdict == "vacuous" else "inconclusive"
        result.summary = f"Its half {failed.id} is {failed.verdict}: {failed.summary}"
        return
    for name in _OF_THE_CORE:
        setattr(result, name, getattr(core, name))
    measured = {row.text: row for row in core.hypotheses if row.text}
    result.hypotheses = [measured.get(row.text, row) for row in result.hypotheses]
    result.conclusions = core.conclusions
    result.mutants = [replace(mutant, change=f"of the core: {mutant.change}") for mutant in core.mutants]
    result.verdict = "holds"
    result.summary = (
        f"Checked in two halves: the conclusion on {core.instances:,} instances inside the events ({core.id}), and the "
        f"probability of those events ({', '.join(event.id for event in events)}). This is evidence, not proof."
    )
    result.remarks = [
        *core.remarks,
        "The core's instances are no random draws, so the probability is never sampled directly.",
    ]
