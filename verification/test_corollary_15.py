from lemmacheck.bounds.paper import corollary_15
from lemmacheck.verification.studies.paper_rates import in_n_and_margin


def test_corollary(verify):
    verify(corollary_15.corollary, rates=in_n_and_margin(corollary_15.corollary))
