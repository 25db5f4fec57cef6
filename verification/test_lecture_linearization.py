from lemmacheck.bounds.lecture import linearization
from lemmacheck.verification.models.setting import PAPER
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(linearization)
def test_claim(verify, claim):
    verify(claim, setting=PAPER)
