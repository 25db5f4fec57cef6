from lemmacheck.bounds.paper import theorem_3
from lemmacheck.verification import instances
from lemmacheck.verification.cases import each_claim


def test_theorem(verify):
    verify(theorem_3.theorem, on=instances.gaussian_and_separable)


@each_claim(theorem_3, theorem_3.theorem)
def test_claim(verify, claim):
    verify(claim)
