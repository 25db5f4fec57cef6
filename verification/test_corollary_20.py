from lemmacheck.bounds.paper import corollary_20
from lemmacheck.verification import Rate
from lemmacheck.verification.studies import paper_runs
from lemmacheck.verification.studies.paper_rates import divided, stopped_early


def in_n_and_d(seed, effort):
    claim = corollary_20.corollary
    return [
        Rate("n", paper_runs.xor_growing_sample(seed, effort), stopped_early(claim)),
        Rate("d", paper_runs.xor_growing_dimension(seed, effort), divided(claim, "d**2")),
    ]


def test_corollary(verify):
    verify(corollary_20.corollary, rates=in_n_and_d)


def test_core(verify):
    verify(corollary_20.core, on=paper_runs.xor_growing_dimension)
