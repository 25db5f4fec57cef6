from lemmacheck.bounds.paper import theorem_3
from lemmacheck.verification.plugin.cases import each_claim
from lemmacheck.verification.studies import paper_runs


def test_theorem(verify):
    verify(theorem_3.theorem, on=paper_runs.gaussian_and_separable)


def test_invariant(verify):
    """The lines of the induction, on the same runs."""
    verify(theorem_3.invariant, on=paper_runs.gaussian_and_separable)


@each_claim(theorem_3, theorem_3.theorem, theorem_3.invariant)
def test_claim(verify, claim):
    verify(claim)
