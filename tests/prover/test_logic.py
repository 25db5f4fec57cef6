"""Whole numbers, rounding, arccos, and statements with `or`, `not` and `implies`."""

import operator
import random
from fractions import Fraction
from itertools import product
from math import ceil, floor

import pytest

from lemmacheck.bounds.formula import fold, parse
from lemmacheck.bounds.logic import truth_value
from lemmacheck.verification.harness.prover import certify, prove


def ask(given, show, integers=""):
    return prove(parse(given) if given else (), parse(show), integers=integers.split())


@pytest.mark.parametrize(
    ("given", "show", "integers", "witness"),
    [
        ("t >= 1", "t**2 <= 2**t", "t", {"t": "3"}),
        ("", "(n - 7)*(n - 9) >= 0", "n", {"n": "8"}),
        ("0 < n < m and m**2 + n**2 == 169", "m > 12", "m n", {"n": "5", "m": "12"}),
        ("2 < n < 4", "(-2)**n > 0", "n", {"n": "3"}),
        ("0 <= x <= 1", "floor(x) == 0", "", {"x": "1"}),
        ("", "x < 0 or x > 0", "", {"x": "0"}),
        ("x**2 == 2", "x < 1 or x**2 < 2", "", {"x": "sqrt(2)"}),
        ("-1 <= c <= 1", "arccos(c) < pi", "", {"c": "-1"}),
    ],
)
def test_witness(given, show, integers, witness):
    proof = ask(given, show, integers)
    assert (proof.verdict, proof.witness) == ("refuted", witness)


@pytest.mark.parametrize(
    ("given", "show", "integers", "verdict"),
    [
        ("", "implies(x > 0, log(x) < x)", "", "proved"),
        ("", "log(x) < x or x <= 0", "", "proved"),
        ("", "implies(x >= 0, log(x) < x)", "", "inconclusive"),
        ("", "1/x > 0 or 1/x <= 0", "", "inconclusive"),
        ("", "implies(sqrt(x) > 1, x > 1)", "", "inconclusive"),
        ("x < 0", "not sqrt(x) > 1", "", "inconclusive"),
        ("log(x) > 0 or y > 0", "x > 0", "", "refuted"),
        ("not log(x) > 0", "0 < x <= 1", "", "proved"),
        ("implies(x > 0, log(x) == 7)", "log(x) >= 0", "", "inconclusive"),
        ("(x < 0 or x > 1) and 0 <= x <= 1", "x == 7", "", "vacuous"),
        ("0 < n < 1", "n == 7", "n", "vacuous"),
        ("2*n == 2*m + 1", "n == 7", "n m", "vacuous"),
        ("", "(-1)**(2*n) == 1", "n", "proved"),
        ("", "(-1)**n == 1", "n", "refuted"),
        ("", "(-1)**(2*n) != 0", "", "inconclusive"),
        ("", "x**(2*n) >= 0", "n", "inconclusive"),
        ("n >= 0", "x**(2*n) >= 0", "n", "proved"),
        ("x < 0", "x**(n/2) != 0", "n", "inconclusive"),
        ("", "floor(1/x) <= 1/x", "", "inconclusive"),
        ("c <= 1", "arccos(c) >= 0", "", "inconclusive"),
        ("arccos(c) >= 0", "abs(c) <= 1", "", "proved"),
    ],
)
def test_undefined_points_and_empty_hypotheses(given, show, integers, verdict):
    assert ask(given, show, integers).verdict == verdict


@pytest.mark.parametrize(("integers", "message"), [(["T"], "no variable of the statement"), ("t", "as a list")])
def test_a_wrong_list_of_integers(integers, message):
    with pytest.raises(ValueError, match=message):
        prove((), parse("t**2 >= t"), integers=integers)


def test_a_certificate_needs_whole_numbers_that_meet_its_hypotheses():
    given, (show,) = parse("0 < n < 1"), parse("n >= 0")
    assert certify(given, show, "n").verdict == "proved"
    assert certify(given, show, "n", integers=["n"]).verdict == "vacuous"


def strict(function):
    """None stands for undefined."""

    def apply(*arguments):
        try:
            return None if None in arguments else function(*arguments)
        except ZeroDivisionError:
            return None

    return apply


def either(*parts):
    return True if True in parts else None if None in parts else False


negated = strict(operator.not_)
EXACT = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "neg": operator.neg,
    "**": operator.pow, "floor": lambda a: Fraction(floor(a)), "ceil": lambda a: Fraction(ceil(a)), "abs": abs,
    "<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
ORACLE = {op: strict(function) for op, function in EXACT.items()} | {
    "or": either,
    "and": lambda *parts: negated(either(*map(negated, parts))),
    "not": negated,
    "implies": lambda premise, conclusion: either(negated(premise), conclusion),
}
TERMS = ("m", "n", "0", "1", "m + n", "m*n", "1/n", "m/n", "floor(m/2)", "ceil(n/3)", "floor(3/m)", "(-1)**n", "abs(m)")


def statement(draw, depth):
    if depth == 0:
        return f"{draw.choice(TERMS)} {draw.choice(('<', '<=', '==', '!='))} {draw.choice(TERMS)}"
    shape = draw.choice(("({} or {})", "({} or {})", "({} and {})", "(not {})", "implies({}, {})"))
    return shape.format(statement(draw, depth - 1), statement(draw, draw.randrange(depth)))


def truth(comparisons, point):
    values = (fold(truth_value(c), Fraction, point.get, lambda op, *parts: ORACLE[op](*parts)) for c in comparisons)
    return ORACLE["and"](*values)


def judge(seed):
    """The verdict on a statement about 25 pairs of whole numbers, once it is seen to agree with trying them all."""
    draw = random.Random(seed)
    given = parse(f"-2 <= m <= 2 and -2 <= n <= 2 and {statement(draw, draw.randrange(3))}")
    show = parse(statement(draw, 2))
    points = [{"m": Fraction(m), "n": Fraction(n)} for m, n in product(range(-2, 3), repeat=2)]
    found = {truth(show, point) for point in points if truth(given, point)}
    expected = "refuted" if False in found else "inconclusive" if None in found else "proved" if found else "vacuous"
    proof = prove(given, show, integers=["m", "n"])
    assert proof.verdict in (expected, "inconclusive"), (seed, proof)
    if proof.witness:
        point = {name: Fraction(value) for name, value in proof.witness.items()}
        assert point in points and truth(given, point) and truth(show, point) is False, (seed, proof)
    return proof.verdict == expected


def test_agrees_with_trying_every_case():
    assert sum(map(judge, range(60))) >= 57
