from lemmacheck.verification.extensions import narrow_width
from lemmacheck.verification.plugin.cases import each_claim
from lemmacheck.verification.studies import narrow_runs


def test_theorem(verify):
    verify(narrow_width.theorem, on=narrow_runs.gaussian)


def test_separable(verify):
    verify(narrow_width.separable, on=narrow_runs.separable)


@each_claim(narrow_width, narrow_width.theorem, narrow_width.separable)
def test_claim(verify, claim):
    verify(claim)
