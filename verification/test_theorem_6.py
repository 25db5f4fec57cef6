from lemmacheck.bounds.paper import theorem_6
from lemmacheck.verification import instances
from lemmacheck.verification.cases import each_claim


def test_theorem(verify):
    verify(theorem_6.theorem, on=instances.separable)


@each_claim(theorem_6, theorem_6.theorem)
def test_claim(verify, claim):
    verify(claim)
