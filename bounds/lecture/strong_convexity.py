"""A strongly convex loss and a well-conditioned Jacobian give a linear rate. Steps count from t = 0."""

from dataclasses import replace

from lemmacheck.bounds.claim import Claim, Definition, Hypothesis, Listed

strongly_convex = Hypothesis("Strongly convex loss", "loss_kind == 2", "L is a quadratic.", known="construction")
small_step = Hypothesis("Step size", "eta*beta <= 1")
BETA = {
    "beta": Definition(
        "beta_L*jacobian_bound**2 + curvature*(pull_sum_0 + n*beta_L*row_bound*max_t(distance))",
        meaning="a bound on the objective's Hessian over a ball that holds the run; over every w when H is affine",
    )
}
_RATE = "risk - risk_min <= (risk_0 - risk_min)*exp(-t*eta*lam*sigma**2)"

theorem = Claim(
    "lecture-strong-convexity",
    "A linear rate under strong convexity",
    over="maps",
    where={**BETA, "sigma": Definition("min_t(output_norm)", meaning="the least singular value of H along the run")},
    given=[
        strongly_convex,
        Hypothesis("One affine output", "n == 1 and curvature == 0", "Then sigma_n(H) is |H|, and beta is global."),
        "sigma > 0",
        small_step,
    ],
    show=_RATE,
    erratum="False as transcribed: sigma is a singular value of H, where the proof needs one of its Jacobian. This is "
    "very likely a lost derivative sign, and with it the theorem holds.",
    weight="transcription",
)

repaired = replace(
    theorem,
    id="lecture-strong-convexity-repaired",
    title="A linear rate, with the Jacobian's singular value",
    where={**BETA, "sigma": Definition("min_t(sigma_min)", meaning="the Jacobian's least singular value on the run")},
    given=[strongly_convex, small_step],
    erratum="",
    repairs=theorem.id,
    uses=["lecture-descent-line-repaired", "lecture-contraction"],
    note="Smoothness is needed only on the segments between iterates.",
    weight="",
)

descent_line = Claim(
    "lecture-descent-line",
    "The proof's line with the Jacobian's norm",
    over="maps",
    where=BETA,
    given=[strongly_convex, Hypothesis("H is affine", "curvature == 0"), small_step],
    show="next(risk) <= risk - eta/2*sigma_max**2*pull_norm**2",
    part_of=theorem.id,
    erratum="False as transcribed: the spectral norm bounds the gradient from above. The least singular value bounds "
    "it from below, and is what the theorem uses.",
    weight="transcription",
)

descent_line_repaired = replace(
    descent_line,
    id="lecture-descent-line-repaired",
    title="The proof's three inequalities, with the least singular value",
    given=[strongly_convex, small_step],
    show={
        "descent": "next(risk) <= risk - eta/2*gradient_norm**2",
        "gradient": "sigma_min*pull_norm <= gradient_norm",
        "strong convexity": "2*lam*(risk - risk_min) <= pull_norm**2",
    },
    erratum="",
    repairs=descent_line.id,
    weight="",
)

contraction = Claim(
    "lecture-contraction",
    "The three inequalities contract the excess risk",
    over="scalars",
    given=[
        "eta > 0 and sigma >= 0 and lam > 0 and e >= 0 and l >= 0",
        "e_next <= e - eta/2*g**2",
        "sigma*l <= g",
        "2*lam*e <= l**2",
    ],
    show="e_next <= (1 - eta*lam*sigma**2)*e <= exp(-eta*lam*sigma**2)*e",
    part_of=theorem.id,
    note="e is the excess risk, g the norm of the objective's gradient, and l that of the loss's.",
    printed=False,
)

on_a_network = Claim(
    "lecture-strong-convexity-network",
    "The repaired rate on a softplus network with the squared loss",
    where={
        "beta": Definition(
            "1 + (1 + eta)*sqrt(2*max_t(risk))/(4*sqrt(m))",
            meaning="a bound on the Hessian of F_S between two iterates: each output is 1-Lipschitz and "
            "1/(4 sqrt(m))-smooth",
        ),
        "lam": Definition("1/n", meaning="a bound on the strong convexity of the mean squared loss"),
    },
    given=[
        Hypothesis("Model", words="The activation is softplus, and l(a) = (1 - a)^2/2.", known="construction"),
        small_step,
    ],
    show="mean_i((1 - margin)**2)/2 <= risk_1*exp(-(t - 1)*eta*lam*min_t(gram_min))",
    under=["activation=softplus", "loss=squared"],
    part_of=repaired.id,
    uses=[repaired.id],
    note="This is the paper's network, so its steps count from t = 1. The left side is the training risk.",
    printed=False,
)

smoothness_display = Listed(
    "lecture-smoothness-display",
    "The definition of smoothness",
    "typo",
    "As transcribed its left side is squared and its right side is not. The checks use the usual definition.",
    theorem.id,
    weight="transcription",
)
issues = Listed(
    "lecture-strong-convexity-issues",
    "beta and sigma depend on the run",
    "prose",
    "The checks measure both on each run.",
    theorem.id,
)
