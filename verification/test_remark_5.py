from lemmacheck.bounds.paper import remark_5
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(remark_5)
def test_claim(verify, claim):
    verify(claim)
