"""Domains by name."""

from __future__ import annotations

from lemmacheck.verification.harness.claims.domain import Domain
from lemmacheck.verification.models.basic.arrays import arrays
from lemmacheck.verification.models.basic.scalars import losses, scalars
from lemmacheck.verification.models.lecture.maps import maps, projected_maps
from lemmacheck.verification.models.lecture.tangents import tangents
from lemmacheck.verification.models.shallow import domains as networks

OF_NETWORKS = (networks.runs, networks.pairs, networks.initialisations, networks.xor)
DOMAINS = {domain.name: domain for domain in (*OF_NETWORKS, losses, scalars, arrays, maps, projected_maps, tangents)}


def find(name: str) -> Domain:
    if name not in DOMAINS:
        raise ValueError(f"over={name!r} is not a domain. Choose one of: {', '.join(DOMAINS)}.")
    return DOMAINS[name]
