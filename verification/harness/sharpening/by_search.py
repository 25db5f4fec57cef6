"""Refutes a claim that one instance can refute. All attempts are made by one search, which keeps its best instances."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.claims.coordinates import Coordinates
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import MissingParameter, Scope
from lemmacheck.verification.harness.evidence.chance import laws
from lemmacheck.verification.harness.evidence.job import BUDGET, replay
from lemmacheck.verification.harness.result import Witness
from lemmacheck.verification.harness.search.driver import Aim, Search, SpaceSearch
from lemmacheck.verification.harness.search.edges import search_edges
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.growth import grow
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.harness.search.slsqp import MOST_NUMBERS, Polish
from lemmacheck.verification.harness.search.trial import UNSCORED, Trial, divisors
from lemmacheck.verification.harness.sharpening.constants import MARK
from lemmacheck.verification.harness.sharpening.refuting import Refuter, Strength, in_floats
from lemmacheck.verification.harness.sharpening.variants import Variants, short
from lemmacheck.verification.harness.witnesses.judge import Ruling, judge

_AT_ONCE, _ROUNDS = 12, 3  # values at which one instance is evaluated together, and how often those are refined
_POLISH_BATCHES = 40
_RECORDS_SHARE = 0.5  # of an attempt's budget, for going on from the best instances at the last value


class SearchingRefuter(Refuter):
    fine = 3e-4

    def __init__(self, variants: Variants, seed: int) -> None:
        super().__init__(variants, seed)
        self.reading = variants.reading(variants.unit)
        self.search = Search(self.goals(variants.unit), [], [seed])

    def _certain(self, goals: Sequence[Goal]) -> Sequence[Goal]:
        """With a law, a bound on the exact probability of failure."""
        law = self.reading.claim.law
        return [laws.exact(goal, law) or goal for goal in goals] if law else goals

    def goals(self, value: float) -> Sequence[Goal]:
        return self._certain(super().goals(value))

    def _spaces(self, goals: Sequence[Goal]) -> list[Space]:
        support = self.reading.domain.laws if self.reading.claim.law else None
        return [support.space(goals[0].setting)] if support else shapes(goals)

    def attempt(self, value: float, strength: Strength) -> str:
        search, goals, budget = self.search, self.goals(value), strength.share * BUDGET
        if self._polished_witness_refutes(value, goals):
            return "refuted"
        homes = self._turn_to(goals)
        for home, aims in homes.items():
            home.turn_to(aims)
            if home.batch_cost <= budget:
                search.spend(home, _RECORDS_SHARE * budget / len(homes))
        if not search.refuted:
            search.run(self._spaces(goals), budget)
        if not search.refuted and not self.reading.claim.law:  # which has one space, of any size
            if strength.grows:
                grow(search, 2 * budget)
            search_edges(search, budget)
        for finding in search.own_findings:
            if violation := finding.violation:
                self.note(value, finding.goal, violation.values, violation.ruling)
                return "refuted"
        return "holds" if all(finding.met and not finding.doubt for finding in search.own_findings) else "inconclusive"

    def _turn_to(self, goals: Sequence[Goal]) -> dict[SpaceSearch, list[Aim]]:
        """Gives the search these goals. Its records lose their scores, and are returned by the space that has them."""
        search, homes = self.search, dict[SpaceSearch, list[Aim]]()
        successor = {Aim(old, None): Aim(new, None) for old, new in zip(search.goals, goals, strict=True)}
        for old, new in zip(search.goals, goals, strict=True):
            successor |= {Aim(old, a): Aim(new, b) for a, b in zip(divisors(old), divisors(new), strict=False)}
        records = {successor[aim]: record for aim, record in search.records.items() if aim in successor}
        search.goals, search.findings = goals, {goal: Finding(goal) for goal in goals}
        search.own_findings = list(search.findings.values())
        search.records = {aim: record._replace(score=UNSCORED - 1) for aim, record in records.items()}
        for aim, record in records.items():
            homes.setdefault(record.home, []).append(aim)
        return homes

    def _polished_witness_refutes(self, value: float, goals: Sequence[Goal]) -> bool:
        if not self.witnesses:
            return False
        witness = self.witnesses[min(self.witnesses, key=lambda refuted: abs(refuted - value))]
        for goal in goals:
            with suppress(MissingParameter):  # the witness is one of another conclusion
                start = _with_solutions(goal, witness)
                if 0 < len(Coordinates(goal, start).slots) <= MOST_NUMBERS:
                    (polish := Polish(goal, start, goal.scale, _POLISH_BATCHES)).run()
                    if (
                        polish.best
                        and polish.slack < 0
                        and self.note(value, goal, polish.best, judge(goal, polish.best))
                    ):
                        return True
        return False

    def ruling(self, goal: Goal, witness: Witness) -> Ruling:
        """Floats come first, since ball arithmetic is slow."""
        return replay(goal, witness) if Trial.violating(goal, [in_floats(witness)])[0] else Ruling("satisfied")

    def farthest(self, value: float, limit: float) -> float:
        if value == limit:
            return value
        witness, direction = self.witnesses[value], np.sign(limit - value)
        near, far = min(self.fine * abs(value or self.variants.unit) / _AT_ONCE, abs(limit - value)), abs(limit - value)
        reached = []
        for _ in range(_ROUNDS):
            distances = np.geomspace(near, far, _AT_ONCE)
            values = [short(value + direction * distance) for distance in distances]
            count = int(np.argmin([*self._violated(witness, values), False]))
            reached += values[max(count - 1, 0) : count]
            if count in (0, _AT_ONCE):
                break
            near, far = distances[count - 1], distances[count]
        return next((each for each in reversed(reached) if self.carries(witness, each)), value)

    def _violated(self, witness: Witness, values: Sequence[float]) -> Sequence[bool]:
        """In floats, at each of these values of the constant."""
        instance, violated = in_floats(witness), np.zeros(len(values), bool)
        for goal in self._certain(self.variants.open_goals):
            with suppress(MissingParameter):
                violated |= Trial.violating(goal, [{**instance, MARK: np.array([value])} for value in values])
        return violated.tolist()


def _with_solutions(goal: Goal, witness: Witness) -> Values:
    """The instance as the search would hold it, with the parameters that equalities give."""
    trial = Trial(Scope.of(goal, in_floats(witness)))
    trial.outcome(goal)
    return trial.values(0)
