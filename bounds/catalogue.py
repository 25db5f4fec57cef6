"""Every statement of the paper and the lecture, in their order."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType

from lemmacheck.bounds.claim import Claim, Listed

_PAPER = (
    *("model", "lemma_2", "theorem_3", "remark_5", "theorem_6", "corollary_7"),
    *(
        "lemma_9",
        "remark_10",
        "remark_11",
        "theorem_12",
        "remark_13",
        "theorem_14",
        "corollary_15",
        "example_1",
        "example_2",
    ),
    *("lemma_16", "remark_17", "theorem_18", "remark_19", "example_xor", "corollary_20"),
    *("lemma_21", "lemma_22", "lemma_24", "lemma_25", "lemma_26", "lemma_27", "lemma_28"),
)
_LECTURE = ("strong_convexity", "singular_values", "projected_gd", "linearization", "no_projection")


def declared(module: ModuleType) -> list[Claim | Listed]:
    """A module's statements, in the order that it defines them."""
    return [value for value in vars(module).values() if isinstance(value, Claim | Listed)]


STATEMENTS = tuple(
    statement
    for source, modules in (("paper", _PAPER), ("lecture", _LECTURE))
    for module in modules
    for statement in declared(import_module(f"lemmacheck.bounds.{source}.{module}"))
)
