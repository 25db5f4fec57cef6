import pytest

from lemmacheck.bounds.formula import parse
from lemmacheck.verification.harness.prover import certify

LEMMA_28 = "a >= 0 and b >= 0 and x**2 <= a*x + b"


def ask(given, show, certificate):
    return certify(parse(given) if given else (), parse(show)[0], certificate)


@pytest.mark.parametrize(
    ("given", "show", "certificate"),
    [
        (LEMMA_28, "x**2 <= a**2 + 2*b", "(x - a)**2 + 2*(a*x + b - x**2)"),
        ("", "5*a**2 + 5*b**2/4 >= (a + b)**2", "(4*a - b)*(4*a - b)/4"),
        ("0 < x < 1", "x**2 < x", "x*(1 - x)"),
        ("", "x**2 + 2 > 2*x", "(x - 1)**2 + 1"),
        ("x + y == 1", "x**2 + y**2 >= 1/2", "(x - y)**2/2 + (x + y - 1)*(x + y + 1)/2"),
    ],
)
def test_accepts(given, show, certificate):
    assert ask(given, show, certificate).verdict == "proved"


@pytest.mark.parametrize(
    ("given", "show", "certificate", "reason"),
    [
        (LEMMA_28, "x**2 <= a**2 + b", "(x - a)**2 + 2*(a*x + b - x**2)", "differs from it by -b"),
        ("", "x**2 <= a**2 + 2*b", "(x - a)**2 + 2*(a*x + b - x**2)", "is not a square"),
        ("", "x**2 <= 0", "-x**2", "is not a square"),
        ("", "x**2 <= y**2", "y**2 - x**2", "is not a square"),
        ("", "x**3 >= 0", "x**3", "x is not a square"),
        ("", "x**3 >= 0", "x*x*x", "x is not a square"),
        ("x != 0", "x <= 0", "0 - x", "is not a square"),
        ("x == 1", "x >= 2", "x - 2", "is not a square"),
        ("", "x**2 > 0", "x**2", "needs a term that is positive"),
        ("x >= 0 and y > 0", "x*y > 0", "x*y", "needs a term that is positive"),
        ("", "x >= 0", "sqrt(x)**2", "not a polynomial"),
        ("", "x/x >= 1", "0", "not a polynomial"),
        ("", "x**2 == 0", "x**2", "not an inequality"),
    ],
)
def test_rejects(given, show, certificate, reason):
    proof = ask(given, show, certificate)
    assert proof.verdict == "inconclusive"
    assert reason in proof.reason


def test_contradictory_hypotheses_certify_nothing():
    assert ask("x >= 1 and x <= 0", "0 >= 1", "(x - 1) + (0 - x)").verdict == "vacuous"
