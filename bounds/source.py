"""A paper as data: its title, its statements in order, and how it cites them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from types import ModuleType

from lemmacheck.bounds.claim import Claim, Listed, Term

_NUMBERED = re.compile(r"(?P<kind>[a-z]+)-(?P<number>(?:[A-Z]\.?)?\d+(?:\.\d+)*)(?P<rest>-.+)?")


def declared(*modules: ModuleType) -> list[Claim | Listed]:
    """The statements at the top level of the modules, in the order that they define them."""
    return [value for module in modules for value in vars(module).values() if isinstance(value, Claim | Listed)]


def citation(head: str, rest: str) -> str:
    """The head "Lemma 9" and the rest "-ball-step-repaired" of an id give "Lemma 9, ball step, repaired"."""
    step = rest.removesuffix("-repaired").replace("-", " ").strip()
    repaired = "repaired" if rest.endswith("-repaired") else ""
    return ", ".join(part for part in (head, step, repaired) if part)


def cite_by_number(name: str) -> str:
    """The id lemma-3.1 is cited as "Lemma 3.1", and eq-5.13 as "(5.13)". An id with no number stands for itself."""
    found = _NUMBERED.fullmatch(name)
    if not found:
        return name
    head = f"({found['number']})" if found["kind"] == "eq" else f"{found['kind'].title()} {found['number']}"
    return citation(head, found["rest"] or "")


@dataclass(frozen=True)
class Source:
    """One paper, or one lecture. docs/sources.md describes each field."""

    key: str
    title: str
    statements: Sequence[Claim | Listed]
    _: KW_ONLY
    cite: Callable[[str], str] = cite_by_number
    wording: str = "as printed"  # an erratum is "false as printed"
    prefixed: bool = True  # a run calls its lemma-2 "<key>.lemma-2", so that each source may have one
    signs: bool = False  # the pages turn the keyboard maths of its prose, such as eps <= 1, into signs
    about: str = ""  # its full title and its authors
    caveat: str = ""  # what a reader must know about the text that was checked
    main: Sequence[str] = ()  # the ids of its main results, which the index leads with
    terms: Sequence[Term] = ()  # its notation, beside that of the domains
