"""Claims meet evidence. Each name is imported on first use, since every pytest run loads this package."""

from importlib import import_module
from typing import Any

_HOMES = {
    **dict.fromkeys(["Binomial", "Claim", "Definition", "Free", "Hypothesis", "Listed"], "bounds.claim"),
    **dict.fromkeys(["Source", "declared"], "bounds.source"),
    "Verifier": "verification.plugin.verifier",
    "each_claim": "verification.plugin.cases",
    "Result": "verification.harness.result",
    "Setting": "verification.models.setting",
    "applies": "verification.studies.applicability",
    "check": "verification.report.notebook",
    "Example": "verification.models.shallow.examples",
    "Family": "verification.harness.evidence.families",
    "Rate": "verification.harness.evidence.rates",
    "measured": "verification.models.shallow.measured",
    "along": "verification.studies.separable",
    "sweep": "verification.studies.sweeping",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}; it exports {', '.join(_HOMES)}")
    return getattr(import_module(f"lemmacheck.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
