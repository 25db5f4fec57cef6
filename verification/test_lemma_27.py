from lemmacheck.bounds.paper import lemma_27
from lemmacheck.verification.studies.paper_rates import of_lemma_27


def test_lemma(verify):
    verify(lemma_27.lemma, rates=of_lemma_27)


def test_sampled(verify):
    verify(lemma_27.sampled)
