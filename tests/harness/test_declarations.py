"""What a user declares is read as they meant it, or refused with the cause."""

from dataclasses import replace

import numpy as np
import pytest

from lemmacheck.bounds import assumption_1, logistic_loss
from lemmacheck.bounds.notation import symmetric_initialisation
from lemmacheck.bounds.paper import corollary_7, lemma_21, theorem_3
from lemmacheck.network import Loss
from lemmacheck.verification import Claim, Hypothesis, Setting, check, measured
from lemmacheck.verification.models.built_in import DOMAINS
from lemmacheck.verification.models.shallow import measured as registry


@pytest.fixture(autouse=True)
def forget_measured_quantities(monkeypatch):
    monkeypatch.setattr(registry, "_MEASUREMENTS", {})


def quick(claim=lemma_21.lemma, setting=None, **fields):
    return check(replace(claim, **fields), effort="quick", setting=setting)


def anew(show, **fields):
    return quick(Claim("mine", show=show), **fields)


@pytest.mark.parametrize("entry", ["Assumption 1", assumption_1])
def test_a_standing_hypothesis_is_dropped_by_its_name_too(entry):
    assert anew("abs(slope) <= loss").verdict == "holds"
    assert anew("abs(slope) <= loss", without=[entry]).verdict == "refuted"


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({"show": "drift <= eta*risk_sum/sqrt(m)", "under": "momentum=0.5"}, "refuted"),
        ({"show": ["risk >= 0", "drift >= 0"]}, "holds"),
        ({"show": ["risk >= 0", "drift <= 0"]}, "refuted"),
        ({"show": "c == 3", "where": {"c": 3}}, "holds"),
        ({"show": "c > 0", "free": ["c"]}, "holds"),
        ({"show": "c > 1", "free": "c"}, "refuted"),
        ({"show": "preactivation_1 <= 0", "over": "initialisations", "probability": 0.9}, "refuted"),
        ({"show": "kink_count(0.3) <= m", "over": "tangents", "probability": 0.9}, "holds"),
        ({"show": "kink_count(0.3) <= m/10", "over": "tangents", "probability": "1 - delta"}, "refuted"),
    ],
)
def test_a_plain_spelling_is_read_as_meant(fields, verdict):
    assert anew(**fields).verdict == verdict


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"without": ["banana"]}, "no standing hypothesis. Only 'Assumption 1' and 'Assumption 2'"),
        ({"without": [logistic_loss]}, "no standing hypothesis"),
        ({"without": [symmetric_initialisation]}, "cannot be dropped"),
        ({"without": ["Symmetric initialisation"]}, "cannot be dropped"),
        ({"where": {"C_s": "1"}}, "Nothing uses 'C_s'.*it uses 'C_S'"),
        ({"where": {"CS": "1"}}, "Nothing uses 'CS'"),
        ({"where": {"C_tidle": "1"}}, "it uses 'C_tilde'"),
        ({"free": {"C_s": "1"}}, "Nothing uses 'C_s'"),
        ({"free": {"c": "1"}, "where": {"c": "1"}}, "both in"),
        ({"where": {"C S": "1"}}, "as a name"),
        ({"where": {"c": None}}, "Write a formula as text"),
        ({"where": ["c"]}, "Write a dictionary"),
        ({"given": {"Step": "eta <= 1"}}, "`given` holds"),
        ({"given": (part for part in ["eta <= 1"])}, "`given` holds"),
        ({"given": [""]}, "empty formula"),
        ({"given": [Hypothesis("Step", "eta <= 1", known="surely")]}, "choose one of"),
        ({"probability": "95"}, r"not in \(0, 1\]"),
        ({"probability": 0}, r"not in \(0, 1\]"),
        ({"probability": True}, "Write a formula as text"),
        ({"up_to": "log(nn)"}, "'nn' is not a symbol"),
        ({"law": "binomial"}, "pass a Binomial"),
        ({"weight": "grave"}, "choose one of"),
        ({"erratum": True}, "pass text"),
        ({"over": ["runs"]}, "not a domain"),
    ],
)
def test_a_doubtful_declaration_is_refused_with_the_cause(fields, cause):
    with pytest.raises(ValueError, match=cause):
        quick(theorem_3.theorem, **fields)


def test_a_misspelt_argument_is_refused():
    with pytest.raises(ValueError, match="no argument efort="):
        check(lemma_21.lemma, efort="quick")


def test_a_refutation_does_not_rest_on_e_being_a_variable():
    with pytest.raises(ValueError, match="Euler's number"):
        anew("log(e*x) <= x", given=["x > 0"], over="scalars")
    assert anew("e <= 2", over="scalars").verdict == "refuted"


@pytest.mark.parametrize("known", ["assumed", "construction"])
@pytest.mark.parametrize(
    "fields",
    [
        {"show": "next(risk) <= risk"},
        {"show": "x <= 1", "over": "scalars"},
        {"show": "preactivation_1 <= 0", "over": "initialisations", "probability": "1 - delta"},
    ],
)
def test_a_violation_outside_a_hypothesis_in_words_refutes_nothing(fields, known):
    result = anew(given=[Hypothesis("Small enough", words="It is small.", known=known)], **fields)
    assert result.verdict == "inconclusive" and result.conclusions[0].verdict != "refuted"
    assert "'Small enough'" in result.summary


def test_a_redefined_quantity_reaches_a_half_that_was_checked_before():
    def define(value):
        def level(s):
            return value + 0 * s.risk

        measured(level)

    core = replace(corollary_7.core, id="level-core", show="level <= 1")
    whole = replace(corollary_7.corollary, show=core.show, halves=[core, *corollary_7.corollary.halves[1:]])
    define(0)
    assert (quick(core).verdict, quick(whole).verdict) == ("holds", "holds")
    define(5)
    assert quick(whole).verdict == "inconclusive"
    assert not any("level" in domain.symbols for domain in DOMAINS.values())


@pytest.mark.parametrize(
    ("function", "show", "verdict"),
    [
        (lambda s: s.risk - np.log(2), "mine_1 <= 0", "holds"),
        (lambda s: s.risk - np.log(2), "mine_1 >= 0", "holds"),
        (lambda s: s.risk - np.log(2), "mine_1 <= -1e-10", "refuted"),
        (lambda s: np.maximum(0 * s.risk, 1 / 3), "3*mine >= 1", "holds"),
        (lambda s: np.where(s.risk >= 0, 2 / 3, s.risk), "3*mine >= 2", "holds"),
    ],
)
def test_a_rounded_constant_in_a_users_function_refutes_nothing(function, show, verdict):
    function.__name__ = "mine"
    measured(function)
    assert anew(show, given=[logistic_loss]).verdict == verdict


def test_nor_does_one_in_a_users_loss():
    third = Loss("third", lambda a: (1 + a * a) * (1 / 3), lambda a: a * (2 / 3), 2 / 3)
    assert anew("3*ell(a) >= 1 + a**2 and 3*L >= 2", over="losses", setting=Setting(loss=third)).verdict == "holds"


@pytest.mark.parametrize(
    ("show", "given"),
    [
        ("gram_min >= min_i(feature_norm**2)", ["d == 1", "y >= 1", "abs(preactivation) > 0"]),
        ("n <= 4", ["d == 1", "multiplicity <= 1"]),  # the only examples are (+-1, +-1)
        ("n <= 2", ["d == 1", "multiplicity <= 1", "y >= 1"]),
    ],
)
def test_an_input_that_is_listed_twice_is_one_input(show, given):
    assert anew(show, given=given).verdict == "holds"


def test_the_counts_of_a_result_agree():
    for result in (anew("risk <= risk_1"), quick(corollary_7.corollary.halves[1])):
        assert result.instances == sum(result.networks.values()) > 0


def test_the_tightness_of_a_sampled_claim_is_a_share_of_its_bound():
    """The median of |g| is 0.674, and no draw comes near 20."""
    given = ["m == 2", "n == 1"]
    result = anew("abs(preactivation_1) <= 20", given=given, over="initialisations", probability="1/2")
    assert result.tightness == pytest.approx(0.674 / 20, rel=0.2)
