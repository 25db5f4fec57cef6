"""Nearby statements that are stronger than a claim, derived from its formulas."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number, substitute
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.claims.goal import Condition, Goal
from lemmacheck.verification.harness.claims.premises import bound_of, with_bound
from lemmacheck.verification.harness.claims.rewriting import ZERO

_INCREASING = (
    *("+", "*", "sqrt", "exp", "log", "erf", "min", "max", "step", "floor", "ceil"),
    *("mean_i", "sum_j", "sum_i", "sum_before", "mean_t"),
)
_LOWERED, _RAISED = ("0.5", "0.9"), ("2", "1.1")  # what a constant is multiplied by
_SCALED = ("0.9", "0.5", "0.25")  # and a whole bound
Edit = tuple[str, Expression]  # what was done, and the whole expression after it


@dataclass(frozen=True)
class Mutation:
    """Refuted as soon as any one of its goals is."""

    change: str
    goals: Sequence[Goal]
    dropped: Sequence[Condition] = ()


def _times(factor: str, node: Expression) -> Expression:
    return Call("*", (Number(Fraction(factor)), node))


def _directions(node: Call, sign: int, goal: Goal) -> list[int]:
    """For each argument, whether raising it weakens (+1) or strengthens (-1) the claim, if symbols are positive."""
    if node.op in ("-", "/"):
        return [sign, -sign]
    if node.op in ("neg", "**"):
        return [-sign] if node.op == "neg" else [sign, 0]
    symbol = goal.domain.symbols.get(node.op)
    return [sign * (node.op in _INCREASING or bool(symbol and symbol.increasing))] * len(node.args)


def _edits(node: Expression, sign: int, goal: Goal) -> Iterator[Edit]:
    if not sign or isinstance(node, Name):
        return
    if isinstance(node, Number):
        for factor in _LOWERED if sign > 0 else _RAISED:
            if node.value:
                new = Number(node.value * Fraction(factor))
                yield f"{text(node)} -> {text(new)}", new
        return
    signs, (first, *_) = _directions(node, sign, goal), node.args
    if node.op in ("+", "-"):
        second = node.args[1]
        if signs[0] > 0:
            yield f"drop the term {text(first)}", second if node.op == "+" else Call("neg", (second,))
        if signs[1] > 0:
            yield f"drop the term {text(second)}", first
    exponent = node.args[1] if node.op == "**" else Number(Fraction(1, 2)) if node.op == "sqrt" else None
    if isinstance(exponent, Number):
        power = exponent.value
        power = power / 2 if sign > 0 else power * 2
        changed = first if power == 1 else Call("**", (first, Number(power)))
        if not isinstance(first, Number) and first != Name("pi"):
            yield f"{text(node)} -> {text(changed)}", changed
    for index, (arg, inner) in enumerate(zip(node.args, signs, strict=True)):
        for change, new_arg in _edits(arg, inner, goal):
            whole = Call(node.op, (*node.args[:index], new_arg, *node.args[index + 1 :]))
            yield (f"{change} in {text(node)}" if isinstance(arg, Number) else change), whole


def _defined(node: Expression, sign: int, goal: Goal) -> Iterator[tuple[str, int]]:
    """The definitions that it uses directly, each with its direction."""
    if isinstance(node, Name) and node.name in goal.where and sign:
        yield node.name, sign
    elif isinstance(node, Call):
        for arg, inner in zip(node.args, _directions(node, sign, goal), strict=True):
            yield from _defined(arg, inner, goal)


def _of_a_conclusion(goal: Goal) -> Iterator[tuple[str, Goal]]:
    bound = bound_of(goal.show)
    small, great = bound.sides
    relation = {"<": "<", ">": "<", "==": "=="}.get(bound.op, "<=")

    def stated(lower: Expression, upper: Expression) -> Goal:
        return replace(goal, show=with_bound(goal.show, Comparison(relation, lower, upper)))

    if goal.excuse:
        yield f"keep only {text(bound)}", replace(goal, show=bound)
    if bound.op == "!=":
        return
    if bound.op == "==":
        yield "scale the right side by 0.9", stated(small, _times("0.9", great))
        yield "add 0.001 to the right side", stated(small, Call("+", (great, Number(Fraction("0.001")))))
        return
    for factor in _SCALED:
        if goal.error:
            lost = _times(str(1 - Fraction(factor)), goal.error)
            yield f"scale the error term by {factor}", stated(small, Call("-", (great, lost)))
        elif great != ZERO:
            yield f"scale the greater side by {factor}", stated(small, _times(factor, great))
    yield from ((change, stated(small, new)) for change, new in _edits(great, 1, goal))
    yield from ((change, stated(new, great)) for change, new in _edits(small, -1, goal))
    yield "reverse the inequality", stated(great, small)


def _with_definition(goal: Goal, name: str, formula: Expression) -> Comparison:
    """On the side that it is a factor or a term of. Where it is only an argument, it says what is measured."""
    return goal.show.map(
        lambda side: substitute(side, {name: formula}) if name in dict(_defined(side, 1, goal)) else side
    )


def mutations(goals: Sequence[Goal]) -> list[Mutation]:
    found = [
        Mutation(f"{goal.name}: {change}" if goal.name and len(goals) > 1 else change, [mutant])
        for goal in goals
        for change, mutant in _of_a_conclusion(goal)
    ]
    first = goals[0]
    sides = [pair for goal in goals for pair in zip(goal.show.sides, (-1, 1), strict=True)]
    for name, sign in dict(entry for side, way in sides for entry in _defined(side, way, first)).items():
        for change, new in _edits(first.where[name], sign, first):
            changed = [replace(goal, show=_with_definition(goal, name, new)) for goal in goals]
            found.append(Mutation(f"in the conclusion's {name}, {change}", changed))

    # What holds by construction goes as a whole, and anything else one comparison at a time.
    groups: dict[object, list[Condition]] = {}
    for part in first.given:
        groups.setdefault(part.hypothesis if part.hypothesis.known == "construction" else part, []).append(part)
    for key, dropped in groups.items():
        what = text(key.comparison) if isinstance(key, Condition) else dropped[0].hypothesis.name
        kept = tuple(part for part in first.given if part not in dropped)
        found.append(Mutation(f"drop the hypothesis {what}", [replace(goal, given=kept) for goal in goals], dropped))

    distinct: dict[object, Mutation] = {}
    for entry in found:
        distinct.setdefault((*(goal.conclusion for goal in entry.goals), entry.goals[0].conditions), entry)
    seen, named = Counter[str](), []
    for entry in distinct.values():
        seen[entry.change] += 1
        change = entry.change + f" (occurrence {seen[entry.change]})" * (seen[entry.change] > 1)
        named.append(Mutation(change, [replace(goal, change=change) for goal in entry.goals], entry.dropped))
    return named
