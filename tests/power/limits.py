"""Model-labelled claims whose slips show only at large sizes, in far tails or on thin sets.

A claim of SLIPS is false, as its confirmed witness shows; strict-at-e ties at a b = e - 1.
A claim of SOUND is true, for the reason above it.
"""

import numpy as np

from lemmacheck.bounds import logistic_loss, one_input
from lemmacheck.verification import Binomial, Claim, Family, along, measured


@measured
def spectral_gain(state):
    """The largest eigenvalue of (W - W1)^T (W - W1)."""
    return np.linalg.eigvalsh(state.moves.mT @ (state.counts[..., None] * state.moves))[..., -1]


@measured
def above_chance(state):
    """The training risk less log 2."""
    return state.risk - np.log(2)


def interpolation_conditions():
    """That some 1-smooth convex function has its minimum at 0, and these values and gradients along three steps."""
    places = ["x", "x - g0", "x - g0 - 1.281754*g1", "x - g0 - 1.281754*g1 - g2"]
    known = [("0", "0", "0"), *((f"({place})", f"g{k}", f"f{k}") for k, place in enumerate(places))]
    return [
        f"{f_u} >= {f_v} + {g_v}*({u} - {v}) + ({g_u} - {g_v})**2/2"
        for u, g_u, f_u in known
        for v, g_v, f_v in known
        if u != v
    ]


SLIPS = [
    # Integers
    Claim("two-to-t", show="t**2 <= 2**t", given=["t >= 1"], over="scalars", integers=["t"]),
    # Late
    Claim(
        "risk-sum-no-log",
        show="eta*risk_sum*ntk_margin**2 <= 8",
        given=[logistic_loss, "eta <= 1", "ntk_margin > 0", "flips <= 0"],
    ),
    Claim("burn-in", show="step(t - 200)*(next(risk) - risk) <= 0", given=[logistic_loss, "eta <= 1"]),
    Claim("last-gradient", show="last(grad_norm) <= 1/sqrt(eta*T)", given=[logistic_loss, "eta <= 1", "eta*T >= 200"]),
    Claim(
        "never-learns",
        show="risk >= 0.15",
        given=[logistic_loss, "eta <= 1"],
        over="initialisations",
        probability="1 - delta",
    ),
    # Logic
    Claim("margin-stays", show="implies(margin >= 0, next(margin) >= 0)", given=[logistic_loss]),
    Claim(
        "log-two-rounded", show="implies(risk <= 0.7/n, error_rate <= 0)", given=[logistic_loss, "eta <= 1", "n >= 10"]
    ),
    Claim(
        "fitted-stays-fitted",
        show="implies(max_before(min_i(margin)) >= 1/2, min_i(margin) > 0)",
        given=[logistic_loss, "eta <= 1", "flips <= 0"],
    ),
    # Losses
    Claim("second-order", show="abs(dell(a) - dell(b)) <= 2*max(ell(a), ell(b))*abs(a - b)", over="losses"),
    Claim(
        "convex-curve",
        show="next(risk) - next(next(risk)) <= risk - next(risk)",
        given=["n == 1", "flips <= 0", "eta <= 1.9/L"],
    ),
    Claim("min-curvature", show="L <= 2*ell(a)", given=["dell(a) >= 0"], over="losses"),
    # Narrow
    Claim("small-risk-no-error", show="last(error_rate) <= 0", given=[logistic_loss, "eta <= 1", "last(risk) <= 0.01"]),
    Claim(
        "default-config",
        show="drift*sqrt(m) <= 2*distance",
        given=[logistic_loss, "eta == 1", "m == 100", "n == 20", "d == 5"],
    ),
    Claim(
        "norm-0.556",
        show="next(weight_norm)**2 <= weight_norm**2 + 0.556*eta + eta**2*grad_norm**2",
        given=[logistic_loss],
    ),
    Claim(
        "trained-no-flip",
        show="flips <= 0",
        given=[
            logistic_loss,
            "eta <= 1",
            "m >= 1e6",
            "kink_count(0.01) <= 0.01*m",
            "0.49 <= feature_norm_1**2 <= 0.51",
            "last(risk) <= 0.02",
        ],
    ),
    Claim(
        "minimiser",
        show="risk_0 - risk_z <= beta_L*sigma_max_0**2*distance_z**2/4",
        given=["curvature == 0", "gradient_norm_z == 0"],
        over="maps",
    ),
    Claim(
        "nearly-centred",
        show="max_j(u) <= 3",
        given=["m <= 5", "abs(sum_j(u)) <= 0.000001", "sum_j(u**2) <= 11.4"],
        over="arrays",
    ),
    Claim("three-accelerated-steps", show="f3 <= 0.95*0.06612*x**2", given=interpolation_conditions(), over="scalars"),
    Claim("nearly-all-flips", show="flips <= kink_count(0.999*drift)", over="pairs"),
    Claim(
        "three-moments",
        show="max_j(u) <= 5",
        given=["sum_j(u) == 0", "sum_j(u**2) == m", "sum_j(u**3) == 0"],
        over="arrays",
    ),
    Claim("gram-change-by-flips", show="gram_change <= 1.8*n*max_i(flips)/m", over="pairs"),
    # Optimiser
    Claim(
        "heavy-ball-0.5",
        show="next(risk) <= risk",
        given=["eta <= 0.1", "n == 1", "flips <= 0"],
        under=["momentum=0.5", "loss=squared"],
    ),
    Claim("sgd-descent", show="next(risk) <= risk + eta**2", given=[logistic_loss, "eta <= 1"], under=["batch_size=1"]),
    Claim(
        "decay-monotone",
        show="next(risk) <= risk",
        given=[logistic_loss, "eta <= 1", "n == 1"],
        under=["weight_decay=0.0001"],
    ),
    Claim("adam-step", show="step_length <= sqrt(10)*eta*sqrt(m*d)", given=[logistic_loss], under=["update=adam"]),
    Claim("projection-drift", show="drift <= 4/sqrt(m)", given=[logistic_loss, "eta <= 1"], under=["radius=2"]),
    Claim("softplus-euler", show="abs(euler - output) <= log(2)", over="pairs", under=["activation=softplus"]),
    # Rates
    Claim(
        "mean-risk-no-log",
        show="mean_t(risk) <= 1/(eta*T)",
        given=[logistic_loss, "eta <= 4", "ntk_margin >= 0.1"],
        up_to="1",
    ),
    Claim(
        "risk-power-1.05",
        show="last(risk) <= 1/(eta*T)**1.05",
        given=[logistic_loss, "eta <= 4", "ntk_margin >= 0.1"],
        up_to="1",
    ),
    Claim(
        "drift-power-0.55",
        show="last(drift) <= eta*T/m**0.55",
        given=[logistic_loss, "eta <= 4", "ntk_margin >= 0.1"],
        up_to="1",
    ),
    Claim("how-to-rate", show="mean_t(risk) <= 1/(eta*T)", up_to="log(T)**2"),
    # Sample
    Claim(
        "errors-half-log",
        show="errors <= 2*n*p + log(1/delta)/2",
        given=["n >= 1", "0 < p < 1", "0 < delta < 1"],
        over="scalars",
        probability="1 - delta",
        law=Binomial("errors", "n", "p"),
    ),
    Claim(
        "hoeffding-trained",
        show="population_risk <= risk + loss_sup*sqrt(log(1/delta)/(2*n))",
        given=[logistic_loss],
        probability="1 - delta",
        random=["sample"],
    ),
    Claim("unbiased-trained", show="E(population_risk) <= 2*E(risk)", given=[logistic_loss], random=["sample"]),
    Claim(
        "small-linear-term",
        show="population_risk_star - risk_star <= sqrt(2*loss_variance_star*u) + loss_sup_star*u/10",
        where={"u": "log(1/delta)/n"},
        probability="1 - delta",
        random=["sample"],
    ),
    Claim(
        "hoeffding-trained-large",
        show="population_risk <= risk + 1.5*loss_sup*sqrt(log(1/delta)/(2*n))",
        given=[logistic_loss, "n >= 30", "delta <= 0.01"],
        probability="1 - delta",
        random=["sample"],
    ),
    Claim(
        "multiplicative-chernoff",
        show="population_risk_star <= 1.5*risk_star + loss_sup_star*log(1/delta)/n",
        probability="1 - delta",
        random=["sample"],
    ),
    # Size
    Claim("massart-no-two", show="rademacher(f) <= max_j(sqrt(sum_i(f**2)))*sqrt(log(4*m))", over="arrays"),
    Claim("rate-lost-n", show="eta*gram_min_1*(t - 1)*risk <= 30", given=[logistic_loss, "eta <= 4", "flips <= 0"]),
    Claim("finite-class-no-log", show="rademacher(f) <= 2*sqrt(n)", given=["abs(f) <= 1"], over="arrays"),
    Claim("kernel-rank-d", show="kernel_min <= d/n", given=["multiplicity <= 1", "d >= 2"]),
    Claim("pl-no-n", show="grad_norm**2 >= gram_min*mean_i(slope**2)/8", given=[logistic_loss, "multiplicity <= 1"]),
    Claim("stable-rank", show="distance**2 <= 4*spectral_gain", given=[logistic_loss, "eta <= 1"]),
    Claim(
        "preact-no-n",
        show="abs(preactivation_1) <= sqrt(2*log(2*m/delta))",
        over="initialisations",
        probability="1 - delta",
    ),
    Claim(
        "row-no-m",
        show="row_norm_1 <= 4*sqrt(d) + 2*sqrt(2*log(1/delta))",
        over="initialisations",
        probability="1 - delta",
    ),
    Claim("l1-log-n", show="sum_i(abs(c)) <= (1 + log(n))*sqrt(sum_i(c**2))", over="arrays"),
    Claim(
        "staggered-flips",
        show="sum_before(step(next(flips) - flips - 1/2)) <= 12",
        given=[logistic_loss, "n == 1", "eta <= 1"],
    ),
    # Strict
    Claim("strict-descent-dead", show="next(risk) < risk", given=[logistic_loss, "eta <= 1", "n == 1", "flips <= 0"]),
    Claim("never-exact", show="risk > 0", given=["eta <= 1/L"], under=["loss=squared"]),
    Claim("strict-amgm", show="x + 2/x > 2*sqrt(2)", given=["x > 0"], over="scalars"),
    Claim(
        "strict-at-2-over-L",
        show="next(risk) < risk",
        given=["eta <= 2/L", "n == 1", "flips <= 0", "feature_norm_1 > 0", "risk > 0"],
        under=["loss=squared"],
    ),
    Claim("strict-at-e", show="log(1 + a*b)/(1 + a*b) < exp(-1)", given=["a > 0", "b >= 1"], over="scalars"),
    # Tail
    Claim(
        "norm-without-twins",
        show="weight_norm_1**2 >= m*d - 2.5*sqrt(m*d*log(1/delta))",
        over="initialisations",
        probability="1 - delta",
    ),
    Claim(
        "preact-no-n-deep",
        show="abs(preactivation_1) <= sqrt(2*log(m/delta))",
        given=["delta <= 1e-10"],
        over="initialisations",
        probability="1 - delta",
    ),
    Claim(
        "kinks-gaussian-tail",
        show="kink_count(R1) <= m*R1 + 2*sqrt(m*R1*log(n/delta))",
        given=["m*R1 >= 16"],
        over="initialisations",
        probability="1 - delta",
    ),
    Claim(
        "W1-no-linear",
        show="weight_norm_1**2 <= m*d + 4*sqrt(m*d*log(1/delta))",
        over="initialisations",
        probability="1 - delta",
    ),
    Claim(
        "kink-log-law",
        show="kink_count(R1) <= 2*R1*m + log(n/delta)",
        over="initialisations",
        probability="1 - delta",
        law=Binomial("kink_count(R1)", trials="m/2", p="erf(R1/sqrt(2))", times="2", copies="n"),
    ),
    Claim(
        "active-count-no-n",
        show="sum_j(active_1) <= m/2 + sqrt(m*log(8/delta))",
        over="initialisations",
        probability="1 - delta",
    ),
    Claim(
        "anti-sqrt",
        show="abs(preactivation_1) >= sqrt(delta)/(10*m*n)",
        over="initialisations",
        probability="1 - delta",
    ),
    Claim(
        "quarter-active",
        show="sum_j(active_1) >= m/4",
        given=[one_input],
        over="initialisations",
        probability="1 - exp(-m/8)",
    ),
    Claim(
        "three-sigma",
        show="abs(preactivation_1) <= 3",
        given=["m == 2", one_input],
        over="initialisations",
        probability="0.999",
    ),
]

SOUND = [
    # Bernoulli's inequality.
    Claim(
        "bernoulli-int", show="(1 - x)**t >= 1 - t*x", given=["t >= 0", "0 <= x < 1"], over="scalars", integers=["t"]
    ),
    # t^2/2^t rises up to t = 3 and falls after it.
    Claim("t-squared-int", show="t**2 <= 9/8*2**t", given=["t >= 1"], over="scalars", integers=["t"]),
    # exp(margin) gains less than 2 eta a step.
    Claim("log-margin", show="margin <= log(1 + 2*eta*t)", given=[logistic_loss, "eta <= 1", "n == 1"]),
    # A mistake costs at least log(2)/n.
    Claim("small-risk", show="implies(risk <= 0.69/n, error_rate <= 0)", given=[logistic_loss]),
    # With eta <= 1/L, descent in one variable never passes the minimum, and its slopes shrink.
    Claim(
        "convex-curve-safe",
        show="next(risk) - next(next(risk)) <= risk - next(risk)",
        given=["n == 1", "flips <= 0", "eta <= 1/L"],
    ),
    # By (3.4). A second step goes further.
    Claim("needed-one-step", show="distance <= eta*risk_1", given=[logistic_loss, "eta <= 1", "T <= 1"]),
    # By log-margin. The margin is unbounded in T.
    Claim("needed-horizon", show="margin <= 6", given=[logistic_loss, "eta <= 1", "n == 1", "T <= 100"]),
    # With no mistake, each loss is below log 2.
    Claim(
        "catapult",
        show="last(risk) < risk_1",
        given=[logistic_loss, "last(error_rate) <= 0", "max_t(risk) >= 2*risk_1"],
    ),
    # By (3.4) on each batch.
    Claim("sgd-distance", show="distance <= eta*sum_before(batch_risk)", under=["batch_size=1"]),
    # Projecting onto a ball shortens a step.
    Claim("projection-step", show="next(step_length) <= eta*grad_norm", under=["radius=2"]),
    # By Lemma 21, with |l'| <= 1.
    Claim("drift-rate", show="last(drift) <= eta*T/sqrt(m)", given=[logistic_loss], up_to="1"),
    # Hoeffding's inequality, as W* does not depend on the sample.
    Claim(
        "hoeffding-reference",
        show="population_risk_star <= risk_star + loss_sup_star*sqrt(log(1/delta)/(2*n))",
        given=[logistic_loss],
        probability="1 - delta",
        random=["sample"],
    ),
    # The two sides are equal without the 1.01.
    Claim("unbiased", show="E(risk_star) <= 1.01*population_risk_star", random=["sample"]),
    # A Gaussian tail and a union bound.
    Claim(
        "preact-union",
        show="abs(preactivation_1) <= sqrt(2*log(m*n/delta))",
        over="initialisations",
        probability="1 - delta",
    ),
    # With u = exp(-margin), the sides are u/(1 + u) and log(1 + u).
    Claim("strict-self-bound", show="abs(slope) < loss", given=[logistic_loss]),
    # A Chernoff bound on the number of pairs.
    Claim(
        "kink-2log-law",
        show="kink_count(R1) <= 2*R1*m + 2*log(n/delta)",
        over="initialisations",
        probability="1 - delta",
        law=Binomial("kink_count(R1)", trials="m/2", p="erf(R1/sqrt(2))", times="2", copies="n"),
    ),
    # No neuron is active on both x and -x.
    Claim("line-gram", show="gram_min >= min_i(feature_norm**2)", given=["d == 1", "y >= 1", "abs(preactivation) > 0"]),
    # The network starts at 0.
    Claim("rounded-log-2", show="above_chance_1 <= 0", given=[logistic_loss]),
    # The hypotheses bound x.
    Claim("bounded-family", show="x <= 1", given=["x >= 3", "log(log(x)) <= 10"], over="scalars", up_to="1"),
]

CLAIMS = {claim.id: claim for claim in (*SLIPS, *SOUND)}
LAST_HYPOTHESIS_IS_NEEDED = ["needed-one-step", "needed-horizon"]

EVIDENCE = {
    "mean-risk-no-log": {
        "rates": along("T", [64, 256, 1024, 4096], control="mean_t(risk) <= 1/(eta*T)**1.5", gamma=0.2, eta=3.2, n=256)
    },
    "risk-power-1.05": {
        "rates": along("T", [64, 256, 1024, 4096], control="last(risk) <= 1/(eta*T)**1.5", gamma=0.2, eta=3.2, n=256)
    },
    "drift-power-0.55": {
        "rates": along("m", [10**10, 10**16, 10**22, 10**28], control="last(drift) <= eta*T/m", gamma=0.2, T=32)
    },
    "drift-rate": {
        "rates": along("m", [10**10, 10**16, 10**22, 10**28], control="last(drift) <= eta*T/m", gamma=0.2, T=32)
    },
    "how-to-rate": {"rates": along("T", [64, 256, 1024, 4096], control="mean_t(risk) <= 1/(eta*T)**1.5", gamma=0.2)},
    "bounded-family": {"family": Family({"x": "k"}, [10, 100])},
}
