"""One seed of the claims at the search's limits. `make measure` gives several."""

import runpy
from pathlib import Path

import pytest

from lemmacheck.verification import check

LIMITS = runpy.run_path(str(Path(__file__).with_name("limits.py")))


def checked(claim, **options):
    return check(claim, **LIMITS["EVIDENCE"].get(claim.id, {}), **options)


@pytest.mark.parametrize("claim", LIMITS["SLIPS"], ids=lambda claim: claim.id)
def test_no_slip_passes(claim):
    assert checked(claim).status != "PASS"


@pytest.mark.parametrize("claim", LIMITS["SOUND"], ids=lambda claim: claim.id)
def test_a_sound_claim_is_not_refuted(claim):
    assert checked(claim, effort="quick").verdict != "refuted"


@pytest.mark.parametrize("name", LIMITS["LAST_HYPOTHESIS_IS_NEEDED"])
def test_a_bound_on_the_steps_is_marked_as_needed(name):
    claim = LIMITS["CLAIMS"][name]
    assert claim.given[-1] in [row.text for row in checked(claim).hypotheses if row.needed]
