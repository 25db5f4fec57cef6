"""A claim about each neuron alone holds at a width that cannot be drawn exactly if one group of them fails rarely.

If each of G independent groups fails with probability q, some group fails with probability 1 - (1 - q)^G.
"""

from __future__ import annotations

from dataclasses import replace

from lemmacheck.bounds.claim import Hypothesis
from lemmacheck.bounds.formula import Call, Comparison, Expression, names, parse, parse_expression, substitute
from lemmacheck.verification.harness.claims.goal import Condition, Goal

GROUPS = "independent_groups"  # the variable that counts them
_USUAL = "1000"  # the number around which the search draws it


def for_each(bound: Comparison, indices: str) -> Comparison:
    """A bound on the largest entry along some of these indices is one on each."""
    if bound.op in ("==", "!="):
        return bound

    def stripped(side: Expression) -> Expression:
        extremes = [f"{'max' if side is bound.sides[0] else 'min'}_{index}" for index in indices]
        while isinstance(side, Call) and side.op in extremes:
            side = side.args[0]
        return side

    return bound.map(stripped)


def of_one_group(goal: Goal) -> Goal | None:
    """The same claim, drawn at the width of one group. None unless its groups fail independently."""
    domain, width, show = goal.domain, goal.domain.width, for_each(goal.show, "j")
    if not (width and goal.budget and "any_of" in domain.symbols) or {*domain.chance.sources} - {"init"}:
        return None

    def drawn(*nodes: Expression | Comparison) -> set[str]:
        symbols = {name: domain.symbols[name] for name in names(*nodes) if name in domain.symbols}
        return {name for name, symbol in symbols.items() if not symbol.before_draw and symbol.reduces != "i"}

    concluded = drawn(goal.expand_comparison(show))
    if not concluded or concluded - {*domain.chance.of_one_entry} or drawn(*goal.comparisons, goal.expand(goal.budget)):
        return None

    def widened(node: Expression) -> Expression:
        return substitute(node, {width: parse_expression(f"{domain.chance.group}*{GROUPS}")})

    one_group = f"{GROUPS} >= 1 and {width} <= {domain.chance.group}"
    own = [Condition(Hypothesis("One group", one_group), part) for part in parse(one_group)]
    return replace(
        goal,
        given=(*(replace(part, comparison=part.comparison.map(widened)) for part in goal.given), *own),
        show=show.map(widened),
        where={name: widened(formula) for name, formula in goal.where.items()},
        free={**{name: near and widened(near) for name, near in goal.free.items()}, GROUPS: parse_expression(_USUAL)},
        error=goal.error and widened(goal.error),
        budget=Call("any_of", (widened(goal.budget), parse_expression(f"1/{GROUPS}"))),
        whole=(*goal.whole, GROUPS),
    )
