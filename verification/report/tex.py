"""A formula's LaTeX for appendix.tex. A page accepts more than pdflatex, so only what is known to compile goes in."""

from __future__ import annotations

import re
from functools import cache
from itertools import pairwise
from pathlib import Path

from markupsafe import Markup

from lemmacheck.verification.report import escaping
from lemmacheck.verification.report.maths import converts

ENVIRONMENTS = {"matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix", "cases", "aligned"}
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|\S")
_UNSAFE = re.compile(r"[^ -~]|(?<!\\)[%$#]|\^\^|\\[^a-zA-Z !#$%&,:;>_{|}\\]")  # \" and its like are for text
_BARE_FRACTION = re.compile(r"(frac|binom)\s*(\w|\{[^{}]*\})\s*\\")  # its second argument is a command without braces
_BARE_SCRIPT = re.compile(r"(?<!\\)([_^])\s*(\\[a-zA-Z]+|\\.)")
_FIT_FOR_A_SCRIPT = re.compile(r"\\(frac|text\w*|math(bb|bf|cal|frak|it|rm|scr|sf|tt))")  # they brace themselves
_DELIMITER = re.compile(r"[^\\]|\\([{|}]|[lr](angle|brace|brack|ceil|floor|[vV]ert)|[vV]ert|backslash)")


@cache
def commands() -> frozenset[str]:
    lines = (Path(__file__).parent / "templates" / "commands.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(f"\\{name}" for line in lines if not line.startswith("%") for name in line.split())


def _needs_argument(token: str) -> bool:
    return token.startswith("\\") and not converts(f"x {token}")


def _braced(latex: str) -> str:
    r"""A page reads x_\max as x_{\max}, and pdflatex stops at it."""
    return _BARE_SCRIPT.sub(lambda at: at[0] if _needs_argument(at[2]) else f"{at[1]}{{{at[2]}}}", latex)


def _may_follow(before: str, token: str) -> bool:
    r"""TeX takes one token for an argument without braces, so it stops at \hat\bm x."""
    if before in (r"\left", r"\right"):
        return _DELIMITER.fullmatch(token) is not None
    if before in ("_", "^"):
        return not _needs_argument(token) or _FIT_FOR_A_SCRIPT.fullmatch(token) is not None
    return not (_needs_argument(before) and _needs_argument(token))


def is_portable(latex: str) -> bool:
    """Whether it is one formula that compiles under the appendix's preamble, and can run or define nothing."""
    tokens = _TOKEN.findall(latex)
    return (
        bool(tokens)
        and not _UNSAFE.search(latex)
        and not _BARE_FRACTION.search(latex)
        and converts(latex)
        and converts(_braced(latex))
        and all(token in commands() for token in tokens if token[1:].isalpha())
        and ENVIRONMENTS.issuperset(re.findall(r"\\begin\s*\{(.*?)\}", latex))
        and all(_may_follow(before, token) for before, token in pairwise(tokens))
    )


def formula(latex: str, text: str = "") -> Markup:
    """What is not portable is printed as the formula's `text`, or else as its source."""
    return Markup(f"${_braced(latex)}$" if is_portable(latex) else rf"\texttt{{{escaping.tex(text or latex)}}}")


def words(text: str) -> str:
    """Escaped, with the space that parts it from a formula on either side."""
    return " " * text[:1].isspace() + escaping.tex(text) + " " * text[-1:].isspace()
