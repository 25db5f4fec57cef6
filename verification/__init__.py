"""Claims meet evidence. Each name is imported on first use, since every pytest run loads this package."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lemmacheck.bounds.claim import Binomial, Claim, Definition, Free, Hypothesis, Listed, Term
    from lemmacheck.bounds.proof import Apply, At, Induction, Line, Schwarz, Therefore, Use
    from lemmacheck.bounds.source import Source, declared
    from lemmacheck.verification.harness.claims.domain import Domain
    from lemmacheck.verification.harness.claims.parameters import Parameter, Size
    from lemmacheck.verification.harness.claims.symbols import quantity
    from lemmacheck.verification.harness.evidence.hidden.families import Family
    from lemmacheck.verification.harness.evidence.hidden.rates import Rate
    from lemmacheck.verification.harness.evidence.instances import Instance
    from lemmacheck.verification.harness.result import Result
    from lemmacheck.verification.models.architecture import Architecture, Matrix
    from lemmacheck.verification.models.setting import Setting
    from lemmacheck.verification.models.shallow.examples import Example
    from lemmacheck.verification.models.shallow.measured import measured
    from lemmacheck.verification.models.sharpening import sharpen
    from lemmacheck.verification.plugin.cases import each_claim
    from lemmacheck.verification.plugin.verifier import Verifier
    from lemmacheck.verification.report.notebook import check
    from lemmacheck.verification.studies.applicability import applies
    from lemmacheck.verification.studies.separable import along
    from lemmacheck.verification.studies.sweeping import sweep

__all__ = [
    "Apply", "Architecture", "At", "Binomial", "Claim", "Definition", "Domain", "Example", "Family", "Free",
    "Hypothesis", "Induction", "Instance", "Line", "Listed", "Matrix", "Parameter", "Rate", "Result", "Schwarz",
    "Setting", "Size", "Source", "Term", "Therefore", "Use", "Verifier", "along", "applies", "check", "declared",
    "each_claim", "measured", "quantity", "sharpen", "sweep",
]  # fmt: skip

_HOMES = {
    "bounds.claim": ("Binomial", "Claim", "Definition", "Free", "Hypothesis", "Listed", "Term"),
    "bounds.proof": ("Apply", "At", "Induction", "Line", "Schwarz", "Therefore", "Use"),
    "bounds.source": ("Source", "declared"),
    "verification.harness.claims.domain": ("Domain",),
    "verification.harness.claims.parameters": ("Parameter", "Size"),
    "verification.harness.claims.symbols": ("quantity",),
    "verification.harness.evidence.hidden.families": ("Family",),
    "verification.harness.evidence.instances": ("Instance",),
    "verification.harness.evidence.hidden.rates": ("Rate",),
    "verification.harness.result": ("Result",),
    "verification.models.architecture": ("Architecture", "Matrix"),
    "verification.models.setting": ("Setting",),
    "verification.models.sharpening": ("sharpen",),
    "verification.models.shallow.examples": ("Example",),
    "verification.models.shallow.measured": ("measured",),
    "verification.plugin.cases": ("each_claim",),
    "verification.plugin.verifier": ("Verifier",),
    "verification.report.notebook": ("check",),
    "verification.studies.applicability": ("applies",),
    "verification.studies.separable": ("along",),
    "verification.studies.sweeping": ("sweep",),
}

if not TYPE_CHECKING:  # or a type checker would take any misspelt name to exist

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"lemmacheck.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}; it exports {', '.join(__all__)}")

    def __dir__() -> list[str]:
        return __all__
