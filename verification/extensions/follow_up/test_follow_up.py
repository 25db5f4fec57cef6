from lemmacheck.verification import each_claim
from lemmacheck.verification.extensions import follow_up


@each_claim(follow_up.SOURCE)
def test_claim(verify, claim):
    verify(claim)
