"""A claim that holds with a probability, on real draws: each way of testing it in turn, the cheapest first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lemmacheck.bounds.formula import names
from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.claims.confidence import LOG_INV_DELTA
from lemmacheck.verification.harness.claims.domain import Examples, TableCell
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import MOST_ENTRIES
from lemmacheck.verification.harness.evidence import plots
from lemmacheck.verification.harness.evidence.chance import groups, outcomes, sampling, tails
from lemmacheck.verification.harness.evidence.chance.likeliest import LikeliestTrial
from lemmacheck.verification.harness.evidence.chance.sampling import SampledTrial
from lemmacheck.verification.harness.evidence.chance.splitting import Pilot
from lemmacheck.verification.harness.evidence.chance.thresholds import thresholds_of
from lemmacheck.verification.harness.evidence.describe import measure_hypotheses
from lemmacheck.verification.harness.evidence.full_size import require_instances
from lemmacheck.verification.harness.evidence.job import BUDGET, EFFORTS, Job
from lemmacheck.verification.harness.evidence.verdict import conclude, kinds_and_width, tabulate_mutants
from lemmacheck.verification.harness.result import Plot, Result, Table
from lemmacheck.verification.harness.search.chance import given, redrawn
from lemmacheck.verification.harness.search.coverage import DELTA, Span
from lemmacheck.verification.harness.search.driver import Search
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.growth import grow
from lemmacheck.verification.harness.search.mutation import Mutation
from lemmacheck.verification.harness.search.shapes import distinct, shapes, tall_shapes
from lemmacheck.verification.harness.search.trial import Trial

# Shares of the search's budget.
_GLANCE_SHARE, _SAMPLED_SHARE = 0.05, 0.55
_SUMMED_SHARE, _LIKELIEST_SHARE, _TAILS_SHARE, _GROUPS_SHARE = 0.5, 0.5, 1.0, 0.25
_SPACES = 4  # of the shapes where the search starts, on which tails are tested
_SPACES_OF_A_GROUP = 2  # with the width gone, the others differ little
_PLOTTED_DELTAS, _PLOTTED_DRAWS = np.array([0.01, 0.03, 0.1, 0.3, 0.6, 0.9]), 100
_ANY = Span(1, MOST_ENTRIES)  # what a size ranges over before a search has run
_ONE_GROUP = "by one group"
_GROUPS_EXPLAINED = f"That is for one group of neurons, in a network of {groups.GROUPS} independent ones."


def sampled_search(job: Job, goal: Goal, mutants: Sequence[Mutation]) -> Search:
    return job.explore([goal], mutants, SampledTrial, _SAMPLED_SHARE)


def _refuted_at_a_glance(job: Job, goal: Goal) -> Search | None:
    """Many false tails fail on the smallest shapes, and need not wait for the plain search to grow.

    A search with less than the full budget is soon over anyway.
    """
    for kind in (SampledTrial, LikeliestTrial) if job.budget >= BUDGET else ():
        search = job.search([goal], [], kind)
        search.run([kind.priced(goal, space) for space in shapes([goal])], _GLANCE_SHARE * BUDGET)
        if search.refuted:
            return search
    return None


def _by_exact_sums(job: Job, beside: Search) -> None:
    """On the shapes with few possible draws. It keeps only a violation."""
    (finding,) = beside.own_findings
    if not finding.violation and (spaces := outcomes.spaces_to_sum(finding.goal, beside.sizes_read)):
        job.run(search := job.search([finding.goal], [], outcomes.SummedTrial), spaces, _SUMMED_SHARE)
        finding.violation = search.own_findings[0].violation


def _at_the_likeliest_failure(job: Job, beside: Search) -> None:
    """The search chooses the draw too. It keeps only a violation, or a doubt."""
    (finding,) = beside.own_findings
    if not finding.violation:
        spaces = [LikeliestTrial.priced(finding.goal, space) for space in shapes([finding.goal])]
        job.run(search := job.search([finding.goal], [], LikeliestTrial), spaces, _LIKELIEST_SHARE)
        grow(search, _LIKELIEST_SHARE * job.budget)
        finding.adopt(search.own_findings[0])


def _at_each_delta(goal: Goal, values: Values) -> list[Values]:
    """The same parameters at some moderate deltas. None if the claim has no delta, or so many draws cost too much."""
    cost = sampling.cost_of_a_draw(goal, values) * _PLOTTED_DRAWS * len(_PLOTTED_DELTAS)
    if LOG_INV_DELTA not in values or cost > sampling.AFFORDABLE[False]:
        return []
    return [{**values, LOG_INV_DELTA: np.array([-np.log(delta)])} for delta in _PLOTTED_DELTAS]


def _at_the_tightest_delta(goal: Goal, values: Values, seed: int) -> Values:
    """The search's choice of delta owes much to the luck of its few draws."""
    few = sampling.plan(goal, values, seed, _PLOTTED_DRAWS)
    options = _at_each_delta(goal, values)
    return max([values, *options], key=lambda each: sampling.test(goal, each, few).quantile) if options else values


def retest(job: Job, result: Result, finding: Finding) -> Values | None:
    """The most suspect parameters get fresh draws. Gives them if those could resolve the allowed probability."""
    sampling.excuse_chance(finding)
    if finding.violation or finding.tightest is None:
        return None
    finding.tightest = _at_the_tightest_delta(finding.goal, finding.tightest, job.seed)
    ruling = sampling.drawn_on(finding.goal, finding.tightest, job.seed)
    if ruling.outcome != "satisfied" or ruling.sampling is None:
        finding.settle(finding.tightest, ruling, finding.tightest_kind)
        return None
    budget, draws = float(ruling.values[sampling.ALLOWED]), ruling.sampling["draws"]
    result.remarks.append(
        f"On the most suspect parameters {ruling.reason}. That test detects a failure probability of "
        f"{sampling.detectable(budget, draws):.2g} nine times in ten."
    )
    finding.tightness = min(ruling.quantile, 1)  # it is above 1 only by an excess too small to tell from none
    return finding.tightest if budget * draws >= 1 else None


def _in_the_tails(job: Job, search: Search, share: float, most_spaces: int = _SPACES) -> list[Pilot]:
    (finding,) = search.own_findings
    if finding.violation:
        return []
    goal = finding.goal
    along = search.sizes_read or set(goal.domain.sizes)  # which is not known before a search has run
    small = sorted(distinct(shapes([goal]), along), key=lambda space: space.cost / space.draws)
    spaces = [small[place] for place in np.unique(np.linspace(0, len(small) - 1, most_spaces).round().astype(int))]
    tall = tall_shapes(goal, small[0].sizes, {name: int(finding.coverage.get(name, _ANY).most) for name in along})
    if thresholds_of(goal):  # which may have kept the search from sizes that a larger shape admits
        tall = distinct([*tall, *tall_shapes(goal, small[0].sizes, dict.fromkeys(along, MOST_ENTRIES))], along)
    rng = np.random.default_rng([job.seed, 1])
    return tails.examine(finding, spaces, tall, share * job.budget * np.sqrt(EFFORTS[job.effort].searches), rng)


def _without_bounds_on_delta(job: Job, beside: Search, mutants: Sequence[Mutation]) -> None:
    """Such a hypothesis may be needed only in the far tails, which the search's few draws do not reach."""
    for mutation in mutants:
        finding = beside.findings[mutation.goals[0]]
        if not finding.violation and any(DELTA in names(part.comparison) for part in mutation.dropped):
            alone = job.search([replace(finding.goal, change="")], [])
            _in_the_tails(job, alone, _GROUPS_SHARE, _SPACES_OF_A_GROUP)
            finding.violation = alone.own_findings[0].violation


def _by_groups(job: Job, goal: Goal) -> tuple[list[Finding], list[Pilot]]:
    """At widths that cannot be drawn, if the claim is about each neuron alone."""
    if (one := groups.of_one_group(goal)) is None:
        return [], []
    search = job.search([one], [])
    (finding,) = search.own_findings
    pilots = _in_the_tails(job, search, _GROUPS_SHARE, _SPACES_OF_A_GROUP)
    finding.met[_ONE_GROUP], finding.evaluations, finding.tested = len(pilots), len(pilots), True
    return [finding] if pilots or finding.violation else [], pilots


def _report_tails(result: Result, pilots: Sequence[Pilot], by_groups: Sequence[Pilot], plain: Values | None) -> None:
    """A pass covers only the parameters at which draws could have shown more failures than are allowed."""
    resolved = [pilot for pilot in (*pilots, *by_groups) if pilot.reached <= pilot.allowed]
    tested = [pilot.values for pilot in resolved] + ([] if plain is None else [plain])
    if not tested:
        result.verdict = "inconclusive"
        result.summary = (
            "Not settled: neither draws nor splitting reached a probability as small as the claim allows. "
            "Declare its `law`, or let delta be larger."
        )
    elif deltas := [float(np.exp(-each[LOG_INV_DELTA].item())) for each in tested if LOG_INV_DELTA in each]:
        result.coverage[DELTA] = [min(deltas), max(deltas + result.coverage.get(DELTA, []))]
    if not resolved:
        return
    least, worst = min(pilot.allowed for pilot in resolved), max(resolved, key=lambda pilot: pilot.ratio)
    result.remarks.append(
        f"Splitting measured the tail at {len(resolved)} choices of the parameters, down to an allowed probability of "
        f"{least:.2g}. Nothing smaller was tested. "
        + (f"At worst it saw {worst.estimate:.2g} where {worst.allowed:.2g} is allowed." if worst.ratio else "")
    )
    if counts := [pilot.values[groups.GROUPS].item() for pilot in by_groups if pilot.reached <= pilot.allowed]:
        result.remarks.append(
            f"The neurons fail in independent groups, so the tail of one group tested up to {max(counts):.2g} of them."
        )


def _test_examples(job: Job, result: Result, finding: Finding, on: Examples) -> None:
    """Each gives the parameters that are fixed before the draw."""
    goal, rows = finding.goal, list[list[TableCell]]()
    for example in require_instances(on(job.seed, job.effort), "on="):
        if finding.violation or not example.suits(goal):
            continue
        trial = Trial(example.scope(goal, job.seed))
        trial.outcome(goal)
        sampling.allowed(goal, trial.scope)
        ruling = sampling.drawn_on(goal, values := trial.values(0), job.seed)
        if ruling.outcome != "satisfied":
            finding.settle(values, ruling, example.kind)
        rows.append([example.label, ruling.reason or ruling.outcome])
    result.tables += [Table("Full-size instances, each on fresh draws", ["instance", "outcome"], rows)] if rows else []


def _frequencies(goal: Goal, values: Values, seed: int) -> list[Plot]:
    if not (options := _at_each_delta(goal, values)):
        return []
    seen, allowed = [], []
    for at_delta in options:
        trials = list(sampling.fresh_trials(goal, at_delta, sampling.plan(goal, values, seed, _PLOTTED_DRAWS)))
        inside = any((trial.excess(goal) == 0).any() for trial in trials)
        seen.append(np.concatenate([trial.outcome(goal).violated for trial in trials]).mean() if inside else np.nan)
        allowed.append(sampling.allowed(goal, trials[0].scope)[0])
    lines = [
        plots.series(f"share of {_PLOTTED_DRAWS} draws that fail", _PLOTTED_DELTAS, seen, points=True),
        plots.series("allowed", _PLOTTED_DELTAS, allowed),
    ]
    return [Plot("Failures on the most suspect parameters", "delta", "probability", lines, log_x=True)]


def check_on_draws(job: Job, result: Result, goal: Goal, on: Examples | None) -> None:
    mutants = [replace(entry, goals=entry.goals[:1]) for entry in job.mutations([goal])]
    search = _refuted_at_a_glance(job, goal) or sampled_search(job, goal, mutants)
    finding = search.findings[goal]
    _by_exact_sums(job, search)
    _at_the_likeliest_failure(job, search)
    plain = retest(job, result, finding)
    if on:
        _test_examples(job, result, finding, on)
    pilots = _in_the_tails(job, search, _TAILS_SHARE)
    wide, wide_pilots = ([], []) if finding.violation else _by_groups(job, goal)
    if wide:  # which has tested the widths that a trend could only guess at
        finding.trends = [trend for trend in finding.trends if trend.names != (goal.domain.width,)]
    reached = finding.met or finding.violation or finding.doubt or not wide
    conclude(result, [finding, *wide] if reached else wide)
    if any(each.violation for each in wide):
        result.summary += f" {_GROUPS_EXPLAINED}"
        return
    if result.verdict == "holds":
        result.tightness = finding.tightness if finding.tightness > 0 else None
        result.summary = (
            f"No excess of failures on {result.instances:,} pairs of parameters and a random draw that met every "
            f"hypothesis{kinds_and_width(result)}. The search reuses its draws. This is evidence, not proof."
        )
        _without_bounds_on_delta(job, search, mutants)
        tabulate_mutants(result, mutants, search.findings)
        _report_tails(result, pilots, wide_pilots, plain)
    if (values := finding.violation.values if finding.violation else finding.tightest) is not None:
        scope = redrawn(*given(goal, values), 1, [job.seed, 0])
        measure_hypotheses(result, goal, scope, "one draw at the most suspect parameters")
        result.plots += _frequencies(goal, values, job.seed)
