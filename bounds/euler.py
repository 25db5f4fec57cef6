"""`e` is a variable, but in (e*n/d)**d a reader means Euler's number. A refutation must not rest on the difference."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lemmacheck.bounds.formula import Comparison, FormulaError, names, parse_expression, substitute

EULER = "exp(1)"


def with_euler(comparisons: Sequence[Comparison]) -> list[Comparison]:
    return [part.map(lambda side: substitute(side, {"e": parse_expression(EULER)})) for part in comparisons]


def require_one_reading(
    given: Sequence[Comparison], show: Sequence[Comparison], verdict_with_euler: Callable[[], str]
) -> None:
    """For a refuted statement in which nothing declares e. A hypothesis on e alone, such as e > 0, declares it."""
    if "e" not in names(*given, *show) or any(names(hypothesis) == ["e"] for hypothesis in given):
        return
    if verdict_with_euler() not in ("refuted", "vacuous"):
        raise FormulaError(
            "The statement fails if e is a variable, but was not seen to fail if e is Euler's number. "
            f"Write {EULER} for that number, or give the variable another name."
        )
