"""The characters and names of a formula. Whatever a reader and Python would take differently is refused here.

Python folds the letters of a name (a script l becomes l), and lets a name hold a middle dot or a Cyrillic a.
"""

from __future__ import annotations

import re
import unicodedata

from lemmacheck.bounds.tree import FormulaError

# Without pi, which is the number, and the letters that look Latin.
GREEK = "αβγδεζηθικλμνξρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_NAME_PART = re.compile(rf"[A-Za-z0-9]*|[{GREEK}][0-9]*")  # between underscores
_WORD = re.compile(r"(?<![\w.])[^\W\d]\w*")

_SAME_MEANING = {
    "^": "**",
    "\N{LESS-THAN OR EQUAL TO}": "<=",
    "\N{LESS-THAN OR SLANTED EQUAL TO}": "<=",
    "\N{GREATER-THAN OR EQUAL TO}": ">=",
    "\N{GREATER-THAN OR SLANTED EQUAL TO}": ">=",
    "\N{NOT EQUAL TO}": "!=",
    "\N{MINUS SIGN}": "-",
    # The spaces keep two of these from making a power.
    "\N{MIDDLE DOT}": " * ",
    "\N{DOT OPERATOR}": " * ",
    "\N{MULTIPLICATION SIGN}": " * ",
}
_PI = "\N{GREEK SMALL LETTER PI}"

_NO_INFINITY = "Every value is a finite real number, so leave out a bound by infinity."
# A pattern that no formula has, and the remedy. The first that is found is reported.
_FOREIGN = {
    r"\\[A-Za-z]*|[${}]|[\a\b\f]": (  # without the r of a raw string, \frac begins with a control character
        "A formula is plain text, not LaTeX: write a/b, sqrt(x), x**(a + b), x_1, eta and <=."
    ),
    r"\|": "Write abs(x) for |x|. A norm is a symbol of the domain, or a variable of your own.",
    "#": "Remove it.",  # Python would drop the rest as a comment
    r"[\[\]]": "Group with round brackets, and write an index as x_1.",
    r"!(?!=)": "There is no factorial, and 'not equal' is written !=.",
    "['\N{PRIME}]": "A prime is not allowed in a name: write x_prime.",
    "&": "Join comparisons with 'and'.",
    "\N{INFINITY}": _NO_INFINITY,
    "\N{SQUARE ROOT}": "Write sqrt(x).",
}
_NOT_VARIABLES = {
    "(?i:inf|infty|infinity|oo)": _NO_INFINITY,
    "(?i:nan)": "Every value is a finite real number.",
    "Pi|PI": "Write pi for the number.",
    "exp|log|ln|sqrt": "A function takes its argument in brackets, as in exp(x) and log(x)**2.",
}


def in_python(text: str) -> str:
    """The formula on one line, in Python's signs, with no character that Python would fold or drop."""
    for pattern, remedy in _FOREIGN.items():
        if found := re.search(pattern, text):
            raise FormulaError(f"Cannot read {text!r}: {found[0]!r} has no meaning in a formula. {remedy}")
    source = " ".join(text.translate(str.maketrans(_SAME_MEANING)).split())
    source = re.sub(rf"\b{_PI}\b", "pi", source)
    for character in source:
        if not (character.isascii() or character in GREEK):
            described = unicodedata.name(character, "a character with no name").lower()
            raise FormulaError(f"Cannot read {text!r}: it has {character!r} ({described}). {_remedy(character)}")
    for word in _WORD.findall(source):
        if not _well_spelt(word):
            raise FormulaError(
                f"Cannot read {text!r}: {word} could be a product or one name. "
                "Write * between factors, or _ between the parts of a name."
            )
    return source


def _remedy(character: str) -> str:
    kind = unicodedata.decomposition(character)
    folded = unicodedata.normalize("NFKC", character)
    if character == _PI:
        return "Write a product with it as pi*x."
    if kind.startswith("<super>"):
        return "Write a power with ** or ^, as in x**2."
    if kind.startswith("<sub>"):
        return "Write a subscript with _, as in x_1."
    if folded.isalnum() and _well_spelt(folded):
        return f"It is a variant of {folded}. Write {folded}, or another name if you mean another variable."
    return "Type it again in ASCII: a name has Latin letters, digits, _ and the Greek letters that do not look Latin."


def _well_spelt(name: str) -> bool:
    return all(_NAME_PART.fullmatch(part) for part in name.split("_"))


def why_not_a_variable(name: str) -> str:
    """The remedy, for a name that a reader would take for something else; empty for any other."""
    return next((remedy for pattern, remedy in _NOT_VARIABLES.items() if re.fullmatch(pattern, name)), "")


def accepted_name(name: str) -> str:
    """The name itself if a formula may have it as a variable, or else an ASCII name that stands for it."""
    if _well_spelt(name) and not why_not_a_variable(name):
        return name
    return "".join(letter if letter.isascii() else f"u{ord(letter):04x}" for letter in name) + "_"
