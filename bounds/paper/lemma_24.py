"""Lemma 24: the progress of one gradient step."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition
from lemmacheck.bounds.paper import lemma_22, model
from lemmacheck.bounds.proof import Apply, Line, Schwarz, Step, Therefore, Use

_ERROR = "2*eta*sqrt(C_R)*gap*risk/sqrt(m) + 5*eta**2*C_tilde**2"

lemma = Claim(
    "lemma-24",
    "One step of gradient descent",
    over="pairs",
    where={"C_tilde": Definition("mean_i(abs(slope_prime))", r"\tilde{\mathfrak{C}}_S(W')", "(4.2)")},
    given=[*lemma_22.HYPOTHESES, notation.small_step],
    show=f"gap_after**2 <= gap**2 - 2*eta*(risk - risk_prime) + {_ERROR}",
    error=_ERROR,
)


gradient = Claim(
    "lemma-24-gradient",
    "The gradient is at most the mean slope",
    over="pairs",
    show="grad_norm <= mean_i(abs(slope))",
    part_of="lemma-24",
    proof=[
        Line("one neuron", "row_grad_norm**2 <= mean_i(abs(slope))**2/m", model.row_gradient),
        Therefore(Apply("sum_j", "one neuron"), "grad_norm"),
    ],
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
    proof=[
        Line("square", "abs(slope - slope_prime)**2 == (slope - slope_prime)**2"),
        Therefore(Schwarz("mean_i", "abs(slope - slope_prime)", "1"), Apply("mean_i", "square")),
    ],
)

_CHANGE, _SQUARED_CHANGE = "mean_i(abs(slope - slope_prime))", "mean_i((slope - slope_prime)**2)"
EXPANSION = Line(
    "expansion",
    "gap_after**2 == gap**2 - 2*eta*alignment + eta**2*grad_norm**2",
    "gap_after",
    "gap",
    "row_gap",
    "alignment",
    "grad_norm",
    "row_grad_norm",
)


def from_weak_convexity(convexity: Claim, kink: str) -> list[Step]:
    """The proof, from a form of Lemma 22 whose error term is `kink` times the risk."""
    return [
        Line("one example", "abs(slope) <= abs(slope - slope_prime) + abs(slope_prime)"),
        Line("triangle", f"grad_norm <= {_CHANGE} + C_tilde", gradient, Apply("mean_i", "one example"), "C_tilde"),
        Line(
            "Young",
            f"grad_norm**2 <= 5/4*{_SQUARED_CHANGE} + 5*C_tilde**2",
            "triangle",
            Use(young, a="C_tilde", b=_CHANGE),
            jensen,
        ),
        Line(
            "convexity",
            f"alignment >= risk - risk_prime + {_SQUARED_CHANGE}/(2*L) - {kink}*risk",
            Use(convexity, w="w_prime", w_prime="w"),
        ),
        EXPANSION,
        Therefore("expansion", "Young", "convexity", "Step size"),
    ]


lemma = replace(lemma, proof=from_weak_convexity(lemma_22.lemma, "sqrt(C_R)*gap/sqrt(m)"))

eq_5_10 = replace(lemma, id="eq-5.10", title="The one-step inequality", part_of="lemma-24")
