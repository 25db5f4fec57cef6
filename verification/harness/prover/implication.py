"""One conclusion under its hypotheses, and the order in which the methods are tried on it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import z3

from lemmacheck.bounds.formula import Call, Comparison, Name, names, negation, walk
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.prover.boxes import by_subdivision
from lemmacheck.verification.harness.prover.definedness import Requirement, defined_terms, not_true, requirements
from lemmacheck.verification.harness.prover.extremes import extreme_points
from lemmacheck.verification.harness.prover.generalisation import holds_in_general
from lemmacheck.verification.harness.prover.integers import integers_of, is_whole
from lemmacheck.verification.harness.prover.point import Point
from lemmacheck.verification.harness.prover.reasoner import BRIEF, FULL, USUAL, Effort, Reasoner
from lemmacheck.verification.harness.prover.solver import Unsettled
from lemmacheck.verification.harness.prover.witness import Target

Z3 = f"z3 {z3.get_version_string()}"

# z3 does not count its work on the irrational numbers of a model, which has no end in sight for some false statements
# with this many irrational terms. So those are sampled first.
MANY_IRRATIONALS = 3
HIGH_POWER = 16  # calculus goes first where an exponent is higher, or is no number: z3 is slow on those
FEW_GENERATIONS = 24
GENERATIONS = 80
SMALL_BUDGET = 5000  # of calculus, in terms looked at
BUDGET = 20_000
CLEARLY_WORSE = 1.001  # a witness is shown as the worst if its violation is this many times the simplest one's

Reasons = list[str]  # the lines of a certificate


@dataclass(frozen=True)
class Implication:
    given: Sequence[Comparison]
    conclusion: Comparison
    start: Mapping[str, Fraction]  # a value for each name; if it is known, a point that meets the hypotheses
    reasoner: Reasoner

    @cached_property
    def violations(self) -> Target:
        return self._where(negation(self.conclusion))

    def settle(self) -> Point | Reasons:
        """A witness against it, or why it is defined and true. Unsettled has the cause and the remedy."""
        if not names(self.conclusion) and Point({}).truth(self.conclusion):
            return [f"{text(self.conclusion)}: evaluated exactly or in ball arithmetic."]
        if self._irrational_terms() >= MANY_IRRATIONALS and (witness := self._sampled(FEW_GENERATIONS)):
            return witness
        if self._has_hard_power() and (reasons := self._by_calculus(SMALL_BUDGET)):
            return reasons
        with suppress(Unsettled):
            return self._by_algebra(USUAL)
        if witness := self._sampled(GENERATIONS):
            return witness
        if not self._seen_undefined() and (reasons := self._by_subdivision() or self._by_calculus(BUDGET)):
            return reasons
        try:
            return self._by_algebra(FULL)
        except Unsettled:
            if witness := self.violations.first_of(extreme_points(self.given, self.start)):
                return witness
            raise

    def worse_than(self, witness: Point) -> Point | None:
        """The worst violation that sampling finds, in as few digits as keep it so, if it is worse than `witness`."""
        if self.conclusion.is_logical or self.conclusion.op == "!=":
            return None
        start = {name: witness.midpoint(name) for name in self.start}
        for values in reversed(list(self._samples(start, GENERATIONS))):
            if points := self.violations.roundings(values):
                greatest = max(point.gap(self.conclusion) for point in points)
                if greatest <= CLEARLY_WORSE * witness.gap(self.conclusion):
                    return None
                return next(point for point in points if CLEARLY_WORSE * point.gap(self.conclusion) >= greatest)
        return None

    def _where(self, *comparisons: Comparison) -> Target:
        return Target([*self.given, *comparisons], list(self.start), self.reasoner)

    def _irrational_terms(self) -> int:
        def irrational(part: object) -> bool:
            if isinstance(part, Call) and part.op == "**":
                return not is_whole(part.args[1], ())
            return part == Name("pi") or (isinstance(part, Call) and part.op in ("sqrt", "exp", "log", "erf", "arccos"))

        return len({part for each in (*self.given, self.conclusion) for part in walk(each) if irrational(part)})

    def _has_hard_power(self) -> bool:
        exponents = (part.args[1] for part in walk(self.conclusion) if isinstance(part, Call) and part.op == "**")
        return any(names(each) or abs(Point({}).rational(each) or Fraction(0)) > HIGH_POWER for each in exponents)

    def _samples(self, start: Mapping[str, Fraction], generations: int) -> Iterator[dict[str, Fraction]]:
        # NumPy is slow to import, and a true polynomial statement does without it.
        from lemmacheck.verification.harness.prover.sampling import ever_better_points

        return ever_better_points(self.given, negation(self.conclusion), start, generations)

    def _sampled(self, generations: int) -> Point | None:
        points = (point for near in self._samples(self.start, generations) for point in self.violations.roundings(near))
        return next(points, None)

    def _by_subdivision(self) -> Reasons | None:
        pieces = by_subdivision(self.given, self.conclusion)
        if pieces is None:
            return None
        return [
            f"{text(self.conclusion)}: defined and true on {pieces:,} boxes that cover its range (ball arithmetic)."
        ]

    def _by_calculus(self, budget: int) -> Reasons | None:
        from lemmacheck.verification.harness.prover.calculus import by_calculus  # it imports NumPy too

        rules = by_calculus(self.given, self.conclusion, budget)
        if rules is None:
            return None
        self.reasoner.trusted += rules
        return [f"{text(self.conclusion)}: defined and true on each region that the hypotheses leave (calculus)."]

    def _by_algebra(self, effort: Effort) -> Point | Reasons:
        shown = text(self.conclusion)
        try:
            general = holds_in_general(self.given, self.conclusion, self.reasoner)
            if not general and (witness := self.violations.find(effort)):
                return witness
        except Unsettled as cause:
            raise Unsettled(self._doubt(effort) or f"{shown} was neither proved nor refuted: {cause}.") from None
        if doubt := self._doubt(effort):
            raise Unsettled(doubt)
        lines = [f"{shown}: its negation contradicts the hypotheses (exact algebra and {Z3})."]
        if self._requirements:
            terms = ", ".join(dict.fromkeys(text(requirement.term) for requirement in self._requirements))
            where = "the conclusion needs it" if self.conclusion.is_logical else "the hypotheses hold"
            lines.insert(0, f"Defined wherever {where}: {terms}.")
        return lines

    @cached_property
    def _requirements(self) -> list[Requirement]:
        """Those that the hypotheses do not state or presuppose."""
        presupposed = {term for hypothesis in self.given for term in defined_terms(hypothesis)}
        found = requirements(self.conclusion, integers_of(self.given))
        return [each for each in found if each.term not in presupposed and each.needs not in self.given]

    def _seen_undefined(self) -> bool:
        """Whether a point is found at which a requirement fails, so that no method can prove the conclusion."""
        failures = [failure for requirement in self._requirements for failure in requirement.failures]
        with suppress(Unsettled):
            return not self.conclusion.is_logical and any(self._where(*failure).find(BRIEF) for failure in failures)
        return False

    def _doubt(self, effort: Effort) -> str:
        """Why the conclusion may be undefined, or nothing if it is shown to be defined."""
        doubtful = [
            requirement
            for requirement in self._requirements
            if not all(self._where(*failure).impossible(effort) for failure in requirement.failures)
        ]
        if not doubtful:
            return ""
        if self.conclusion.is_logical:  # one part may be true wherever another is undefined
            exceptions = self._where(*not_true(self.conclusion, integers_of(self.given)))
            if exceptions.impossible(effort):
                return ""
        terms = " and ".join(dict.fromkeys(text(requirement.term) for requirement in doubtful))
        needs = " and ".join(dict.fromkeys(text(requirement.needs) for requirement in doubtful))
        if any(not names(requirement.needs) for requirement in doubtful):
            return f"{terms} may be undefined, since it needs {needs}. Rewrite it."
        return f"{terms} may be undefined under the hypotheses. Add the hypothesis {needs}."
