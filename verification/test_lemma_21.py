from lemmacheck.bounds.paper import lemma_21


def test_lemma(verify):
    verify(lemma_21.lemma)
