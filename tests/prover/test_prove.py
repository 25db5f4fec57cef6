import tomllib
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

from lemmacheck.bounds.formula import parse, parse_expression
from lemmacheck.verification.harness.prover import prove, to_sympy
from lemmacheck.verification.harness.prover.isolation import isolated

STATEMENTS = {
    f"{corpus}: {name}": statement
    for corpus in ("statements", "public", "textbook")
    for name, statement in tomllib.loads(Path(__file__).with_name(f"{corpus}.toml").read_text()).items()
}


def ask(given, show, **options):
    return prove(parse(given) if given else (), parse(show), **options)


@pytest.mark.parametrize("name", STATEMENTS)
def test_proves_the_true_and_refutes_the_false(name):
    statement = STATEMENTS[name]
    for truth, verdict in (("true", "proved"), ("false", "refuted")):
        if truth in statement:
            proof = ask(statement.get("given"), statement[truth], integers=statement.get("integers", ()), seconds=120)
            assert proof.verdict == verdict


def test_sees_through_a_substituted_definition():
    given = "n >= 1 and 0 < delta < 1 and m >= 1 and eta > 0 and T >= 1 and F >= 0 and b > 0 and R == C/sqrt(m)"
    bound = "(C*({} + log(n/delta)**(1/4))/(sqrt(n)*m**(1/4)) + sqrt(C)/sqrt(n))"
    show = f"{bound.format('m**(1/4)*sqrt(2*R)')} <= sqrt(2)*{bound.format('sqrt(C)')}"
    radius = "(3*eta*T*(2*F + 7*b*log(2/delta)/(6*n)) + D**2)"
    assert ask(given.replace("C", radius), show.replace("C", radius)).verdict == "proved"


@pytest.mark.parametrize(
    ("given", "clash"),
    [
        ("y > 0 and x > 1 and x < 0", "x > 1 and x < 0"),
        ("sqrt(x) < 1 and x < 0", "sqrt(x) < 1 and x < 0"),
        ("1/x == 7 and x == 0", "1/x == 7 and x == 0"),
        ("y > 0 and 1/0 == 7", "1/0 == 7"),
        ("exp(x) <= x", "exp(x) <= x"),
        ("x == pi and x < 3.14159265", "x == pi and x < 3.14159265"),
    ],
)
def test_contradictory_hypotheses_are_named(given, clash):
    proof = ask(given, "y > 0")
    assert proof.verdict == "vacuous"
    assert f"satisfy {clash}," in proof.reason


def test_hypotheses_that_only_the_abstraction_satisfies_prove_nothing():
    assert ask("x >= 5 and 2**x < x**2", "x > 0").verdict in ("vacuous", "inconclusive")


@pytest.mark.parametrize(
    ("given", "show", "term", "needs"),
    [
        ("", "sqrt(x)**2 == x", "sqrt(x)", "x >= 0"),
        ("x < 0", "sqrt(x) == 7", "sqrt(x)", "x >= 0"),
        ("", "x/x == 1", "x/x", "x != 0"),
        ("x >= 0", "0*log(x) == 0", "log(x)", "x > 0"),
        ("x >= 0", "x**(-1/2) > 0", "x**(-1/2)", "x > 0"),
        ("x >= 0", "x**t >= 0", "x**t", "x > 0"),
        ("x <= 1", "max(1, 1/(1 - x)) >= 1", "1/(1 - x)", "1 - x != 0"),
    ],
)
def test_a_conclusion_that_may_be_undefined_is_not_proved(given, show, term, needs):
    proof = ask(given, show)
    assert proof.verdict == "inconclusive"
    assert proof.reason.startswith(term)
    assert f"Add the hypothesis {needs}" in proof.reason


@pytest.mark.parametrize("show", ["1/0 == 7", "log(0) < 0", "0**-1 >= 0", "sqrt(-1)**2 == -1"])
def test_an_undefined_constant_is_neither_true_nor_false(show):
    assert ask("", show).verdict == "inconclusive"


def test_a_hypothesis_holds_only_where_it_is_defined():
    assert ask("log(x) < 1 and sqrt(y) < 1 and 1/z < 1", "x > 0 and y >= 0 and z != 0").verdict == "proved"


@pytest.mark.parametrize(
    ("given", "show"),
    [
        ("x**t == -8", "x >= 0"),
        ("w == x**t + y**2 + z**2 and u == x**t + y**2 + z**2", "w*(a + b + c)**2 >= -(a + b + c)**4"),
    ],
)
def test_a_negative_base_in_a_hypothesis_is_not_ruled_out(given, show):
    assert ask(given, show).verdict in ("refuted", "inconclusive")


@pytest.mark.parametrize(
    ("given", "show", "witness"),
    [
        ("L == 1/4 and eta <= 4/(5*L)", "eta < 16/5", {"L": "1/4", "eta": "16/5"}),
        ("", "(3*x - 1)**2 > 0", {"x": "1/3"}),
        ("x > 0", "x**2 >= x", {"x": "1/2"}),
        ("x*x == 2", "x > 0", {"x": "-sqrt(2)"}),
        ("x**2 == x + 1", "x < 0", {"x": "1/2 + sqrt(5/4)"}),
        ("x**2 + y**2 == 3 and y == 0", "x > 0", {"x": "-sqrt(3)", "y": "0"}),
        ("x**3 == 2", "x < 1", {"x": "2**(1/3)"}),
        ("exp(u) == 3", "u < 1", {"u": "log(3)"}),
        ("x <= pi", "x < pi", {"x": "pi"}),
        ("x**3 + x == 1", "x > 1", {"x": "the root of x**3 + x - 1 == 0 near 0.68232780382801927"}),
        ("", "sqrt(2)*sqrt(3) < sqrt(6)", {}),
        ("", "log(6) != log(2) + log(3)", {}),
        ("", "1 + exp(-1000) <= 1", {}),
        ("x == exp(exp(30))", "x < 0", {"x": "exp(exp(30))"}),
    ],
)
def test_witness(given, show, witness):
    proof = ask(given, show)
    assert (proof.verdict, proof.witness) == ("refuted", witness)


@pytest.mark.parametrize(
    ("given", "show"),
    [("x**2 + y**2 == 1", "x + y <= 1"), ("x*x >= 2", "x < 0"), ("m > 1 and beta == 1/sqrt(m)", "beta > 1")],
)
def test_a_rational_witness_is_preferred(given, show):
    point = {name: sympy.Rational(Fraction(value)) for name, value in ask(given, show).witness.items()}

    def holds(comparison):
        return sympy.Rel(to_sympy(comparison.left, point), to_sympy(comparison.right, point), comparison.op)

    assert all(map(holds, parse(given)))
    assert not all(map(holds, parse(show)))


def test_the_worst_witness_stands_beside_the_simplest():
    proof = ask("0 <= x <= 1", "x*(1 - x)**9 <= 0.0001")
    assert (proof.witness, proof.worst) == ({"x": "1/2"}, {"x": "1/10"})
    assert "The worst violation found is at x = 1/10, where the sides are 0.038742049 and 0.0001." in proof.certificate


def test_a_single_witness_is_also_the_worst():
    proof = ask("", "(3*x - 1)**2 > 0")
    assert proof.worst == proof.witness == {"x": "1/3"}
    assert not any("worst" in line for line in proof.certificate)


@pytest.mark.parametrize(
    ("given", "show", "verdict"),
    [
        ("x > 1", "x**1e400 > 1", "proved"),
        ("x > 1e500", "x**x > 2**x", "proved"),
        ("x > 1e500", "x**x < 2**x", "refuted"),
    ],
)
def test_numbers_beyond_the_range_of_floats(given, show, verdict):
    assert ask(given, show).verdict == verdict


def test_a_jump_is_not_taken_for_a_root():
    assert ask("step(exp(x) - 2) + x*exp(x) == 2", "x > 100").verdict in ("vacuous", "inconclusive")


def test_lists_what_it_trusted():
    assert ask("a >= 0", "sqrt(a) <= (1 + a)/2").trusted == ()
    assert any("tangent" in fact for fact in ask("x > -1", "log(1 + x) <= x").trusted)


def test_an_answer_does_not_depend_on_earlier_calls():
    statement = STATEMENTS["statements: 5.27"]
    first = ask(statement["given"], statement["false"])
    ask("x > 0", "x*log(x) >= -0.36")
    assert ask(statement["given"], statement["false"]) == first


@pytest.mark.parametrize(
    ("show", "options", "message"),
    [
        ("sin(x) <= 1", {}, "does not know the function sin"),
        ("x <= x", {"seconds": 0}, "time limit"),
        ("x <= x", {"seconds": float("nan")}, "time limit"),
        ("x <= x", {"seconds": float("inf")}, "time limit"),
    ],
)
def test_a_wrong_call(show, options, message):
    with pytest.raises(ValueError, match=message):
        ask("", show, **options)


def test_no_conclusion_is_a_wrong_call():
    with pytest.raises(ValueError, match="nothing to prove"):
        prove(parse("x > 0"), ())


def test_to_sympy_is_exact_and_takes_no_name_of_sympys():
    E, S, N = sympy.symbols("E S N", real=True)
    assert to_sympy(parse_expression("16/5*E - 0.1*S**N + pi")) == 16 * E / 5 - S**N / 10 + sympy.pi
    assert (
        to_sympy(parse_expression("step(x) + max(x, -1, -2) + f(3)"), {"x": sympy.S(0), "f": sympy.Lambda(N, N**2)})
        == 10
    )


def test_a_counterexample_from_elsewhere_is_checked():
    function = "lemmacheck.verification.harness.prover.decision:refuted_at"
    assert isolated(function, (parse("x > 0"), parse("x**2 >= x"), {"x": "0.5"}), 20).verdict == "refuted"
    assert isolated(function, (parse("x > 0"), parse("x**2 >= x"), {"x": "2"}), 20) is None


def test_a_refutation_does_not_rest_on_e_being_a_variable():
    with pytest.raises(ValueError, match="Euler's number"):
        ask("x > 0", "log(x) <= x/e")
    assert ask("x > 0 and e > 0", "log(x) <= x/e").verdict == "refuted"
    assert ask("x > 0", "log(x) <= x/e - 1").verdict == "refuted"
