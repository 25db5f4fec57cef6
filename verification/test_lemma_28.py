from lemmacheck.bounds.paper import lemma_28


def test_lemma(verify):
    verify(lemma_28.lemma, certificate="(x - a)**2 + 2*(a*x + b - x**2)")
