import json

import numpy as np
import pytest

from lemmacheck.verification import Claim, Hypothesis, along, check, measured


def verdict(show, **fields):
    return check(Claim("mine", show=show, **fields), effort="quick").verdict


@pytest.mark.parametrize(
    ("function", "per", "same"),
    [
        (lambda s: np.linalg.norm(s.weights, axis=-1), "j", "row_norm"),
        (lambda s: s.margins.min(-1), "", "min_i(margin)"),
        (lambda s: s.inner(s.gradients, s.gradients) * (1 / 3), "", "grad_norm**2/3"),
        (lambda s: np.where(s.preactivations >= 0, s.activations, 0), "ji", "active"),
        (lambda s: np.diagonal(s.gram, axis1=-1, axis2=-2), "i", "feature_norm**2"),
        (lambda s: s.norm(s.moves - s.neighbour.moves), "", "stability"),
    ],
    ids=["weights", "margins", "gradients", "activations", "gram", "neighbour"],
)
def test_a_quantity_agrees_with_the_shipped_one_and_can_be_refuted(function, per, same):
    function.__name__ = "mine"
    measured(function, per=per)
    assert verdict(f"mine == {same}") == "holds"
    assert verdict(f"mine <= 0.99*{same}") == "refuted"


def test_a_quantity_is_known_at_every_point():
    @measured
    def worst(s):
        return s.margins.min(-1)

    assert verdict("worst_1 == 0 and worst_star <= margin_star") == "holds"
    assert verdict("worst_prime <= worst", over="pairs") == "refuted"


def test_a_quantity_that_ignores_repeats_is_checked_on_samples_without_them():
    @measured
    def plain_mean(s):
        return s.losses.mean(-1)

    @measured
    def weighted_mean(s):
        return s.mean(s.losses)

    for name, restricted in [("plain_mean", True), ("weighted_mean", False)]:
        result = check(Claim("mine", show=f"{name} == risk"), effort="quick")
        assert result.verdict == "holds"
        assert any(row.name == "No repeats" for row in result.hypotheses) == restricted


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda s: (s.moves**2).sum((-1, -2)), "Sum over neurons with"),
        (lambda s: np.cumsum(s.risk, axis=1), "mixes several instances or steps"),
        (lambda s: s.risk - s.risk.mean(0), "mixes several instances or steps"),
        (lambda s: s.risk.max(), "has shape"),
        (lambda s: s.margins, "per="),
        (lambda s: s.risk.astype(float), "rounded floats"),
        (lambda s: np.linalg.det(s.gram), "cannot be confirmed in ball arithmetic"),
    ],
)
def test_an_unsound_quantity_gets_the_remedy_and_no_verdict(function, cause):
    function.__name__ = "mine"
    measured(function)
    with pytest.raises(ValueError, match=cause):
        verdict("mine >= 0")


def test_a_name_is_taken_once(project):
    def risk(s):
        return s.risk

    with pytest.raises(ValueError, match="already a symbol"):
        measured(risk)
    source = "from lemmacheck.verification import Hypothesis, measured\n@measured\ndef mine(s):\n    return {}*s.risk\n"
    for factor in (1, 2):
        assert project.lemmacheck("symbols", "--checker", project.write("first.py", source.format(factor)))[0] == 0
    status, output = project.lemmacheck("symbols", "--checker", project.write("second.py", source.format(3)))
    assert (status, "already measured in" in output, "first.py" in output) == (2, True, True)
    assert verdict("mine == 2*risk") == "holds"


def test_a_probability_claim_about_a_users_quantity(project):
    checker = project.write(
        "test_active.py",
        """
        from lemmacheck.verification import Hypothesis, measured

        @measured(per="i")
        def active_share(s):
            return (s.counts[..., None] * s.activations).sum(-2) / s.counts.sum(-1)[..., None]
        """,
    )
    assert "active_share [t i]" in project.lemmacheck("symbols", "--checker", checker)[1]
    fields = {"over": "initialisations", "probability": "1 - delta"}
    assert verdict("active_share_1 >= 1/2 - sqrt(log(n/delta)/m)", **fields) == "holds"
    result = check(Claim("mine", show="active_share_1 >= 1/2 - sqrt(log(n/delta)/m)/9", **fields), effort="quick")
    witness = project.write("found.json", json.dumps(result.witnesses[0]))
    assert project.lemmacheck("replay", witness)[0] == 2
    assert project.lemmacheck("replay", witness, "--checker", checker)[0] == 0


@pytest.mark.parametrize(("power", "expected"), [(1, "consistent"), (1.5, "inconclusive")])
def test_a_rate_passes_only_if_it_is_not_too_fast(power, expected):
    xor = Hypothesis("2-XOR", words="The data is noisy 2-XOR, and the network is wide.")
    claim = Claim("rate", given=[xor], show=f"mean_t(risk) <= 1/T**{power}", up_to="log(T)**2")
    rates = along("T", [64, 256, 1024, 4096], control=f"mean_t(risk) <= 1/T**{power + 0.5}")
    assert check(claim, rates=rates).verdict == expected


def test_a_rate_along_an_unknown_parameter_lists_the_known():
    with pytest.raises(ValueError, match="Choose from m, n, gamma"):
        check(Claim("rate", show="risk <= 1", up_to="1"), rates=along("width", [2, 4, 8], control="risk <= 1/m"))


def test_eigenvalues_survive_runs_that_diverge():
    @measured
    def top(s):
        return np.linalg.eigvalsh(s.moves.mT @ (s.counts[..., None] * s.moves))[..., -1]

    hypotheses = ["eta >= 100/L", "T >= 128", "d >= 3"]
    assert verdict("top <= 1.01*distance**2", given=hypotheses, under=["loss=squared"]) == "holds"


@pytest.mark.parametrize("attribute", ["neighbour", "previous"])
@pytest.mark.parametrize(("over", "symbol"), [("runs", "nb_1"), ("runs", "nb_star"), ("pairs", "nb")])
@pytest.mark.parametrize("under", [[], ["depth=2"]])
def test_a_quantity_of_a_run_is_refused_at_other_points(attribute, over, symbol, under):
    @measured
    def nb(s):
        return s.norm(s.moves - getattr(s, attribute).moves)

    with pytest.raises(ValueError, match=f"reads `{attribute}`, which only the steps of a run have"):
        check(Claim("other", over=over, show=f"{symbol} <= 1", under=under))
