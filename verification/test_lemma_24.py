from lemmacheck.bounds.paper import lemma_24
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(lemma_24)
def test_claim(verify, claim):
    verify(claim)
