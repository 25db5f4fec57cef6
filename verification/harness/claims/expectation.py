"""E(...), the expectation over a domain's random parameters. evidence/chance/expectations.py computes it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lemmacheck.bounds.formula import Call, Comparison, Expression, walk
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.symbols import Symbol

if TYPE_CHECKING:
    from lemmacheck.verification.harness.claims.scope import Scope

E = "E"


def _of_one_draw(scope: Scope, values: Numbers) -> Numbers:
    raise ValueError(
        "E(...) takes many draws, and stands where only one is at hand. Use it in the conclusions and hypotheses of a "
        "claim that has no `probability`, and not within another E(...) or in an equality that fixes a parameter."
    )


EXPECTATION = Symbol(
    r"\mathbb{E}\left[#1\right]", "expectation over all that is random", _of_one_draw, arguments=1, before_draw=True
)


def expectations(*nodes: Expression | Comparison) -> list[Call]:
    """Each distinct E(...) in them."""
    return list(dict.fromkeys(part for node in nodes for part in walk(node) if isinstance(part, Call) and part.op == E))
