"""Domains by name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from lemmacheck.verification.harness.claims.domain import Domain
from lemmacheck.verification.harness.claims.reals import REALS
from lemmacheck.verification.models.architecture import Architecture
from lemmacheck.verification.models.basic.arrays import arrays
from lemmacheck.verification.models.basic.losses import losses
from lemmacheck.verification.models.dense.domains import in_place_of
from lemmacheck.verification.models.lecture.maps import maps, projected_maps
from lemmacheck.verification.models.lecture.tangents import tangents
from lemmacheck.verification.models.setting import PAPER, Setting
from lemmacheck.verification.models.shallow import domains as shallow
from lemmacheck.verification.models.shallow.chance import SOURCES, with_sources
from lemmacheck.verification.models.shallow.measured import with_measured

DOMAINS = {
    domain.name: domain
    for domain in (*shallow.DOMAINS, shallow.wide_xor, losses, REALS, arrays, maps, projected_maps, tangents)
}


def find(over: object, own: Iterable[Domain] = (), random: Sequence[str] = (), setting: Setting = PAPER) -> Domain:
    """What a claim's `over` and `random` stand for. A name may also be that of one of the user's `own` domains.

    A name such as "runs/depth=2+sample", which a witness stores, carries the random parts with it. What follows a
    slash repeats the setting.
    """
    if isinstance(over, str) and (name := re.split("[/+]", over)[0]) in DOMAINS and name != over:
        carried = over.split("+")[1:]
        over, random = name, [*random, *DOMAINS[name].chance.sources, *carried] if carried else random
    domain = _named(over, own)
    if unknown := [source for source in random if source not in SOURCES]:
        raise ValueError(f"`random` holds {unknown[0]!r:.60}. Choose from {', '.join(SOURCES)}.")
    if random and domain not in (shallow.runs, shallow.initialisations, shallow.xor):
        raise ValueError(
            f"`random` is for runs of the network. Over {domain.name}, the domain says what is random. Remove it."
        )
    if "init" in random and not domain.is_random:
        domain = shallow.initialisations
    if random and "init" not in random and domain.is_random:
        raise ValueError(f"Over {domain.name} W1 is random. Add 'init' to `random`, or use over='runs'.")
    if domain in shallow.DOMAINS:
        domain = with_measured(in_place_of(domain, setting) if setting.structure else domain)
    added = {*random} - {"init"}
    return with_sources(domain, added) if added else domain


def _named(over: object, own: Iterable[Domain]) -> Domain:
    if isinstance(over, Domain):
        if DOMAINS.get(over.name, over) is not over:
            raise ValueError(f"Your domain has the name of the built-in {over.name!r}. Give it one of its own.")
        return over
    if isinstance(over, Architecture):
        raise ValueError(
            f"{over!r} is no domain. Pass under=[...] with it, and leave `over` as for the paper's network."
        )
    known = {domain.name: domain for domain in own} | DOMAINS
    if not isinstance(over, str) or over not in known:
        raise ValueError(f"over={over!r:.60} is not a domain. Pass a Domain, or one of: {', '.join(known)}.")
    return known[over]
