"""The steps from a statement to its verdict."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

import flint

from lemmacheck.bounds.formula import Comparison, names
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.prover.implication import Z3, Implication
from lemmacheck.verification.harness.prover.integers import integers_of
from lemmacheck.verification.harness.prover.point import Point
from lemmacheck.verification.harness.prover.proof import Proof
from lemmacheck.verification.harness.prover.reasoner import BRIEF, Reasoner
from lemmacheck.verification.harness.prover.solver import Unsettled
from lemmacheck.verification.harness.prover.witness import Target

PRECISION = 512  # bits
SIDE_DIGITS = 8


def decide(given: Sequence[Comparison], show: Sequence[Comparison]) -> Proof:
    flint.ctx.prec = PRECISION  # this process is the prover's own
    reasoner, symbols = Reasoner(), names(*given, *show)
    start = dict.fromkeys(symbols, Fraction(1))
    lines, obstacles = [], []

    try:
        example = Target(given, symbols, reasoner).find() if given else Point(start)
    except Unsettled as cause:
        obstacles.append(f"No point was found that meets the hypotheses, which may be contradictory: {cause}.")
    else:
        if example is None:
            return _vacuous(given, reasoner)
        start = {name: example.midpoint(name) for name in symbols}
        if given:
            lines.append(f"The hypotheses hold{_at(example)}.")

    for conclusion in show:
        implication = Implication(given, conclusion, start, reasoner)
        try:
            outcome = implication.settle()
        except Unsettled as cause:
            obstacles.append(str(cause))
            continue
        if isinstance(outcome, Point):
            return _refuted(implication, outcome)
        lines += outcome

    if obstacles:
        return Proof("inconclusive", obstacles[-1])
    reason = f"It holds for all {_values(given)} that meet the hypotheses."
    return Proof("proved", reason, None, tuple(lines), tuple(dict.fromkeys(reasoner.trusted)))


def refuted_at(given: Sequence[Comparison], show: Sequence[Comparison], values: Mapping[str, str]) -> Proof | None:
    """The verdict, if a counterexample from elsewhere is one, once its equations are solved exactly."""
    flint.ctx.prec = PRECISION
    start = {name: Fraction(values.get(name, 1)) for name in names(*given, *show)}
    for conclusion in show:
        implication = Implication(given, conclusion, start, Reasoner())
        if witness := implication.violations.point_near(list(start.values())):
            return _refuted(implication, witness)
    return None


def smallest_clash(given: Sequence[Comparison]) -> Proof:
    """For contradictory hypotheses: the verdict again, after dropping each one that is seen to play no part."""
    flint.ctx.prec = PRECISION
    clash, reasoner = list(dict.fromkeys(given)), Reasoner()
    for hypothesis in list(clash):
        rest = [other for other in clash if other != hypothesis]
        if Target(rest, names(*rest), Reasoner(reasoner.context)).impossible(BRIEF):
            clash = rest
    return _vacuous(clash, reasoner) if Target(clash, names(*clash), reasoner).impossible() else decide(given, ())


def _refuted(implication: Implication, witness: Point) -> Proof:
    conclusion, violations = implication.conclusion, implication.violations
    witness = violations.simplest(witness)
    lines = ["The hypotheses and the conclusion were evaluated again there, exactly or in ball arithmetic."]
    if worst := implication.worse_than(witness):
        left, right = (worst.ball(side).digits(SIDE_DIGITS) for side in (conclusion.left, conclusion.right))
        lines.append(f"The worst violation found is{_at(worst)}, where the sides are {left} and {right}.")
    return Proof(
        "refuted",
        f"{text(conclusion)} is false{_at(witness)}.",
        witness=witness.texts(),
        certificate=tuple(lines),
        trusted=violations.trusted(witness),
        worst=(worst or witness).texts(),
    )


def _vacuous(clash: Sequence[Comparison], reasoner: Reasoner) -> Proof:
    listed = " and ".join(f"({text(part)})" if part.is_logical else text(part) for part in clash)
    return Proof(
        "vacuous",
        f"No real values satisfy {listed}, so the statement says nothing. Correct or drop a hypothesis.",
        certificate=(f"{listed}: false or undefined everywhere (exact algebra and {Z3}).",),
        trusted=tuple(dict.fromkeys(reasoner.trusted)),
    )


def _values(given: Sequence[Comparison]) -> str:
    integers = integers_of(given)
    return f"real values, with {' and '.join(integers)} whole," if integers else "real values"


def _at(point: Point) -> str:
    values = ", ".join(f"{name} = {value}" for name, value in point.texts().items())
    return f" at {values}" if values else ""
