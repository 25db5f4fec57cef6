from lemmacheck.bounds.lecture import linearization
from lemmacheck.verification.cases import each_claim
from lemmacheck.verification.harness.setting import PAPER


@each_claim(linearization)
def test_claim(verify, claim):
    verify(claim, setting=PAPER)
