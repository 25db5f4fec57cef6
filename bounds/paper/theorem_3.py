"""Theorem 3: gradient descent stays near any good reference model, and its summed training risk is bounded."""

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Hypothesis, Listed

eq_4_2 = Listed("eq-4.2", "The quantities C_S and C~_S", "definition", part_of="theorem-3")
eq_4_3 = Listed(
    "eq-4.3", "The event E1", "definition", "Its window for R1 is empty unless m >= (256/pi) C_S^4.", "theorem-3"
)

HYPOTHESES = (
    *notation.event_1,
    Hypothesis("Width", "m >= 64*log(n/delta)*C_S**2"),
    Hypothesis("Step size", "eta <= 4/(5*L) and 5*eta*C_tilde <= 1"),
)

theorem = Claim(
    "theorem-3",
    "Gradient descent stays near a reference model",
    given=HYPOTHESES,
    show={"distance": "gap**2 <= C_S", "loss sum": "eta*risk_sum <= C_S", "drift": "drift <= C_S/sqrt(m)"},
    trivial={"loss sum": "eta*T*ell(0)"},
    uses=["lemma-21", "lemma-24"],
)

eq_4_4 = Claim(
    "eq-4.4",
    "The distance and the loss sum",
    given=HYPOTHESES,
    show="gap**2 <= C_S and eta*risk_sum <= C_S",
    part_of="theorem-3",
    uses=["theorem-3-invariant"],
)

eq_4_5 = Claim(
    "eq-4.5",
    "The drift",
    given=HYPOTHESES,
    show="drift <= C_S/sqrt(m)",
    part_of="theorem-3",
    uses=["theorem-3-drift-algebra"],
)

invariant = Claim(
    "theorem-3-invariant",
    "The induction bounds the sum of both left sides",
    given=HYPOTHESES,
    show="gap**2 + eta*risk_sum <= 3*eta*(t - 1)*risk_star + D**2",
    part_of="theorem-3",
    uses=["eq-5.12", "eq-5.13"],
)

drift_algebra = Claim(
    "theorem-3-drift-algebra",
    "Lemma 21 and the loss sum bound the drift",
    over="scalars",
    given=["m > 0", "drift <= eta*risk_sum/sqrt(m)", "eta*risk_sum <= C_S"],
    show="drift <= C_S/sqrt(m)",
    part_of="theorem-3",
    uses=["lemma-21", "eq-4.4"],
    printed=False,
)

eq_5_11 = Claim(
    "eq-5.11",
    "The iterates stay in the ball of radius R1",
    given=HYPOTHESES,
    show="drift <= eta*risk_sum/sqrt(m) <= C_S/sqrt(m)",
    part_of="theorem-3",
    uses=["lemma-21"],
)

eq_5_12 = Claim(
    "eq-5.12",
    "Lemma 24, summed along the run",
    given=["kink_count(R1) <= C_R", "drift <= R1", "D_inf <= R1", notation.small_step],
    show="gap**2 + 2*eta*risk_sum*(1 - sqrt(C_R)*max_before(gap)/sqrt(m)) <= (2 + 5*eta*C_tilde)*eta*(t - 1)*risk_star "
    "+ D**2",
    part_of="theorem-3",
    uses=["lemma-24"],
)

eq_5_13 = Claim(
    "eq-5.13",
    "The width absorbs the kink term",
    over="scalars",
    where={"C_R": notation.C_R},
    given=["C_S > 0", "n >= 1", "0 < delta < 1", "0 < R1 <= sqrt(pi)/(16*C_S)", "m >= 64*log(n/delta)*C_S**2"],
    show="m >= 8*C_S*R1*m/sqrt(pi) + 4*sqrt(m*log(n/delta))*C_S == 4*C_R*C_S",
    part_of="theorem-3",
)

remark_4 = Listed("remark-4", "The iterates stay in two balls", "prose", "It restates Theorem 3.")
