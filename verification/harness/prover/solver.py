"""Decides a set of polynomial clauses with z3. Effort is counted in z3's own steps, so load cannot change an answer."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import prod
from typing import TypeAlias

import z3
from flint import fmpq_mpoly, fmpq_mpoly_ctx
from z3.z3num import Numeral

from lemmacheck.verification.harness.prover.polynomials import SIGNS, Clause, Literal, terms, variables
from lemmacheck.verification.harness.prover.presolve import System, presolve
from lemmacheck.verification.harness.prover.rationals import fraction

Real: TypeAlias = Fraction | Numeral  # z3's type is for irrational numbers
Model = list[Real]  # a value for each variable
APPROXIMATION_DIGITS = 100


@dataclass(frozen=True)
class Attempt:
    """nlsat is complete, at a speed that depends on the order of the variables. smt is good at products."""

    tactic: str
    steps: int
    to_bounds: bool = False  # see presolve
    shuffle: int = 0  # a seed for the order of the variables; 0 keeps z3's own


# Tuned on tests/prover/statements.toml. They affect what is decided, never how.
ATTEMPTS = (
    Attempt("nlsat", 20_000),
    Attempt("smt", 20_000),
    Attempt("nlsat", 50_000, to_bounds=True),
    Attempt("nlsat", 50_000, shuffle=1),
    Attempt("nlsat", 50_000, shuffle=2),
    Attempt("nlsat", 50_000, to_bounds=True, shuffle=3),
    Attempt("nlsat", 50_000, to_bounds=True, shuffle=4),
    Attempt("smt", 300_000),
    Attempt("nlsat", 1_000_000, to_bounds=True),
)
WHOLE_ATTEMPT = Attempt("smt", 50_000)
_RELATIONS = {signs: {"==": "=", "!=": "distinct"}.get(op, op) for op, signs in SIGNS.items()}


class Unsettled(Exception):
    """The attempts ran out. The message says at what."""


@dataclass
class Solver:
    ring: fmpq_mpoly_ctx
    context: z3.Context
    patience: int  # how many attempts may fail, over all calls
    whole: Collection[int] = ()  # the variables that are whole numbers

    def solve(self, clauses: Sequence[Clause]) -> Model | None:
        """A model, or None if there is none. Where z3 cannot tell, a whole variable may have another value."""
        model = self._in_reals(clauses)
        if model is None or all(approximate(model[index]).denominator == 1 for index in self.whole):
            return model
        system = System(self.ring, list(clauses))
        system.simplify()  # the rest of presolve is for real variables alone
        with suppress(Unsettled):
            return self._check(system, WHOLE_ATTEMPT, self.whole)
        return model

    def _in_reals(self, clauses: Sequence[Clause]) -> Model | None:
        prepared = cache(lambda to_bounds: presolve(self.ring, clauses, to_bounds))
        for attempt in ATTEMPTS[: self.patience]:
            with suppress(Unsettled):
                return self._check(prepared(attempt.to_bounds), attempt, ())
            self.patience -= 1
        raise Unsettled("z3 reached its limit of steps")

    def _check(self, system: System, attempt: Attempt, whole: Collection[int]) -> Model | None:
        if system.contradictory:
            return None
        solver = z3.Then("simplify", "tseitin-cnf", attempt.tactic, ctx=self.context).solver()
        solver.set(rlimit=attempt.steps)
        if attempt.shuffle:
            solver.set(shuffle_vars=True, seed=attempt.shuffle)
        solver.from_string(_script(system, whole))
        with suppress(z3.Z3Exception):  # some of its limits are reported this way
            if (answer := solver.check()) != z3.unknown:
                return _extend(system, solver.model()) if answer == z3.sat else None
        raise Unsettled


def _script(system: System, whole: Collection[int]) -> str:
    clauses = [*system.sign_clauses(), *system.clauses]
    used = sorted({index for clause in clauses for literal in clause for index in variables(literal.polynomial)})
    declarations = "".join(f"(declare-const v{index} {'Int' if index in whole else 'Real'})" for index in used)
    return declarations + "".join(f"(assert (or {' '.join(map(_literal, clause))}))" for clause in clauses)


def _literal(literal: Literal) -> str:
    products = (
        f"(* (/ {coefficient.p} {coefficient.q}) {''.join(f'v{index} ' * power for index, power in powers)})"
        for coefficient, powers in terms(literal.polynomial)
    )
    return f"({_RELATIONS[literal.signs]} (+ 0 {' '.join(products)}) 0)"


def _extend(system: System, found: z3.ModelRef) -> Model:
    """z3's model, with the variables that were solved for."""
    model: Model = [Fraction(1)] * system.ring.nvars()
    for variable in found.decls():
        if variable.name().startswith("v"):
            value = found[variable]
            model[int(variable.name()[1:])] = _plain(
                Numeral(z3.simplify(z3.ToReal(value)) if z3.is_int(value) else value)
            )
    for index, top, bottom in reversed(system.solved):
        model[index] = _plain(_value(top, model) / _value(bottom, model))
    return model


def _plain(number: Real) -> Real:
    return number.as_fraction() if isinstance(number, Numeral) and number.is_rational() else number


def _value(polynomial: fmpq_mpoly, model: Model) -> Real:
    products = (prod((model[i] ** power for i, power in powers), start=fraction(c)) for c, powers in terms(polynomial))
    return sum(products, start=Fraction(0))


def approximate(number: Real) -> Fraction:
    return number.approx(APPROXIMATION_DIGITS).as_fraction() if isinstance(number, Numeral) else number
