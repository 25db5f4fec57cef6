"""Four constants of the paper, lowered. Each claim follows the scalar steps that replace the paper's own."""

from dataclasses import replace

import pytest

from lemmacheck.bounds import notation
from lemmacheck.bounds.paper import lemma_2, lemma_16, lemma_22, theorem_3
from lemmacheck.verification import Claim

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

few_near_kink = replace(
    lemma_2.lemma,
    id="lemma-2-sharper",
    title="Lemma 2 with sqrt(2/pi) for 2/sqrt(pi)",
    where={"C_R": replace(notation.C_R, formula="sqrt(2/pi)*R1*m + sqrt(m*log(n/delta))")},
    part_of="lemma-2",
    uses=[density.id],
    note="The law is exact for orthogonal inputs, and a union bound covers all others.",
    printed=False,
)

one_sign = Claim(
    "lemma-22-sharper-sign",
    "Every summand of (5.6) has the sign of a_j",
    over="scalars",
    show="0 <= (step(z) - step(z2))*z <= abs(z - z2)",
    part_of="lemma-22",
    note="z and z2 are a neuron's two pre-activations.",
    printed=False,
)

halves = Claim(
    "lemma-22-sharper-halves",
    "Only the neurons of one sign can hurt, and they are half of those near a kink",
    over="scalars",
    given=["0 <= 2*k <= C_R", "gap >= 0", "0 <= P <= sqrt(k)*gap", "0 <= N <= sqrt(k)*gap"],
    show="abs(P - N) <= sqrt(C_R/2)*gap",
    part_of="lemma-22",
    uses=[one_sign.id, "eq-5.9"],
    note="k twin pairs are near the kink. P and N are the sums over those with a_j > 0 and with a_j < 0.",
    printed=False,
)

ERROR = lemma_22.lemma.error.replace("C_R", "C_R/2")

weak_convexity = replace(
    lemma_22.lemma,
    id="lemma-22-sharper",
    title="Lemma 22 with C_R/2 for C_R",
    show=lemma_22.lemma.show.replace(lemma_22.lemma.error, ERROR),
    error=ERROR,
    part_of="lemma-22",
    uses=[halves.id],
    note="",
    printed=False,
)

ALPHA = replace(lemma_16.core.where["alpha"], formula="4*log(1/eps)/(3*gamma)")

chain = replace(
    lemma_16.chain,
    id="lemma-16-sharper-chain",
    title="With half the kink term, three quarters of the linearised margin remain",
    where={"alpha": ALPHA},
    given=[
        *lemma_16.chain.given[:-1],
        "u >= alpha*gamma - (2*alpha**2*beta**2*sqrt(m)/sqrt(pi) + alpha*beta*sqrt(lg))/2",
    ],
    uses=[one_sign.id],
    printed=False,
)

realisable = replace(
    lemma_16.core,
    id="lemma-16-sharper",
    title="The core of Lemma 16 with 4/3 for 2 in alpha",
    where={**lemma_16.core.where, "alpha": ALPHA},
    part_of="lemma-16",
    uses=[chain.id],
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
    uses=[young.id, weak_convexity.id, "eq-5.13", "eq-5.22"],
    note="G2 is the squared norm of the gradient, P its inner product with W - W*, Q the mean squared difference of "
    "slopes, and E the error term of the sharper Lemma 22, which (5.13) bounds.",
    printed=False,
)

descent = replace(
    theorem_3.theorem,
    id="theorem-3-sharper",
    title="Theorem 3 with 2.48 for 3 in C_S",
    where={"C_S": replace(notation.OF_RUNS["C_S"], formula="2.48*eta*T*risk_star + distance_star**2", meaning="")},
    part_of="theorem-3",
    uses=[one_step.id, "lemma-21"],
    printed=False,
)

CLAIMS = (density, few_near_kink, one_sign, halves, weak_convexity, chain, realisable, young, one_step, descent)


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
def test_claim(verify, claim):
    assert verify(claim).verdict == claim.expected
