"""Lemma 24: the progress of one gradient step."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition
from lemmacheck.bounds.paper import lemma_22

_ERROR = "2*eta*sqrt(C_R)*gap*risk/sqrt(m) + 5*eta**2*C_tilde**2"

lemma = Claim(
    "lemma-24",
    "One step of gradient descent",
    over="pairs",
    where={"C_tilde": Definition("mean_i(abs(slope_prime))", r"\tilde{\mathfrak{C}}_S(W')", "(4.2)")},
    given=[*lemma_22.HYPOTHESES, notation.small_step],
    show=f"gap_after**2 <= gap**2 - 2*eta*(risk - risk_prime) + {_ERROR}",
    error=_ERROR,
    uses=["lemma-22"],
)

eq_5_10 = replace(lemma, id="eq-5.10", title="The one-step inequality", part_of="lemma-24")

gradient = Claim(
    "lemma-24-gradient",
    "The gradient is at most the mean slope",
    over="pairs",
    show="grad_norm <= mean_i(abs(slope))",
    part_of="lemma-24",
)

young = Claim(
    "lemma-24-young",
    "Young's inequality with weight 4",
    over="scalars",
    show="(a + b)**2 <= 5*a**2 + 5*b**2/4",
    part_of="lemma-24",
)

jensen = Claim(
    "lemma-24-jensen",
    "Jensen's inequality for the slopes",
    over="pairs",
    show="mean_i(abs(slope - slope_prime))**2 <= mean_i((slope - slope_prime)**2)",
    part_of="lemma-24",
)

algebra = Claim(
    "lemma-24-algebra",
    "The pieces add up to the one-step inequality",
    over="scalars",
    given=[
        "L > 0",
        "0 < eta <= 4/(5*L)",
        "A >= 0",
        "C_tilde >= 0",
        "0 <= G <= A + C_tilde",
        "A**2 <= Q",
        "P >= F - F2 + Q/(2*L) - E",
    ],
    show="eta**2*G**2 - 2*eta*P <= -2*eta*(F - F2) + 2*eta*E + 5*eta**2*C_tilde**2",
    part_of="lemma-24",
    uses=["lemma-22", "lemma-24-gradient", "lemma-24-young", "lemma-24-jensen"],
    note="G is the gradient's norm, P its inner product with W - W', E the error term of Lemma 22, F and F2 the two "
    "risks, and A and Q the mean absolute and mean squared difference of slopes.",
    printed=False,
)
