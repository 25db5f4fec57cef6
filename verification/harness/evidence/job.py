"""One claim under one seed and effort, and the search that this buys."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lemmacheck.bounds.claim import Claim
from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.expectation import expectations
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.reading import Reading
from lemmacheck.verification.harness.claims.scope import MissingParameter
from lemmacheck.verification.harness.evidence.chance import estimates, means, outcomes, sampling
from lemmacheck.verification.harness.prover.calls import SECONDS
from lemmacheck.verification.harness.result import Witness
from lemmacheck.verification.harness.search.driver import Search
from lemmacheck.verification.harness.search.finding import Violation
from lemmacheck.verification.harness.search.growth import grow
from lemmacheck.verification.harness.search.mutation import Mutation, mutations
from lemmacheck.verification.harness.search.restarts import restart
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.harness.witnesses import files
from lemmacheck.verification.harness.witnesses.judge import Ruling, Sampling, judge
from lemmacheck.verification.harness.witnesses.schema import require_instance


class Effort(NamedTuple):
    share: float  # of the budget, for one search
    searches: int


# In evaluations of a tiny instance, never in seconds, so that a busy machine gives the same verdicts.
BUDGET = 320_000
EFFORTS = {"quick": Effort(0.08, 1), "default": Effort(1.0, 1), "deep": Effort(1.5, 12)}
ERRATUM_ATTEMPTS = 20
STEP_SHARE = 0.08  # of the budget, for a proof step: the result that it belongs to is searched in full
_GROWTH_SHARE = 2  # times the budget, for larger instances
_GROW_EVERY = 4  # of several searches
_DROPPED_SHARE = 0.5  # of the budget, at most, for the claim without one hypothesis
_STEP_MUTANTS = 3  # a proof step gets the first so many, and as many again from the rest


@dataclass(frozen=True)
class Job:
    reading: Reading
    seed: int
    effort: str
    witnesses: Sequence[Path] = ()
    prover_seconds: float = SECONDS
    share: float = 1.0  # of the budget, where the search is not the main evidence
    is_proved: bool = False  # for every size, so that small instances are enough of a second opinion
    has_mutants: bool = True

    @property
    def claim(self) -> Claim:
        return self.reading.claim

    @property
    def goals(self) -> Sequence[Goal]:
        return self.reading.goals

    @property
    def budget(self) -> float:
        return BUDGET * self.share * EFFORTS[self.effort].share * (STEP_SHARE if self.claim.part_of else 1)

    def mutations(self, goals: Sequence[Goal]) -> list[Mutation]:
        """A proof step gets a few that keep its hypotheses, except at deep effort."""
        every = mutations(goals) if self.has_mutants else []
        if self.effort == "deep" or not self.claim.part_of:
            return every
        kept = [entry for entry in every if not entry.dropped]
        return kept[:_STEP_MUTANTS] + kept[_STEP_MUTANTS :: len(kept) // _STEP_MUTANTS + 1]

    def run(self, search: Search, spaces: Sequence[Space], share: float = 1.0) -> None:
        """On these spaces alone."""
        for _ in range(self._attempts):
            search.run(spaces, share * self.budget)
            if search.refuted:
                return

    def explore(
        self, goals: Sequence[Goal], mutants: Sequence[Mutation], kind: type[Trial] = Trial, share: float = 1.0
    ) -> Search:
        """Small instances, then larger ones, and then the claim without each hypothesis that seemed idle.

        A quick search leaves the last out, since setting it up takes longer than such a budget lasts.
        """
        search, budget = self.search(goals, mutants, kind), share * self.budget
        for attempt in range(self._attempts):
            search.run(shapes(goals), budget)
            if attempt % _GROW_EVERY == 0 and not self.is_proved:
                grow(search, _GROWTH_SHARE * budget)
                restart(search, budget)
            if search.refuted:
                return search
        dropping = (entry for entry in mutants if entry.dropped)
        unrefuted = [entry for entry in dropping if not any(search.findings[goal].violation for goal in entry.goals)]
        for mutation in unrefuted if self.effort != "quick" else ():
            each = min(_DROPPED_SHARE, 1 / len(unrefuted)) * EFFORTS[self.effort].searches
            self._search_alone(mutation, search, each * budget)
        return search

    def _search_alone(self, mutation: Mutation, beside: Search, budget: float) -> None:
        """Beside the claim, a mutant was tried only at the sizes and bounds that the claim's own hypotheses suggest."""
        goals = [replace(goal, change="") for goal in mutation.goals]
        search = Search(goals, [], [self.seed, zlib.crc32(mutation.change.encode())], beside.kind)
        search.run(shapes(goals), budget / 2)
        grow(search, budget / 2)
        for mutant, finding in zip(mutation.goals, search.own_findings, strict=True):
            beside.findings[mutant].violation = finding.violation

    @property
    def _attempts(self) -> int:
        """A declared erratum is searched again if need be: failing to refute it would fail the run."""
        return ERRATUM_ATTEMPTS if self.claim.erratum else EFFORTS[self.effort].searches

    def search(self, goals: Sequence[Goal], mutants: Sequence[Mutation], kind: type[Trial] = Trial) -> Search:
        """The stream of random numbers depends on the statement, and not on its id or on what ran before."""
        stream = zlib.crc32(repr([goal.show for goal in goals]).encode())
        search = Search(goals, [entry.goals for entry in mutants], [self.seed, stream], kind)
        for stored in self._stored():
            for finding in search.own_findings:
                ruling = _retry(finding.goal, stored)
                if ruling and ruling.outcome == "violated":
                    finding.violation = Violation(files.exactly(stored["instance"]), ruling, "stored")
        return search

    def _stored(self) -> list[Witness]:
        """The witness files that are about this claim."""
        own = []
        for path in self.witnesses:
            stored = files.load(path)
            if stored["claim"] == self.claim.id and files.fits(stored, self.goals[0]):
                with files.reading_of(path):
                    require_instance(stored, self.reading.domain)
                own.append(stored)
        return own


def replay(goal: Goal, stored: Witness) -> Ruling:
    values, draws = files.exactly(stored["instance"]), stored.get("sampling")
    averaged = bool(expectations(goal.conclusion, *goal.comparisons))
    if goal.budget is None and not averaged:
        return judge(goal, values)
    if not draws:
        return Ruling("outside", "it has no draws")
    with np.errstate(all="ignore"):
        return _test_of(draws, averaged)(goal, files.in_floats(values), draws)


def _test_of(draws: Sampling, averaged: bool) -> Callable[[Goal, Values, Sampling], Ruling]:
    if averaged:
        return means.replayed
    if draws.get("method") == means.EXACT:
        return outcomes.exact_test
    return estimates.replayed if "levels" in draws or "shift" in draws else sampling.test


def _retry(goal: Goal, stored: Witness) -> Ruling | None:
    """A witness of an earlier wording of the claim may lack a parameter that today's needs."""
    try:
        return replay(goal, stored)
    except MissingParameter:
        return None
