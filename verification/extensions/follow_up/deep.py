"""Two hidden layers. None of the five statements survives: each layer's features grow with the other's weights."""

from lemmacheck.bounds.paper import lemma_21, lemma_22, model, theorem_3
from lemmacheck.verification import Definition, Hypothesis
from lemmacheck.verification.extensions.follow_up.carrying import carried_over, corrected

UNDER = ["depth=2"]
_STEP_OF = "deep-descent-corrected"

features = carried_over(
    model.eq_3_4,
    "deep-features",
    UNDER,
    title="(3.4) of the paper, at depth 2",
    erratum="The feature of each layer is multiplied by the weights of the other, which may be large.",
)
features_corrected = corrected(
    features,
    "The other layer's operator norm bounds a layer's feature",
    show={
        "first layer": "feature_norm_layer1 <= op_norm_layer2/sqrt(m)",
        "second layer": "feature_norm_layer2 <= op_norm_layer1/sqrt(m)",
    },
    part_of=_STEP_OF,
)

drift = carried_over(
    lemma_21.lemma,
    "deep-drift",
    UNDER,
    title="Lemma 21 of the paper, at depth 2",
    erratum="A row's gradient grows with the weights of the other layer.",
)
drift_corrected = corrected(
    drift,
    "A row moves no farther than the risk and the other layer allow",
    show={
        "first layer": "drift_layer1 <= eta*sum_before(risk*op_norm_layer2)/sqrt(m)",
        "second layer": "drift_layer2 <= eta*sum_before(risk*op_norm_layer1)/m",
    },
    part_of=_STEP_OF,
)

euler = carried_over(
    lemma_22.eq_5_3,
    "deep-euler",
    UNDER,
    title="(5.3) of the paper, at depth 2",
    erratum="The output is homogeneous of degree 2 in W.",
)
euler_corrected = corrected(
    euler,
    "Euler's identity holds for each layer",
    show={"first layer": "euler_layer1 == output", "both layers": "euler == 2*output"},
    part_of=_STEP_OF,
)

convexity = carried_over(
    lemma_22.lemma,
    "deep-convexity",
    UNDER,
    title="Lemma 22 of the paper, at depth 2",
    erratum="The product of the two layers bends the output, also where no unit flips.",
)
_ERROR = "(sqrt(N/m)*(G*gap + op_norm_layer2_prime*gap_inf) + gap**2/(2*sqrt(m)))*risk_prime"
convexity_corrected = corrected(
    convexity,
    "Weak convexity, with a term for the product of the layers",
    given=(),
    where={
        "N": Definition("max_i(flips + flips_prime)", meaning="a bound on the units that flip between W and W'"),
        "G": Definition("sqrt((op_norm_layer1**2 + op_norm_layer2_prime**2)/m)", meaning="a bound on the features"),
    },
    show=f"alignment_prime >= risk_prime - risk + mean_i((slope - slope_prime)**2)/(2*L) - {_ERROR}",
    error=_ERROR,
    note="The three parts of the error come from flips in the second layer, flips in the first, and the product.",
    part_of=_STEP_OF,
)

descent = carried_over(
    theorem_3.theorem,
    "deep-descent",
    UNDER,
    title="Theorem 3 of the paper, at depth 2",
    erratum="Large weights make the features long, so a step size below 4/(5L) overshoots.",
)
descent_corrected = corrected(
    descent,
    "Gradient descent stays near a reference model while the layers are bounded and few units flip",
    where={
        "B": Definition(
            "max(max_t(op_norm_layer1), max_t(op_norm_layer2), op_norm_layer1_star)/sqrt(m)",
            meaning="a bound on the layers' operator norms, over sqrt(m)",
        ),
        "N": Definition("max_i(flips + flips_star)", meaning="a bound on the units that flip between W_t and W*"),
    },
    given=[
        Hypothesis("Width", "2*B*sqrt(N)*(sqrt(2*C_S/m) + gap_inf) + C_S/sqrt(m) <= 1"),
        Hypothesis("Step size", "2*B**2*eta <= 4/(5*L) and 10*B**2*eta*C_tilde <= 1"),
    ],
    show={"distance": "gap**2 <= C_S", "loss sum": "eta*risk_sum <= C_S", "drift": "drift_layer2 <= B*C_S/sqrt(m)"},
    note="Unlike those of Theorem 3, its hypotheses speak of the whole run.",
)
