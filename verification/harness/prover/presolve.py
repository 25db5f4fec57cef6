"""Shrinks a set of clauses before z3 sees it, since z3's cost is doubly exponential in the number of variables.

The result is satisfiable exactly when the input is, and each of its models extends to a model of the input.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpz_mat

from lemmacheck.verification.harness.prover.polynomials import (
    ANY,
    SIGNS,
    Clause,
    Literal,
    Signs,
    Terms,
    signs_of_product,
    signs_of_sum,
    terms,
    variables,
)

WEAK = (SIGNS[">="], SIGNS["<="])
STRICT = (SIGNS[">"], SIGNS["<"])


@dataclass
class System:
    ring: fmpq_mpoly_ctx
    clauses: list[Clause]
    signs: dict[int, Signs] = field(default_factory=dict)  # of the variables; asserted along with the clauses
    solved: list[tuple[int, fmpq_mpoly, fmpq_mpoly]] = field(default_factory=list)  # variable = top / bottom

    @property
    def contradictory(self) -> bool:
        return not all(self.clauses) or not all(self.signs.values())

    def units(self) -> Iterator[Literal]:
        return (clause[0] for clause in self.clauses if len(clause) == 1)

    def sign_clauses(self) -> list[Clause]:
        return [(Literal(self.ring.gen(index), signs),) for index, signs in self.signs.items() if signs != ANY]

    def possible(self, polynomial: Terms) -> Signs:
        """The signs that a polynomial can take, judged term by term."""
        total = SIGNS["=="]
        for coefficient, powers in polynomial:
            term = SIGNS[">" if coefficient > 0 else "<"]
            for index, power in powers:
                term = signs_of_product(term, self.signs.get(index, ANY), power)
            if (total := signs_of_sum(total, term)) == ANY:
                break
        return total

    def simplify(self) -> None:
        """Learn the signs of variables, and drop what they settle, until nothing more is learned."""
        before = None
        while before != self.signs and not self.contradictory:
            before = dict(self.signs)
            rewritten = ([self.rewrite(literal) for literal in clause] for clause in self.clauses)
            self.clauses = [
                tuple(literal for literal in clause if literal.signs)
                for clause in rewritten
                if all(literal.signs != ANY for literal in clause)
            ]
            for unit in self.units():
                for index, slope, offset in unit.slopes:
                    if (way := self.possible(slope)) in STRICT:
                        implied = signs_of_product(way, signs_of_sum(unit.signs, self.possible(offset)))
                        self.signs[index] = self.signs.get(index, ANY) & implied

    def rewrite(self, literal: Literal) -> Literal:
        """An equivalent literal with no factor of known sign. Its signs are ANY if it is true, none if it is false."""
        unit, factors = literal.factors
        kept, signs = self.ring.constant(unit), frozenset({unit})
        for factor, power, parts in factors:
            possible = signs_of_product(SIGNS[">"], self.possible(parts), power)
            kept *= min(possible) if possible in STRICT else factor ** (2 - power % 2)
            signs = signs_of_product(signs, possible)
        if signs <= literal.signs or not signs & literal.signs:
            return Literal(kept, ANY if signs <= literal.signs else frozenset())
        return literal if kept == literal.polynomial else Literal(kept, literal.signs)

    def eliminate(self) -> bool:
        """Solve one equation for a variable, and substitute it everywhere."""
        ways = [
            ((len(slope), len(offset), sum(power for _, power in slope[0][1])), index, unit.polynomial * min(way))
            for unit in self.units()
            if unit.signs == SIGNS["=="]
            for index, slope, offset in unit.slopes
            if (way := self.possible(slope)) in STRICT
        ]
        if not ways:
            return False
        _, index, equation = min(ways, key=lambda way: way[0])

        def substituted(literal: Literal) -> Literal:
            if literal.polynomial.degrees()[index] < 1:
                return literal
            # The resultant is the polynomial at the solution, times a power of the equation's positive slope.
            return Literal(equation.resultant(literal.polynomial, index), literal.signs)

        own_sign = (Literal(self.ring.gen(index), self.signs.pop(index, ANY)),)
        self.clauses = [tuple(map(substituted, clause)) for clause in (*self.clauses, own_sign)]
        self.solved.append((index, -equation.subs({index: 0}), equation.derivative(index)))
        return True

    def rescale(self) -> None:
        """Fix the size of each variable that a scaling x_i -> t**w_i * x_i, which changes no sign, can bring to 1."""
        polynomials = [literal.polynomial for clause in self.clauses for literal in clause]
        used = sorted({index for polynomial in polynomials for index in variables(polynomial)})
        used.sort(key=lambda index: (self.signs.get(index) in STRICT, -len(self.signs.get(index, ANY))))
        rows = [
            [powers[index] - monomials[0][index] for index in used]
            for monomials in (polynomial.monoms() for polynomial in polynomials)
            for powers in monomials
        ]
        if not rows:
            return
        echelon = fmpz_mat(rows).rref()[0].tolist()
        pivots = {next(index for index, entry in zip(used, row, strict=True) if entry) for row in echelon if any(row)}
        for index in used:
            if index not in pivots:  # the weights w of the other columns follow from these, which are free
                sizes = sorted(self.signs.get(index, ANY), reverse=True)
                self.clauses.append(tuple(Literal(self.ring.gen(index) - size, SIGNS["=="]) for size in sizes))

    def tighten(self) -> bool:
        """Move a variable to its one bound, if moving that way can only help every other literal."""
        clauses = [*self.sign_clauses(), *self.clauses]
        for bound in (clause[0] for clause in clauses if len(clause) == 1 and clause[0].signs in WEAK):
            for index, slope, _ in bound.slopes:
                if (way := self.possible(slope)) in STRICT:
                    towards = -min(way) * sum(bound.signs)
                    others = (literal for clause in clauses for literal in clause if literal is not bound)
                    if all(self.helps(literal, index, towards) for literal in others):
                        self.clauses.append((Literal(bound.polynomial, SIGNS["=="]),))
                        return True
        return False

    def helps(self, literal: Literal, index: int, way: int) -> bool:
        """Whether a true literal stays true as a variable grows (way = 1) or falls (way = -1)."""
        change = self.possible(terms(literal.polynomial.derivative(index) * way))
        return change <= {0, sum(literal.signs)}

    def reduce(self) -> None:
        self.simplify()
        while not self.contradictory and self.eliminate():
            self.simplify()


def presolve(ring: fmpq_mpoly_ctx, clauses: Sequence[Clause], to_bounds: bool = False) -> System:
    """`to_bounds` shrinks the system further, but leaves models on a boundary, where they make poor witnesses."""
    system = System(ring, list(clauses))
    system.reduce()
    while to_bounds and not system.contradictory and system.tighten():
        system.reduce()
    if not system.contradictory:
        system.rescale()
        system.reduce()
    return system
