from lemmacheck.bounds.paper import lemma_25


def test_lemma(verify):
    verify(lemma_25.lemma)
