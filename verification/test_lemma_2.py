from lemmacheck.bounds.paper import lemma_2
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(lemma_2)
def test_claim(verify, claim):
    verify(claim)
