"""Names, numbers and stock sentences, as every format prints them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from decimal import Context, Decimal
from pathlib import PurePosixPath

from lemmacheck.verification.harness.result import PASSING, Bracket, Conclusion, HypothesisRow, Result, Value, Witness

MEANINGS = {
    "proved": "true for all values: a machine has checked each line of a proof, or has decided the algebra",
    "holds": "no violation found inside the hypotheses: evidence, not proof",
    "consistent": "measured growth agrees with the stated rate: evidence, not proof",
    "refuted": "a confirmed counterexample",
    "vacuous": "no instance met the hypotheses",
    "inconclusive": "the check could not decide",
    "error": "a faulty declaration, or a checker that raised",
    "not-run": "the check did not finish",
}
KNOWN = {"measured": "measured", "construction": "by construction", "proved": "proved", "assumed": "assumed"}
NEEDED = {True: "needed", False: "not seen to be needed", None: ""}
WEIGHTS = {  # the weightiest first, each in the singular and the plural
    "argument": ("error of the argument", "errors of the argument"),
    "slip": ("slip of range or typing", "slips of range or typing"),
    "transcription": ("fault of transcription", "faults of transcription"),
}
WITNESSES = "witnesses"  # their folder, in a report and beside a checker
DIGITS, MOST_DIGITS = 4, 7  # significant digits of a number, and of one that would otherwise read 1
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_DECIMAL = re.compile(r"(?P<minus>-?)(?P<whole>\d+)(?:\.(?P<fraction>\d*?)0*)?(?:[eE]\+?(?P<power>-?\d{1,9}))?")


def raised(digits: str) -> str:
    return digits.translate(_RAISED)


def number(value: float) -> str:
    """A few digits, or more where it takes them to tell the value from 1, at which a bound turns false."""
    if not isinstance(value, float):
        return str(value) if abs(value) < 10**6 else f"{Decimal(value):.3e}"
    if 1e4 <= abs(value) < 1e6:
        return f"{value:.0f}"
    texts = (f"{value:.{digits}g}" for digits in range(DIGITS, MOST_DIGITS + 1))
    return next((text for text in texts if text != "1"), "1")


def sides(left: object, right: object, most: int = 20) -> tuple[str, str]:
    """Two sides of a comparison, with as few digits as still tell them apart."""
    try:
        one, other = Decimal(str(left)), Decimal(str(right))
        enough = (digits for digits in range(DIGITS, most + 1) if _rounded(one, digits) != _rounded(other, digits))
        digits = next(enough, DIGITS)
        return figure(_rounded(one, digits)), figure(_rounded(other, digits))
    except ArithmeticError:  # one of them is no number
        return _as_it_is(left), _as_it_is(right)


def _rounded(value: Decimal, digits: int) -> str:
    short = Context(digits).plus(value).normalize()
    return f"{short:f}" if -5 < short.adjusted() < digits else f"{short:e}"


def _as_it_is(side: object) -> str:
    if side is None:
        return ""
    return figure(side if isinstance(side, float) else str(side))


def figure(value: float | str | None) -> str:
    """A table's cell. A number, or the text of one, gets a power of ten in place of its `e`."""
    if value is None:
        return "\N{EN DASH}"
    text = value if isinstance(value, str) else number(value)
    parts = _DECIMAL.fullmatch(text)
    if not parts:
        return text
    sign = "\N{MINUS SIGN}" if parts["minus"] else ""
    if not parts["power"]:
        return sign + text.removeprefix("-")
    digits = parts["whole"] + (f".{parts['fraction']}" if parts["fraction"] else "")
    power = int(parts["power"])
    if power == 0:
        return sign + digits
    factor = "" if digits == "1" else f"{digits}\N{MULTIPLICATION SIGN}"
    return f"{sign}{factor}10{raised(str(power))}"


def telling_tightness(conclusion: Conclusion) -> float | None:
    """The figure for runs that move, where there is one, since that of a run at rest says nothing."""
    return conclusion.moving if conclusion.at_rest else conclusion.tightness


def tightness_range(result: Result, shown: Callable[[float], str] = figure) -> str:
    """From its loosest conclusion or term to its tightest; empty if it has no figure."""
    found = [ratio for conclusion in result.conclusions if (ratio := telling_tightness(conclusion)) is not None]
    if not found and result.tightness is not None and not any(each.at_rest for each in result.conclusions):
        found = [result.tightness]
    found += [share for conclusion in result.conclusions for share in conclusion.loose_terms.values()]
    return " to ".join(dict.fromkeys(map(shown, (min(found), max(found))))) if found else ""


def room(row: HypothesisRow) -> str:
    """In a file of an earlier release, `binds` alone is set, and stands for the least room."""
    return "binds" if row.binds and row.least_room else "least room" if row.binds or row.least_room else ""


def needed(constant: Bracket) -> str:
    guess = f"; a guess is {constant.guess}" if constant.guess else ""
    return f"refuted at {constant.refuted_at:g}, passes at {constant.passes_at:g}{guess}"


def proved_at(constant: Bracket, result: Result) -> str:
    """The strongest value at which the result was proved."""
    if constant.proved:
        return f"at {constant.passes_at:g}"
    return "as printed" if result.verdict == "proved" else "no"


def entries(value: Value) -> str:
    """A vector as a list, and a matrix as a list of its rows."""
    if not value.rows:
        return ""
    if len(value.rows) > 1 or len(value.indices) > 1:
        rows = [", ".join(map(figure, row)) for row in value.rows]
        return ", ".join(f"({row})" if len(value.rows[0]) > 1 else row for row in rows)
    return ", ".join(map(figure, value.rows[0]))


def order_of_entries(value: Value) -> str:
    """As in "one for each j"; empty for a single number."""
    if sum(map(len, value.rows)) < 2 or not value.indices:
        return ""
    first, second = value.indices[0], value.indices[1:]
    if not second or len(value.rows[0]) == 1:
        return "its coordinates" if first == "k" else f"one for each {first}"
    return f"a vector for each {first}" if second == "k" else f"for each {first}, a list over {second}"


def before_the_draw(witness: Witness) -> dict[str, str]:
    """Those of a sampled witness's values that are the same for each of its draws."""
    fixed = {*witness.get("instance", ()), "n", "delta", "allowed failure probability"}
    return {name: value for name, value in witness.get("values", {}).items() if name in fixed}


def idle_terms(result: Result) -> list[str]:
    """The terms of its bounds that can be dropped without a refutation."""
    survivors = (mutant.change.partition("drop the term ") for mutant in result.mutants if mutant.verdict == "survived")
    return [term for where, _, term in survivors if term and "in the conclusion's" not in where]


def rests_on(flaws: Sequence[bool]) -> str:
    """As in "1 refuted step and 2 gaps", from whether each flaw is a refuted step."""
    counts = {"refuted step": sum(flaws), "gap": len(flaws) - sum(flaws)}
    return listing([counted(count, noun) for noun, count in counts.items() if count])


def listing(parts: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def surprise(result: Result) -> str:
    """Why a verdict that sounds good fails its checker."""
    if result.status != "FAIL" or result.verdict not in PASSING:
        return ""
    if result.erratum:
        return "It is declared an erratum, but was not refuted. Give a witness, or remove `erratum`."
    return f"Its declaration promises the verdict {result.expected}."


def witness_files(result: Result) -> list[tuple[str, Witness]]:
    """No id holds an @, so these names cannot clash between results."""
    return [
        (f"{WITNESSES}/{result.id}.json" if position == 1 else f"{WITNESSES}/{result.id}@{position}.json", witness)
        for position, witness in enumerate(result.witnesses, 1)
    ]


def mutant_file(result: Result, position: int) -> str:
    return f"{WITNESSES}/{result.id}@mutant-{position}.json"


def claim_of_file(name: str) -> str:
    """The id of the result that a witness file belongs to."""
    return PurePosixPath(name).stem.partition("@")[0]


def plot_file(result: Result, position: int) -> str:
    return f"data/{result.id}@{position}.csv"
