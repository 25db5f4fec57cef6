"""Domains by name."""

from __future__ import annotations

from collections.abc import Iterable

from lemmacheck.verification.harness.claims.domain import Domain
from lemmacheck.verification.harness.claims.reals import REALS
from lemmacheck.verification.models.basic.arrays import arrays
from lemmacheck.verification.models.basic.losses import losses
from lemmacheck.verification.models.lecture.maps import maps, projected_maps
from lemmacheck.verification.models.lecture.tangents import tangents
from lemmacheck.verification.models.shallow import domains as shallow
from lemmacheck.verification.models.shallow.measured import with_measured

DOMAINS = {domain.name: domain for domain in (*shallow.DOMAINS, losses, REALS, arrays, maps, projected_maps, tangents)}


def find(over: object, own: Iterable[Domain] = ()) -> Domain:
    """What a claim's `over` stands for. A name may also be that of one of the user's `own` domains."""
    if isinstance(over, Domain):
        if DOMAINS.get(over.name, over) is not over:
            raise ValueError(f"Your domain has the name of the built-in {over.name!r}. Give it one of its own.")
        return with_measured(over)
    known = {domain.name: domain for domain in own} | DOMAINS
    if not isinstance(over, str) or over not in known:
        raise ValueError(f"over={over!r:.60} is not a domain. Pass a Domain, or one of: {', '.join(known)}.")
    return with_measured(known[over])
