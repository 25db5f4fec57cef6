from lemmacheck.bounds.lecture import singular_values
from lemmacheck.verification.cases import each_claim
from lemmacheck.verification.harness.setting import PAPER


@each_claim(singular_values)
def test_claim(verify, claim):
    verify(claim, setting=PAPER)
