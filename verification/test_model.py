from lemmacheck.bounds.paper import model
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(model)
def test_claim(verify, claim):
    verify(claim)
