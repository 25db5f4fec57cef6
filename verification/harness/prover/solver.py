"""Decides a set of polynomial clauses with z3. Effort is counted in z3's own steps, so load cannot change an answer."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import prod
from typing import Any

import z3
from flint import fmpq_mpoly, fmpq_mpoly_ctx
from z3.z3num import Numeral

from lemmacheck.verification.harness.prover.polynomials import SIGNS, Clause, Literal, terms, variables
from lemmacheck.verification.harness.prover.presolve import System, presolve
from lemmacheck.verification.harness.prover.rationals import fraction

Model = list[Any]  # for each variable a Fraction, or a z3 Numeral if it is irrational

# A decision procedure whose speed depends on the order of the variables, and a heuristic one that is good at products.
ATTEMPTS: Sequence[tuple[str, bool, dict[str, Any]]] = [  # the tactic, presolve's to_bounds, and z3's options
    ("nlsat", False, {"rlimit": 20_000}),
    ("smt", False, {"rlimit": 20_000}),
    ("nlsat", True, {"rlimit": 50_000}),
    *(("nlsat", seed > 2, {"rlimit": 50_000, "shuffle_vars": True, "seed": seed}) for seed in range(1, 5)),
    ("smt", False, {"rlimit": 300_000}),
    ("nlsat", True, {"rlimit": 1_000_000}),
]
_RELATIONS = {signs: {"==": "=", "!=": "distinct"}.get(op, op) for op, signs in SIGNS.items()}


class Undecided(Exception):
    """The attempts ran out. The message says at what."""


@dataclass
class Solver:
    ring: fmpq_mpoly_ctx
    context: z3.Context
    patience: int  # how many attempts may fail, over all calls

    def solve(self, clauses: Sequence[Clause]) -> Model | None:
        """A model, or None if there is none."""
        prepared = cache(lambda to_bounds: presolve(self.ring, clauses, to_bounds))
        for tactic, to_bounds, options in ATTEMPTS[: self.patience]:
            if (system := prepared(to_bounds)).contradictory:
                return None
            solver = z3.Then("simplify", "tseitin-cnf", tactic, ctx=self.context).solver()
            solver.set(**options)
            solver.from_string(_script(system))
            with suppress(z3.Z3Exception):  # some of its limits are reported this way
                if (answer := solver.check()) != z3.unknown:
                    return _extend(system, solver.model()) if answer == z3.sat else None
            self.patience -= 1
        raise Undecided("z3 reached its limit of steps")


def _script(system: System) -> str:
    clauses = [*system.sign_clauses(), *system.clauses]
    used = sorted({index for clause in clauses for literal in clause for index in variables(literal.polynomial)})
    declarations = "".join(f"(declare-const v{index} Real)" for index in used)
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
            model[int(variable.name()[1:])] = _plain(Numeral(found[variable]))
    for index, top, bottom in reversed(system.solved):
        model[index] = _plain(_value(top, model) / _value(bottom, model))
    return model


def _plain(number: Any) -> Any:
    return number.as_fraction() if isinstance(number, Numeral) and number.is_rational() else number


def _value(polynomial: fmpq_mpoly, model: Model) -> Any:
    products = (prod((model[i] ** power for i, power in powers), start=fraction(c)) for c, powers in terms(polynomial))
    return sum(products, start=Fraction(0))


def approximate(number: Any) -> Fraction:
    return number.approx(100).as_fraction() if isinstance(number, Numeral) else number
