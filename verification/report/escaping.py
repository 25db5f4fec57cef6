"""Keeps users' text as text in Markdown, LaTeX and CSV. Jinja does it for HTML."""

from __future__ import annotations

import re
import unicodedata

_TEX = {char: "\\" + char for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "-": "-{}",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
    "\N{LEFT SINGLE QUOTATION MARK}": "`",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "“": "``",
    "”": "''",
    "…": r"\dots{}",
}
_MATHS = {
    "\N{MINUS SIGN}": "-",
    "\N{MULTIPLICATION SIGN}": r"\times",
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "≈": r"\approx",
    "≲": r"\lesssim",
    "→": r"\to",
    "∞": r"\infty",
    "±": r"\pm",
    "·": r"\cdot",
    "√": r"\surd",
    "∈": r"\in",
    "∑": r"\sum",
    "‖": r"\|",
    "\N{SCRIPT SMALL L}": r"\ell",
    "≳": r"\gtrsim",
    "∇": r"\nabla",
}
_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"', "\u030b": "H", "\u030c": "v"}


def markdown(text: object) -> str:
    """One line, fit for a table's cell. An underscore inside a word is no markup."""
    special = r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, r"\\\g<0>", " ".join(str(text).split()))


def tex(text: object) -> str:
    """A character that pdflatex has no glyph for is printed as its code point."""
    line = unicodedata.normalize("NFC", " ".join(str(text).split()))
    return "".join(_tex_token(token) for token in re.findall(r"[⁻⁰¹²³⁴-⁹]+|[₀-₉]+|.", line))


def _tex_token(token: str) -> str:
    if token in _TEX or (token.isascii() and token.isprintable()):
        return _TEX.get(token, token)
    name = unicodedata.name(token[0], "")
    parts = unicodedata.normalize("NFD", token)  # a letter, then its accents
    if name.startswith(("SUPERSCRIPT", "SUBSCRIPT")) and re.fullmatch(r"[⁻⁰¹²³⁴-⁹₀-₉]+", token):
        digits = "".join(str(unicodedata.digit(char, "-")) for char in token)
        return f"${'^' if name.startswith('SUPER') else '_'}{{{digits}}}$"
    if token in _MATHS:
        return f"${{{_MATHS[token]}}}$"
    if re.fullmatch("[α-ξπρσ-ωΓΔΘΛΞΠΣΦΨΩ]", token):  # noqa: RUF001
        letter = name.split()[-1].lower().replace("lamda", "lambda")
        return f"$\\{letter if token.islower() else letter.title()}$"
    if re.match("[A-Za-z]", parts) and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    return f"{{[}}U+{ord(token):04X}{{]}}"


def spreadsheet(text: str) -> str:
    """Spreadsheets run a cell that starts like a formula."""
    return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
