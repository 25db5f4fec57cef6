from lemmacheck.bounds.paper import theorem_6
from lemmacheck.verification.plugin.cases import each_claim
from lemmacheck.verification.studies import paper_runs


def test_theorem(verify):
    verify(theorem_6.theorem, on=paper_runs.separable)


@each_claim(theorem_6, theorem_6.theorem)
def test_claim(verify, claim):
    verify(claim)
