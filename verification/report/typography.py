"""Turns the keyboard maths of the catalogue's prose, such as `eps <= 1`, into signs. A user's text stays as typed."""

from __future__ import annotations

import re
import unicodedata
from typing import Any

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.document import Entry, Report
from lemmacheck.verification.report.wording import figure, raised

_LETTERS = {"eps": "epsilon", "lambda": "lamda"} | {
    name: name for name in ("alpha", "beta", "gamma", "delta", "eta", "xi", "pi", "rho", "sigma", "tau", "phi", "omega")
}
_SIGNS = {"<=": "≤", ">=": "≥", "->": "→", "+-": "±", "<~": "≲", "sqrt(": "√(", "W1": "W₁", "R1": "R₁", "R2": "R₂"}
_SIGNS |= {word: unicodedata.lookup(f"GREEK SMALL LETTER {name.upper()}") for word, name in _LETTERS.items()}
_SIGNS |= {"Phi": "Φ", "Psi": "Ψ"}
_WORDS = "|".join(word for word in _SIGNS if word.isalnum())
_FOUND = re.compile(rf"[<>]=|->|\+-|<~|\bsqrt\(|\b({_WORDS})\b|\^-?\d+(?!\.?\d)|(?<![\w.])\d(\.\d+)?e[+-]?\d+\b")


def signs(text: str) -> str:
    return _FOUND.sub(lambda at: _SIGNS.get(at[0]) or (raised(at[0][1:]) if at[0][0] == "^" else figure(at[0])), text)


def _rewrite(owner: Any, *names: str) -> None:
    for name in names:
        value = getattr(owner, name)
        setattr(owner, name, signs(value) if isinstance(value, str) else list(map(signs, value)))


def polish(report: Report) -> None:
    rows: list[Result | Entry] = [*report.results, *report.listed]
    for row in rows:
        if row.source:
            _rewrite(row, "title", "note")
        if row.source and isinstance(row, Result):
            _rewrite(row, "erratum", "featured", "remarks", "trusted")
            if row.status == "KNOWN-FALSE" and row.witnesses and "about" in row.witnesses[0]:
                row.summary = f"The counterexample below refutes it. {row.witnesses[0]['about']}"
            if row.status != "FAIL":  # a failure's remedy may quote code
                _rewrite(row, "summary")
            for hypothesis in row.hypotheses:
                _rewrite(hypothesis, "name", "words")
            for symbol in row.symbols:
                _rewrite(symbol, "meaning")
            for plot in row.plots:
                _rewrite(plot, "title", "x_label", "y_label")
