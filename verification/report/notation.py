"""Finds the formulas in a result's sentences, legends and mutants, and typesets them as its statement is."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from lemmacheck.bounds import Term
from lemmacheck.bounds.formula import (
    FUNCTIONS,
    Call,
    Comparison,
    Expression,
    Name,
    names,
    parse,
    parse_expression,
    walk,
)
from lemmacheck.bounds.printing import latex, latex_name
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.typography import signs

_NAME = re.compile(r"(?<![\w.])[A-Za-z]\w*")
_JOINTS = re.compile(r"(: | -> | in |^in |drop the (?:term|hypothesis) )")  # between the parts of a mutant's change
_ARGUMENT = re.compile(r"(?<![A-Za-z\\_])x(?![A-Za-z_])")
_NO_OPERATOR = re.compile(r"_\*|\*( |$)|\w -\S")  # the star of b_* and W*, or the sign in "the margin -u"
_LOGIC = ("and", "or", "not")
_MOST_WORDS = 80  # of one formula in a sentence
# A letter with a tilde, a subscript or a star, as a keyboard has them: C~_S, w_{1,j}, b_*, W*, W^eps.
# Or else a power such as ^(1/4).
_DECORATED = re.compile(
    r"(?<![\w-])(?P<letter>[A-Za-z]+)(?P<tilde>~)?(?:_(?P<below>\*|\{[\w,]+\}|[A-Za-z0-9]+))?"
    r"(?:(?P<star>\*)(?![\w(*])|\^(?P<above>[A-Za-z]+))?(?!\w)"
    r"|\^(?P<power>\(-?[\d/]+\)|\d+\.\d+|[A-Za-z]\b)"
)
_TOKEN = re.compile(r"\\(?:mathrm|operatorname|text|mathfrak|mathcal|mathbb)\{[^{}]*\}|\\[a-zA-Z]+|\\.|[^\s{}]")


class Piece(NamedTuple):
    """Of a sentence: a formula, or with no LaTeX, words."""

    latex: str
    text: str


def _is_a_letter(name: str) -> bool:
    return not latex_name(name).startswith(r"\mathrm")


class Notation:
    """That of some results; of the first, where they differ."""

    def __init__(self, results: Sequence[Result]) -> None:
        self.known: dict[str, str] = {}
        self.printed: dict[str, str] = {}  # whole comparisons, which may hide a constant
        self.labels = {conclusion.name for result in results for conclusion in result.conclusions}
        for result in reversed(results):
            rows = [(row.text, row.latex) for row in result.hypotheses]
            rows += [(row.text, row.latex) for row in result.conclusions]
            self.printed |= {text: shown for text, shown in rows if text}
            variables = {name for text, _ in rows for name in _NAME.findall(text)} - {*FUNCTIONS, *_LOGIC, "implies"}
            self.known = {name: latex_name(name) for name in variables} | self.known
            self.known |= {entry.name: entry.latex for entry in result.symbols} | result.notation

        alone = self.known if len(results) == 1 else {}  # among several results, a letter may mean several things
        self._fraktur = {name for name, shown in alone.items() if shown == rf"\mathfrak{{{name}}}"}

    def symbol(self, name: str) -> list[Piece]:
        """A name in a list of values."""
        return [Piece(self.known.get(name) or latex_name(name), name)] if name.isidentifier() else self.words(name)

    def formula(self, text: str) -> str:
        """The LaTeX of `text` if it is a formula in known names and single letters, and otherwise nothing."""
        if text in self.printed:
            return self.printed[text]
        if _NO_OPERATOR.search(text):
            return ""
        source = re.sub(r"(?<![<>=!])=(?!=)", "==", text)
        try:
            parts: Sequence[Comparison | Expression]
            parts = parse(source) if re.search("[<>=]", source) else [parse_expression(source)]
        except ValueError:
            return ""
        templates = self._templates(parts)
        if templates is None or not all(map(self._may_be_maths, names(*parts))):
            return ""
        shown = latex(parts[0], templates)
        for before, part in pairwise(parts):
            assert isinstance(before, Comparison) and isinstance(part, Comparison)
            if before.right == part.left and not part.is_logical:  # a chain
                shown += latex(part, templates).removeprefix(latex(part.left, templates))
            else:
                shown += r" \text{ and } " + latex(part, templates)
        return shown

    def _may_be_maths(self, name: str) -> bool:
        return name in self.known or name in (*FUNCTIONS, "implies") or _is_a_letter(name)

    def _templates(self, parts: Iterable[Comparison | Expression]) -> dict[str, str] | None:
        """None if a function has not the arguments that it takes. Older files show one applied to x."""
        templates = dict(self.known)
        sides = [side for part in parts for side in (part.sides if isinstance(part, Comparison) else [part])]
        for node in (node for side in sides for node in walk(side)):
            if isinstance(node, Name) and "#" in templates.get(node.name, ""):
                return None
            if isinstance(node, Call) and node.op in templates:
                if "#" not in templates[node.op]:
                    templates[node.op] = _ARGUMENT.sub("#(1)", templates[node.op])
                if max(map(int, re.findall(r"#\(?(\d)", templates[node.op])), default=0) != len(node.args):
                    return None
        return templates

    def code(self, text: str) -> list[Piece]:
        """Text in which even a plain word, such as `risk`, may be a formula: a legend, or a mutant's change."""
        pieces = []
        for part in filter(None, _JOINTS.split(text)):
            shown = "" if part in self.labels else self.formula(part)
            pieces += [Piece(shown, part)] if shown else self.sentence(part)
        return pieces

    def sentence(self, text: str) -> list[Piece]:
        """Each longest run of words that is a formula is typeset. A word alone, such as "risk", stays a word."""
        pieces, words, start, done = [], list(re.finditer(r"\S+", text)), 0, 0
        while start < len(words):
            run = [*takewhile(lambda word: self._may_be_in_a_formula(word[0]), words[start : start + _MOST_WORDS])]
            for length in range(len(run), 0, -1):
                first, last = _trimmed(text, run[0].start(), run[length - 1].end())
                if _has_a_sign(text[first:last]) and (shown := self.formula(text[first:last])):
                    pieces += [*self.words(text[done:first]), Piece(shown, text[first:last])]
                    start, done = start + length - 1, last
                    break
            start += 1
        return [*pieces, *self.words(text[done:])]

    def _may_be_in_a_formula(self, word: str) -> bool:
        return all(map(self._may_be_maths, _NAME.findall(word)))

    def words(self, text: str) -> list[Piece]:
        """Maths as people type it, such as "2 b_* + L C". It is not parsed: each sign is replaced where it stands."""
        pieces, done = [], 0
        for found in _DECORATED.finditer(text):
            if shown := f"{{}}^{{{found['power'].strip('()')}}}" if found["power"] else self._decorated(found):
                pieces += [Piece("", signs(text[done : found.start()])), Piece(shown, found[0])]
                done = found.end()
        return [*pieces, Piece("", signs(text[done:]))]

    def _decorated(self, found: re.Match[str]) -> str:
        letter, tilde, below, star, above = found.group("letter", "tilde", "below", "star", "above")
        if found[0] in self._fraktur or ("_" in found[0] and "#" not in self.known.get(found[0], "#")):
            return self.known[found[0]]
        if found[0] in (letter, "O~") or not _is_a_letter(letter):
            return ""
        shown = rf"\tilde{{{latex_name(letter)}}}" if tilde else latex_name(letter)
        if below:
            shown += f"_{{{latex_name(below) if below.isalnum() else below}}}"
        return shown + ("^*" if star else f"^{{{latex_name(above)}}}" if above else "")


def _trimmed(text: str, first: int, last: int) -> tuple[int, int]:
    """Without the sentence's punctuation."""
    while first < last:
        unclosed = text.count("(", first, last) - text.count(")", first, last)
        if text[last - 1] in ".,;:" or (text[last - 1] == ")" and unclosed < 0):
            last -= 1
        elif text[first] == "(" and unclosed > 0:
            first += 1
        else:
            break
    return first, last


def _has_a_sign(text: str) -> bool:
    """Whether it is more than a word, a number, an equation's number or words with a hyphen."""
    is_one_word = re.fullmatch(r"[-+]?[\w.]+([-+][\w.]+)*", text) and not re.search(r"_", text)
    return not is_one_word and not text.startswith(("- ", "+ ")) and bool(re.search(r"[-+*/^<>=_]|\w\(", text))


def terms_in(formulas: Iterable[str], terms: Iterable[Term]) -> list[Term]:
    """Those that the formulas show. F is not shown by F_S."""
    shown = " " + " ".join(token for formula in formulas for token in [*_TOKEN.findall(formula), ";"]) + " "
    wanted = {term.latex: term for term in terms}
    return [term for term in wanted.values() if re.search(_pattern(term.latex), shown)]


def _pattern(sign: str) -> str:
    tokens = _TOKEN.findall(sign.rpartition(r"\cdot")[2] or sign)  # a dot stands for any argument
    return re.escape(f" {' '.join(tokens)} ") + (r"(?!_|\^ \*|')" if len(tokens) == 1 and sign.isalpha() else "")
