"""What the prover answers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Proof:
    verdict: Literal["proved", "refuted", "vacuous", "inconclusive"]
    reason: str  # one sentence; for a failure, the cause and the remedy
    witness: dict[str, str] | None = None  # of a refutation: name -> exact value, as simple as was found
    certificate: tuple[str, ...] = ()  # what was decided, and by what
    trusted: tuple[str, ...] = ()  # the facts about exp, log, erf and pi, and the rules of calculus, that were assumed
    worst: dict[str, str] | None = None  # of a refutation: the witness with the greatest violation found
