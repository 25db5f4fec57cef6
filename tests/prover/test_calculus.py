"""The calculus and the subdivision on their own, with no sampling before them to refute what is false."""

import random

import mpmath
import pytest
from flint import arb, fmpq

from lemmacheck.bounds.formula import fold, parse, parse_expression
from lemmacheck.verification.harness.balls.ball import precision
from lemmacheck.verification.harness.prover.boxes import by_subdivision
from lemmacheck.verification.harness.prover.calculus import by_calculus, rules
from lemmacheck.verification.harness.prover.calculus.balls import Box
from lemmacheck.verification.harness.prover.calculus.elementary import derivative, substituted
from lemmacheck.verification.harness.prover.calculus.factors import factored
from lemmacheck.verification.harness.prover.calculus.functions import GaveUp, real_variable
from lemmacheck.verification.harness.prover.calculus.guesses import Samples
from lemmacheck.verification.harness.prover.calculus.limits import limit
from lemmacheck.verification.harness.prover.calculus.reading import Region
from lemmacheck.verification.harness.prover.calculus.subdivision import positive_between
from lemmacheck.verification.harness.prover.calls import with_integers

mp = mpmath.mp.clone()
mp.dps = 120
BUDGET = 6000


@pytest.fixture(autouse=True)
def many_bits():
    with precision(512):
        yield


def shown(given, show, integers=(), budget=BUDGET):
    (conclusion,) = parse(show)
    return by_calculus(with_integers(parse(given) if given else (), [conclusion], integers), conclusion, budget)


# HAIR is 0 in the true statement and 1e-30 in the false one, which floats cannot tell apart.
BY_RULE = [
    (rules.MONOTONE, "x > 0", "(1 + 1/x)**x < exp(1) - HAIR"),
    (rules.MONOTONE, "x > 0", "(1 + 1/x)**(x + 1 - HAIR*x) > exp(1)"),
    (rules.MONOTONE, "x > 0", "1 - erf(x) <= exp(-x**2)/(x*sqrt(pi)) - HAIR"),
    (rules.MONOTONE, "-1 <= c <= 1", "sqrt(1 - c**2) + c*(pi - arccos(c)) >= HAIR"),
    (rules.MONOTONE, "0 <= p <= 1 and s >= 0", "1 - p + p*exp(s) <= exp(s*p + s**2/(8 + HAIR))"),
    (rules.MINIMUM, "x > 0", "x**x >= exp(-exp(-1)) + HAIR"),
    (rules.MINIMUM, "y > 0", "x*y <= exp(x) + y*log(y) - (1 + HAIR)*y"),
    (rules.CONCAVE, "0 < x < 1", "erf(x) > (erf(1) + HAIR)*x"),
    (rules.LOGARITHM, "x > 0 and k > 0", "(1 + x)**k > 1 + HAIR"),
]


@pytest.mark.parametrize(("rule", "given", "show"), BY_RULE)
def test_a_rule_proves_the_true_and_not_what_is_false_by_a_hair(rule, given, show):
    assert rule in shown(given, show.replace("HAIR", "0"))
    assert shown(given, show.replace("HAIR", "1e-30")) is None


FALSE = [
    # Equal at one point, or on one line.
    ("x > 0", "x*log(x) > x - 1"),
    ("x >= 0", "exp(x) > 1 + x"),
    ("0 <= x <= 1", "erf(x) > erf(1)*x"),
    ("x > 0 and y > 0", "x**x*y**y > x**y*y**x"),
    ("x > 0", "(log(x) - 1)**2 != 0"),
    ("x > 0 and y > 0", "(y - 1)**2 + x*log(y)**2 > 0"),
    ("", "step(x) + step(-x) == 1"),
    # False only far away, very near an end, or in a narrow dip.
    ("x > 1", "x**1e-9 < 1 + log(x)"),
    ("x > 0", "log(x) > -1e30"),
    ("x > 0", "x - 1 - log(x) >= 1e-30*(x - 1)**4"),
    ("x > 0", "x*exp(-1e-30*x) > log(x)"),
    ("x > 0", "1 - 2*exp(-1e30*(x - 1.2345)**2) > 0"),
    ("x > 0", "log(1 + x)/x > 1e-30"),
    # Undefined somewhere.
    ("x >= 0", "x*log(x) >= -1"),
    ("x > 0", "(x - 1)/log(x) > 0"),
    ("", "(exp(x) - 1)/x > 0"),
    ("x > 0", "1/(x**2 - 2)**2 > 0"),
    ("x > 0", "1/(x*exp(x) - 1)**2 > 0"),
    ("x > 0", "log((x - 1)**2) < x**2"),
    ("x >= 0", "0*x**t == 0"),
    ("x > -1e-30", "sqrt(x) >= 0"),
    ("x < 0", "exp(log(x)) == x"),
    ("x < 0", "(x**(1/2))**2 == x"),
    ("0 <= c <= 1 + 1e-30", "arccos(c) >= 0"),
    ("x >= 0", "floor(1/x) <= 1/x"),
    ("x > 0", "log(x - 1) > 0 or log(x - 1) <= 0"),
    # Laws that hold for positive numbers alone.
    ("", "sqrt(x**2) == x"),
    ("x != 0", "(x**2)**(1/2)/x > 0"),
    ("x >= 0 and t >= 0", "x**t <= x + t"),
    ("x**t == -8", "x > 0"),
    ("x < 0", "x**33 > 0"),
    ("x < 0", "(x - 1)**33 > 0"),
    # True for whole numbers alone.
    ("t >= 1", "t**2 <= 9/8*2**t"),
    ("x > 0", "floor(x) > x - 1 + 1e-30"),
]


@pytest.mark.parametrize("guess", [Samples.sign, lambda *_: 1], ids=["floats", "floats that call everything positive"])
@pytest.mark.parametrize(("given", "show"), FALSE)
def test_what_is_false_or_undefined_somewhere_is_not_proved(given, show, guess, monkeypatch):
    monkeypatch.setattr(Samples, "sign", guess)
    assert shown(given, show, budget=2000) is None


def test_subdivision_of_an_interval_finds_the_minimum():
    function = read("exp(x) - log(x)")
    minimum = 1 / mp.lambertw(1) + mp.lambertw(1)
    above, below = (read(mp.nstr(minimum + way * mp.mpf("1e-30"), 50)) for way in (1, -1))
    assert positive_between(function - below, X, fmpq(1, 10), fmpq(5))
    assert not positive_between(function - above, X, fmpq(1, 10), fmpq(5))
    assert rules.SUBDIVISION in shown("x > 0", "exp(x) - log(x) > 2.33")


def test_whole_numbers_are_not_skipped():
    assert shown("t >= 1", "t**2 <= 9/8*2**t", ["t"])
    assert not shown("t >= 1", "t**2 <= (9/8 - 1e-30)*2**t", ["t"])


@pytest.mark.parametrize(
    ("given", "show", "proved"),
    [
        ("abs(x) <= 2 and -2 <= y <= 2", "x*exp(-x**2 - y**2) + erf(x*y)/10 <= 0.5", True),
        ("0 <= x <= 1 and 0 <= y <= 1 and x + y <= 1", "exp(x) + exp(y) < 3.8", True),
        ("0 <= x <= 1 and 0 <= y <= 1 and x + y <= 1", "exp(x) + exp(y) < 1 + exp(1)", False),
        ("0 <= x <= pi", "x <= pi - 1e-30", False),
        ("-pi <= x <= 0", "x >= -pi + 1e-30", False),
        ("0 <= x <= 1", "1/(3*x - 1)**2 > 0", False),
        ("0 <= x <= 1", "0*log(x) == 0", False),
        ("0 <= x <= 1", "1 - 2*exp(-1e30*(x - 0.3)**2) > 0", False),
        ("0 <= x", "x < 1e9", False),
        ("abs(x) >= 1 and x <= 5", "x > -2", False),
    ],
)
def test_subdivision(given, show, proved):
    assert bool(by_subdivision(parse(given), *parse(show))) == proved


X, Y = (real_variable(index).as_positive for index in range(2))
LEAVES = ("x", "x", "x", "y", "1", "2", "(1/2)", "(1 + x)", "(1/x)")
SHAPES = (
    *("({} + {})", "({} - {})", "({}*{})", "({}/{})", "log({})", "exp({})", "log(1 + {})", "({})**({})") * 2,
    *("(-{})", "sqrt({})", "({})**2", "({})**(-2/3)", "({})**19", "erf({})", "arccos(1/(1 + {}))", "abs({})"),
)


def bounded_exp(value):
    if abs(value) > mp.mpf(10) ** 200:
        raise OverflowError
    return mp.exp(value)


ORACLE = {
    "+": mp.fadd, "-": mp.fsub, "*": mp.fmul, "/": mp.fdiv, "neg": mp.fneg, "log": mp.log, "exp": bounded_exp,
    "**": lambda a, b: a ** int(b) if b in (2, 19) else bounded_exp(b * mp.log(a)), "sqrt": mp.sqrt,
    "erf": lambda a: mp.erf(a) if abs(a) < 30 else mp.sign(a), "arccos": mp.acos, "abs": abs,
}  # fmt: skip


def oracle(formula, x, y):
    point = {"x": mp.mpf(x), "y": mp.mpf(y), "pi": +mp.pi}
    number = lambda value: mp.mpf(value.numerator) / value.denominator  # noqa: E731
    return fold(parse_expression(formula), number, point.get, lambda op, *parts: ORACLE[op](*parts))


def enclosed(function, x, y):
    return mp.mpf(Box({X: arb(x), Y: arb(y)}).enclose(function).mid().str(100, radius=False))


def random_formula(draw, depth):
    if depth == 0:
        return draw.choice(LEAVES)
    return draw.choice(SHAPES).format(random_formula(draw, depth - 1), random_formula(draw, draw.randrange(depth)))


def read(formula, prover=None):
    prover = prover or rules.Rules(BUDGET)
    return Region({"x": X.function, "y": Y.function}, prover.sign).value(parse_expression(formula))


def readable(seeds):
    """Random formulas that are shown to be defined for all positive x and y, with their normal forms."""
    for seed in seeds:
        formula = random_formula(random.Random(seed), 2 + seed % 2)
        try:
            yield formula, read(formula)
        except (GaveUp, rules.Exhausted):
            continue


def close(first, second, digits=20):
    return abs(first - second) <= mp.mpf(10) ** -digits * (1 + abs(second))


def check_normal_form(formula, function):
    x, y = 0.625, 1.75
    assert close(enclosed(function, x, y), oracle(formula, x, y)), formula
    assert close(enclosed(factored(function).expanded(), x, y), oracle(formula, x, y)), formula
    slope = mp.diff(lambda at: oracle(formula, at, y), x)
    assert close(enclosed(derivative(function, X), x, y), slope), formula
    moved = substituted(function, X, read("y/(1 + x)"))
    assert close(enclosed(moved, x, y), oracle(formula, mp.mpf(y) / (1 + x), y)), formula


def check_limit(formula, function, end):
    prover = rules.Rules(BUDGET)
    value = enclosed(limit(function, X, end, lambda part: prover.shows(part, strict=True, detours=0)), 1, 1.75)
    assert close(value, oracle(formula, mp.mpf(10) ** (25 * end), 1.75), digits=2), (formula, end)


def count_passes(check, cases):
    passes = 0
    for case in cases:
        try:
            check(*case)
        except (GaveUp, rules.Exhausted, OverflowError, ZeroDivisionError):
            continue
        passes += 1
    return passes


def test_the_normal_form_its_factors_derivatives_and_substitutions_agree_with_mpmath():
    assert count_passes(check_normal_form, readable(range(200))) > 100


def test_limits_agree_with_mpmath():
    assert count_passes(check_limit, ((*case, end) for case in readable(range(200)) for end in (-1, 1))) > 100


@pytest.mark.parametrize(
    ("formula", "end", "expected"),
    [
        ("(1 + y/x)**x", 1, "exp(y)"),
        ("(x - log(1 + x))/x**2", -1, "1/2"),
        ("x**y*log(x)**2", -1, "0"),
        ("log(1 + exp(x)) - x", 1, "0"),
        ("(x**y + 2**y)**(1/y)", -1, "2"),
        ("x**(y - 1)", -1, None),
        ("log(x)", -1, None),
        ("log(1 + x)/x**2", -1, None),
        ("exp(1/x)*x**9", -1, None),
        ("erf((y - 1)*x)", 1, None),
    ],
)
def test_a_limit_is_found_only_if_it_is_finite_and_one_formula(formula, end, expected):
    def find():
        return limit(read(formula), X, end, lambda part: rules.Rules(BUDGET).shows(part, strict=True))

    if expected is None:
        with pytest.raises(GaveUp):
            find()
    else:
        assert find() == read(expected)
