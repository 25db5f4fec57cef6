"""Presolving must not change whether clauses have a model. z3 on the untouched clauses is the reference."""

import random
from collections import Counter

import pytest
import z3
from flint import fmpq_mpoly_ctx

from lemmacheck.verification.harness.prover.polynomials import SIGNS, Literal
from lemmacheck.verification.harness.prover.solver import Attempt, Solver

RING = fmpq_mpoly_ctx.get(("v", 3))


def clauses(draw):
    def polynomial():
        powers = [tuple(draw.choice((0, 0, 1, 1, 2)) for _ in range(3)) for _ in range(draw.randint(1, 3))]
        return RING.from_dict({power: draw.choice((-3, -1, 1, 2)) for power in powers})

    signs = [(Literal(variable, SIGNS[draw.choice(list(SIGNS))]),) for variable in RING.gens() if draw.random() < 0.7]
    return signs + [
        tuple(Literal(polynomial(), SIGNS[draw.choice([*SIGNS, "=="])]) for _ in range(draw.choice((1, 1, 2))))
        for _ in range(draw.randint(1, 3))
    ]


def in_z3(clause, point):
    def literal(polynomial, signs):
        value = sum(
            int(coefficient)
            * z3.Product([z3.RealVal(1), *(x for x, k in zip(point, powers, strict=True) for _ in range(k))])
            for powers, coefficient in polynomial.terms()
        )
        return z3.Or([{-1: value < 0, 0: value == 0, 1: value > 0}[sign] for sign in signs])

    return z3.Or([literal(part.polynomial, part.signs) for part in clause])


@pytest.mark.parametrize("to_bounds", [False, True])
def test_agrees_with_z3_alone(to_bounds, monkeypatch):
    monkeypatch.setattr("lemmacheck.verification.harness.prover.solver.ATTEMPTS", [Attempt("nlsat", 0, to_bounds)])
    answers = Counter()
    for seed in range(200):
        system = clauses(random.Random(seed))
        reference = z3.Tactic("qfnra-nlsat").solver()
        reference.add([in_z3(clause, z3.Reals("x y z")) for clause in system])
        model = Solver(RING, z3.main_ctx(), patience=8).solve(system)
        assert reference.check() == (z3.unsat if model is None else z3.sat), system
        if model is not None:
            point = [z3.ArithRef(x.as_ast()) if hasattr(x, "as_ast") else z3.RealVal(x) for x in model]
            assert all(z3.is_true(z3.simplify(in_z3(clause, point))) for clause in system), system
        answers[model is None] += 1
    assert min(answers[True], answers[False]) > 40
