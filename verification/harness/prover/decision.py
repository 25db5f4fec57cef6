"""The steps from a statement to its verdict."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

import flint
import z3

from lemmacheck.bounds.formula import Comparison, names
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.prover.abstraction import Abstraction, Requirement
from lemmacheck.verification.harness.prover.extremes import extreme_points
from lemmacheck.verification.harness.prover.generalisation import holds_in_general
from lemmacheck.verification.harness.prover.point import Point
from lemmacheck.verification.harness.prover.proof import Proof
from lemmacheck.verification.harness.prover.reasoner import FEW_ROUNDS, Reasoner
from lemmacheck.verification.harness.prover.solver import Model, Unsettled
from lemmacheck.verification.harness.prover.witness import Target

PRECISION = 512  # bits
_NEGATION = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_Z3 = f"z3 {z3.get_version_string()}"


def decide(given: Sequence[Comparison], show: Sequence[Comparison]) -> Proof:
    flint.ctx.prec = PRECISION  # this process is the prover's own
    reasoner, hypotheses = Reasoner(), Abstraction(given, show)
    lines, obstacles, example = [], [], None

    try:
        example = reasoner.find(hypotheses, Target(given, hypotheses.names, reasoner).point_near)
    except Unsettled as cause:
        obstacles.append(f"No point was found that meets the hypotheses, which may be contradictory: {cause}.")
    else:
        if example is None:
            return _vacuous(given, reasoner)
        if given:
            lines.append(f"The hypotheses hold{_at(example)}.")

    for conclusion in show:
        if not names(conclusion) and Point({}).truth(conclusion):
            lines.append(f"{text(conclusion)}: evaluated exactly or in ball arithmetic.")
            continue
        problem = hypotheses.denying(conclusion)
        target = Target([*given, _negation(conclusion)], hypotheses.names, reasoner)
        try:
            witness = (
                None if holds_in_general(given, conclusion, reasoner) else reasoner.find(problem, target.point_near)
            )
        except Unsettled as cause:
            obstacles.append(f"{text(conclusion)} was neither proved nor refuted: {cause}.")
            start = {name: example.midpoint(name) if example else Fraction(1) for name in hypotheses.names}
            witness = target.first_of(extreme_points(given, start))
        if witness is not None:
            return _refuted(conclusion, target, witness)
        if undefined := _undefined(problem.requirements, Target(given, hypotheses.names, reasoner)):
            obstacles.append(undefined)
        if problem.requirements:
            terms = dict.fromkeys(text(requirement.term) for requirement in problem.requirements)
            lines.append(f"Defined wherever the hypotheses hold: {', '.join(terms)}.")
        lines.append(f"{text(conclusion)}: its negation contradicts the hypotheses (exact algebra and {_Z3}).")

    if obstacles:
        return Proof("inconclusive", obstacles[-1])
    trusted = tuple(dict.fromkeys(reasoner.trusted))
    return Proof("proved", "It holds for all real values that meet the hypotheses.", None, tuple(lines), trusted)


def refuted_at(given: Sequence[Comparison], show: Sequence[Comparison], values: Mapping[str, str]) -> Proof | None:
    """The verdict, if a counterexample from elsewhere is one, once its equations are solved exactly."""
    flint.ctx.prec = PRECISION
    symbols, reasoner = names(*given, *show), Reasoner()
    for conclusion in show:
        target = Target([*given, _negation(conclusion)], symbols, reasoner)
        if witness := target.point_near([Fraction(values.get(name, 1)) for name in symbols]):
            return _refuted(conclusion, target, witness)
    return None


def _refuted(conclusion: Comparison, target: Target, witness: Point) -> Proof:
    witness = target.simplest(witness)
    checked = "The hypotheses and the conclusion were evaluated again there, exactly or in ball arithmetic."
    reason = f"{text(conclusion)} is false{_at(witness)}."
    return Proof("refuted", reason, witness.texts(), (checked,), target.trusted(witness))


def _negation(comparison: Comparison) -> Comparison:
    return Comparison(_NEGATION[comparison.op], comparison.left, comparison.right)


def _at(point: Point) -> str:
    values = ", ".join(f"{name} = {value}" for name, value in point.texts().items())
    return f" at {values}" if values else ""


def _defined(requirement: Requirement, hypotheses: Target) -> bool:
    def undefined_at(model: Model) -> Point | None:
        point = hypotheses.point_near(model)
        return point if point and point.defined(requirement.term) is False else None

    try:
        return hypotheses.reasoner.find(requirement.failure, undefined_at) is None
    except Unsettled:
        return False


def _undefined(requirements: Sequence[Requirement], hypotheses: Target) -> str:
    doubtful = [requirement for requirement in requirements if not _defined(requirement, hypotheses)]
    terms = " and ".join(dict.fromkeys(text(requirement.term) for requirement in doubtful))
    needs = " and ".join(dict.fromkeys(text(requirement.needs) for requirement in doubtful))
    if any(not names(requirement.needs) for requirement in doubtful):
        return f"{terms} may be undefined, since it needs {needs}. Rewrite it."
    return terms and f"{terms} may be undefined under the hypotheses. Add the hypothesis {needs}."


def smallest_clash(given: Sequence[Comparison]) -> Proof:
    """For contradictory hypotheses: the verdict again, after dropping each one that is seen to play no part."""
    flint.ctx.prec = PRECISION
    clash, reasoner = list(dict.fromkeys(given)), Reasoner()
    for hypothesis in list(clash):
        rest = [other for other in clash if other != hypothesis]
        if Reasoner(reasoner.context).impossible(Abstraction(rest, ()), FEW_ROUNDS):
            clash = rest
    return _vacuous(clash, reasoner) if reasoner.impossible(Abstraction(clash, ())) else decide(given, ())


def _vacuous(clash: Sequence[Comparison], reasoner: Reasoner) -> Proof:
    listed = " and ".join(map(text, clash))
    return Proof(
        "vacuous",
        f"No real values satisfy {listed}, so the statement says nothing. Correct or drop a hypothesis.",
        certificate=(f"{listed}: false or undefined everywhere (exact algebra and {_Z3}).",),
        trusted=tuple(dict.fromkeys(reasoner.trusted)),
    )
