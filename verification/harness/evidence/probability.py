"""Claims that hold with a probability: by their exact law, or on real draws."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lemmacheck.bounds import Binomial, one_input
from lemmacheck.bounds.formula import Call, Comparison
from lemmacheck.verification.harness.claims.binomial import BINOMIAL
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.rewriting import ZERO
from lemmacheck.verification.harness.claims.scope import Instance
from lemmacheck.verification.harness.evidence import laws, plots, sampling
from lemmacheck.verification.harness.evidence.certain import confirm_tightest, illustrate
from lemmacheck.verification.harness.evidence.describe import measure_hypotheses
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.sampling import SampledTrial
from lemmacheck.verification.harness.evidence.verdict import conclude, tabulate_mutants
from lemmacheck.verification.harness.result import Plot, Result, Table
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.mutation import Mutation
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.models.shallow import spaces
from lemmacheck.verification.models.shallow.gaussian import BEFORE_THE_DRAW

_WIDEST = 1e24  # beyond it a float no longer resolves a binomial's standard deviation well


def check_probability(job: Job, result: Result, goals: Sequence[Goal]) -> None:
    domain, law = goals[0].domain, job.claim.law
    gaussian = domain.spaces(goals[0].setting)[0].draws > 1
    if not gaussian and not (law and domain.open):
        raise ValueError(
            f"{job.claim.id} holds with a probability, but nothing is random over {domain.name}. "
            "Use over='initialisations', or declare its `law` over scalars, or its `halves`."
        )
    if law is None:
        _on_draws(job, result, goals)
    else:
        _by_law(job, result, goals, law, gaussian)
    for conclusion in result.conclusions:
        conclusion.verdict, conclusion.tightness = result.verdict, result.tightness


def _jointly(goals: Sequence[Goal]) -> Goal:
    """Several conclusions share one allowance of failure."""
    if len(goals) == 1:
        return goals[0]
    if any(goal.show.op not in ("<=", ">=") for goal in goals):
        raise ValueError("A probability claim with several conclusions must write each with <= or >=.")
    worst = Call("max", tuple(Call("-", goal.show.sides) for goal in goals))
    return replace(goals[0], name="", show=Comparison("<=", worst, ZERO))


def _sampled(job: Job, goal: Goal, mutants: Sequence[Mutation]) -> tuple[Finding, dict[Goal, Finding]]:
    search = job.search([goal], mutants, SampledTrial)
    job.run(search, shapes([goal], job.effort), 0.75)
    return search.findings[goal], search.findings


def _retest(job: Job, result: Result, finding: Finding) -> None:
    """The most suspect parameters get fresh draws, which also says how small an excess could have been seen."""
    if finding.violation or finding.tightest is None:
        return
    goal, draws = finding.goal, sampling.FRESH_DRAWS[job.effort == "deep"]
    ruling = sampling.test(goal, finding.tightest, job.seed, draws)
    if ruling.outcome != "satisfied" or ruling.sampling is None:
        finding.settle(finding.tightest, ruling, "violation")
        return
    budget = float(ruling.values["allowed failure probability"])
    result.remarks.append(
        f"On the most suspect parameters {ruling.reason}. That test detects a failure probability of "
        f"{sampling.detectable(budget, draws):.2g} nine times in ten; smaller excesses, and any at delta < 0.01, "
        "escape sampling."
    )
    finding.tightness = sampling.failure_ratio(ruling)


def _frequencies(goal: Goal, instance: Instance, seed: int) -> list[Plot]:
    if "log_inv_delta" not in instance:
        return []
    deltas, seen, allowed = np.array([0.01, 0.03, 0.1, 0.3, 0.6, 0.9]), [], []
    for delta in deltas:
        trials = sampling.fresh_trials(goal, {**instance, "log_inv_delta": np.array([-np.log(delta)])}, 100, seed)
        inside = any((trial.excess(goal) == 0).any() for trial in trials)
        seen.append(np.concatenate([trial.outcome(goal)[1] for trial in trials]).mean() if inside else np.nan)
        allowed.append(sampling.allowed(goal, trials[0].scope)[0])
    lines = [plots.series("share of 100 draws that fail", deltas, seen, True), plots.series("allowed", deltas, allowed)]
    return [Plot("Failures on the featured parameters", "delta", "probability", lines, log_x=True)]


def _on_draws(job: Job, result: Result, goals: Sequence[Goal]) -> None:
    goal = _jointly(goals)
    mutants = [replace(entry, goals=entry.goals[:1]) for entry in job.mutations([goal])]
    finding, findings = _sampled(job, goal, mutants)
    _retest(job, result, finding)
    conclude(result, [finding])
    if result.verdict == "holds":
        result.tightness = finding.tightness
        result.summary = (
            f"No excess of failures on {result.instances:,} pairs of parameters and an i.i.d. Gaussian W1 that met "
            "every "
            f"hypothesis, at widths up to {result.max_width:g}. The search reuses its draws. This is evidence, not "
            "proof."
        )
        tabulate_mutants(result, mutants, findings)
    if instance := (finding.violation[0] if finding.violation else finding.tightest):
        instance = {name: values.astype(float) for name, values in instance.items()}
        (trial,) = sampling.fresh_trials(goal, instance, 1, job.seed)
        measure_hypotheses(result, goal, trial.scope, "one draw at the most suspect parameters")
        result.plots += _frequencies(goal, instance, job.seed)


def _by_law(job: Job, result: Result, goals: Sequence[Goal], law: Binomial, gaussian: bool) -> None:
    goal = goals[0]
    exact = laws.exact(goal, law) if len(goals) == 1 else None
    if exact is None:
        raise ValueError(f"With a law, the conclusion must be one bound such as '{law.symbol} <= ...'. Rewrite it.")
    if gaussian and (
        random := [name for name in exact.symbols if name not in (*BEFORE_THE_DRAW, *BINOMIAL, *goal.free)]
    ):
        raise ValueError(
            f"The law of {law.symbol} says nothing about {', '.join(random)}, which the claim also uses. "
            "Remove `law` to check it by sampling."
        )
    # A law is declared under these hypotheses, so only real draws can tell whether they are needed.
    every, assumed = job.mutations(goals), (*goal.domain.standing, one_input)
    lawless = [entry for entry in every if any(part.hypothesis in assumed for part in entry.dropped)]
    lawful = ((entry, laws.exact(entry.goals[0], law)) for entry in every if entry not in lawless)
    mutants = [replace(entry, goals=[changed]) for entry, changed in lawful if changed]
    space = [spaces.space(1, 1, 1, 1, goal.setting, _WIDEST)] if gaussian else goal.domain.spaces(goal.setting)
    if gaussian:
        distance = laws.require_agreement(goal, law, job.seed)
        result.remarks.append(
            f"The declared law is within {distance:.3f} of the distribution of {laws.DRAWS:,} real draws."
        )
    search = job.search([exact], mutants)
    job.run(search, space, 1 / 5)
    finding = search.findings[exact]
    best = confirm_tightest(result, [finding])
    findings = [finding]
    if gaussian and not finding.violation and (lawless or not job.claim.part_of):
        drawn, sampled = _sampled(replace(job, share=0.15), goal, lawless)
        mutants, search.findings = mutants + lawless, search.findings | sampled
        _retest(job, result, drawn)
        findings += [drawn] if drawn.met or drawn.violation else []
    finding.met = +Counter({"": finding.met.total()})  # no network was built
    conclude(result, findings)
    if finding.violation or result.verdict == "holds":
        illustrate(result, [finding], None, best)
    if result.verdict != "holds" or finding.tightest is None:
        return
    tabulate_mutants(result, mutants, search.findings)
    ratios = {"failure probability / allowed": finding.tightness}
    if not job.claim.part_of and (level := laws.quantile(goal, law)):
        search = job.search([level], [])
        job.run(search, space, 1 / 5)
        ratios["quantile / bound"] = search.findings[level].tightness
    rows: list[list[str | float | None]] = [[name, ratio] for name, ratio in ratios.items() if ratio > -np.inf]
    result.tables.append(Table("Tightness under the exact law", ["ratio", "largest found"], rows))
    result.tightness = max(max(ratios.values()), 0)
    result.plots = plots.against_delta(exact, finding.tightest) + result.plots
    result.summary = (
        f"The exact failure probability is within the stated one on {finding.met.total():,} choices of the parameters"
        + (
            f", and {findings[-1].met.total():,} trials on a real Gaussian W1 show no excess"
            if len(findings) > 1
            else ""
        )
        + ". This is evidence, not proof."
    )
