from lemmacheck.bounds.paper import lemma_16
from lemmacheck.verification import instances
from lemmacheck.verification.cases import each_claim


def test_descent(verify):
    verify(lemma_16.descent, on=instances.separable)


@each_claim(lemma_16, lemma_16.descent)
def test_claim(verify, claim):
    verify(claim)
