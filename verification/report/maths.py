"""A formula's LaTeX, typeset for a page."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

_CONVERTER = LatexToMathML(allow_unreliable_rendering=True)
_TOKEN = re.compile(r"\\(?:left|right)(?![a-z])\s*(?:\\[a-zA-Z]+|\\?.)|\\[a-zA-Z]+|\\.|.", re.DOTALL)
_OPENS = re.compile(r"[{(\[]|\\\{|\\(langle|begin|lVert|lvert)|\\left\W.*")
_CLOSES = re.compile(r"[})\]]|\\\}|\\(rangle|end|rVert|rvert)|\\right\W.*")
_BREAKS = frozenset({"+", "-", "=", "<", ">", r"\le", r"\ge", r"\ne", r"\lesssim", r"\Rightarrow", r"\text"})
_PRODUCTS = frozenset({r"\,", r"\cdot"})
_LONG_TERM = 60  # characters of LaTeX: a longer term may not fit a phone, and is also cut between its factors


@cache
def _convert(latex: str) -> str | None:
    try:
        return _CONVERTER.convert_with_local_state(latex, displaystyle=False)
    except LatexError:
        return None


@cache
def terms(latex: str, breaks: frozenset[str] = _BREAKS) -> list[str]:
    """Cut before each outermost relation, plus and minus, since browsers do not break a formula's line themselves."""
    pieces = [""]
    depth = 0
    previous = "="  # a leading sign starts no term
    for token in _TOKEN.findall(latex):
        if depth == 0 and token in breaks and previous not in {*_BREAKS, "^", "_", ",", r"\not"}:
            pieces.append("{}")
        depth += bool(_OPENS.fullmatch(token)) - bool(_CLOSES.fullmatch(token))
        pieces[-1] += token
        previous = token.strip() or previous
    return [piece.rstrip(" ") + " " for piece in pieces]


def mathml(latex: str, text: str = "", display: bool = False, old: Collection[str] | None = None) -> Markup:
    """LaTeX that does not convert is shown as the formula's `text`. Terms that are not among the `old` are marked."""
    if not latex or _convert(latex) is None:
        return Markup("<code>{}</code>").format(text or latex)
    style = r"\displaystyle " if display else ""
    parts = terms(latex) if all(_convert(style + term) for term in terms(latex)) else [latex]
    shapes = ["{}" if old is None or term in old else "<mark>{}</mark>" for term in parts]
    return Markup("<wbr>".join(shapes).format(*(_factors(term, style) for term in parts)))


def _factors(term: str, style: str) -> str:
    factors = [_convert(style + factor) for factor in terms(term, _PRODUCTS)] if len(term) > _LONG_TERM else [None]
    return "<wbr>".join(filter(None, factors)) if all(factors) else _convert(style + term) or ""


def converts(latex: str) -> bool:
    return _convert(latex) is not None
