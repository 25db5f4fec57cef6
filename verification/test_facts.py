from lemmacheck.bounds.paper import facts
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(facts)
def test_claim(verify, claim):
    verify(claim)
