"""Shrinks a set of clauses before z3 sees it, since z3's cost is doubly exponential in the number of variables.

The result is satisfiable exactly when the input is, and each of its models extends to a model of the input.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpz_mat

from lemmacheck.verification.harness.prover.polynomials import ANY, SIGNS, Clause, Literal, Signs

STRICT = (SIGNS[">"], SIGNS["<"])


def variables(polynomial: fmpq_mpoly) -> list[int]:
    return [index for index, degree in enumerate(polynomial.degrees()) if degree > 0]


def _times(left: Iterable[int], right: Iterable[int]) -> Signs:
    return frozenset(a * b for a in left for b in right)


def _plus(left: Signs, right: Signs) -> Signs:
    return ANY if -1 in _times(left, right) else frozenset(a or b for a in left for b in right)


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

    def possible(self, polynomial: fmpq_mpoly) -> Signs:
        """The signs that a polynomial can take, judged term by term."""
        total, used = SIGNS["=="], variables(polynomial)
        for powers, coefficient in polynomial.terms():
            term = SIGNS[">" if coefficient > 0 else "<"]
            for index in used:
                if powers[index]:
                    term = _times(term, [sign ** int(powers[index]) for sign in self.signs.get(index, ANY)])
            if (total := _plus(total, term)) == ANY:
                break
        return total

    def linear(self, literal: Literal) -> Iterator[tuple[int, fmpq_mpoly, fmpq_mpoly, Signs]]:
        """Each way to read a literal as: the sign of slope*variable + rest is in signs, where slope > 0."""
        for index, degree in enumerate(literal.polynomial.degrees()):
            if degree == 1 and (way := self.possible(slope := literal.polynomial.derivative(index))) in STRICT:
                yield (
                    index,
                    slope * min(way),
                    literal.polynomial.subs({index: 0}) * min(way),
                    _times(literal.signs, way),
                )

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
                for index, _, rest, signs in self.linear(unit):
                    self.signs[index] = self.signs.get(index, ANY) & _plus(signs, self.possible(-rest))

    def rewrite(self, literal: Literal) -> Literal:
        """An equivalent literal with no factor of known sign. Its signs are ANY if it is true, none if it is false."""
        unit, factors = literal.polynomial.factor()
        kept, signs = self.ring.constant((unit > 0) - (unit < 0)), SIGNS[">"]
        for factor, power in factors:
            possible = frozenset(sign ** int(power) for sign in self.possible(factor))
            kept *= min(possible) if possible in STRICT else factor ** (2 - power % 2)
            signs = _times(signs, possible)
        signs = _times(signs, [(unit > 0) - (unit < 0)])
        return Literal(kept, ANY if signs <= literal.signs else literal.signs if signs & literal.signs else frozenset())

    def eliminate(self) -> bool:
        """Solve one equation for a variable, and substitute it everywhere."""
        ways = [way for unit in self.units() if unit.signs == SIGNS["=="] for way in self.linear(unit)]
        if not ways:
            return False
        index, slope, rest, _ = min(ways, key=lambda way: (len(way[1]), len(way[2]), way[1].total_degree()))
        equation = slope * self.ring.gen(index) + rest

        def substituted(literal: Literal) -> Literal:
            if literal.polynomial.degrees()[index] < 1:
                return literal
            # The resultant is slope**degree times the polynomial at the solution, so it has the same sign.
            return Literal(equation.resultant(literal.polynomial, index), literal.signs)

        own_sign = (Literal(self.ring.gen(index), self.signs.pop(index, ANY)),)
        self.clauses = [tuple(map(substituted, clause)) for clause in (*self.clauses, own_sign)]
        self.solved.append((index, -rest, slope))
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

    def reduce(self) -> None:
        self.simplify()
        while not self.contradictory and self.eliminate():
            self.simplify()


def presolve(ring: fmpq_mpoly_ctx, clauses: Sequence[Clause]) -> System:
    system = System(ring, list(clauses))
    system.reduce()
    if not system.contradictory:
        system.rescale()
        system.reduce()
    return system
