"""The statements of the lecture, one module per result."""

from importlib import import_module

from lemmacheck.bounds.source import Source, citation, declared

_MODULES = ("strong_convexity", "singular_values", "projected_gd", "linearization", "no_projection")

SOURCE = Source(
    "lecture",
    "The lecture",
    declared(*(import_module(f"{__name__}.{module}") for module in _MODULES)),
    cite=lambda name: citation("Lecture", name.removeprefix("lecture")),
    wording="as transcribed",  # its notes are handwritten
    prefixed=False,
    signs=True,
    about="Lecture 16: end of strong convexity; weak implicit regularization",
    caveat="The text that was checked is a machine transcription of handwritten notes.",
    main=[
        f"lecture-{name}"
        for name in ("strong-convexity", "singular-values", "projected-gd", "linearization", "no-projection")
    ],
)
