"""`--lemma`: which checkers to run for the ids asked for.

A checker that is parametrised over `claim` has declared its claim, and is chosen or left out at collection. The others
name their claims by giving them to `verify`. They are run while an id is still missing, and check only those asked for.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

import pytest

from lemmacheck.bounds import Claim

PASSED_OVER = "--lemma asks for no claim of this checker"


def is_checker(item: pytest.Item) -> bool:
    """A project's own fixture named `verify` hides ours, and then does not ask for `lemma_verifier`."""
    return "lemma_verifier" in getattr(item, "fixturenames", ())


def declared_claim(item: pytest.Item) -> Claim | None:
    claim = item.callspec.params.get("claim") if hasattr(item, "callspec") else None
    return claim if isinstance(claim, Claim) else None


def unknown(name: str, known: Collection[str]) -> str:
    namesakes = [other for other in known if other.endswith(f".{name}")]
    near = namesakes or get_close_matches(name.lower().replace("_", "-").replace(" ", "-"), known, n=4, cutoff=0.5)
    hint = f"Did you mean {', '.join(near)}?" if near else "The checklist lists the ids."
    return f"--lemma {name}: no collected checker verifies this id. {hint}"


@dataclass
class Selection:
    wanted: list[str]  # empty when the claims are only to be listed
    missing: set[str] = field(default_factory=set)  # wanted, and not yet declared or verified
    candidates: set[pytest.Item] = field(default_factory=set)  # the checkers that may verify those

    def choose(self, checkers: Mapping[pytest.Item, str], broken: bool) -> list[pytest.Item]:
        """`checkers` have their declared id, or an empty one. A missing id may also be in a `broken` file."""
        self.missing = set(self.wanted) - set(checkers.values())
        if self.missing or not self.wanted:
            self.candidates = {item for item, name in checkers.items() if not name}
        if self.missing and not self.candidates and not broken:
            raise pytest.UsageError(*(unknown(name, set(checkers.values())) for name in sorted(self.missing)))
        return [item for item, name in checkers.items() if name in self.wanted or item in self.candidates]

    def is_needless(self, item: pytest.Item) -> bool:
        return item in self.candidates and bool(self.wanted) and not self.missing

    def admits(self, item: pytest.Item, name: str) -> bool:
        """Whether `verify` checks the claim of this id, which is then no longer missing."""
        self.missing.discard(name)
        return item not in self.candidates or name in self.wanted


SELECTION = pytest.StashKey[Selection]()
