"""Claims that hold with a probability: by their exact law, or on real draws."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from lemmacheck.bounds.claim import Binomial
from lemmacheck.bounds.formula import Call, Comparison
from lemmacheck.bounds.logic import asserted, truth_value
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.claims.domain import Examples, Laws, TableCell
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.rewriting import ONE, ZERO
from lemmacheck.verification.harness.claims.scope import MissingParameter
from lemmacheck.verification.harness.evidence import plots
from lemmacheck.verification.harness.evidence.certain import confirm_tightest, illustrate
from lemmacheck.verification.harness.evidence.chance import laws
from lemmacheck.verification.harness.evidence.chance.on_draws import check_on_draws, retest, sampled_search
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.verdict import conclude, tabulate_mutants
from lemmacheck.verification.harness.result import Result, Table
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.mutation import Mutation
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.witnesses.judge import judge

_LAW_SHARE, _BESIDE_A_LAW_SHARE = 0.2, 0.2  # of the search's budget
_BY_LAW = "by the exact law"  # the kind of an instance on which nothing is drawn


def check_probability(job: Job, result: Result, on: Examples | None = None) -> None:
    domain, law = job.reading.domain, job.claim.law
    if law and (domain.laws or domain.open):
        _by_law(job, result, law)
    elif law and domain.is_random:
        raise ValueError(f"A law cannot be compared with real draws over {domain.name}. Remove it, to sample instead.")
    elif domain.is_random:
        if not _refuted_by_a_known_law(job, result):
            check_on_draws(job, result, jointly(job.goals), on)
    else:
        raise ValueError(
            f"{job.claim.id} holds with a probability, but nothing is random over {domain.name}. "
            "Pass `random`, use a domain with random parameters, or declare its `law` over scalars, or its `halves`."
        )
    for conclusion in result.conclusions:
        conclusion.verdict, conclusion.tightness = result.verdict, result.tightness


def jointly(goals: Sequence[Goal]) -> Goal:
    """Several conclusions share one allowance of failure."""
    if len(goals) == 1:
        return goals[0]
    if all(goal.show.op in ("<=", ">=") for goal in goals):
        worst = Call("max", tuple(Call("-", goal.show.sides) for goal in goals))
        return replace(goals[0], name="", show=Comparison("<=", worst, ZERO))
    # A goal ends in one plain bound, so this one ends in a false one, which is excused where all conclusions hold.
    every = Call("and", tuple(truth_value(goal.show) for goal in goals))
    (show,) = asserted(Call("or", (every, Call("<=", (ONE, ZERO)))))
    return replace(goals[0], name="", show=show)


def _random_symbols(goal: Goal) -> list[str]:
    return [name for name, symbol in goal.measured.items() if not symbol.before_draw]


def _refuted_by_a_known_law(job: Job, result: Result) -> bool:
    """A count of rare events hardly moves from draw to draw, so its far tail shows only in its law."""
    support = job.reading.domain.laws
    if not (support and support.known):
        return False
    for goal in job.goals:
        law = support.known(goal)
        if law and (exact := laws.exact(goal, law)) and not _random_symbols(exact):
            search = job.search([exact], [])
            job.run(search, [replace(support.space(goal.setting), kind=_BY_LAW)], _LAW_SHARE)
            if search.refuted:
                conclude(result, search.own_findings)
                illustrate(result, search.own_findings, None, None)
                result.summary += f" The left side is the exact probability that {text(goal.show)} fails on one input."
                return True
    return False


def _exact_goal(job: Job, law: Binomial) -> Goal:
    exact = laws.exact(job.goals[0], law) if len(job.goals) == 1 else None
    if exact is None:
        raise ValueError(f"With a law, the conclusion must be one bound such as '{law.symbol} <= ...'. Rewrite it.")
    if (random := _random_symbols(exact)) and exact.domain.is_random:
        raise ValueError(
            f"The law of {law.symbol} says nothing about {', '.join(random)}, which the claim also uses. "
            "Remove `law` to check it by sampling."
        )
    return exact


def _split_mutants(job: Job, law: Binomial, support: Laws | None) -> tuple[list[Mutation], list[Mutation]]:
    """Those that the law decides, and those that drop a hypothesis on which it rests and so need real draws."""
    assumed = (*job.reading.domain.standing, *(support.assumed if support else ()))
    lawful, lawless = [], []
    for mutation in job.mutations(job.goals):
        if any(part.hypothesis in assumed for part in mutation.dropped):
            lawless.append(mutation)
        elif exact := laws.exact(mutation.goals[0], law):
            lawful.append(replace(mutation, goals=[exact]))
    return lawful, lawless


def _try_on(tight: Finding, mutants: Sequence[Finding]) -> None:
    """A failure probability of 0 gives the search no slope, so the instance with the tightest quantile is tried too."""
    for mutant in (mutant for mutant in mutants if not mutant.violation):
        with suppress(MissingParameter):
            if tight.tightest and (ruling := judge(mutant.goal, tight.tightest)).outcome == "violated":
                mutant.settle(tight.tightest, ruling, _BY_LAW)


def _by_law(job: Job, result: Result, law: Binomial) -> None:
    goal, exact, support = job.goals[0], _exact_goal(job, law), job.reading.domain.laws
    mutants, lawless = _split_mutants(job, law, support)
    spaces = shapes([goal])
    if support:
        spaces = [replace(support.space(goal.setting), kind=_BY_LAW)]
        distance = laws.require_agreement(goal, law, support, job.seed)
        result.remarks.append(
            f"The declared law is within {distance:.3f} of the distribution of {laws.DRAWS:,} real draws."
        )
    search = job.search([exact], mutants)
    job.run(search, spaces, _LAW_SHARE)
    finding, found, on_draws = search.findings[exact], search.findings, []
    best = confirm_tightest(result, [finding])
    if support and not finding.violation and (lawless or not job.claim.part_of):
        sampled = sampled_search(replace(job, share=_BESIDE_A_LAW_SHARE), goal, lawless)
        mutants, found = mutants + lawless, found | sampled.findings
        retest(job, result, drawn := sampled.findings[goal])
        on_draws = [drawn] if drawn.met or drawn.violation else []
    conclude(result, [finding, *on_draws])
    if finding.violation or result.verdict == "holds":
        illustrate(result, [finding], None, best)
    if result.verdict != "holds" or finding.tightest is None:
        return
    ratios = {"failure probability / allowed": finding.tightness}
    if not job.claim.part_of and (level := laws.quantile(goal, law)):
        search = job.search([level], [])
        job.run(search, spaces, _LAW_SHARE)
        ratios["quantile / bound"] = search.findings[level].tightness
        _try_on(search.findings[level], [found[each] for mutant in mutants for each in mutant.goals if not each.budget])
    tabulate_mutants(result, mutants, found)
    rows: list[list[TableCell]] = [[name, ratio] for name, ratio in ratios.items() if ratio > -np.inf]
    result.tables.append(Table("Tightness under the exact law", ["ratio", "largest found"], rows))
    result.tightness = max((ratio for ratio in ratios.values() if ratio > 0), default=None)
    result.plots = plots.against_delta(exact, finding.tightest) + result.plots
    draws = sum((entry.met for entry in on_draws), Counter[str]()).total()
    result.summary = (
        f"The exact failure probability is within the stated one on {finding.met.total():,} choices of the parameters"
        + (f", and {draws:,} trials on real draws show no excess" if draws else "")
        + ". This is evidence, not proof."
    )
