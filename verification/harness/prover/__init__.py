"""Proves or refutes statements about real numbers (docs/prover.md).

calls.py has the entry points, and implication.py the order in which the methods are tried. The main method is algebra.
abstraction.py turns the formulas into polynomial clauses, and solver.py asks z3 for a model of them. In this folder
a model is never a network: it is a value for each variable, at which the clauses are true. witness.py tries to make a
counterexample of a model. Failing that, refinement.py adds a lemma that the model breaks, which is one of the facts
of facts.py at some terms. The other methods are in sampling.py, boxes.py, calculus/ and extremes.py.
"""

from lemmacheck.verification.harness.prover.calls import attempt, certify, prove
from lemmacheck.verification.harness.prover.proof import Proof
from lemmacheck.verification.harness.prover.symbolic import to_sympy

__all__ = ["Proof", "attempt", "certify", "prove", "to_sympy"]
