from lemmacheck.bounds.paper import theorem_18
from lemmacheck.verification.plugin.cases import each_claim
from lemmacheck.verification.studies import paper_runs
from lemmacheck.verification.studies.paper_rates import in_n_and_margin


def test_theorem(verify):
    verify(theorem_18.theorem, rates=in_n_and_margin(theorem_18.theorem))


def test_core(verify):
    verify(theorem_18.core, on=paper_runs.separable)


def test_descent(verify):
    verify(theorem_18.descent, on=paper_runs.separable)


@each_claim(theorem_18, theorem_18.theorem, theorem_18.core, theorem_18.descent)
def test_claim(verify, claim):
    verify(claim)
