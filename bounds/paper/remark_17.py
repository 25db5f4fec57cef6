"""Remark 17: the conditions of Lemma 16 as widths, when beta = 1/sqrt(m)."""

from dataclasses import replace

from lemmacheck.bounds.claim import Claim

_POSITIVE = "alpha > 0 and gamma > 0 and lg > 0 and m > 0"
_WIDTHS = "m >= 64/pi*alpha**2/gamma**2 and m >= 16*lg/gamma**2"
_CONDITIONS = "alpha*beta**2 <= gamma*sqrt(pi)/(8*sqrt(m)) and beta <= gamma/(4*sqrt(lg))"

remark = Claim(
    "remark-17",
    "Lemma 16's conditions as widths",
    over="scalars",
    where={"beta": "1/sqrt(m)"},
    given=[_POSITIVE, _WIDTHS],
    show=_CONDITIONS,
    uses=["lemma-16"],
    note="lg is log(n/delta).",
)

converse = replace(
    remark,
    id="remark-17-converse",
    title="The conditions imply those widths",
    given=[_POSITIVE, _CONDITIONS],
    show=_WIDTHS,
    part_of="remark-17",
    uses=[],
)
