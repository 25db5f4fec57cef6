from lemmacheck.bounds.paper import example_1
from lemmacheck.verification.plugin.cases import each_claim
from lemmacheck.verification.studies.paper_rates import in_n_and_margin


def test_rate(verify):
    verify(example_1.rate, rates=in_n_and_margin(example_1.rate))


@each_claim(example_1, example_1.rate)
def test_claim(verify, claim):
    verify(claim)
