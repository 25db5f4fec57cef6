from dataclasses import replace

import pytest

from lemmacheck.bounds import Claim
from lemmacheck.bounds.paper import theorem_18
from lemmacheck.verification import Family, Rate
from lemmacheck.verification.models.checking import check
from lemmacheck.verification.studies import paper_runs as instances


def test_a_hidden_constant_takes_no_equality():
    with pytest.raises(ValueError, match="must be an inequality"):
        check(Claim("equal", show="risk == 1", up_to="1"), rates=lambda seed, effort: [])


@pytest.mark.parametrize(
    ("bound", "control", "verdict"),
    [("1/n", "1/n**2", "consistent"), ("1/n**1.5", "1/n**2", "inconclusive"), ("1/n", "1", "inconclusive")],
)
def test_rate_needs_no_growth_and_a_rejected_control(bound, control, verdict):
    claim = replace(theorem_18.theorem, show=f"mean_t(population_risk) <= {bound}", up_to="log(n)**2")
    rate = Rate("n", instances.growing_sample(0, "quick"), f"mean_t(population_risk) <= {control}")
    assert check(claim, rates=lambda seed, effort: [rate]).verdict == verdict


@pytest.mark.parametrize(("r", "verdict"), [("1/k", "refuted"), ("1 + 1/k", "inconclusive"), ("-1/k", "inconclusive")])
def test_only_an_infinite_limit_inside_the_hypotheses_refutes_a_hidden_constant(r, verdict):
    """(5.20) with the complexity r under the root, as Lemma 27 is transcribed."""
    given = ["r > 0", "F - F_S <= sqrt(F_S*r) + r**2"]
    claim = Claim("root", over="scalars", given=given, show="F - 2*F_S <= r**2", up_to="1")
    family = Family({"r": r, "F_S": "abs(r)/4", "F": "0.7*abs(r)"}, at=(10, 1000))
    assert check(claim, family=family).verdict == verdict


def test_a_family_that_leaves_the_hypotheses_after_its_last_member_refutes_nothing():
    claim = Claim("bounded", over="scalars", given=["1 <= x <= 1e6"], show="x**2 <= x", up_to="1")
    result = check(claim, family=Family({"x": "k"}, at=(10, 1000)))
    assert result.verdict == "inconclusive" and "leaves the hypothesis x <= 1000000" in result.summary
