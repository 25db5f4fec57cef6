from lemmacheck.bounds.paper import remark_11
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(remark_11)
def test_claim(verify, claim):
    verify(claim)
