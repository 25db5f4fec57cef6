"""What the prover takes on trust about exp, log, erf, arccos and powers. Each fact is true wherever it is defined."""

from __future__ import annotations

from functools import cache


class Fact:
    """A name, and statements of the form "conclusion" or "conclusion if premise"."""

    def __init__(self, name: str, *statements: str) -> None:
        self.cases = [statement.partition(" if ")[::2] for statement in statements]
        self.words = f"{name}: {'; '.join(statements)}"


# This lets the facts about exp(a) be applied at whole-number combinations of arguments.
ADDITION = "exp(a + b) == exp(a)*exp(b)"
ORDER = Fact(
    "exp is increasing",
    "exp(a) > 1 if a > 0",
    "exp(a) < 1 if a < 0",
    "exp(a) == 1 if a == 0",
    "a == 0 if exp(a) == 1",
)
TANGENTS = (
    Fact("exp lies above its tangent", "exp(a) > 1 + a if a != 0"),
    Fact("exp(-a) lies above its tangent", "exp(a)*(1 - a) < 1 if a != 0"),
)
CURVATURE = (
    Fact("Taylor's bound of order 2", "exp(a) > 1 + a + a**2/2 if a > 0", "exp(a) < 1 + a + a**2/2 if a < 0"),
    Fact("Pade's bound on exp", "(2 - a)*exp(a) < 2 + a if a > 0", "(2 - a)*exp(a) > 2 + a if a < 0"),
    Fact("the logarithmic mean exceeds the geometric mean", "a**2*exp(a) <= (exp(a) - 1)**2"),
    Fact("Taylor's bound of order 3", "exp(a) >= 1 + a + a**2/2 + a**3/6"),
    Fact(
        "Pade's bound on log",
        "a*(4*exp(a) + 2) <= (exp(a) - 1)*(exp(a) + 5)",
        "a*(2*exp(a) + 4)*exp(a) >= (exp(a) - 1)*(5*exp(a) + 1)",
    ),
    Fact(
        "Pade's bound of order 2",
        "(12 - 6*a + a**2)*exp(a) >= 12 + 6*a + a**2 if a >= 0",
        "(12 - 6*a + a**2)*exp(a) <= 12 + 6*a + a**2 if a <= 0",
    ),
)


@cache
def growth(power: int) -> Fact:
    """Nearly an equality at a = power, since 2.718 is just below exp(1)."""
    return Fact("exp outgrows each power", f"exp(a) >= (2.718*a/{power})**{power} if a >= 0")


SIGMOID = Fact("the sigmoid is 1/4-Lipschitz", "1/(1 + exp(b)) - 1/(1 + exp(a)) <= (a - b)/4 if a >= b")
SOFTPLUS = (
    Fact("log(1 + exp(a)) is convex", "log(1 + exp(b)) >= log(1 + exp(a)) + (b - a)*exp(a)/(1 + exp(a))"),
    Fact(
        "log(1 + exp(a)) is 1/4-smooth",
        "log(1 + exp(b)) <= log(1 + exp(a)) + (b - a)*exp(a)/(1 + exp(a)) + (b - a)**2/8",
    ),
)

BERNOULLI = Fact(
    "Bernoulli's inequality for x > 0",
    "x**t >= 1 + t*(x - 1) if t*(t - 1) >= 0",
    "x**t <= 1 + t*(x - 1) if t*(t - 1) <= 0",
)

ERF = (
    Fact("erf is bounded", "-1 < erf(a) < 1"),
    Fact(
        "erf is increasing",
        "erf(a) < erf(b) if a < b",
        "erf(a) > erf(b) if a > b",
        "erf(a) == erf(b) if a == b",
    ),
    Fact(
        "erf is odd",
        "erf(a) < -erf(b) if a < -b",
        "erf(a) > -erf(b) if a > -b",
        "erf(a) == -erf(b) if a == -b",
    ),
    Fact("erf is steepest at 0", "pi*erf(a)**2 <= 4*a**2"),
)
ARCCOS = (
    Fact(
        "arccos is decreasing",
        "arccos(a) > arccos(b) if a < b",
        "arccos(a) < arccos(b) if a > b",
        "arccos(a) == arccos(b) if a == b",
    ),
    Fact(
        "arccos(-a) is pi - arccos(a)",
        "arccos(a) + arccos(b) > pi if a < -b",
        "arccos(a) + arccos(b) < pi if a > -b",
        "arccos(a) + arccos(b) == pi if a == -b",
    ),
    Fact("an arc is longer than its chord", "arccos(a)**2 >= 2*(1 - a)"),
)
GAUSSIAN_TAIL = Fact("the Gaussian tail bound", "1 - exp(b) <= erf(a) if a >= 0 and b >= -a**2")
