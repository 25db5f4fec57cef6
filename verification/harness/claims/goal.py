"""One comparison that a claim concludes, with all that is needed to decide it on an instance."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

from lemmacheck.bounds.claim import Hypothesis
from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number, names, parse, substitute
from lemmacheck.bounds.solving import solve
from lemmacheck.verification.harness.claims.confidence import LOG_INV_DELTA
from lemmacheck.verification.harness.claims.domain import Domain
from lemmacheck.verification.harness.claims.parameters import Parameter
from lemmacheck.verification.harness.claims.premises import bound_of, excuse_of
from lemmacheck.verification.harness.claims.rewriting import interned, prepared, shared
from lemmacheck.verification.harness.claims.symbols import AXES, Symbol
from lemmacheck.verification.harness.claims.variant import Variant


@dataclass(frozen=True)
class Condition:
    """One comparison of a hypothesis."""

    hypothesis: Hypothesis
    comparison: Comparison


@dataclass(frozen=True, eq=False)
class Goal:
    """`given`, `show`, `error` and `budget` are as written; the cached properties have definitions expanded."""

    domain: Domain
    setting: Variant
    given: tuple[Condition, ...]
    show: Comparison
    where: Mapping[str, Expression]
    free: Mapping[str, Expression | None]  # variable -> where the search starts; None for any real number
    name: str = ""
    error: Expression | None = None
    budget: Expression | None = None  # the probability with which it may fail
    whole: tuple[str, ...] = ()  # the variables that are whole numbers
    change: str = ""  # what makes it a mutant
    _expanded: dict[Expression, Expression] = field(default_factory=dict, init=False, repr=False)

    def expand(self, node: Expression) -> Expression:
        if node not in self._expanded:
            self._expanded[node] = prepared(substitute(node, self.where), LOG_INV_DELTA in self.domain.parameters)
        return self._expanded[node]

    def expand_comparison(self, comparison: Comparison) -> Comparison:
        return interned(comparison.map(self.expand))

    @cached_property
    def conclusion(self) -> Comparison:
        return self.expand_comparison(self.show)

    @cached_property
    def bound(self) -> Comparison:
        """The plain comparison that the conclusion ends in. Without logic, that is the conclusion itself."""
        return interned(bound_of(self.conclusion))

    @cached_property
    def excuse(self) -> Comparison | None:
        """Where this is true, so is the conclusion, whatever its bound says."""
        return excuse_of(self.conclusion)

    @cached_property
    def scale(self) -> Expression:
        """What tightness is a share of: the error term, or else the greater side."""
        return self.bound.sides[1] if self.error is None else self.expand(self.error)

    @cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        """The domain's, and the claim's own variables."""
        own = {
            name: Parameter(positive=near is not None, multiple_of=1 if name in self.whole else None)
            for name, near in self.free.items()
        }
        return {**self.domain.parameters, **own}

    @cached_property
    def solved(self) -> Mapping[Comparison, tuple[str, Expression]]:
        """The equalities that instances meet by construction, each with the parameter that it is solved for."""
        found: dict[Comparison, tuple[str, Expression]] = {}
        # Rational solutions come first, since they keep a witness exact.
        for with_roots, equality in product((False, True), self.equalities):
            if equality not in found and (solution := self._solve(equality, dict(found.values()), with_roots)):
                found[equality] = solution
        return found

    def _solve(
        self, equality: Comparison, taken: Mapping[str, Expression], with_roots: bool
    ) -> tuple[str, Expression] | None:
        """Only for a positive parameter do roots and logarithms give the one solution."""
        alone = [side.name for side in (equality.left, equality.right) if isinstance(side, Name)]
        for name in alone + names(equality):
            parameter = self.parameters.get(name)
            if not parameter or not parameter.solvable or name in taken or (with_roots and not parameter.positive):
                continue
            value = solve(equality, name, with_roots)
            if value and not self.axes(value) and name not in names(substitute(value, taken)):
                return name, shared(value)
        return None

    @cached_property
    def equalities(self) -> Mapping[Comparison, Comparison]:
        """Among the hypotheses: each one expanded, to itself as written."""
        written = [part.comparison for part in self.given]
        written = [part for part in written if part.op == "==" and not part.is_logical]
        return {self.expand_comparison(equality): equality for equality in written}

    @property
    def unsolved(self) -> list[Comparison]:
        """The equalities, as written, that an instance meets only by chance."""
        return [written for equality, written in self.equalities.items() if equality not in self.solved]

    @cached_property
    def solutions(self) -> Mapping[str, Expression]:
        """The parameters that are solved for, with their values."""
        return dict(self.solved.values())

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """The hypotheses, and what keeps a parameter that was solved for legal."""
        legal = [formula for name in self.solutions for formula in self.parameters[name].bounds(name)]
        extra = [Condition(Hypothesis(formula, formula), part) for formula in legal for part in parse(formula)]
        return tuple(
            replace(part, comparison=self.expand_comparison(part.comparison)) for part in (*self.given, *extra)
        )

    @cached_property
    def comparisons(self) -> tuple[Comparison, ...]:
        return tuple(part.comparison for part in self.conditions)

    @cached_property
    def symbols(self) -> list[str]:
        """Every symbol and variable that deciding it needs."""
        extra = [self.expand(self.budget)] if self.budget else []
        return names(self.conclusion, *self.comparisons, *extra)

    @cached_property
    def measured(self) -> Mapping[str, Symbol]:
        """Those of them that the domain measures."""
        return {name: self.domain.symbols[name] for name in self.symbols if name in self.domain.symbols}

    @cached_property
    def custom(self) -> bool:
        """Whether deciding it runs a function that a user wrote."""
        return self.domain.custom or bool(self.setting.own) or any(entry.custom for entry in self.measured.values())

    def numbers_in(self, node: Expression | Comparison) -> list[Expression]:
        """The symbols and variables that it uses, without the functions."""
        known = self.domain.symbols
        return [shared(Name(name)) for name in names(node) if name not in known or not known[name].arguments]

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
