from lemmacheck.bounds.paper import lemma_27
from lemmacheck.verification import Rate
from lemmacheck.verification.studies import paper_runs
from lemmacheck.verification.studies.paper_rates import divided


def in_n(seed, effort):
    return [Rate("n", paper_runs.random_labels(seed, effort), divided(lemma_27.lemma, "n**(3/2)"))]


def test_lemma(verify):
    verify(lemma_27.lemma, rates=in_n)
