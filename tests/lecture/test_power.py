"""Slips that no mutant makes, which the search over the lecture's domains must find unaided."""

from dataclasses import replace

import pytest

from lemmacheck.bounds.lecture import linearization, projected_gd, singular_values, strong_convexity
from lemmacheck.verification.models.checking import check

RATE = strong_convexity.repaired
SLIPS = {
    "a rate that is too fast": replace(RATE, show=RATE.show.replace("-t*", "-2.5*t*")),
    "the largest singular value": replace(RATE, where={**RATE.where, "sigma": "min_t(sigma_max)"}),
    "the singular value at w_0": replace(RATE, where={**RATE.where, "sigma": "sigma_min_0"}),
    "H for its Jacobian alone": replace(singular_values.lemma, show=singular_values.lemma.show["smallest"]),
    "the l2 norm in Hoelder's inequality": replace(
        projected_gd.ingredients, show="alignment <= risk_z - risk + tangent_error*pull_norm", part_of=""
    ),
    "two points at the rate m^(-1/3)": replace(
        linearization.repaired, show=linearization.repaired.show.replace("1/6", "1/3")
    ),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_refuted(slip):
    assert check(SLIPS[slip]).verdict == "refuted"
