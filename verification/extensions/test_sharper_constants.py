from lemmacheck.verification.extensions import sharper_constants
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(sharper_constants)
def test_claim(verify, claim):
    assert verify(claim).verdict == claim.expected
