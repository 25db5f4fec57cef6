"""Section 3: the network, gradient descent, and the two standing assumptions."""

from lemmacheck.bounds.claim import Claim, Definition, Listed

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

eq_3_4 = Claim(
    "eq-3.4",
    "The loss of an example bounds its gradient",
    over="pairs",
    show={"feature": "feature_norm <= 1", "gradient": "feature_norm*abs(slope) <= loss"},
)
