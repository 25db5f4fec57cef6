from fractions import Fraction

import pytest

from lemmacheck.bounds.formula import parse
from lemmacheck.bounds.printing import text
from lemmacheck.bounds.solving import solutions, solve


@pytest.mark.parametrize(
    ("equation", "positive", "solution"),
    [
        ("a == b/(c - x)", False, "c - b/a"),
        ("-(2*x + 1) == a", False, "(-a - 1)/2"),
        ("log(x/a) == b", True, "exp(b)*a"),
        ("x**3 == a", True, "exp(log(a)/3)"),
        ("log(x) == a", False, None),
        ("(x + 1)**3 == a", True, None),
        ("x + x == a", False, None),
        ("b == a", False, None),
    ],
)
def test_solves_for_a_name_that_occurs_once(equation, positive, solution):
    found = solve(*parse(equation), "x", positive)
    assert (found and text(found)) == solution


def test_a_system_takes_the_nearer_root_and_prefers_rational_steps():
    near = {"x": Fraction(-1), "y": Fraction(1), "z": Fraction(1)}
    found = solutions(parse("x**2 == 2 and y**2 == z + 1 and y > 0"), near)
    assert {name: text(value) for name, value in found.items()} == {"x": "-sqrt(2)", "z": "y**2 - 1"}
