from lemmacheck.bounds.paper import corollary_7
from lemmacheck.verification.plugin.cases import each_claim
from lemmacheck.verification.studies import paper_runs


def test_core(verify):
    verify(corollary_7.core, on=paper_runs.separable)


def test_corollary(verify):
    verify(corollary_7.corollary, on=paper_runs.separable)


@each_claim(corollary_7, corollary_7.core, corollary_7.corollary)
def test_claim(verify, claim):
    verify(claim)
