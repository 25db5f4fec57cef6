"""Prints a formula's tree as text that parses back to it, and as LaTeX. Both keep the order it was written in."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Context, Decimal
from enum import IntEnum, auto
from fractions import Fraction

from lemmacheck.bounds.logic import truth_value
from lemmacheck.bounds.tree import RELATIONS, Call, Comparison, Expression, Name, Number


class Binding(IntEnum):
    """How tightly a node holds its parts together, loosest first."""

    CONNECTIVE = auto()
    NOT = auto()
    RELATION = auto()
    SUM = auto()
    PRODUCT = auto()
    SIGN = auto()
    POWER = auto()
    ATOM = auto()


_BINDING = {
    **dict.fromkeys(("and", "or"), Binding.CONNECTIVE),
    "not": Binding.NOT,
    **dict.fromkeys(RELATIONS, Binding.RELATION),
    **dict.fromkeys(("+", "-"), Binding.SUM),
    **dict.fromkeys(("*", "/"), Binding.PRODUCT),
    "neg": Binding.SIGN,
    "**": Binding.POWER,
}
_EXACT = Context(prec=5000)  # more digits than a literal can have
_WRITTEN_OUT = range(-4, 7)  # the powers of ten that get no exponent: from 0.0001 to 1000000

_LATEX_RELATIONS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "<": "<", ">": ">"}
_LATEX_CONNECTIVES = {"and": r"\text{ and }", "or": r"\text{ or }", "implies": r"\Rightarrow"}
_GREEK = {
    name: "\\" + name
    for name in re.findall(
        r"\w+",
        "alpha beta gamma delta epsilon zeta eta theta kappa mu nu xi pi rho sigma tau phi chi psi omega Delta Phi Psi",
    )
} | {"eps": r"\epsilon", "lam": r"\lambda"}
_TEMPLATES = {
    "sqrt": r"\sqrt{#1}",
    "abs": r"\left|#1\right|",
    "exp": r"\exp\left(#1\right)",
    "log": r"\log\left(#1\right)",
    "step": r"\mathbb{I}\left[#1 \ge 0\right]",
    "floor": r"\left\lfloor #1\right\rfloor",
    "ceil": r"\left\lceil #1\right\rceil",
    "arccos": r"\arccos\left(#1\right)",
    "not": r"\text{not }\left(#1\right)",
}
_SLOT = re.compile(r"#(?P<tight>\()?(?P<number>\d)(?(tight)\))")  # #1 stands bare; #(1) is bracketed when it is a sum
_AT_A_STEP = re.compile(r"(?P<operator>.*)\\left\[#1\\right\](?P<step>_\{[^#]*\})")
_BIG_OPERATOR = re.compile(r"\\(sum|max|min|sup)_|\\mathbb\{E\}")
_INDEXED_NORM = re.compile(r"\\\|[^|]*\\\|_(2|\{[^}]*\})")


def _binding(node: Expression) -> Binding:
    return _BINDING.get(node.op, Binding.ATOM) if isinstance(node, Call) else Binding.ATOM


def _decimal(value: Fraction) -> str:
    number = _EXACT.divide(Decimal(value.numerator), Decimal(value.denominator)).normalize(_EXACT)
    return f"{number:f}" if number.adjusted() in _WRITTEN_OUT else f"{number:e}".replace("e+", "e")


def text(node: Expression | Comparison) -> str:
    if isinstance(node, Comparison):
        return text(truth_value(node))
    if isinstance(node, Number):
        return _decimal(node.value)
    if isinstance(node, Name):
        return node.name

    level, first, last = _binding(node), node.args[0], node.args[-1]

    def operand(part: Expression) -> str:
        return text(part) if _binding(part) > level else f"({text(part)})"

    match level:
        case Binding.CONNECTIVE | Binding.RELATION:
            return f" {node.op} ".join(map(operand, node.args))
        case Binding.NOT:
            return f"not ({text(first)})"
        case Binding.SUM | Binding.PRODUCT:
            left = text(first) if _binding(first) == level else operand(first)  # a - b - c is read from the left
            sign = f" {node.op} " if level == Binding.SUM else node.op
            return left + sign + operand(last)
        case Binding.SIGN:
            return "-" + operand(first)
        case Binding.POWER:
            base = "(e)" if first == Name("e") else operand(first)  # a bare e would pass for Euler's number
            return f"{base}**{operand(last)}"
    return f"{node.op}({', '.join(map(text, node.args))})"


def latex_name(name: str) -> str:
    """The usual reading of a name: `eta` is a Greek letter, and `R1` and `b_star` have subscripts."""
    parts = re.fullmatch(r"([A-Za-z]+)_?(\d+|(?<=_)[A-Za-z0-9]+)?", name)
    if parts is None or not (len(parts[1]) == 1 or parts[1] in _GREEK):
        return r"\mathrm{" + name.replace("_", r"\_") + "}"
    letter, subscript = _GREEK.get(parts[1], parts[1]), parts[2]
    if subscript is None:
        return letter
    return f"{letter}_{{{'*' if subscript == 'star' else latex_name(subscript)}}}"


def latex(node: Expression | Comparison, symbols: Mapping[str, str] | None = None) -> str:
    """`symbols` maps a name to its LaTeX, and a function's name to a template in #1, #2, ..."""
    typesetter = _Typesetter({**_TEMPLATES, **(symbols or {})})
    return typesetter.show(truth_value(node) if isinstance(node, Comparison) else node)


def _bracketed(shown: str, needed: bool = True) -> str:
    return rf"\left({shown}\right)" if needed else shown


def _at_another_step(template: str, argument: Expression, shown: str) -> str:
    """F(W_{t+1}) in place of [F(W_t)]_{t+1}, for a symbol that has the step only as a subscript. Otherwise nothing."""
    found = _AT_A_STEP.fullmatch(template)
    letters = re.findall(r"\\[a-zA-Z]+(?:\{[a-z\\_]+\})?|_t|[a-z]", shown)
    if not (found and isinstance(argument, Name) and "_t" in letters) or {"t", "k"} & {*letters}:
        return ""
    return found["operator"] + re.sub(r"(?<!\\)_t", lambda _: found["step"], shown)


@dataclass(frozen=True)
class _Typesetter:
    """Each part is typeset once, or the time would double with each level of the tree."""

    known: Mapping[str, str]

    def show(self, node: Expression) -> str:
        if isinstance(node, Number):
            scientific = re.sub(r"e(-?\d+)", r" \\cdot 10^{\1}", _decimal(node.value))
            return scientific.removeprefix(r"1 \cdot ")
        if isinstance(node, Name):
            return self.known.get(node.name) or latex_name(node.name)
        shown = [self.show(arg) for arg in node.args]
        match node.op:
            case op if op in _LATEX_RELATIONS:
                return f" {_LATEX_RELATIONS[op]} ".join(shown)
            case op if op in _LATEX_CONNECTIVES:
                nested = [isinstance(arg, Call) and arg.op in _LATEX_CONNECTIVES for arg in node.args]
                return f" {_LATEX_CONNECTIVES[op]} ".join(map(_bracketed, shown, nested))
            case "+":
                return f"{shown[0]} + {_bracketed(shown[1], _binding(node.args[1]) == Binding.SIGN)}"
            case "-" | "neg":
                subtracted = _bracketed(shown[-1], _binding(node.args[-1]) in (Binding.SUM, Binding.SIGN))
                return f"-{subtracted}" if node.op == "neg" else f"{shown[0]} - {subtracted}"
            case "/":
                return rf"\frac{{{shown[0]}}}{{{shown[1]}}}"
            case "*":
                return self._product(node, *shown)
            case "**":
                return self._power(node, *shown)
            case "min" | "max":
                return rf"\{node.op}\left\{{{', '.join(shown)}\right\}}"
        return self._function(node, shown)

    def _product(self, node: Call, left: str, right: str) -> str:
        first, second = node.args
        left = _bracketed(left, _binding(first) == Binding.SUM or self._open_ended(first))
        right = _bracketed(right, _binding(second) == Binding.SUM or right.startswith("-"))
        reads_as_one_number = re.match(r"\d|\\frac", right)
        return left + (r" \cdot " if reads_as_one_number else r" \, ") + right

    def _power(self, node: Call, base: str, exponent: str) -> str:
        match node.args:
            case Call("log"), Number():
                return base.replace(r"\log", rf"\log^{{{exponent}}}", 1)
        if _INDEXED_NORM.fullmatch(base):  # a norm takes its power above its index
            return f"{base}^{{{exponent}}}"
        compound = _binding(node.args[0]) < Binding.ATOM or base.startswith((r"\frac", r"\log")) or "10^" in base
        if compound or self._open_ended(node.args[0]):
            base = _bracketed(base)
        elif "^" in base or "'" in base:
            base = f"{{{base}}}"
        return f"{base}^{{{exponent}}}"

    def _function(self, node: Call, shown: list[str]) -> str:
        def filled(slot: re.Match[str]) -> str:
            index = int(slot["number"]) - 1
            return _bracketed(shown[index], bool(slot["tight"]) and _binding(node.args[index]) == Binding.SUM)

        if node.op in self.known and (at_a_step := _at_another_step(self.known[node.op], node.args[0], shown[0])):
            return at_a_step
        if node.op in self.known:
            return _SLOT.sub(filled, self.known[node.op])
        return latex_name(node.op) + _bracketed(", ".join(shown))

    def _open_ended(self, node: Expression) -> bool:
        """Whether a sum or a maximum would swallow a factor that follows it."""
        if isinstance(node, Number):
            return False
        if isinstance(node, Call) and node.op in ("*", "neg"):
            return self._open_ended(node.args[-1])
        template = self.known.get(node.name if isinstance(node, Name) else node.op, "")
        return not template.startswith(r"\left") and bool(_BIG_OPERATOR.search(template))
