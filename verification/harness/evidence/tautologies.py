"""A hypothesis speaks of every step, so it may already say what a step of an induction was meant to show."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, names
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.rewriting import lookahead
from lemmacheck.verification.harness.prover import attempt

_SECONDS = 2.0


def require_no_tautology(goals: Sequence[Goal]) -> None:
    for goal in goals:
        ahead, spoken = lookahead(goal.conclusion), set(names(goal.conclusion))
        pairs = zip(goal.given, goal.comparisons, strict=False)
        at_every_step = {written: part for written, part in pairs if "t" in goal.axes(part) and spoken & {*names(part)}}
        if ahead and at_every_step and _is_only_shifted(goal, list(at_every_step.values()), ahead):
            premise = " and ".join(text(written.comparison) for written in at_every_step)
            raise ValueError(
                f"{text(goal.show)} is a tautology here: the hypothesis {premise} is read at every step, the next one "
                f"too. For a step of an induction, move it into the conclusion: implies({premise}, {text(goal.show)})."
            )


def _is_only_shifted(goal: Goal, hypotheses: Sequence[Comparison], ahead: int) -> bool:
    """Whether algebra gives the conclusion from the hypotheses at the later steps, and not from those at step t."""
    variables: dict[tuple[Expression, int], Name] = {}

    def at(node: Expression, shift: int) -> Expression:
        """Each measured value at each step is a variable of its own."""
        if isinstance(node, Call) and node.op == "next":
            return at(node.args[0], shift + 1)
        if isinstance(node, Call) and node.op not in goal.domain.symbols:
            return Call(node.op, tuple(at(arg, shift) for arg in node.args))
        if not names(node):
            return node
        return variables.setdefault((node, shift * ("t" in goal.axes(node))), Name(f"v{len(variables)}"))

    def follows(shifts: range) -> bool:
        given = [part.map(partial(at, shift=shift)) for part in hypotheses for shift in shifts]
        return attempt(given, [goal.conclusion.map(partial(at, shift=0))], seconds=_SECONDS).verdict == "proved"

    return follows(range(ahead + 1)) and not follows(range(1))
