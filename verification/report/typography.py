"""Turns the keyboard maths of prose, such as `eps <= 1`, into signs."""

from __future__ import annotations

import re
import unicodedata

from lemmacheck.verification.report.wording import figure, raised

_LETTERS = {"eps": "epsilon", "lambda": "lamda"} | {
    name: name
    for name in ("alpha", "beta", "gamma", "delta", "eta", "xi", "pi", "rho", "sigma", "tau", "phi", "omega", "kappa")
}
_SIGNS = {"<=": "≤", ">=": "≥", "->": "→", "+-": "±", "<~": "≲", ">~": "≳", "==": "=", "!=": "≠", "sqrt(": "√("}
_SIGNS |= {"O~": "Õ", "1..": "1, …, ", "0..": "0, …, ", "(2, inf)": "(2, ∞)"}
_WORDS = {word: unicodedata.lookup(f"GREEK SMALL LETTER {name.upper()}") for word, name in _LETTERS.items()}
_WORDS |= {"Phi": "Φ", "Psi": "Ψ", "oo": "∞"}
_WORDS |= {letter + str(digit): letter + "₀₁₂₃"[digit] for letter in "WREI" for digit in range(4)}
_FOUND = re.compile(
    "|".join(
        [
            r"\bsqrt\((?P<root>[A-Za-z]|\d+)\)",
            *map(re.escape, _SIGNS),
            rf"\b({'|'.join(_WORDS)})\b",
            r"(?P<loss>\bl(?='?\(|'\W)|(?<=<= )l\b)",  # l(a), l' and <= l
            r"(?P<times>(?<=\d)\*(?=[a-z(]))",
            r"(?P<power>\^-?\d+(?!\.?\d))",
            r"(?P<number>(?<![\w.])\d(\.\d+)?e[+-]?\d+\b)",
        ]
    )
)


def _sign(found: re.Match[str]) -> str:
    match found.lastgroup:
        case "root":
            return f"√{found['root']}"
        case "loss":
            return "\N{SCRIPT SMALL L}"
        case "times":
            return "·"
        case "power":
            return raised(found[0][1:])
        case "number":
            return figure(found[0])
    return _SIGNS.get(found[0]) or _WORDS[found[0]]


def signs(text: str) -> str:
    return _FOUND.sub(_sign, text)
