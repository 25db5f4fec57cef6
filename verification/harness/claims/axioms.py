"""What a domain tells the kernel about its symbols. All of it is trusted, so a domain must test it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from lemmacheck.bounds.claim import Claim
from lemmacheck.verification.harness.arrays import Numbers

ARGUMENT = "argument"  # the name of its argument, in the definition of a function or in a schema


@dataclass(frozen=True)
class Meaning:
    """The definition of a symbol. A line writes it out by citing `label`, which `risk` and `risk_star` share."""

    label: str
    formula: str
    always: bool = False  # it is written out even if no line cites it


@dataclass(frozen=True)
class Schema:
    """A fact that is true with any term for ARGUMENT, as long as that varies with none of the indices `fixed_along`.

    It may say only that, for each term, there are values of the coordinates `chooses` that make it true.
    """

    formula: str
    fixed_along: str
    chooses: Collection[str] = ()
    rests_on: Sequence[Claim] = ()  # the claims that it restates, which a proof that cites it then trusts


@dataclass(frozen=True, eq=False)
class Axioms:
    """With none, each symbol is an unknown real number that depends on its indices. An index is one letter."""

    domain: str = ""  # its name, so that a domain that is made from it does not inherit them
    # Such as "sum_j" or "mean_i", to its value at 1. Each entry has a positive weight, of at least 1 in a sum.
    sums: Mapping[str, str] = field(default_factory=dict)
    coordinates: Mapping[str, str] = field(default_factory=dict)  # a name that only proofs know, to its indices
    meanings: Mapping[str, Meaning] = field(default_factory=dict)
    latex: Mapping[str, str] = field(default_factory=dict)  # of the names that only proofs know, for the pages
    functions: Collection[str] = ()  # symbols and coordinates that take a real number
    of_a_radius: Collection[str] = ()  # those of them that need a positive one, which is the same at every index
    positive: Collection[str] = ()
    nonnegative: Collection[str] = ()
    facts: Mapping[str, str] = field(default_factory=dict)  # true of every instance, by name
    schemas: Mapping[str, Schema] = field(default_factory=dict)
    trusted: Sequence[Claim] = ()  # claims that count as proved

    has_steps: bool = False  # t runs from 1 to T + 1, where T >= 1, and the functions along steps have their meaning
    first: Mapping[str, str] = field(default_factory=dict)  # a coordinate, to its value at t = 1
    next: Mapping[str, str] = field(default_factory=dict)  # and to its value one step later

    # A claim over one of the domains `borrows` holds here too, at any values of that domain's `points`. Of its
    # other undefined symbols it may use only those `shared`, which mean the same in both.
    borrows: Collection[str] = ()
    points: Collection[str] = ()
    shared: Collection[str] = ()

    # Not for the kernel, but to evaluate lines: each coordinate, and the weights of each sum, as a function of a Scope
    # that gives an array (batch, *indices).
    values: Mapping[str, Callable[..., Numbers]] = field(default_factory=dict)


NO_AXIOMS = Axioms()
