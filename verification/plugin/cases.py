"""Parametrises a checker over the claims of a module."""

from __future__ import annotations

from types import ModuleType

import pytest

from lemmacheck.bounds import Claim
from lemmacheck.bounds.catalogue import declared


def each_claim(module: ModuleType, *except_for: Claim) -> pytest.MarkDecorator:
    """Every claim of the module as the argument `claim`, apart from those with a checker of their own."""
    apart = {claim.id for claim in except_for}
    claims = [entry for entry in declared(module) if isinstance(entry, Claim) and entry.id not in apart]
    return pytest.mark.parametrize("claim", claims, ids=[claim.id for claim in claims])
