from lemmacheck.bounds.paper import lemma_26


def test_lemma(verify):
    verify(lemma_26.lemma)
