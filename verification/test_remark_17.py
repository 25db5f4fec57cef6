from lemmacheck.bounds.paper import remark_17
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(remark_17)
def test_claim(verify, claim):
    verify(claim)
