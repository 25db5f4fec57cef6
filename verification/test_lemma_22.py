from lemmacheck.bounds.paper import lemma_22
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(lemma_22)
def test_claim(verify, claim):
    verify(claim)
