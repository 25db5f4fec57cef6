"""One convolutional layer. Each coordinate lies in f patches, which costs sqrt(f) in every bound on a gradient."""

from lemmacheck.bounds import notation
from lemmacheck.bounds.paper import lemma_21, lemma_22, model, theorem_3
from lemmacheck.verification import Hypothesis
from lemmacheck.verification.extensions.follow_up.carrying import carried_over, corrected

UNDER = ["filter_size=3"]
FITS = Hypothesis("The filter fits", "d >= 3", "No patch holds a coordinate twice.")
_STEP_OF = "convolutional-descent-corrected"

features = carried_over(
    model.eq_3_4,
    "convolutional-features",
    UNDER,
    title="(3.4) of the paper, for filters of size 3",
    given=[FITS],
    erratum="On a constant input all patches are equal, and their features add up.",
)
features_corrected = corrected(
    features,
    "The feature has norm at most sqrt(f)",
    show={
        "feature": "feature_norm <= sqrt(filter_size)",
        "gradient": "feature_norm*abs(slope) <= sqrt(filter_size)*loss",
    },
    part_of=_STEP_OF,
)

drift = carried_over(
    lemma_21.lemma,
    "convolutional-drift",
    UNDER,
    title="Lemma 21 of the paper, for filters of size 3",
    given=[FITS],
    erratum="A filter collects the gradients of all its patches.",
)
drift_corrected = corrected(
    drift,
    "A filter moves sqrt(f) times as far as a neuron may",
    show="drift <= sqrt(filter_size)*eta*risk_sum/sqrt(m)",
    part_of=_STEP_OF,
)

euler = carried_over(
    lemma_22.eq_5_3, "convolutional-euler", UNDER, title="(5.3) of the paper survives convolution", part_of=_STEP_OF
)

convexity = carried_over(
    lemma_22.lemma,
    "convolutional-convexity",
    UNDER,
    title="Lemma 22 of the paper survives convolution",
    given=[FITS, *lemma_22.HYPOTHESES],
    note="The event (4.1) now counts each pair of a filter and a patch, and so asks for more.",
    part_of=_STEP_OF,
)

descent = carried_over(
    theorem_3.theorem,
    "convolutional-descent",
    UNDER,
    title="Theorem 3 of the paper, for filters of size 3",
    given=[FITS, *theorem_3.HYPOTHESES],
    erratum="The features are sqrt(f) times longer, so filters drift farther and a step of 4/(5L) can overshoot.",
)
descent_corrected = corrected(
    descent,
    "Gradient descent stays near a reference model, with steps that are f times smaller",
    given=[
        FITS,
        notation.few_near_kink,
        Hypothesis("Radius", "max(sqrt(filter_size)*C_S/sqrt(m), D_inf) <= R1 <= sqrt(pi)/(16*C_S)"),
        Hypothesis("Width", "m >= 64*log(n/delta)*C_S**2"),
        Hypothesis("Step size", "eta <= 4/(5*filter_size*L) and 5*filter_size*eta*C_tilde <= 1"),
    ],
    show={
        "distance": "gap**2 <= C_S",
        "loss sum": "eta*risk_sum <= C_S",
        "drift": "drift <= sqrt(filter_size)*C_S/sqrt(m)",
    },
)
