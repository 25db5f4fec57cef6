"""What it takes to refute a claim at one value of a constant after another."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.claims.goal import Condition, Goal
from lemmacheck.verification.harness.claims.scope import MissingParameter
from lemmacheck.verification.harness.result import Witness
from lemmacheck.verification.harness.sharpening.variants import Variants
from lemmacheck.verification.harness.witnesses import files
from lemmacheck.verification.harness.witnesses.judge import Ruling


class Strength(NamedTuple):
    share: float  # of the budget of a check
    grows: bool = False  # whether it goes on to large instances
    fine: float = 0.0  # the smallest step, as a share of the value, that is worth an attempt of this strength


class Refuter(ABC):
    """`witnesses` has one for each value that is refuted."""

    fine: float  # the smallest step that is worth any attempt

    def __init__(self, variants: Variants, seed: int) -> None:
        self.variants, self.seed = variants, seed
        self.witnesses: dict[float, Witness] = {}

    @abstractmethod
    def attempt(self, value: float, strength: Strength) -> str:
        """The verdict, as far as a short search can tell."""

    @abstractmethod
    def ruling(self, goal: Goal, witness: Witness) -> Ruling:
        """On the instance of a witness, for the goal at another value."""

    @abstractmethod
    def farthest(self, value: float, limit: float) -> float:
        """The value nearest to `limit` that the witness of this one is found to refute."""

    def is_clear(self, witness: Witness, value: float) -> bool:
        """Whether a check that passes at this value shows that the witness's own instance does."""
        return True

    def within(self, condition: Condition) -> Refuter:
        """For the claim with one more hypothesis. It starts afresh: the best instances so far may miss that."""
        return type(self)(replace(self.variants, also_given=(condition,)), self.seed)

    def goals(self, value: float) -> Sequence[Goal]:
        return self.variants.reading(value).goals

    def carries(self, witness: Witness, value: float) -> bool:
        """Whether the instance of a witness also refutes this value. If so, that is noted."""
        for goal in self.goals(value):
            with suppress(MissingParameter):  # the witness is one of another conclusion
                if self.note(value, goal, files.exactly(witness["instance"]), self.ruling(goal, witness)):
                    return True
        return False

    def note(self, value: float, goal: Goal, values: Values, ruling: Ruling) -> bool:
        if ruling.outcome == "violated":
            self.witnesses[value] = files.written(self.variants.claim(value).id, goal, values, ruling)
        return ruling.outcome == "violated"


def in_floats(witness: Witness) -> Values:
    return files.in_floats(files.exactly(witness["instance"]))
