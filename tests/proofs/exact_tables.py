"""A small domain in exact arithmetic, and an oracle that evaluates a formula on it straight from its text."""

import operator
import random
from fractions import Fraction
from itertools import product

from lemmacheck.bounds.formula import Name, Number, names, parse, parse_expression
from lemmacheck.verification.harness.claims.axioms import Axioms, Meaning
from lemmacheck.verification.harness.proofs.reading import Statement

TABLES = {"f": "tji", "g": "ji", "u": "j", "c": "i", "s": "t", "p": "", "w_1": "j"}
DEFINED = {"total": "sum_j(w*g)", "so_far": "sum_before(s)"}
UPDATE = "w*u - mean_i(f)"
AXIOMS = Axioms(
    sums={"sum_j": "m", "mean_i": "1", "mean_t": "1"},
    coordinates={"w": "tj"},
    meanings={name: Meaning(name, formula) for name, formula in DEFINED.items()},
    positive=("m", "p", "t", "T"),
    facts={"Sizes": "m >= 1 and T >= 1"},
    has_steps=True,
    first={"w": "w_1"},
    next={"w": UPDATE},
)
SYMBOLS = (*((name, axes, 0) for name, axes in TABLES.items()), ("m", "", 0), ("T", "", 0), ("t", "t", 0))
MONOTONE = [
    "sum_j",
    "mean_i",
    "max_j",
    "min_i",
    "mean_t",
    "max_t",
    "min_t",
    "sum_before",
    "max_before",
    "first",
    "next",
    "last",
]
POINTWISE = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "**": operator.pow},
    **{"neg": operator.neg, "abs": abs, "max": max, "min": min, "step": lambda x: Fraction(x >= 0)},
}
RELATIONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, ">=": operator.ge, ">": operator.gt}


def statement(given, show):
    hypotheses = tuple((formula, part) for formula in given for part in parse(formula))
    return Statement("claim", "tables", AXIOMS, SYMBOLS, (), (), hypotheses, (), parse(show))


def random_formula(rng: random.Random, depth: int, ahead: bool = True) -> str:
    if depth == 0:
        return rng.choice([*TABLES, *DEFINED, "w", "t", "m", "2", "0"])
    if rng.random() < 0.45:
        function = rng.choice([name for name in MONOTONE if ahead or name != "next"] + ["sum_j", "mean_i"] * 2)
        return f"{function}({random_formula(rng, depth - 1, ahead and function[-1] in 'ji')})"
    shapes = [
        "({} + {})",
        "({} - {})",
        "({}*{})",
        "({}*{})",
        "({}/{})",
        "({})**2",
        "abs({})",
        "step({})",
        "max({}, {})",
    ]
    return rng.choice([*shapes, "min({}, {})"]).format(
        *(random_formula(rng, rng.randrange(depth), ahead) for _ in range(2))
    )


class Instance:
    """Division by zero raises."""

    def __init__(self, rng: random.Random) -> None:
        self.T, self.m, self.n = (rng.randint(1, 3) for _ in range(3))
        self.ranges = {"t": range(1, self.T + 2), "j": range(self.m), "i": range(self.n)}
        self.tables = {
            name: {at: Fraction(rng.randint(-3, 3), 2) for at in product(*(self.ranges[axis] for axis in axes))}
            for name, axes in TABLES.items()
        }
        self.tables["p"] = {(): Fraction(rng.randint(1, 5), 2)}

    def places(self, *nodes):
        steps = self.ranges["t"][:-1] if "next" in names(*nodes) else self.ranges["t"]
        return [dict(zip("tji", at, strict=True)) for at in product(steps, self.ranges["j"], self.ranges["i"])]

    def holds(self, formula):
        try:
            return all(
                RELATIONS[part.op](self.value(part.left, at), self.value(part.right, at))
                for part in parse(formula)
                for at in self.places(part)
            )
        except ZeroDivisionError:
            return False

    def value(self, node, at):
        if isinstance(node, Number):
            return node.value
        if isinstance(node, Name):
            return self.named(node.name, at)
        if node.op in POINTWISE:
            return POINTWISE[node.op](*(self.value(arg, at) for arg in node.args))
        return self.applied(node.op, lambda elsewhere: self.value(node.args[0], elsewhere), at)

    def named(self, name, at):
        if name in DEFINED:
            return self.value(parse_expression(DEFINED[name]), at)
        if name == "w":
            return (
                self.named("w_1", at) if at["t"] == 1 else self.value(parse_expression(UPDATE), at | {"t": at["t"] - 1})
            )
        if name in TABLES:
            return self.tables[name][tuple(at[axis] for axis in TABLES[name])]
        return Fraction({"m": self.m, "T": self.T, "t": at["t"]}[name])

    def applied(self, function, entry, at):
        if function in ("first", "next", "last"):
            return entry(at | {"t": {"first": 1, "next": at["t"] + 1, "last": self.T + 1}[function]})
        kind, over = function.split("_")
        index, span = ("t", range(1, at["t"])) if over == "before" else (over, self.ranges[over])
        entries = [entry(at | {index: k}) for k in (span[:-1] if function == "mean_t" else span)]
        if not entries:
            return Fraction(0)
        return sum(entries) / len(entries) if kind == "mean" else {"sum": sum, "max": max, "min": min}[kind](entries)
