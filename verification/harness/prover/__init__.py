"""Proves or refutes statements about real numbers (docs/prover.md)."""

from lemmacheck.verification.harness.prover.calls import attempt, certify, prove
from lemmacheck.verification.harness.prover.proof import Proof
from lemmacheck.verification.harness.prover.symbolic import to_sympy

__all__ = ["Proof", "attempt", "certify", "prove", "to_sympy"]
