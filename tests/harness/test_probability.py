from dataclasses import replace

import pytest

from lemmacheck.bounds import Binomial, Claim, assumption_2, one_input
from lemmacheck.bounds.paper import corollary_7, lemma_2
from lemmacheck.verification.models.checking import check


def test_one_bad_draw_refutes_no_probability():
    claim = Claim(
        "any", over="initialisations", given="m >= 20", show="kink_count(1) <= 0.9*m", probability="1 - delta"
    )
    assert check(replace(claim, given=["m >= 20", "n <= 1", "delta >= 0.1"]), effort="quick").verdict == "holds"
    refuted = check(replace(claim, show="kink_count(1)/m <= 0.6"), effort="quick")
    assert refuted.verdict == "refuted" and refuted.witnesses[0]["sampling"]["failures"] > 100


def test_a_wrong_law_is_refused():
    independent = Binomial("kink_count(R1)", "m", "erf(R1/sqrt(2))", copies="n")
    with pytest.raises(ValueError, match="declared law"):
        check(replace(lemma_2.lemma, law=independent), effort="quick")


def test_the_law_of_one_input_does_not_serve_them_all():
    """Among enough orthogonal inputs, some count passes a bound that leaves n out."""
    claim = replace(
        lemma_2.for_one_input, given=[], show="kink_count(R1) <= R1*m + sqrt(m*log(1/delta))", probability="1 - delta"
    )
    with pytest.raises(ValueError, match="on 3 orthogonal inputs"):
        check(claim, effort="quick")
    assert check(replace(claim, law=lemma_2.lemma.law), effort="quick").verdict == "refuted"
    assert check(replace(claim, given=[one_input]), effort="quick").verdict == "holds"


def test_a_law_cannot_serve_a_hypothesis_about_the_draw():
    claim = replace(lemma_2.lemma, given=["kink_count(R1) <= m/4"], show="kink_count(R1) <= m/3")
    with pytest.raises(ValueError, match="says nothing about kink_count"):
        check(claim, effort="quick")


def test_a_refuted_core_leaves_the_probability_claim_open():
    core = replace(corollary_7.core, show="gap**2 <= g**2/2")
    claim = replace(corollary_7.corollary, show=core.show, halves=[core, lemma_2.lemma])
    assert check(claim, effort="quick").verdict == "inconclusive"


@pytest.mark.parametrize(
    ("change", "gap"),
    [
        ({"show": "gap**2 <= 0"}, "does not conclude gap"),
        ({"given": corollary_7.HYPOTHESES[1:]}, "assumes risk_star"),
        ({"given": [*corollary_7.HYPOTHESES, "R1 == 1"]}, "assumes R1 =="),
        ({"where": {"K": "1/1000"}}, "assumes m >="),
        ({"without": [assumption_2]}, "assumes x_norm"),
        ({"probability": "1 - delta**2"}, "probability delta,"),
        ({"probability": ""}, "at most 0"),
        ({"halves": [corollary_7.core]}, "assumes kink_count"),
        ({"halves": [corollary_7.core, lemma_2.lemma, lemma_2.lemma]}, "probability delta . delta,"),
        ({"halves": [corollary_7.core, lemma_2.for_one_input]}, "assumes multiplicity"),
        ({"halves": [corollary_7.core, replace(lemma_2.lemma, given=["m <= 4"])]}, "assumes m <= 4"),
        ({"halves": [replace(corollary_7.core, under=["radius=1"]), lemma_2.lemma]}, "another setting"),
        ({"over": "xor"}, "it is over xor, and a half over runs"),
    ],
)
def test_a_claim_does_not_pass_on_the_halves_of_another(change, gap):
    with pytest.raises(ValueError, match=f"does not follow from its `halves`.*{gap}"):
        check(replace(corollary_7.corollary, **change), effort="quick")


def test_halves_serve_a_weaker_claim():
    weaker = replace(corollary_7.corollary, given=[*corollary_7.HYPOTHESES, "n >= 2"], probability="1 - 2*delta")
    assert check(weaker, effort="quick").verdict == "holds"
