"""What is claimed: statements as data, and the formula language.

claim.py defines a statement, and proof.py its proof. formula.py reads a formula into the tree of tree.py, and
printing.py prints one. notation.py has the paper's named quantities, and paper/ and lecture/ have the statements.
"""

from lemmacheck.bounds.claim import Binomial, Claim, Definition, Free, Hypothesis, Listed, Term
from lemmacheck.bounds.notation import assumption_1, assumption_2, event_1, logistic_loss, one_input
from lemmacheck.bounds.source import Source, declared

__all__ = [
    "Binomial",
    "Claim",
    "Definition",
    "Free",
    "Hypothesis",
    "Listed",
    "Source",
    "Term",
    "assumption_1",
    "assumption_2",
    "declared",
    "event_1",
    "logistic_loss",
    "one_input",
]
