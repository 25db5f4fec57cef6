from lemmacheck.bounds.paper import theorem_14
from lemmacheck.verification import Family
from lemmacheck.verification.plugin.cases import each_claim
from lemmacheck.verification.studies.paper_rates import in_n_and_margin

SMALL_DELTA = Family({"L": "1/4", "g": "2", "n": "100", "lg": "k", "m": "1e5*k"}, at=(1e2, 1e4, 1e6))


def test_theorem(verify):
    verify(theorem_14.theorem, rates=in_n_and_margin(theorem_14.theorem))


def test_width_step(verify):
    verify(theorem_14.width_step, family=SMALL_DELTA)


@each_claim(theorem_14, theorem_14.theorem, theorem_14.width_step)
def test_claim(verify, claim):
    verify(claim)
