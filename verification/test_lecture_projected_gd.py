from lemmacheck.bounds.lecture import projected_gd
from lemmacheck.verification.cases import each_claim
from lemmacheck.verification.harness.setting import PAPER


@each_claim(projected_gd)
def test_claim(verify, claim):
    verify(claim, setting=PAPER)
