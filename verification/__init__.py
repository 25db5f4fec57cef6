"""Claims meet evidence. Each name is imported on first use, since every pytest run loads this package."""

from importlib import import_module
from typing import Any

_HOMES = {
    **dict.fromkeys(["Binomial", "Claim", "Definition", "Free", "Hypothesis"], "bounds.claim"),
    "Result": "verification.harness.result",
    "Setting": "verification.harness.setting",
    "applies": "verification.harness.studies.applicability",
    "check": "verification.notebook",
    "Example": "verification.harness.examples",
    "Family": "verification.harness.evidence.families",
    "Rate": "verification.harness.evidence.rates",
    "measured": "verification.harness.custom",
    "along": "verification.harness.studies.separable",
    "sweep": "verification.sweeping",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}; it exports {', '.join(_HOMES)}")
    return getattr(import_module(f"lemmacheck.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
