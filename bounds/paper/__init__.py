"""The statements of the paper, one module per result."""

from importlib import import_module

from lemmacheck.bounds import notation
from lemmacheck.bounds.source import Source, citation, cite_by_number, declared

_MODULES = (
    # Optimisation
    *("model", "facts", "lemma_2", "theorem_3", "remark_5", "theorem_6", "corollary_7"),
    # Generalisation
    *("lemma_9", "remark_10", "remark_11", "theorem_12", "remark_13", "theorem_14", "corollary_15"),
    *("example_1", "example_2"),
    # Separable data
    *("lemma_16", "remark_17", "theorem_18", "remark_19", "example_xor", "corollary_20"),
    # The lemmas of the proofs
    *("lemma_21", "lemma_22", "lemma_24", "lemma_25", "lemma_26", "lemma_27", "lemma_28"),
)


def _cite(name: str) -> str:
    """The example on XOR has no number, and nor have our own rows."""
    if name.startswith(("fact-", "hidden-")):
        return name.replace("-", ": " if name.startswith("fact-") else " ", 1).capitalize()
    if name.startswith("example-xor"):
        return citation("Example XOR", name.removeprefix("example-xor"))
    return cite_by_number(name)


SOURCE = Source(
    "paper",
    "The paper",
    declared(*(import_module(f"{__name__}.{module}") for module in _MODULES)),
    cite=_cite,
    prefixed=False,
    signs=True,
    about="Optimization and Generalization of Gradient Descent for Shallow ReLU Networks with Minimal Width "
    "(Lei, Wang, Ying and Zhou)",
    caveat="The text that was checked is a machine transcription, so a slip may be the transcription's.",
    main=(
        *("theorem-3", "theorem-6", "corollary-7", "lemma-9", "theorem-12", "theorem-14", "corollary-15"),
        *("lemma-16", "theorem-18", "corollary-20"),
    ),
    terms=notation.OF_ORDERS,
)
