from lemmacheck.bounds.lecture import projected_gd
from lemmacheck.verification.models.setting import PAPER
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(projected_gd)
def test_claim(verify, claim):
    verify(claim, setting=PAPER)
