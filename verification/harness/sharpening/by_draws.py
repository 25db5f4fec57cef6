"""Refutes a claim about a probability or an expectation that has no declared law, on random draws."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.check import check
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import MissingParameter
from lemmacheck.verification.harness.evidence.chance import means, sampling
from lemmacheck.verification.harness.evidence.chance.probability import jointly
from lemmacheck.verification.harness.evidence.job import replay
from lemmacheck.verification.harness.result import Witness
from lemmacheck.verification.harness.sharpening.refuting import Refuter, Strength, in_floats
from lemmacheck.verification.harness.sharpening.variants import towards
from lemmacheck.verification.harness.witnesses.judge import Ruling, Sampling
from lemmacheck.verification.harness.witnesses.schema import MAX_DRAWS

_COST = 100_000  # of the draws at one value, in tiny instances
_BISECTIONS, _FINEST = 14, 1e-3  # and the share of the value below which a step is not taken
CLEAR_BY = 3  # standard errors: a false value is so far inside its bound once in 700 tries


def _is_summed(witness: Witness) -> bool:
    """Whether it rests on an exact sum over every possible draw."""
    return bool(witness["sampling"].get("method") == means.EXACT)


class DrawingRefuter(Refuter):
    """An attempt is a quick check. The instance that it finds is then tested at other values, on many fresh draws."""

    fine = 0.02

    def attempt(self, value: float, strength: Strength) -> str:
        result = check(self.variants.reading(value), seed=self.seed, effort="quick")
        if result.verdict == "refuted":
            self.witnesses[value] = result.witnesses[0]
        return result.verdict

    def goals(self, value: float) -> Sequence[Goal]:
        goals = super().goals(value)
        return goals if goals[0].budget is None else [jointly(goals)]

    def _plan(self, goal: Goal, values: Values, seed: int) -> Sampling:
        draws = np.clip(_COST / sampling.cost_of_a_draw(goal, values), sampling.FIRST_DRAWS, MAX_DRAWS)
        return sampling.plan(goal, values, seed, int(draws))

    def ruling(self, goal: Goal, witness: Witness) -> Ruling:
        """A rare failure was found by splitting, and only its own levels find it again. A sum draws nothing."""
        if "levels" in witness["sampling"] or _is_summed(witness):
            return replay(goal, witness)
        return replay(goal, {**witness, "sampling": self._plan(goal, in_floats(witness), self.seed)})

    def farthest(self, value: float, limit: float) -> float:
        """Steps grow while the witness carries over, and are halved from the first that it does not."""
        witness, step, bounded = self.witnesses[value], self.fine * abs(value or self.variants.unit), False
        for _ in range(_BISECTIONS):
            if value == limit or step < abs(value) * _FINEST:
                break
            if self.carries(witness, farther := towards(value, limit, step)):
                value, step = farther, step / 2 if bounded else 4 * step
            else:
                step, bounded = step / 2, True
        return value

    def is_clear(self, witness: Witness, value: float) -> bool:
        """A check lets draws fail a little too often, since an exactly tight claim does so half of the time."""
        if _is_summed(witness):
            return not self.carries(witness, value)
        values = in_floats(witness)
        for goal in self.goals(value):
            with suppress(MissingParameter):
                if not self._standard_errors(goal, values) >= CLEAR_BY:
                    return False
        return True

    def _standard_errors(self, goal: Goal, values: Values) -> float:
        """By which it holds on this instance."""
        plan = self._plan(goal, values, self.seed + 1)
        if goal.budget is None:
            return means.sampled_test(goal, values, plan)[1]
        ruling = sampling.test(goal, values, plan)
        if ruling.sampling is None:
            return -math.inf
        seen, allowed = ruling.sampling["failures"] / plan["draws"], float(ruling.values[sampling.ALLOWED])
        error = math.sqrt(max(allowed * (1 - allowed), 0) / plan["draws"])
        return (allowed - seen) / error if error else math.inf if allowed >= 1 else -math.inf
