"""Generated statements of known truth. The oracle is mpmath, and shares no arithmetic with the prover."""

import operator
import random
import re
from collections import Counter
from fractions import Fraction

import mpmath
import pytest

from lemmacheck.bounds.formula import fold, parse, parse_expression
from lemmacheck.verification.harness.prover import prove

mp = mpmath.mp.clone()
mp.dps = 300
TIE = mp.mpf(10) ** -60
NAMES = ("x", "y", "z")
NUMBERS = ("0", "1", "2", "3", "1/2", "1/3", "5/2", "1/10", "7")
SHAPES = (
    *("({} + {})", "({} - {})", "({}*{})", "({}/{})") * 2,
    *("(-{})", "({})**2", "({})**3", "({})**-1", "sqrt({})", "({})**(1/3)", "({})**(-3/2)", "({})**({})", "2**({})"),
    *("exp({})", "log({})") * 2,
    *("log(1 + exp({}))", "abs({})", "min({}, {})", "max({}, {})", "step({})", "erf({})"),
    *("floor({})", "ceil({})", "arccos({})"),
)
# Each is true wherever it is defined, for any terms in place of {0} and {1}.
THEOREMS = (
    "2*{0}*{1} <= {0}**2 + {1}**2",
    "abs({0} + {1}) <= abs({0}) + abs({1})",
    "min({0}, {1}) + max({0}, {1}) == {0} + {1}",
    "sqrt({0} + {1}) <= sqrt({0}) + sqrt({1})",
    "sqrt({0}**2) == abs({0})",
    "1 + {0} <= exp({0})",
    "exp({0} + {1}) == exp({0})*exp({1})",
    "1 - 1/{0} <= log({0})",
    "log({0}*{1}) == log(abs({0})) + log(abs({1}))",
    "log(1 + exp({0})) > max(0, {0})",
    "{0}*erf({0}) >= 0",
    "step({0})*{0} == max({0}, 0)",
    "(1 + {0}**2)**{1} > 0",
)
RELATIONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip


class Undefined(Exception):
    pass


class Unsure(Exception):
    """Too large or too small for the oracle's precision."""


def sign(value):
    if 0 < abs(value) < TIE**4:  # the rounding error of a tie
        return 0
    if 0 < abs(value) < TIE:
        raise Unsure
    return mp.sign(value)


def power(base, exponent):
    whole = sign(exponent - mp.nint(exponent)) == 0
    if (sign(base) < 0 and not whole) or (sign(base) == 0 and sign(exponent) < 0):
        raise Undefined
    if sign(base) == 0:
        return mp.mpf(sign(exponent) == 0)
    if abs(exponent * mp.log(abs(base))) > 60:
        raise Unsure
    return base ** (mp.nint(exponent) if whole else exponent)


def log(value):
    if sign(value) <= 0:
        raise Undefined
    return mp.log(value)


def erf(value):
    if abs(value) > 7:
        raise Unsure
    return mp.erf(value)


def floor(value):
    return mp.nint(value) if sign(value - mp.nint(value)) == 0 else mp.floor(value)


def arccos(value):
    if (side := sign(abs(value) - 1)) > 0:
        raise Undefined
    return mp.acos(value if side else mp.sign(value))


OPERATIONS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": lambda a, b: a * power(b, -1), "neg": operator.neg,
    "**": power, "sqrt": lambda a: power(a, mp.mpf(0.5)), "exp": lambda a: power(+mp.e, a), "log": log, "abs": abs,
    "min": min, "max": max, "step": lambda a: mp.mpf(sign(a) >= 0), "erf": erf,
    "floor": floor, "ceil": lambda a: -floor(-a), "arccos": arccos,
}  # fmt: skip


def value(node, point):
    return fold(
        node,
        lambda number: mp.mpf(number.numerator) / number.denominator,
        lambda name: +mp.pi if name == "pi" else point[name],
        lambda op, *arguments: OPERATIONS[op](*arguments),
    )


def truth(statement, point):
    """True, False, or None where it is undefined."""
    try:
        signs = [(c.op, sign(value(c.left, point) - value(c.right, point))) for c in parse(statement)]
    except Undefined:
        return None
    return all(RELATIONS[op](found, 0) for op, found in signs)


def term(draw, depth=2):
    if depth == 0 or draw.random() < 0.15:
        return draw.choice(NAMES) if draw.random() < 0.7 else f"({draw.choice((*NUMBERS, 'pi'))})"
    return "(" + draw.choice(SHAPES).format(term(draw, depth - 1), term(draw, depth - 1)) + ")"


def comparison(draw, depth=2):
    return f"{term(draw, depth)} {draw.choice(list(RELATIONS))} {term(draw, depth - 1)}"


def some_point(draw):
    return {name: value(parse_expression(draw.choice("+-+") + draw.choice(NUMBERS)), {}) for name in NAMES}


def true_at(draw, point, make, wanted=True):
    while True:
        try:
            if truth(statement := make(draw), point) is wanted:
                return statement
        except Unsure:
            continue


def theorem(draw):
    return draw.choice(THEOREMS).format(term(draw, 1), term(draw, 1))


def slack(draw):
    return "({}) - ({})".format(*re.split(" [<>=]=? ", theorem(draw)))


def true_statement(draw):
    point = some_point(draw)
    show = true_at(draw, point, theorem)
    return [true_at(draw, point, lambda draw: comparison(draw, 1)) for _ in range(draw.randrange(3))], show


def false_statement(draw):
    """Its hypotheses hold, and its conclusion fails, at a planted point."""
    point = some_point(draw)
    given = [true_at(draw, point, comparison) for _ in range(draw.randrange(4))]
    return given, true_at(draw, point, comparison, wanted=False)


def barely_false_statement(draw):
    """False by a hair at a planted point, in a small box around it: one fact that is slightly off would prove it."""
    centre = {name: Fraction(draw.randint(-30, 30), 10) for name in NAMES}
    point = {name: mp.mpf(number.numerator) / number.denominator for name, number in centre.items()}
    left = true_at(draw, point, lambda draw: f"{draw.choice((term, slack))(draw)} != 1/7").partition(" != ")[0]
    hair, width = Fraction(1, 10 ** draw.choice((2, 6, 12))), draw.choice((0, Fraction(1, 1000), 1))
    exact, way = Fraction(mp.nstr(value(parse_expression(left), point), 50)), draw.choice((1, -1))
    given = [f"{number - width} <= {name} <= {number + width}" for name, number in centre.items()]
    return given, f"{left} {'<=' if way > 0 else '>='} {(round(exact / hair) - way) * hair}"


def any_statement(draw):
    return [comparison(draw, draw.choice((1, 2))) for _ in range(draw.randrange(4))], comparison(draw)


KINDS = {
    true_statement: {"proved", "inconclusive"},
    false_statement: {"refuted", "inconclusive"},
    barely_false_statement: {"refuted", "inconclusive"},
    any_statement: {"proved", "refuted", "vacuous", "inconclusive"},
}


def judge(kind, given, show, seconds):
    """The prover's answer, once the oracle has found no fault in it."""
    proof = prove([part for hypothesis in given for part in parse(hypothesis)], parse(show), seconds=seconds)
    assert proof.verdict in KINDS[kind], (given, show, proof)
    if proof.verdict == "refuted" and "root of" not in str(proof.witness):
        points = [proof.witness]
    else:
        draw = random.Random(0)
        points = [some_point(draw) for _ in range(100 * (proof.verdict in ("proved", "vacuous")))]
    for point in points:
        try:
            if proof.verdict == "refuted":
                point = {name: value(parse_expression(number), {}) for name, number in point.items()}
            met = all(truth(hypothesis, point) for hypothesis in given)
            if proof.verdict == "refuted":
                assert met and any(truth(part, point) is False for part in show.split(" and ")), (given, show, proof)
            elif met:
                assert proof.verdict == "proved" and truth(show, point), (given, show, proof, point)
        except Unsure:
            continue
    return proof


@pytest.mark.parametrize("kind", KINDS)
def test_no_verdict_contradicts_the_oracle(kind):
    verdicts = Counter(judge(kind, *kind(random.Random(seed)), seconds=2).verdict for seed in range(40))
    assert verdicts["inconclusive"] < 24, "a prover that never answers is sound too"
