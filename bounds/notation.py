"""The paper's standing hypotheses, events and named quantities."""

from lemmacheck.bounds.claim import Definition, Free, Hypothesis

assumption_1 = Hypothesis(
    "Assumption 1",
    "L_tilde <= 1",
    "The loss is convex, nonnegative and L-smooth, and |l'| <= l.",
    known="construction",
)
assumption_2 = Hypothesis("Assumption 2", "x_norm == 1", "Every input has norm 1.", known="construction")
symmetric_initialisation = Hypothesis(
    "Symmetric initialisation",
    words="m is even, and neurons come in pairs with equal weights and a_j = +-1/sqrt(m). Labels are +-1.",
    known="construction",
)
logistic_loss = Hypothesis(
    "Logistic loss",
    "loss_kind == 0 and loss_scale == 1 and loss_shift == 0 and loss_steepness == 1",
    "l(a) = log(1 + exp(-a)).",
    known="construction",
)

one_input = Hypothesis("One input", "multiplicity >= n", "The bound is for one fixed input.", known="construction")
few_near_kink = Hypothesis("E1, (4.1)", "kink_count(R1) <= C_R")
radius_window = Hypothesis("E1, (4.3)", "max(C_S/sqrt(m), D_inf) <= R1 <= sqrt(pi)/(16*C_S)")
event_1 = (few_near_kink, radius_window)


def kink_budget(radius: str, latex: str) -> Definition:
    """C_R of (4.1) at the given radius."""
    return Definition(
        f"2*{radius}*m/sqrt(pi) + sqrt(m*log(n/delta))", latex, "bound on the number of neurons near one kink, (4.1)"
    )


C_R = kink_budget("R1", "C_{R_1}")

# Quantities of a run beside its reference model W*.
OF_RUNS = {
    "C_R": C_R,
    "D": Definition("distance_star", "D", "distance of the reference model from the initialisation"),
    "D_inf": Definition("drift_star", r"D_\infty", "the same distance in the (2, inf) norm"),
    "C_S": Definition("3*eta*T*risk_star + distance_star**2", r"\mathfrak{C}_S", "(4.2)"),
    "C_tilde": Definition("mean_i(abs(slope_star))", r"\tilde{\mathfrak{C}}_S", "(4.2)"),
    "risk_sum": Definition("sum_before(risk)", r"\sum_{k<t} F_S(W_k)", "training risk summed over the earlier steps"),
}

# Section 4.2: the population counterpart of C_S, and the events of the generalisation analysis.
OF_GENERALISATION = {
    "C": Definition("3*eta*T*(2*population_risk_star + 7*b_star*log(2/delta)/(6*n)) + D**2", r"\mathfrak{C}", "(4.10)"),
    "C_R2": kink_budget("R2", "C_{R_2}"),
}
FREE_OF_GENERALISATION = {
    "b_star": Free("loss_sup_star", "b_*", "a bound on the loss of W*"),
    "R2": Free("C/sqrt(m)", "R_2", "radius of the event E2"),
}
bounded_reference = Hypothesis("Bound on the reference", "loss_sup_star <= b_star")
independent_reference = Hypothesis(
    "Independence", words="W* is independent of the sample, and R1 and R2 are independent of W1.", known="assumed"
)
event_2 = (Hypothesis("E2", "kink_count(R2) <= C_R2"), Hypothesis("Radius", "R2 >= C/sqrt(m)"))
event_3 = (
    Hypothesis(
        "E3, first display",
        words="The uniform bound of Lemma 27. It hides a constant, so it holds on any one instance for some constant.",
        known="assumed",
    ),
    Hypothesis(
        "E3, second display",
        "abs(risk_star - population_risk_star) <= 2*b_star*log(2/delta)/(3*n)"
        " + sqrt(2*b_star*population_risk_star*log(2/delta)/n)",
    ),
)

# Assumption 3 at eps = 1/T, the only value that the proofs use.
realisable = Hypothesis("Assumption 3 at eps = 1/T", "risk_star <= 1/T and D <= g")
enough_steps = Hypothesis("Enough steps", "T >= 4/L", "Stated in the prose before Assumption 3.")
small_step = Hypothesis("Step size", "eta <= 4/(5*L)")
large_sample = Hypothesis(
    "Large n",
    "T*ell(0) >= 2",
    "An O~ speaks of large n for a fixed loss. Here W1 does not yet reach the risk 1/T, and g >= log 2.",
)
FREE_G = {"g": Free("D", "g(1/T)", "the distance within which the training risk falls to 1/T")}
OF_REALISABILITY = {"K": Definition("3/L + g**2", "K", "the bound (5.14) on C_S")}
polylog_width = Hypothesis("Width", "m >= 64*log(n/delta)*K**2 and m >= 256/pi*K**4")

# Section 4.3.
ntk_separable = Hypothesis("Assumption 4", "gamma <= ntk_margin and direction_inf <= beta")
FREE_MARGIN = {
    "gamma": Free("ntk_margin", meaning="the NTK margin"),
    "beta": Free("direction_inf", meaning="a bound on the rows of W_*"),
}
# What the O~ of 1/(n gamma^2) hides: Lemma 27 gives the first factor, and alpha^2 the second.
LOGS_OF_THE_MARGIN_RATE = "log(2*n)**3*log(T)**2*log(2/delta)**3"
along_separator = Hypothesis("Reference model", "reach == alpha", "W* = W1 + alpha W_*.", known="construction")
