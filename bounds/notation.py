"""The paper's letters, standing hypotheses, events and named quantities."""

from lemmacheck.bounds.claim import Definition, Free, Hypothesis, Term

OF_THE_LOSS = (
    Term(
        r"\ell",
        "the loss, as a function of the margin. Unless a hypothesis fixes it, the search chooses among the logistic "
        "loss, three other named shapes and convex piecewise quadratics, each scaled, stretched and shifted",
    ),
)

# Section 3.
OF_THE_NETWORK = (
    Term(r"\Phi", "the network", r"\Phi(W; x) = \sum_{j=1}^m a_j \, \sigma(w_j^\top x)"),
    Term(r"\sigma", "the ReLU, whose slope at 0 is taken to be 1", r"\sigma(a) = \max\{a, 0\}"),
    Term("a_j", "the output weight of neuron j, which is never trained", r"a_j = \pm 1/\sqrt{m}"),
    Term("W", "any weights: a row w_j of length d for each of the m neurons"),
    Term("W'", "any other weights"),
    Term(
        "W_1",
        "the initial weights. Neurons come in twins, with equal rows and opposite a_j. The paper draws the rows from a "
        "standard Gaussian; a claim with no probability is checked for any rows",
    ),
    Term("w_{1,j}", "row j of the initial weights"),
    Term("W_t", "the weights at step t of gradient descent, by (3.1)", r"W_{t+1} = W_t - \eta \, \nabla F_S(W_t)"),
    Term("W^*", "the reference model: any weights that the run is compared with. It need not be a minimiser"),
    Term("W_*", "the unit vector from W1 towards W*, which is the separator of Assumption 4", "W^* = W_1 + r \\, W_*"),
    Term(r"\omega", "a unit field: a function from rows to unit vectors, which is fixed before W1 is drawn"),
    Term("x_i", "the input of example i, for i from 1 to n"),
    Term("x_{ik}", "coordinate k of input i. A last index k picks a coordinate of a row or of its gradient too"),
    Term("y_i", "the label of example i", r"y_i = \pm 1"),
    Term("z_i", "example i of the sample S", "z_i = (x_i, y_i)"),
    *OF_THE_LOSS,
    Term("f", "the loss of the weights W on an example z = (x, y)", r"f(W; z) = \ell(y \, \Phi(W; x))"),
    Term("F_S", "the training risk", r"F_S(W) = \frac{1}{n} \sum_{i=1}^n f(W; z_i)"),
    Term(
        "F",
        "the population risk. Each distribution that is checked has finitely many points",
        r"F(W) = \mathbb{E}_z \, f(W; z)",
    ),
    Term(
        r"\nabla \Phi",
        "the tangent feature, (3.3)",
        r"\nabla_j \Phi(W; x) = a_j \, \mathbb{I}[w_j^\top x \ge 0] \, x",
    ),
    Term(r"\|\cdot\|_{2,\infty}", "the length of the longest row", r"\|W\|_{2,\infty} = \max_j \|w_j\|_2"),
)

OF_ORDERS = (
    Term(
        r"\lesssim",
        "the left side is at most a constant times the right side. The constant may depend on the loss",
    ),
)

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
    "D": Definition("distance_star", "D", "distance of W* from the initialisation"),
    "D_inf": Definition("drift_star", r"D_\infty", "the largest distance of a row of W* from the same row of W1"),
    "C_S": Definition("3*eta*T*risk_star + distance_star**2", r"\mathfrak{C}_S", "the cost of W*, (4.2)"),
    "C_tilde": Definition("mean_i(abs(slope_star))", r"\tilde{\mathfrak{C}}_S", "the mean slope at W*, (4.2)"),
    "risk_sum": Definition("sum_before(risk)", r"\sum_{k<t} F_S(W_k)", "training risk summed over the earlier steps"),
}

# Section 4.2: the population counterpart of C_S, and the events of the generalisation analysis.
OF_GENERALISATION = {
    "C": Definition(
        "3*eta*T*(2*population_risk_star + 7*b_star*log(2/delta)/(6*n)) + D**2",
        r"\mathfrak{C}",
        "the population counterpart of C_S, (4.10)",
    ),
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
