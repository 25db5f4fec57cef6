from lemmacheck.bounds.paper import remark_13
from lemmacheck.verification.plugin.cases import each_claim
from lemmacheck.verification.studies.paper_rates import in_n_and_margin


def test_remark(verify):
    verify(remark_13.remark, rates=in_n_and_margin(remark_13.remark))


@each_claim(remark_13, remark_13.remark)
def test_claim(verify, claim):
    verify(claim)
