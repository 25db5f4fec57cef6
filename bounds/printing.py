"""Prints a formula's tree as text that parses back to it, and as LaTeX. Both keep the order it was written in."""

from __future__ import annotations

import re
from collections.abc import Mapping
from decimal import Context, Decimal
from fractions import Fraction

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number

_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "neg": 3, "**": 4}
_ATOM = 5
_RELATIONS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "<": "<", ">": ">"}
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
}


def _binding(node: Expression) -> int:
    return _BINDING.get(node.op, _ATOM) if isinstance(node, Call) else _ATOM


def _decimal(value: Fraction) -> str:
    exact = Context(prec=5000)
    number = exact.divide(Decimal(value.numerator), Decimal(value.denominator)).normalize(exact)
    return f"{number:f}" if -5 < number.adjusted() < 7 else f"{number:e}".replace("e+", "e")


def text(node: Expression | Comparison) -> str:
    if isinstance(node, Comparison):
        return f"{text(node.left)} {node.op} {text(node.right)}"
    if isinstance(node, Number):
        return _decimal(node.value)
    if isinstance(node, Name):
        return node.name
    if node.op not in _BINDING:
        return f"{node.op}({', '.join(map(text, node.args))})"

    def operand(child: Expression, least: int) -> str:
        return text(child) if _binding(child) >= least else f"({text(child)})"

    level = _BINDING[node.op]
    if node.op == "neg":
        return "-" + operand(node.args[0], level + 1)
    left, right = operand(node.args[0], level + (node.op == "**")), operand(node.args[1], level + 1)
    return f"{left} {node.op} {right}" if level == 1 else f"{left}{node.op}{right}"


def latex_name(name: str) -> str:
    """The usual reading of a name: `eta` is a Greek letter, and `R1` and `b_star` have subscripts."""
    parts = re.fullmatch(r"([A-Za-z]+)_?(\d+|(?<=_)[A-Za-z0-9]+)?", name)
    if parts is None or not (len(parts[1]) == 1 or parts[1] in _GREEK):
        return r"\mathrm{" + name.replace("_", r"\_") + "}"
    head = _GREEK.get(parts[1], parts[1])
    return head if parts[2] is None else f"{head}_{{{'*' if parts[2] == 'star' else latex_name(parts[2])}}}"


def latex(node: Expression | Comparison, symbols: Mapping[str, str] | None = None) -> str:
    """`symbols` maps a name to its LaTeX, and a function's name to a template in #1, #2, ..."""
    known = {**_TEMPLATES, **(symbols or {})}

    def bracket(child: Expression, needed: bool) -> str:
        return rf"\left({show(child)}\right)" if needed else show(child)

    def open_ended(child: Expression) -> bool:
        """Whether a sum or a maximum would swallow a factor that follows it."""
        if isinstance(child, Call) and child.op in ("*", "neg"):
            return open_ended(child.args[-1])
        return not isinstance(child, Number) and bool(re.search(r"\\(sum|max|min|sup)_|\\mathbb\{E\}", shape(child)))

    def shape(child: Name | Call) -> str:
        template = known.get(child.name if isinstance(child, Name) else child.op, "")
        return "" if template.startswith(r"\left") else template

    def show(part: Expression) -> str:
        if isinstance(part, Number):
            return re.sub(r"^1 \\cdot ", "", re.sub(r"e(-?\d+)", r" \\cdot 10^{\1}", _decimal(part.value)))
        if isinstance(part, Name):
            return known.get(part.name) or latex_name(part.name)
        first, last = part.args[0], part.args[-1]
        match part.op:
            case "+" | "-":
                loose = _binding(last) == 3 or (part.op == "-" and _binding(last) == 1)
                return f"{show(first)} {part.op} {bracket(last, loose)}"
            case "neg":
                return "-" + bracket(first, _binding(first) in (1, 3))
            case "/":
                return rf"\frac{{{show(first)}}}{{{show(last)}}}"
            case "*":
                left = bracket(first, _binding(first) == 1 or open_ended(first))
                right = bracket(last, _binding(last) == 1 or show(last).startswith("-"))
                return left + (r" \cdot " if re.match(r"\d|\\frac", right) else r" \, ") + right
            case "**":
                base = show(first)
                if isinstance(first, Call) and first.op == "log" and isinstance(last, Number):
                    return base.replace(r"\log", rf"\log^{{{show(last)}}}", 1)
                if re.fullmatch(r"\\\|[^|]*\\\|_(2|\{[^}]*\})", base):  # a norm takes its power above its index
                    return f"{base}^{{{show(last)}}}"
                wide = _binding(first) < _ATOM or open_ended(first) or base.startswith(r"\frac") or "10^" in base
                base = rf"\left({base}\right)" if wide else f"{{{base}}}" if "^" in base or "'" in base else base
                return f"{base}^{{{show(last)}}}"
            case "min" | "max":
                return rf"\{part.op}\left\{{{', '.join(map(show, part.args))}\right\}}"
        if part.op not in known:
            return rf"{latex_name(part.op)}\left({', '.join(map(show, part.args))}\right)"
        # #1 stands bare; #(1) is bracketed when it is a sum.
        return re.sub(
            r"#(\()?(\d)(?(1)\))",
            lambda slot: bracket(arg := part.args[int(slot[2]) - 1], bool(slot[1]) and _binding(arg) == 1),
            known[part.op],
        )

    if isinstance(node, Comparison):
        return f"{show(node.left)} {_RELATIONS[node.op]} {show(node.right)}"
    return show(node)
