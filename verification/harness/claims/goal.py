"""One comparison that a claim concludes, with all that is needed to decide it on an instance."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from lemmacheck.bounds import Hypothesis
from lemmacheck.bounds.formula import (
    Call,
    Comparison,
    Expression,
    Name,
    Number,
    names,
    parse,
    substitute,
)
from lemmacheck.bounds.solving import solve
from lemmacheck.verification.harness.claims.domain import AXES, Domain
from lemmacheck.verification.harness.claims.rewriting import one_of, prepared, shared
from lemmacheck.verification.models.setting import Setting


@dataclass(frozen=True)
class Condition:
    """One comparison of a hypothesis."""

    hypothesis: Hypothesis
    comparison: Comparison


@dataclass(frozen=True, eq=False)
class Goal:
    """`given`, `show`, `error` and `budget` are as written; the cached properties have definitions expanded."""

    domain: Domain
    setting: Setting
    given: tuple[Condition, ...]
    show: Comparison
    where: Mapping[str, Expression]
    free: Mapping[str, Expression | None]  # variable -> where the search starts; None for any real number
    name: str = ""
    error: Expression | None = None
    budget: Expression | None = None  # the probability with which it may fail
    whole: tuple[str, ...] = ()  # variables that the search draws as integers
    change: str = ""  # what makes it a mutant

    def expand(self, node: Expression) -> Expression:
        if node not in (known := vars(self).setdefault("expanded", {})):
            expanded = substitute(node, self.where)
            known[node] = prepared(expanded, "log_inv_delta" in self.domain.symbols)
        return known[node]

    def expand_comparison(self, comparison: Comparison) -> Comparison:
        return one_of(comparison.map(self.expand))

    @cached_property
    def conclusion(self) -> Comparison:
        return self.expand_comparison(self.show)

    @cached_property
    def scale(self) -> Expression:
        """What tightness is a share of: the error term, or else the greater side."""
        return self.conclusion.sides[1] if self.error is None else self.expand(self.error)

    @cached_property
    def solved(self) -> Mapping[Comparison, tuple[str, Expression]]:
        """The equalities that instances meet by construction, each with the parameter that it is solved for."""
        found: dict[Comparison, tuple[str, Expression]] = {}
        plain = {*self.free, *self.domain.solvable}
        positive = {*plain, "log_inv_delta"}.intersection(self.positive)
        # Rational solutions come first, since they keep a witness exact.
        for unknowns, equality in product((plain, positive), self.equalities):
            if equality in found:
                continue
            bare = [side.name for side in (equality.left, equality.right) if isinstance(side, Name)]
            taken = dict(found.values())
            for name in (name for name in bare + names(equality) if name in unknowns and name not in taken):
                solution = solve(equality, name, unknowns is positive)
                if solution and not self.axes(solution) and name not in names(substitute(solution, taken)):
                    found[equality] = (name, shared(solution))
                    break
        return found

    @cached_property
    def equalities(self) -> Mapping[Comparison, Comparison]:
        """Among the hypotheses: each one expanded, to itself as written."""
        written = (part.comparison for part in self.given if part.comparison.op == "==")
        return {self.expand_comparison(equality): equality for equality in written}

    @property
    def unsolved(self) -> list[Comparison]:
        """The equalities, as written, that an instance meets only by chance."""
        return [written for equality, written in self.equalities.items() if equality not in self.solved]

    @cached_property
    def pins(self) -> Mapping[str, Expression]:
        return dict(self.solved.values())

    @cached_property
    def positive(self) -> list[str]:
        """The parameters that a legal instance has above zero."""
        return [*self.domain.positive, *(name for name, near in self.free.items() if near)]

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """The hypotheses, and what keeps a parameter that was solved for legal."""
        legal = [f"{name} > 0" for name in self.pins if name in self.positive]
        extra = [Condition(Hypothesis(formula, formula), part) for formula in legal for part in parse(formula)]
        return tuple(
            replace(part, comparison=self.expand_comparison(part.comparison)) for part in (*self.given, *extra)
        )

    @cached_property
    def symbols(self) -> list[str]:
        """Every symbol and variable that deciding it needs."""
        extra = [self.expand(self.budget)] if self.budget else []
        return names(self.conclusion, *(part.comparison for part in self.conditions), *extra)

    @cached_property
    def comparisons(self) -> tuple[Comparison, ...]:
        return tuple(part.comparison for part in self.conditions)

    @cached_property
    def custom(self) -> bool:
        """Whether deciding it runs a function that a user wrote."""
        known = self.domain.symbols
        return bool(self.setting.own) or any(known[name].custom for name in self.symbols if name in known)

    def axes(self, node: Expression | Comparison) -> str:
        """Which of t, j and i it varies along."""
        if isinstance(node, Number):
            return ""
        if isinstance(node, Comparison):
            node = Call("-", (node.left, node.right))
        symbol = self.domain.symbols.get(node.name if isinstance(node, Name) else node.op)
        inner = "".join(map(self.axes, node.args)) if isinstance(node, Call) else ""
        own, reduced = (symbol.per, symbol.reduces) if symbol else ("", "")
        return "".join(axis for axis in AXES if axis in own or (axis in inner and axis not in reduced))
