"""A probability over a few possible draws is an exact sum, which shows an excess that no sampling could."""

import json
import math

import pytest

from lemmacheck.verification import Claim, Domain, Parameter, Size, check
from lemmacheck.verification.harness.evidence.job import replay
from lemmacheck.verification.models.checking import goal_of

coins = Domain(
    "coins",
    "tosses of a biased coin",
    sizes={"n": Size("number of tosses", index="i", most=5)},
    parameters={
        "p": Parameter("chance of heads", least=0, most=1),
        "heads": Parameter(
            "1 for heads",
            axes=["n"],
            least=0,
            most=1,
            random=lambda rng, values: rng.binomial(1, values["p"][:, None], values.shape("heads")),
        ),
    },
)


def not_all_heads(probability):
    return check(Claim("mine", over=coins, show="sum_i(heads) <= n - 1", given=["n >= 3"], probability=probability))


def test_a_tiny_excess_is_refuted_with_the_closed_form_probability():
    result = not_all_heads("1 - 0.9999*p**n")
    assert result.verdict == "refuted"
    witness = json.loads(json.dumps(result.witnesses[0]))
    assert witness["sampling"]["method"] == "exact sum"
    p, n = (float(witness["instance"][name]) for name in ("p", "n"))
    stated = float(witness["about"].split("with probability ")[1].split()[0])
    assert stated == pytest.approx(math.pow(p, n), rel=1e-5)
    assert replay(goal_of(witness, domains=[coins]), witness).outcome == "violated"


def test_an_excess_at_one_sample_size_is_refuted():
    """Three fair losses of 0 or 1 are 0.5 from their mean with chance 0.25. At delta = 0.24 the bound is 0.488."""
    show = "abs(population_risk_star - risk_star) <= loss_sup_star*sqrt(log(1/delta)/(2*n))"
    result = check(Claim("mine", show=show, given=["delta <= 0.25"], random=["sample"], probability="1 - delta"))
    assert result.verdict == "refuted"


def test_an_exactly_tight_probability_is_not_refuted():
    assert not_all_heads("1 - p**n").verdict != "refuted"


def test_an_identity_of_expectations_passes():
    claim = Claim("mine", over=coins, show="E((sum_i(heads) - n*p)**2) == n*p*(1 - p)")
    assert check(claim).verdict == "holds"
