from lemmacheck.bounds.paper import lemma_9
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(lemma_9)
def test_claim(verify, claim):
    verify(claim)
