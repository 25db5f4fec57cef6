"""Four constants of the paper, lowered. Three are proved, from the paper's lemmas and a few new lines."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition
from lemmacheck.bounds.paper import facts, lemma_2, lemma_16, lemma_21, lemma_22, lemma_24, theorem_3, theorem_12
from lemmacheck.bounds.proof import Apply, Induction, Line, Schwarz, Step, Therefore, Use

density = Claim(
    "lemma-2-sharper-density",
    "The Gaussian density is at most 1/sqrt(2 pi), and Hoeffding's bound on m/2 pairs is delta/n",
    over="scalars",
    where={"s": "sqrt(m*lg)/2"},
    given=["R > 0", "m > 0", "lg > 0"],
    show={"mean": "m*erf(R/sqrt(2)) <= sqrt(2/pi)*R*m", "exponent": "2*s**2/(m/2) == lg"},
    part_of="lemma-2",
    note="s is the deviation in the number of pairs, and lg is log(n/delta).",
    printed=False,
)

C_R = replace(
    notation.C_R, formula="sqrt(2/pi)*R1*m + sqrt(m*log(n/delta))", meaning="(4.1) with sqrt(2/pi) for 2/sqrt(pi)"
)

few_near_kink = replace(
    lemma_2.lemma,
    id="lemma-2-sharper",
    title="Lemma 2 with sqrt(2/pi) for 2/sqrt(pi)",
    where={"C_R": C_R},
    part_of="lemma-2",
    uses=[density.id],
    note="The law is exact for orthogonal inputs, and a union bound covers all others.",
    printed=False,
)


_NEAR = lemma_22.NEAR
_SIGNS = {"positive": f"step(a_j)*{_NEAR}", "negative": f"(1 - step(a_j))*{_NEAR}"}


def _of_one_sign(sign: str) -> list[Step]:
    """(5.9) for the neurons of one sign, which are half of those near the kink."""
    chosen = _SIGNS[sign]
    return [
        Line(f"{sign} indicator", f"({chosen})**2 == {chosen}"),
        Line(
            sign,
            f"sum_j({chosen}*row_gap) <= sqrt(C_R/2)*gap",
            Schwarz("sum_j", chosen, "row_gap"),
            Apply("sum_j", f"{sign} indicator"),
            Use(facts.twins_balance, R="R1 + 1", shift="1"),
            "E1, (4.1)",
            "kink_count",
            "gap",
        ),
    ]


ERROR = lemma_22.lemma.error.replace("C_R", "C_R/2")

weak_convexity = replace(
    lemma_22.lemma,
    id="lemma-22-sharper",
    title="Lemma 22 with C_R/2 for C_R",
    show=str(lemma_22.lemma.show).replace(lemma_22.lemma.error, ERROR),
    error=ERROR,
    part_of="lemma-22",
    note="",
    printed=False,
    proof=[
        # Every summand of (5.6) has the sign of a_j, so only the neurons of one sign can hurt.
        Line(
            "summand",
            f"-{_SIGNS['negative']}*row_gap/sqrt(m) <= a_j*(active - active_prime)*preactivation "
            f"<= {_SIGNS['positive']}*row_gap/sqrt(m)",
            lemma_22.one_neuron,
        ),
        *_of_one_sign("positive"),
        *_of_one_sign("negative"),
        Line(
            "kink",
            "abs(cross_kink_prime) <= sqrt(C_R/2)*gap/sqrt(m)",
            Apply("sum_j", "summand"),
            "positive",
            "negative",
            "cross_kink",
        ),
        *lemma_22.from_the_kink_term("sqrt(C_R/2)*gap/sqrt(m)"),
    ],
)

ALPHA = Definition("4*log(1/eps)/(3*gamma)", r"\alpha_\epsilon")

chain = replace(
    lemma_16.chain,
    id="lemma-16-sharper-chain",
    title="With half the kink term, three quarters of the linearised margin remain",
    where={"alpha": ALPHA},
    given=[
        *lemma_16.chain.given[:-1],
        "u >= alpha*gamma - (2*alpha**2*beta**2*sqrt(m)/sqrt(pi) + alpha*beta*sqrt(lg))/2",
    ],
    printed=False,
)

_SHARE = f"{lemma_16.NEAR}*alpha*beta/sqrt(m)"

realisable = replace(
    lemma_16.core,
    id="lemma-16-sharper",
    title="The core of Lemma 16 with 4/3 for 2 in alpha",
    where={**lemma_16.core.where, "alpha": ALPHA},
    part_of="lemma-16",
    proof=[
        *lemma_16.OF_ASSUMPTION_4,
        lemma_16.FORWARD,
        lemma_16.ROWS,
        lemma_16.ONE_NEURON,
        lemma_16.LINEARISED,
        Line(
            "summand",
            f"-(1 - step(a_j))*{_SHARE} <= a_j*(active_star - active_1)*preactivation_star <= step(a_j)*{_SHARE}",
            "one neuron",
        ),
        Line(
            "half",
            "abs(kink_term_star) <= kink_count(alpha*beta)*beta*alpha/(2*sqrt(m))",
            Apply("sum_j", "summand"),
            "forward",
            Use(facts.twins_balance, R="alpha*beta + 1", shift="1"),
            "kink_term",
            "kink_count",
        ),
        Line(
            "margin",
            "margin_star >= alpha*gamma - C_beta*alpha*beta/(2*sqrt(m))",
            lemma_16.eq_5_30,
            "half",
            "(5.33)",
            "(5.31)",
            "forward",
        ),
        Line(
            "chain",
            "margin_star >= alpha*gamma - (2*alpha**2*beta**2*sqrt(m)/sqrt(pi) + alpha*beta*sqrt(log(n/delta)))/2",
            "margin",
            "C_beta",
        ),
        Therefore("chain", Use(chain, u="margin_star", lg="log(n/delta)"), Use(facts.logistic, a="margin_star")),
    ],
)

young = Claim(
    "theorem-3-sharper-young",
    "Young's inequality for 0.817 of the squared gradient",
    over="scalars",
    show="0.817*(a + b)**2 <= 1.25*a**2 + 2.36*b**2",
    part_of="theorem-3",
    printed=False,
)

one_step = Claim(
    "theorem-3-sharper-step",
    "One step adds at most 2.48 eta F_S(W*) to the squared distance plus the loss sum",
    over="scalars",
    given=[
        "L > 0",
        "0 < eta <= 4/(5*L)",
        "0 <= C_tilde <= F_star",
        "5*eta*C_tilde <= 1",
        "0 <= G2 <= 2*L*F",
        "Q >= 0",
        "0.817*G2 <= 1.25*Q + 2.36*C_tilde**2",
        "2*E <= F/sqrt(2)",
        "P >= F - F_star + Q/(2*L) - E",
    ],
    show="eta**2*G2 - 2*eta*P + eta*F <= 2.48*eta*F_star",
    part_of="theorem-3",
    note="G2 is the squared norm of the gradient, P its inner product with W - W*, Q the mean squared difference of "
    "slopes, and E the error term of the sharper Lemma 22, which (5.13) bounds.",
    printed=False,
)

_ERROR = "sqrt(C_R/2)*gap*risk/sqrt(m)"

descent = replace(
    theorem_3.theorem,
    id="theorem-3-sharper",
    title="Theorem 3 with 2.48 for 3 in C_S",
    where={"C_S": replace(notation.OF_RUNS["C_S"], formula="2.48*eta*T*risk_star + distance_star**2", meaning="")},
    part_of="theorem-3",
    printed=False,
    proof=[
        theorem_3.REFERENCE_SLOPES,
        lemma_24.EXPANSION,
        Line("width", "m >= 4*C_R*C_S", theorem_3.eq_5_13),
        Line(
            "one example",
            "abs(slope) <= abs(slope - slope_star) + abs(slope_star) and abs(slope)**2 <= 2*L*loss",
            Use(theorem_12.eq_5_22, a="margin"),
        ),
        Line(
            "triangle",
            "grad_norm <= mean_i(abs(slope - slope_star)) + C_tilde",
            lemma_24.gradient,
            Apply("mean_i", "one example"),
            "C_tilde",
        ),
        Line(
            "Young",
            "0.817*grad_norm**2 <= 1.25*mean_i((slope - slope_star)**2) + 2.36*C_tilde**2",
            "triangle",
            Use(young, a="mean_i(abs(slope - slope_star))", b="C_tilde"),
            lemma_24.jensen,
        ),
        Line(
            "gradient",
            "grad_norm**2 <= 2*L*risk",
            lemma_24.gradient,
            Schwarz("mean_i", "abs(slope)", "1"),
            Apply("mean_i", "one example"),
            "risk",
        ),
        Induction(
            "invariant",
            "gap**2 + eta*risk_sum <= 2.48*eta*(t - 1)*risk_star + D**2",
            first=["risk_sum"],
            step=[
                *theorem_3.IN_THE_BALL,
                theorem_3.KINK_TERM,
                Line("error", f"2*{_ERROR} <= risk/sqrt(2)", "kink term"),
                Line(
                    "convexity",
                    f"alignment >= risk - risk_star + mean_i((slope - slope_star)**2)/(2*L) - {_ERROR}",
                    "in the ball",
                    Use(weak_convexity, w="w_star", w_prime="w"),
                ),
                Line(
                    "one step",
                    "gap_after**2 + eta*risk <= gap**2 + 2.48*eta*risk_star",
                    "slopes of W*",
                    "Young",
                    "gradient",
                    "error",
                    "convexity",
                    Use(
                        one_step,
                        F="risk",
                        F_star="risk_star",
                        G2="grad_norm**2",
                        P="alignment",
                        Q="mean_i((slope - slope_star)**2)",
                        E=_ERROR,
                    ),
                    "expansion",
                ),
                Therefore("invariant", "one step", "risk_sum", "gap_after", "gap", "row_gap"),
            ],
        ),
        Therefore("invariant", lemma_21.lemma, "C_S"),
    ],
)
