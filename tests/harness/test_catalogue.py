import re

from lemmacheck.bounds import Claim
from lemmacheck.bounds.catalogue import STATEMENTS

IDS = [statement.id for statement in STATEMENTS]
CLAIMS = [statement for statement in STATEMENTS if isinstance(statement, Claim)]


def test_every_numbered_statement_and_equation_has_a_row():
    numbered = {
        int(match[1])
        for name in IDS
        if (match := re.fullmatch(r"(?:definition|lemma|theorem|corollary|remark)-(\d+)", name))
    }
    assert numbered == set(range(1, 29))
    assert {f"eq-{section}.{k}" for section, last in ((3, 4), (4, 27), (5, 33)) for k in range(1, last + 1)} <= set(IDS)
    assert len(IDS) == len(set(IDS))


def test_every_reference_resolves_and_every_erratum_has_a_repair():
    assert {name for claim in CLAIMS for name in (*claim.uses, claim.part_of, claim.repairs) if name} <= set(IDS)
    repaired = {claim.repairs for claim in CLAIMS}
    assert [claim.id for claim in CLAIMS if claim.erratum and not {claim.id, claim.part_of} & repaired] == []
