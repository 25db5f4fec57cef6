"""The numeric search on a bare scalar implication, for `lemmacheck prove`."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lemmacheck.bounds import Claim
from lemmacheck.bounds.formula import Comparison
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.evidence.job import Job
from lemmacheck.verification.harness.evidence.verdict import conclude
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.harness.search.shapes import shapes
from lemmacheck.verification.models.checking import understand

BUDGET_SHARE = 0.3  # of a checker's search, since a person is waiting; affects power, never a verdict


def counterexample(given: Sequence[Comparison], show: Sequence[Comparison], seed: int = 0) -> dict[str, str] | None:
    """A confirmed witness against a scalar implication, from the search alone.

    A variable that an equality fixes is given to seven digits only.
    """
    claim = Claim("statement", over="scalars", given=list(map(text, given)), show=" and ".join(map(text, show)))
    job = Job(understand(claim), seed, "default", share=BUDGET_SHARE)
    search = job.search(job.goals, [])
    job.run(search, shapes(job.goals))
    result = Result(claim.id, "not-run")
    if not (broken := [finding for finding in search.findings.values() if finding.violation]):
        return None
    with np.errstate(all="ignore"):
        conclude(result, broken[:1])
    found = result.witnesses[0]
    return {name: str(found["instance"].get(name, found["values"].get(name, 0))) for name in job.goals[0].free}
