"""`--lemma`: keeps the checkers of the ids asked for."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches

import pytest

from lemmacheck.bounds.claim import Claim


def unknown(name: str, known: Collection[str]) -> str:
    near = get_close_matches(name.lower().replace("_", "-").replace(" ", "-"), known, n=4, cutoff=0.5)
    hint = f"Did you mean {', '.join(near)}?" if near else "CHECKLIST.md lists the ids."
    return f"--lemma {name}: no collected checker verifies this id. {hint}"


def select(checkers: Mapping[pytest.Item, list[Claim]], wanted: Sequence[str], broken: bool) -> list[pytest.Item]:
    """An id that no checker declares may come from one that computes its claims, or from a `broken` file."""
    known = {str(claim.id) for claims in checkers.values() for claim in claims}
    missing = [name for name in wanted if name not in known]
    if missing and not broken and all(checkers.values()):
        raise pytest.UsageError(*(unknown(name, known) for name in missing))
    return [
        item for item, claims in checkers.items() if (any(c.id in wanted for c in claims) if claims else bool(missing))
    ]
