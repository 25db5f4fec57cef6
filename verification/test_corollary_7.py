from lemmacheck.bounds.paper import corollary_7
from lemmacheck.verification import instances
from lemmacheck.verification.cases import each_claim


def test_core(verify):
    verify(corollary_7.core, on=instances.separable)


def test_corollary(verify):
    verify(corollary_7.corollary, on=instances.separable)


@each_claim(corollary_7, corollary_7.core, corollary_7.corollary)
def test_claim(verify, claim):
    verify(claim)
