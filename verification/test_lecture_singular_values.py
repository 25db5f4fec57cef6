from lemmacheck.bounds.lecture import singular_values
from lemmacheck.verification.models.setting import PAPER
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(singular_values)
def test_claim(verify, claim):
    verify(claim, setting=PAPER)
