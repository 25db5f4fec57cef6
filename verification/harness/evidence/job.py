"""One claim under one seed and effort, and the search that this buys."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lemmacheck.bounds import Claim
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import MissingParameter
from lemmacheck.verification.harness.evidence import sampling
from lemmacheck.verification.harness.result import Witness
from lemmacheck.verification.harness.search.driver import Search
from lemmacheck.verification.harness.search.mutation import Mutation, mutations
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.harness.witnesses import files as witness
from lemmacheck.verification.harness.witnesses.judge import Ruling, judge

# In evaluations of a tiny instance, never in seconds, so that a busy machine gives the same verdicts.
BUDGET = 320_000
EFFORTS = {"quick": (0.08, 1), "default": (1.0, 1), "deep": (1.5, 12)}  # the share of it, and how many searches
ERRATUM_ATTEMPTS = 20
STEP_SHARE = 0.08  # of the budget, for a proof step: the result that it belongs to is searched in full


@dataclass(frozen=True)
class Job:
    claim: Claim
    seed: int
    effort: str
    witnesses: Sequence[Path] = ()
    share: float = 1.0  # of the budget, where the search is not the main evidence

    @property
    def budget(self) -> float:
        return BUDGET * self.share * EFFORTS[self.effort][0] * (STEP_SHARE if self.claim.part_of else 1)

    def mutations(self, goals: Sequence[Goal]) -> list[Mutation]:
        """A proof step gets a few that keep its hypotheses, except at deep effort."""
        every = mutations(goals)
        if self.effort == "deep" or not self.claim.part_of:
            return every
        kept = [entry for entry in every if not entry.dropped]
        return kept[:3] + kept[3 :: len(kept) // 3 + 1]

    def run(self, search: Search, spaces: Sequence[Space], share: float = 1.0) -> None:
        """A declared erratum is searched again if need be: failing to refute it would fail the run."""
        for _ in range(ERRATUM_ATTEMPTS if self.claim.erratum else EFFORTS[self.effort][1]):
            search.run(spaces, share * self.budget)
            if any(search.findings[goal].violation for goal in search.goals):
                return

    def search(self, goals: Sequence[Goal], mutants: Sequence[Mutation], kind: type[Trial] = Trial) -> Search:
        """The stream of random numbers depends on the statement, and not on its id or on what ran before."""
        stream = zlib.crc32(repr([goal.show for goal in goals]).encode())
        search = Search(goals, [entry.goals for entry in mutants], [self.seed, stream], kind)
        for stored in (entry for entry in map(witness.load, self.witnesses) if entry["claim"] == self.claim.id):
            for finding in (search.findings[goal] for goal in goals):
                ruling = retry(finding.goal, stored)
                if ruling and ruling.outcome == "violated":
                    finding.violation = (witness.instance_of(stored), ruling)
        return search


def replay(goal: Goal, stored: Witness) -> Ruling:
    instance, draws = witness.instance_of(stored), stored.get("sampling")
    if goal.budget is None:
        return judge(goal, instance)
    if not draws:
        return Ruling("outside", "it has no draws")
    try:
        return sampling.test(goal, witness.in_floats(instance), draws["seed"], draws["draws"])
    except KeyError as name:
        raise MissingParameter(f"The instance has no parameter {name}.") from None


def retry(goal: Goal, stored: Witness) -> Ruling | None:
    """A witness of an earlier wording of the claim may lack a parameter that today's needs."""
    try:
        return replay(goal, stored) if witness.fits(stored, goal) else None
    except MissingParameter:
        return None
