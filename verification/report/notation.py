"""Typesets the formula text in a result's legends, mutants and witnesses, in the notation of its statement."""

from __future__ import annotations

import re

from lemmacheck.bounds.formula import Call, Comparison, Expression, names, parse, parse_expression, walk
from lemmacheck.bounds.printing import latex, latex_name
from lemmacheck.verification.harness.result import Result

_JOINTS = re.compile(r"(: | -> | in |^in |, (?![^()]*\))|drop the (?:term|hypothesis) |at least |times )")
_ARGUMENT = re.compile(r"(?<![A-Za-z\\_])x(?![A-Za-z_])")


def symbol(result: Result, name: str) -> str:
    """The LaTeX of a name in a table of values; empty for words."""
    return typeset(result, name) or (latex_name(name) if name.isidentifier() and name.isascii() else "")


def typeset(result: Result, text: str) -> str:
    """The LaTeX of `text` if it is a formula over the result's symbols, and otherwise nothing."""
    printed = {row.text: row.latex for row in result.hypotheses} | {row.text: row.latex for row in result.conclusions}
    if text in printed:
        return printed[text]
    try:
        tree: Comparison | Expression
        (tree,) = parse(text) if re.search("[<>=]", text) else (parse_expression(text),)
    except ValueError:
        return ""
    known = {entry.name: entry.latex for entry in result.symbols}
    if not known.keys() >= set(names(tree)):
        return ""
    for call in {part.op for part in walk(tree) if isinstance(part, Call)} & known.keys():
        known[call], slots = _ARGUMENT.subn("#(1)", known[call])  # a function's entry shows it applied to x
        arities = {len(part.args) for part in walk(tree) if isinstance(part, Call) and part.op == call}
        if slots != 1 or max(arities) > 1:
            return ""
    return latex(tree, known)


def phrase(result: Result, text: str) -> list[tuple[str, str]]:
    """A mutant's change, or a quantifier, as pairs of LaTeX, empty for words, and text."""
    pieces = [piece for piece in _JOINTS.split(text) if piece]
    return [("", " → ") if piece == " -> " else (typeset(result, piece), piece) for piece in pieces]
