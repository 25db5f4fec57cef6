"""In a <= b + e, a large b must not hide that e is too small."""

import pytest

from lemmacheck.bounds import logistic_loss
from lemmacheck.bounds.printing import text
from lemmacheck.verification import Claim, check
from lemmacheck.verification.harness.evidence.offsets import error_term
from lemmacheck.verification.models.checking import read

ERROR_TERMS = {
    "risk <= log(2) + eta/20": "eta/20",
    "risk <= eta/20 + log(2)": "eta/20",
    "risk - eta <= 1": "eta",
    "risk >= 1/2 - eta": "eta",
    "risk <= 1 + eta + 1/n": "eta + 1/n",
    "risk <= 2*eta": None,
    "risk + eta <= 1": None,
    "risk == 1 + eta": None,
}


@pytest.mark.parametrize(("show", "expected"), ERROR_TERMS.items())
def test_the_error_term_is_what_favours_a_bound_beside_its_offset(show, expected):
    (goal,) = read(Claim("mine", show=show))
    found = error_term(goal)
    assert (text(found) if found else None) == expected


def test_a_claim_keeps_its_own_error_term():
    (goal,) = read(Claim("mine", show="risk <= 1 + eta + 1/n", error="eta"))
    assert error_term(goal) is None


def test_a_tail_beneath_an_offset_is_refuted():
    show = "feature_norm_1**2 >= 1/2 - sqrt(3*log(n/delta)/(4*m))"
    assert check(Claim("mine", over="initialisations", show=show, probability="1 - delta")).verdict == "refuted"


def test_a_mean_beneath_an_offset_does_not_pass():
    claim = Claim(
        "mine",
        show="E(population_risk) <= E(risk) + 1/sqrt(n)",
        given=[logistic_loss, "eta <= 1", "T <= n"],
        random="sample",
    )
    assert check(claim).status == "FAIL"


def test_a_true_tail_passes_in_a_domain_of_one_shape():
    show = "1/(6*sqrt(2)) <= ntk_margin + sqrt(2*log(8/delta)/m)"
    assert check(Claim("mine", over="wide_xor", show=show, probability="1 - delta")).verdict == "holds"
