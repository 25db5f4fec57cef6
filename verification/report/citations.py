"""What a line of a proof cites, in words and links: earlier lines, hypotheses, definitions and other results."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.notation import Piece
from lemmacheck.verification.report.outline import Outline

_SCHWARZ = re.compile(r"Cauchy-Schwarz for (?P<sums>.+?) of (?P<first>.+) and (?P<second>.+)")
_NEXT_VALUE = re.compile(r", (?=\w+ = )")


class Citation(NamedTuple):
    """A link, with words before and after it."""

    before: list[Piece]
    link: list[Piece]
    target: str = ""
    after: Sequence[Piece] = ()


def _words(text: str) -> list[Piece]:
    return [Piece("", text)]


def citation(outline: Outline, result: Result, place: int, reason: str) -> Citation:
    """One reason of the line at `place`, counted from 1."""
    notation = outline.notation(result)
    lines = [number for number, line in enumerate(result.proof, 1) if line.name == reason]
    if earlier := [number for number in lines if number < place]:
        return Citation([], _words(f"line {earlier[-1]}"), f"#line-{earlier[-1]}")
    if any(reason in (row.name, row.text) for row in result.hypotheses):
        return Citation(_words("the hypothesis "), notation.sentence(reason), "#hypotheses")
    if later := [number for number in lines if number > place]:
        return Citation(_words("the induction hypothesis, "), _words(f"line {later[0]}"), f"#line-{later[0]}")
    if reason in notation.known:
        target = "#unfolded" if reason in result.unfolded else ""
        return Citation(_words("the definition of "), [_operator(notation.known[reason], reason)], target)
    if reason in result.unfolded:
        return Citation(_words("the fact "), _words(f"“{reason}”"), "#unfolded")
    name, _, values = reason.partition(" at ")
    if cited := outline.rows.get(f"{result.source}.{name}") or outline.rows.get(name):
        chosen = [value.partition(" = ") for value in _NEXT_VALUE.split(values) if value]
        after: list[Piece] = []
        for variable, _, formula in chosen:
            after += [*_words(", " if after else " with "), *outline.notation(cited).symbol(variable)]
            after += [*_words(" := "), *notation.code(formula)]
        return Citation([], _words(outline.label(cited)), outline.href(cited), after)
    if found := _SCHWARZ.fullmatch(reason):
        sums = [_operator(notation.known.get(total, ""), total) for total in found["sums"].split()]
        parts = [*_words(" of "), *notation.code(found["first"]), *_words(" and "), *notation.code(found["second"])]
        return Citation([*_words("Cauchy\N{EN DASH}Schwarz for "), *sums, *parts], [])
    function, _, inner = reason.partition(" of ")
    if inner and function in notation.known:
        applied = citation(outline, result, place, inner)
        operator = _operator(notation.known[function], function)
        return applied._replace(before=[operator, *_words(" on both sides of "), *applied.before])
    return Citation(notation.sentence(reason), [])


def _operator(template: str, name: str) -> Piece:
    """A function with a dot for each argument."""
    return Piece(re.sub(r"#(\d|\(\d\))", r"{\\cdot}", template), name)
