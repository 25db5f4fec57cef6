"""Takes a claim's real variables on to the largest floats, where its tightest instance is at the end of their range."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lemmacheck.verification.harness.arrays import Indices, Numbers
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.trend import MET
from lemmacheck.verification.harness.search.trial import Trial
from lemmacheck.verification.harness.search.variables import decoder

_LARGE, _POWER = 1e12, 16  # the excess of a variable over the first is raised to the second: 1e30 becomes 1e300


def _real_variables(goal: Goal) -> list[str]:
    return [name for name, near in goal.free.items() if near is None]


def is_far_out(finding: Finding) -> bool:
    """Whether it may be the range that stopped the ratio short of 1."""
    values = finding.tightest or {}
    is_large = any(abs(values[name]).max() > _LARGE for name in _real_variables(finding.goal) if name in values)
    return is_large and finding.tightness < MET


class FarTrial(Trial):
    @classmethod
    def drawn(cls, goals: Sequence[Goal], owners: Indices, space: Space, genes: Genes, seed: int) -> Trial:
        plain, stretched = decoder(goals[0], space, genes), _real_variables(goals[0])

        def supply(name: str, scope: Scope) -> Numbers:
            values = plain(name, scope)
            return values * np.maximum(abs(values) / _LARGE, 1) ** (_POWER - 1) if name in stretched else values

        return cls(Scope(goals, supply, owners), lenient=False)
