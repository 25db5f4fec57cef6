"""A statement of the paper on another network, and its correction."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lemmacheck.verification import Claim


def carried_over(claim: Claim, id: str, under: Sequence[str], **changes: Any) -> Claim:
    """With its formulas unchanged. Its proof and what it cites are about the paper's network."""
    fresh: dict[str, Any] = {"proof": (), "uses": (), "part_of": "", "note": "", "trivial": {}}
    return replace(claim, id=id, under=under, **(fresh | changes))


def corrected(false: Claim, title: str, **changes: Any) -> Claim:
    return replace(false, id=f"{false.id}-corrected", title=title, erratum="", repairs=false.id, **changes)
