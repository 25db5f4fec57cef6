"""`lemmacheck symbols`: lists the vocabulary of formulas (docs/reference.md)."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from lemmacheck.bounds.formula import FUNCTIONS
from lemmacheck.verification.commands import checker_file

if TYPE_CHECKING:
    from lemmacheck.verification.harness.claims.domain import Domain

_POINTS = {"_1": "W1", "_star": "W*", "_prime": "W'"}
_BETWEEN = ("W_t and W*", "W and W'")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "domain",
        nargs="?",
        default="runs",
        help="a claim's `over`, with any other network as in runs/depth=2 (default: runs)",
    )
    parser.add_argument(
        "--checker", type=Path, metavar="FILE.py", help="run this file first, for its domains and quantities"
    )


def run(args: argparse.Namespace) -> int:
    from lemmacheck.verification.models.built_in import DOMAINS, find
    from lemmacheck.verification.models.setting import Setting

    defined = checker_file.definitions(args.checker)
    own, options = checker_file.own_domains(defined), args.domain.split("+")[0].split("/")[1:]
    is_own = args.domain in [domain.name for domain in own]
    domain = find(args.domain, own, setting=Setting.parse([] if is_own else options, checker_file.own_parts(defined)))
    others = {other.name: other.about for other in (*DOMAINS.values(), *own) if other.name != domain.name}
    print(f"over={domain.name!r}: {domain.about}." + (" Any other name is a real variable." if domain.open else ""))
    sections = {
        "Built into every instance": [(entry.name, entry.words) for entry in domain.standing if not entry.formula],
        "Assumed unless listed in `without`": [
            (entry.name, entry.words or entry.formula) for entry in domain.standing if entry.formula
        ],
        "Symbols. [t j i]: it has a value at each step t or index j or i, and a claim is about all of them": [
            *_symbols(domain)
        ],
        "Definitions": [(name, f"= {entry.formula}") for name, entry in domain.definitions.items()],
        "In every domain": [("+ - * / ** pi", ", ".join(FUNCTIONS))],
        "Other domains, for `lemmacheck symbols DOMAIN`": [*others.items()],
    }
    for title, rows in sections.items():
        if rows:
            print(f"\n{title}", *(f"  {name:<26} {meaning}" for name, meaning in rows), sep="\n")
    return 0


def _symbols(domain: Domain) -> Iterator[tuple[str, str]]:
    """A quantity at other points shares the line of the quantity."""
    from lemmacheck.verification.models.shallow.domains import DOMAINS
    from lemmacheck.verification.models.shallow.quantities import BETWEEN_POINTS

    of_a_network = domain.name.split("/")[0] in [known.name for known in DOMAINS]
    variants = {name: [name + end for end in _POINTS if name + end in domain.symbols] for name in domain.symbols}
    folded = {variant for names in variants.values() for variant in names}
    for name, symbol in domain.symbols.items():
        if name not in folded:
            call = f"({', '.join('xyz'[: symbol.arguments])})" if symbol.arguments else ""
            axes = f" [{' '.join(symbol.per)}]" if symbol.per else ""
            also = ", ".join(f"{variant} at {_POINTS[variant.removeprefix(name)]}" for variant in variants[name])
            between = f" ({_BETWEEN[domain.name.startswith('pairs')]})" * (name in BETWEEN_POINTS and of_a_network)
            yield name + call + axes, symbol.meaning + between + (f"; {also}" if also else "")
