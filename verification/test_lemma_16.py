from lemmacheck.bounds.paper import lemma_16
from lemmacheck.verification.plugin.cases import each_claim
from lemmacheck.verification.studies import paper_runs


def test_descent(verify):
    verify(lemma_16.descent, on=paper_runs.separable)


@each_claim(lemma_16, lemma_16.descent)
def test_claim(verify, claim):
    verify(claim)
