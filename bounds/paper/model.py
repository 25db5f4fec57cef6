"""Section 3: the network, gradient descent, and the two standing assumptions."""

from lemmacheck.bounds.claim import Claim, Definition, Listed
from lemmacheck.bounds.paper import facts
from lemmacheck.bounds.proof import Apply, Line, Schwarz, Therefore, Use

definition_1 = Listed("definition-1", "Gradient descent", "definition")
eq_3_1 = Listed("eq-3.1", "The gradient step", "definition", part_of="definition-1")
eq_3_2 = Listed(
    "eq-3.2", "The step of one neuron", "definition", "The engine runs this update, with sigma'(0) = 1.", "definition-1"
)
eq_3_3 = Listed("eq-3.3", "The tangent feature", "definition", part_of="definition-1")
output_weights = Listed(
    "section-3-output-weights",
    "The scale of the output weights",
    "typo",
    "The initialisation is printed with a_j = +-1. Everything else uses +-1/sqrt(m), and so do the checks.",
    "definition-1",
    weight="slip",
)
last_iterate = Listed(
    "section-3-last-iterate",
    "The risk of the last iterate",
    "prose",
    "Section 3 decomposes F(W_T), but the results bound only the average over t.",
    "definition-1",
)
assumption_1 = Listed(
    "assumption-1", "A convex, smooth, self-bounding loss", "definition", "The paper takes L~ = 1 throughout."
)
assumption_2 = Listed("assumption-2", "Inputs of norm 1", "definition")

hidden_constants = Listed(
    "hidden-constants",
    "How O~ and <~ are read",
    "definition",
    "The loss is fixed, so a hidden constant may depend on it, and a loss that varies with n refutes nothing. An O~ "
    "speaks of large n, and also hides powers of log n, log T and log(1/delta). A <~ hides no logarithm.",
)

logistic = Claim(
    "assumption-1-logistic",
    "The logistic loss meets Assumption 1 with L = 1/4",
    over="scalars",
    where={"p": Definition("1/(1 + exp(a))", meaning="|l'(a)|, so that l''(a) = p (1 - p)")},
    show={"self-bounding": "p <= log(1 + exp(-a))", "convex and smooth": "0 <= p*(1 - p) <= 1/4"},
    part_of="theorem-18",
)

SELF_BOUNDING = Use(facts.self_bounding, a="margin")

eq_3_4 = Claim(
    "eq-3.4",
    "The loss of an example bounds its gradient",
    over="pairs",
    show={"feature": "feature_norm <= 1", "gradient": "feature_norm*abs(slope) <= loss"},
    proof=[
        Line("one neuron", "(a_j*active)**2 <= 1/m"),
        Line("feature", "feature_norm <= 1", Apply("sum_j", "one neuron"), "Inputs", "feature_norm"),
        Therefore("feature", SELF_BOUNDING),
    ],
)

row_gradient = Claim(
    "eq-3.4-row",
    "The mean slope bounds the gradient in one neuron",
    over="pairs",
    show="row_grad_norm <= mean_i(abs(slope))/sqrt(m)",
    proof=[
        Line(
            "unit input",
            "abs(sum_k(gradient*x)) <= row_grad_norm",
            Schwarz("sum_k", "gradient", "x"),
            "Inputs",
            "row_grad_norm",
        ),
        Line("one example", "y*slope*a_j*active*sum_k(gradient*x) <= abs(slope)*row_grad_norm/sqrt(m)", "unit input"),
        Line(
            "mean",
            "row_grad_norm**2 <= mean_i(abs(slope))*row_grad_norm/sqrt(m)",
            Apply("mean_i", "one example"),
            "row_grad_norm",
            "gradient",
        ),
        Therefore("mean"),
    ],
    part_of="eq-3.4",
    printed=False,
)

row_lipschitz = Claim(
    "assumption-2-preactivation",
    "A pre-activation moves no farther than its neuron",
    over="pairs",
    show="abs(preactivation - preactivation_prime) <= row_gap",
    proof=[Therefore(Schwarz("sum_k", "w - w_prime", "x"), "Inputs", "preactivation", "row_gap")],
    part_of="assumption-2",
    note="The paper uses it before (5.7), in (5.8) and in the proof of Lemma 16.",
)
