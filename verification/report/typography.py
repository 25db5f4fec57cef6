"""Turns the keyboard maths of a source's prose, such as `eps <= 1`, into signs, if the source asks for that."""

from __future__ import annotations

import re
import unicodedata

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.document import Report
from lemmacheck.verification.report.wording import figure, raised

_LETTERS = {"eps": "epsilon", "lambda": "lamda"} | {
    name: name for name in ("alpha", "beta", "gamma", "delta", "eta", "xi", "pi", "rho", "sigma", "tau", "phi", "omega")
}
_SIGNS = {"<=": "≤", ">=": "≥", "->": "→", "+-": "±", "<~": "≲", "sqrt(": "√(", "W1": "W₁", "R1": "R₁", "R2": "R₂"}
_SIGNS |= {word: unicodedata.lookup(f"GREEK SMALL LETTER {name.upper()}") for word, name in _LETTERS.items()}
_SIGNS |= {"Phi": "Φ", "Psi": "Ψ"}
_WORDS = "|".join(word for word in _SIGNS if word.isalnum())
_FOUND = re.compile(rf"[<>]=|->|\+-|<~|\bsqrt\(|\b({_WORDS})\b|\^-?\d+(?!\.?\d)|(?<![\w.])\d(\.\d+)?e[+-]?\d+\b")


def _sign(found: re.Match[str]) -> str:
    text = found[0]
    if text in _SIGNS:
        return _SIGNS[text]
    return raised(text[1:]) if text.startswith("^") else figure(text)


def signs(text: str) -> str:
    return _FOUND.sub(_sign, text)


def polish(report: Report) -> None:
    keys = {source.key for source in report.sources if source.signs}
    for entry in report.listed:
        if entry.source in keys:
            entry.title, entry.note = signs(entry.title), signs(entry.note)
    for result in report.results:
        if result.source in keys:
            _polish_result(result)


def _polish_result(result: Result) -> None:
    result.title, result.note = signs(result.title), signs(result.note)
    result.erratum, result.featured = signs(result.erratum), signs(result.featured)
    result.remarks = [signs(remark) for remark in result.remarks]
    result.trusted = [signs(fact) for fact in result.trusted]
    if result.status == "KNOWN-FALSE" and result.witnesses and "about" in result.witnesses[0]:
        result.summary = f"The counterexample below refutes it. {result.witnesses[0]['about']}"
    if result.status != "FAIL":  # a failure's remedy may quote code
        result.summary = signs(result.summary)
    for hypothesis in result.hypotheses:
        hypothesis.name, hypothesis.words = signs(hypothesis.name), signs(hypothesis.words)
    for symbol in result.symbols:
        symbol.meaning = signs(symbol.meaning)
    for plot in result.plots:
        plot.title, plot.x_label, plot.y_label = signs(plot.title), signs(plot.x_label), signs(plot.y_label)
