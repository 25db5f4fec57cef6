"""Parametrises a checker over the claims of a module or a source."""

from __future__ import annotations

from types import ModuleType

import pytest

from lemmacheck.bounds import Claim, Source, declared


def each_claim(home: ModuleType | Source, *except_for: Claim) -> pytest.MarkDecorator:
    """Every claim of the module or source as the argument `claim`, apart from those with a checker of their own."""
    if not isinstance(home, ModuleType | Source):
        raise TypeError("each_claim takes a module or a Source first. To check one claim, pass it to `verify`.")
    apart = {claim.id for claim in except_for}
    statements = home.statements if isinstance(home, Source) else declared(home)
    claims = [entry for entry in statements if isinstance(entry, Claim) and entry.id not in apart]
    return pytest.mark.parametrize("claim", claims, ids=[claim.id for claim in claims])
