"""Names, numbers and stock sentences, as every format prints them."""

from __future__ import annotations

import re
from decimal import Context, Decimal

from lemmacheck.verification.harness.result import Result, Witness
from lemmacheck.verification.report.document import Entry

MEANINGS = {
    "proved": "true for all values, by SymPy or z3",
    "holds": "no violation found inside the hypotheses: evidence, not proof",
    "consistent": "measured growth agrees with the stated rate: evidence, not proof",
    "refuted": "a confirmed counterexample",
    "vacuous": "no instance met the hypotheses",
    "inconclusive": "the check could not decide",
    "error": "the checker raised",
    "not-run": "the check did not finish",
}
KNOWN = {"measured": "measured", "construction": "by construction", "proved": "proved", "assumed": "assumed"}
NEEDED = {True: "needed", False: "not seen to be needed", None: ""}
SECTIONS = {"paper": "The paper", "lecture": "The lecture", "": "Other claims"}
_CITED = re.compile(r"(?:eq-(\d+\.\d+)|(lecture)|([a-z]+)-(\d+|xor))(?:-(.+?))??(-repaired)?")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def label(row: Result | Entry) -> str:
    """How the paper cites a statement: "Lemma 16, repaired", "(5.13)". Any other is called by its id."""
    if not (row.source and (cited := _CITED.fullmatch(row.id))):
        return row.id
    equation, lecture, kind, numeral, step, repaired = cited.groups()
    head = f"({equation})" if equation else "Lecture" if lecture else f"{kind.title()} {numeral.upper()}"
    return ", ".join(filter(None, [head, step and step.replace("-", " "), repaired and "repaired"]))


def as_given(row: Result | Entry) -> str:
    """Only the paper's statements are false as printed. The lecture's notes are handwritten."""
    return {"paper": "as printed", "lecture": "as transcribed"}.get(row.source, "as stated")


def raised(digits: str) -> str:
    return digits.translate(_RAISED)


def number(value: float) -> str:
    """Four digits, or up to seven where it takes them to tell the value from 1, at which a bound turns false."""
    if not isinstance(value, float):
        return str(value) if abs(value) < 10**6 else f"{Decimal(value):.3e}"
    if 1e4 <= abs(value) < 1e6:
        return f"{value:.0f}"
    return next((text for digits in range(4, 8) if (text := f"{value:.{digits}g}") != "1"), "1")


def sides(left: object, right: object, most: int = 20) -> tuple[str, str]:
    """Two sides of a comparison, with as few digits as still tell them apart."""
    try:
        one, other = Decimal(str(left)), Decimal(str(right))
        digits = next((d for d in range(4, most + 1) if Context(d).plus(one) != Context(d).plus(other)), 4)
        shown = [Context(digits).plus(side).normalize() for side in (one, other)]
        texts = [f"{side:f}" if -5 < side.adjusted() < digits else f"{side:e}" for side in shown]
    except ArithmeticError:
        texts = [
            "" if side is None else number(side) if isinstance(side, float) else str(side) for side in (left, right)
        ]
    return figure(texts[0]), figure(texts[1])


def figure(value: float | str | None) -> str:
    """A table's cell. A number, or the text of one, gets a power of ten in place of its `e`."""
    if value is None:
        return "\N{EN DASH}"
    text = value if isinstance(value, str) else number(value)
    parts = re.fullmatch(r"(-?)(\d+)(?:\.(\d*?)0*)?(?:[eE]\+?(-?\d{1,9}))?", text)
    if not parts:
        return text
    sign, digits = "\N{MINUS SIGN}" * bool(parts[1]), parts[2] + (f".{parts[3]}" if parts[3] else "")
    if not parts[4] or not int(parts[4]):
        return sign + (digits if parts[4] else text.removeprefix("-"))
    factor = "" if digits == "1" else f"{digits}\N{MULTIPLICATION SIGN}"
    return f"{sign}{factor}10{raised(str(int(parts[4])))}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def surprise(result: Result) -> str:
    """Why a verdict that sounds good fails its checker."""
    if result.status != "FAIL" or result.verdict not in ("proved", "holds", "consistent"):
        return ""
    if result.erratum:
        return "It is declared an erratum, but was not refuted. Give a witness, or remove `erratum`."
    return f"CHECKLIST.md promises the verdict {result.expected}."


def witness_files(result: Result) -> list[tuple[str, Witness]]:
    """No id holds an @, so these names cannot clash between results."""
    return [(f"witnesses/{result.id}{f'@{i + 1}' if i else ''}.json", w) for i, w in enumerate(result.witnesses)]


def mutant_file(result: Result, position: int) -> str:
    return f"witnesses/{result.id}@mutant-{position}.json"


def plot_file(result: Result, position: int) -> str:
    return f"data/{result.id}@{position}.csv"
