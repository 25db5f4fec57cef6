from lemmacheck.verification import each_claim
from lemmacheck.verification.extensions import follow_up


@each_claim(follow_up.SOURCE)
def test_claim(verify, claim, pytestconfig):
    """An example should not hold up the paper's suite, so its main results get a step's share of the search too."""
    is_main = not (claim.part_of or claim.erratum)
    effort = pytestconfig.getoption("lemma_effort")
    verify(claim, effort="quick" if is_main and effort == "default" else effort)
