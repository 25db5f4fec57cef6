"""Signs that can be read off the terms of a Function."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from lemmacheck.verification.harness.prover.calculus.balls import sign_at_a_point
from lemmacheck.verification.harness.prover.calculus.factors import REMEMBERED, cleared
from lemmacheck.verification.harness.prover.calculus.functions import ONE, Atom, Function, GaveUp
from lemmacheck.verification.harness.prover.polynomials import ANY, SIGNS, Signs, signs_of_product, signs_of_sum


@lru_cache(maxsize=REMEMBERED)
def evident_signs(function: Function) -> Signs:
    """It takes no other sign. Terms that differ by a constant factor are taken together."""
    _, function = cleared(function)
    signs = SIGNS["=="]
    for monomial, coefficient in function.grouped(atom for atom in function.atoms if atom.variables).items():
        product = _of_constant(coefficient)
        for atom, power in monomial:
            if not atom.is_positive:
                product = signs_of_product(product, _of_atom(atom), int(power))
        if (signs := signs_of_sum(signs, product)) == ANY:
            break
    return signs


def _of_constant(function: Function) -> Signs:
    with suppress(GaveUp):
        return frozenset({sign_at_a_point(function)})
    return ANY


def _of_atom(atom: Atom) -> Signs:
    if atom.is_variable:
        return ANY
    return evident_signs(atom.inner - ONE if atom.kind == "log" else atom.inner)
