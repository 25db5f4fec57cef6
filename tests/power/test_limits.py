"""One seed of the claims at the search's limits. `make measure` gives several."""

import runpy
from pathlib import Path

import pytest

from lemmacheck.verification import check

LIMITS = runpy.run_path(str(Path(__file__).with_name("limits.py")))


def checked(claim, **options):
    return check(claim, **LIMITS["EVIDENCE"].get(claim.id, {}), **options)


def test_few_slips_pass():
    """The search misses one or two of them on most seeds: see docs/search.md."""
    passed = [claim.id for claim in LIMITS["SLIPS"] if checked(claim).status == "PASS"]
    assert len(passed) <= 0.05 * len(LIMITS["SLIPS"]), passed


@pytest.mark.parametrize("claim", LIMITS["SOUND"], ids=lambda claim: claim.id)
def test_a_sound_claim_is_not_refuted(claim):
    assert checked(claim, effort="quick").verdict != "refuted"


@pytest.mark.parametrize("name", LIMITS["LAST_HYPOTHESIS_IS_NEEDED"])
def test_a_bound_on_the_steps_is_marked_as_needed(name):
    claim = LIMITS["CLAIMS"][name]
    assert claim.given[-1] in [row.text for row in checked(claim).hypotheses if row.needed]
