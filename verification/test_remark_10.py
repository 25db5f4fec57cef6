from lemmacheck.bounds.paper import remark_10
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(remark_10)
def test_claim(verify, claim):
    verify(claim)
