"""Claims about expectations: the search moves the parameters that are fixed before the draw."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, takewhile

import numpy as np

from lemmacheck.verification.harness.arrays import Floats, Indices, Mask, Rows, Values
from lemmacheck.verification.harness.claims.domain import Examples, Space
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope, Supply
from lemmacheck.verification.harness.evidence.certain import record_conclusions
from lemmacheck.verification.harness.evidence.chance import means, sampling, suspects
from lemmacheck.verification.harness.evidence.full_size import require_instances
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.verdict import conclude, kinds_and_width, tabulate_mutants
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.harness.search.chance import any_candidates, before_the_draw, draw_all, with_chance
from lemmacheck.verification.harness.search.driver import Search
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.search.shrinking import rounded
from lemmacheck.verification.harness.search.trial import Outcome, Trial
from lemmacheck.verification.harness.search.variables import decoder
from lemmacheck.verification.harness.witnesses.judge import Ruling
from lemmacheck.verification.harness.witnesses.schema import MAX_DRAWS, MAX_SAMPLED

# These affect power alone. Standard errors are negative where the means fail.
_SEARCH_SHARE, _SURVEY_SHARE, _FINAL_SHARE, _STRETCH_SHARE = 0.6, 0.3, 0.4, 0.1  # of the budget
_EXACT_OVERDRAFT = 3  # the search sums exactly if that takes at most so many times its draws
_CONFIDENCE, _VAGUE = 0.975, 0.5  # a ratio counts as its lower confidence bound, and at this radius as half of that
_FIRST_DRAWS, _MUTANT_DRAWS = 512, 2048
_LEANING, _SUSPECT, _UNEXPLAINED = -0.5, -3.5, -6.0  # standard errors: to draw on, to be tested, and too many to pass
_AGREEING = (
    1.05  # the most that the ratio of the means may be by chance; an exactly tight claim is above 1 half the time
)
_FOR_A_SUSPECT = 3_000_000  # the most that one test may cost
_FOR_NO_REFUTATION = 200_000  # and one whose draws could only clear a doubt, since its excess is too small a share
_GIVEN_UP = 50  # over the number of draws: about the share of a mean that its confidence bound gives up
_MOST_NUMBERS = 2**24  # of the draws that one test keeps
_SHORT_DIGITS = (1, 2, 4)


def _worth(errors: float) -> float:
    """What more draws may cost, after means that hold by so many standard errors."""
    return _FOR_A_SUSPECT if errors < _SUSPECT else sampling.AFFORDABLE[errors < _LEANING]


def _on_draws(goal: Goal, values: Values, seed: int) -> Ruling:
    """Draws on while the means may fail. If they plainly do and no bound can show it, nothing is settled."""
    cost, draws = sampling.cost_of_a_draw(goal, values), _FIRST_DRAWS
    numbers = sum(
        entries[0, 0].size for entries in means.fresh(goal, values, sampling.plan(goal, values, seed, 1)).values()
    )
    in_a_witness = min(MAX_DRAWS, MAX_SAMPLED // sampling.entries_of_a_draw(goal, values))
    most = _MUTANT_DRAWS if goal.change else min(in_a_witness, _MOST_NUMBERS // numbers)
    while True:
        ruling, errors = means.sampled_test(goal, values, sampling.plan(goal, values, seed + draws, draws))
        draws *= sampling.GROWTH
        exceeds = errors < _UNEXPLAINED or (errors < _SUSPECT and ruling.quantile > _AGREEING)
        is_hopeless = exceeds and ruling.quantile < 1 + _GIVEN_UP / draws
        affordable = _FOR_NO_REFUTATION if is_hopeless else _worth(errors)
        if ruling.outcome != "satisfied" or errors > sampling.CLEAR or draws > most or draws * cost > affordable:
            break
    if ruling.outcome != "satisfied" or not exceeds:
        return ruling
    shown = {name: f"{values[name].item():.4g}" for name in goal.symbols if name in values and values[name].ndim == 1}
    return Ruling(
        "undecided",
        f"{ruling.reason}. Values too rare to be drawn could make up for that, so it refutes nothing. Capping the "
        "quantity inside E with min(..., c) or max(..., c) would let draws decide it",
        values=shown | {name: str(size) for name, size in goal.domain.sizes_of(values).items()},
    )


def decide(goal: Goal, values: Values, seed: int) -> Ruling:
    return means.exact_test(goal, values, sampling.plan(goal, values, 0, 1)) or _on_draws(goal, values, seed)


class AveragedTrial(Trial):
    """A candidate is a set of fixed parameters. Its expectations are exact sums where those are short, else means."""

    exact = False

    def __init__(self, goals: Sequence[Goal], supply: Supply, owners: Indices, count: int, seed: int) -> None:
        super().__init__(means.Averaging(goals, supply, owners, lambda node: self.draws.mean(node)))
        self.count_of_draws, self.seed = count, seed
        self._screened: dict[Goal, Outcome] = {}
        self._most_ratio = defaultdict[Goal, Floats](partial(np.full, self.scope.size, np.inf))

    @classmethod
    def drawn(cls, goals: Sequence[Goal], owners: Indices, space: Space, genes: Genes, seed: int) -> Trial:
        supply = with_chance(decoder(goals[0], space, genes), np.random.default_rng([seed, 1]))
        return cls(goals, supply, owners, space.draws, seed)

    @cached_property
    def draws(self) -> means.Draws:
        candidates = self.scope.goals, self.scope.owners, self.scope.__getitem__
        exact = means.every_outcome(*candidates, _EXACT_OVERDRAFT * self.count_of_draws)
        draw_all(self.scope)
        return exact or means.sampled(*candidates, self.count_of_draws, self.seed)

    @cached_property
    def _left_out(self) -> Trial:
        return Trial(self.draws.leaving_one_out())

    def _discounted(self, goal: Goal) -> Floats:
        """Otherwise the search would climb to wherever the noise is largest beside the bound."""
        from scipy.special import stdtrit

        def compute() -> Floats:
            errors = self.draws.standard_error(self._left_out.ratios(goal))
            by_chance = errors * stdtrit(self.count_of_draws - 1, _CONFIDENCE)
            return (Trial.ratios(self, goal) - by_chance) / (1 + (by_chance / _VAGUE) ** 2)

        return self.scope.remember(("discounted", goal), compute)

    def ratios(self, goal: Goal, rows: Rows = slice(None)) -> Floats:
        """Those of sampled means are discounted for their noise, and are no more than a second look has found."""
        if self.draws.is_exact:
            return super().ratios(goal, rows)
        return np.minimum(self._discounted(goal), self._most_ratio[goal][:, None, None, None])[rows]

    def release(self) -> None:
        self.draws.scope.release()
        super().release()

    def values(self, row: int) -> Values:
        return before_the_draw(self.scope.goals[0], super().values(row))

    def outcome(self, goal: Goal) -> Outcome:
        """Means of a few draws often fail by chance, so the worst get a second look, and the rest pass for now."""
        passed, violated, broken = plain = super().outcome(goal)
        if self.draws.is_exact or not violated.any():
            return plain
        if goal not in self._screened:
            suspect = self._suspects(goal, np.flatnonzero(violated))
            self._screened[goal] = Outcome((passed | violated) & ~suspect, suspect, broken)
        return self._screened[goal]

    def _suspects(self, goal: Goal, rows: Indices) -> Mask:
        """One that fails even after its discount is looked at however small the batch is."""
        suspect = np.zeros(self.scope.size, bool)
        if goal.change:
            return suspect
        rng = np.random.default_rng([self.seed, *rows])
        affordable = int(self.draws.weights.size / (sampling.GROWTH * means.SECOND_LOOK) + rng.random())
        ratios = self.tightness(goal, rows := rng.permutation(rows))
        rows = rows[np.argsort(-ratios, kind="stable")[: max(affordable, int(ratios.max() > 1))]]
        if len(rows):
            again, errors = means.second_look(goal, before_the_draw(goal, self.scope.parameters, rows), self.seed)
            suspect[rows], self._most_ratio[goal][rows] = errors < _SUSPECT, again.tightness(goal)
        return suspect

    def confirm(self, goal: Goal, row: int) -> tuple[Values, Ruling]:
        values = self.values(row)
        if self.draws.is_exact:
            for digits in _SHORT_DIGITS:
                simpler = rounded(values, digits, goal.setting.fixed)
                if (ruling := decide(goal, simpler, self.seed)).outcome == "violated":
                    return simpler, ruling
        return values, decide(goal, values, self.seed + row)


def _read(goal: Goal, scope: Scope) -> Values:
    """The fixed parameters that the goal and the draws need."""
    Trial(means.Averaging(scope.goals, lambda name, _: scope[name], scope.owners, scope.value)).outcome(goal)
    draw_all(scope)
    return before_the_draw(goal, scope.parameters)


def _candidates(goal: Goal, space: Space, count: int, rng: np.random.Generator) -> Values:
    return any_candidates(goal, space, count, rng, lambda scope: _read(goal, scope))


def _surveyed(goal: Goal, space: Space, budget: float, rng: np.random.Generator) -> Values | None:
    """The search follows the noise of its few draws, so each space also gets a look with many."""
    count = int(budget * space.draws / (space.cost * means.SECOND_LOOK))
    if not count:
        return None
    room, values = suspects.most_suspect(goal, _candidates(goal, space, count, rng), int(rng.integers(2**32)))
    return values if room < sampling.CLEAR else None


def _retest(job: Job, search: Search, finding: Finding, spaces: Sequence[Space], on: Examples | None) -> str:
    """Fresh draws for the tightest parameters, each space's most suspect, the checker's own, and larger ones."""
    goal, rng = finding.goal, np.random.default_rng(job.seed)
    share = _SURVEY_SHARE * job.budget / (len(spaces) * len(job.goals))

    def picked() -> Iterator[Values | None]:
        yield finding.tightest
        yield from (_surveyed(goal, space, share, rng) for space in spaces)
        for example in require_instances(on(job.seed, job.effort), "on=") if on else ():
            if example.suits(goal):
                yield _read(goal, example.scope(goal, job.seed))
        dear = chain(
            suspects.finalists(search, goal, _FINAL_SHARE * job.budget, job.seed),
            suspects.stretched(search, goal, _STRETCH_SHARE * job.budget, job.seed),
        )
        yield from takewhile(lambda _: not finding.doubt, dear)

    rulings = []
    for values in picked():
        if finding.violation:
            break
        if values is not None:
            rulings.append(ruling := decide(goal, values, int(rng.integers(2**32))))
            if ruling.outcome not in ("satisfied", "outside"):
                finding.settle(values, ruling, finding.tightest_kind)
    passed = max(
        (each for each in rulings if each.outcome == "satisfied"), key=lambda each: each.quantile, default=None
    )
    finding.tightness = min(passed.quantile, 1) if passed else -np.inf
    return f"On the tightest parameters, {passed.reason}." if passed else ""


def check_expectation(job: Job, result: Result, on: Examples | None = None) -> None:
    spaces = shapes(job.goals)
    for goal in job.goals:
        means.require_meaning(goal, _candidates(goal, spaces[0], 1, np.random.default_rng(0)))
    mutants = job.mutations(job.goals)
    search = job.explore(job.goals, mutants, AveragedTrial, _SEARCH_SHARE)
    findings = search.own_findings
    remarks = [_retest(job, search, finding, spaces, on) for finding in findings if not search.refuted]
    for finding in findings:
        sampling.excuse_chance(finding)
    conclude(result, findings)
    record_conclusions(result, findings)
    if result.verdict == "holds":
        result.summary = (
            f"No violation on {result.instances:,} choices of the parameters that met every hypothesis"
            f"{kinds_and_width(result)}. This is evidence, not proof."
        )
        result.remarks += [
            *filter(None, remarks),
            "An expectation is an exact sum where the draws are discrete and few, and a sample mean elsewhere. "
            "Means miss a violation within their standard error, and one that rests on very rare draws.",
        ]
        tabulate_mutants(result, mutants, search.findings)
