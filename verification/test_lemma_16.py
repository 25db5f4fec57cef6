from lemmacheck.bounds.paper import lemma_16
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(lemma_16)
def test_claim(verify, claim):
    verify(claim)
