"""Projected gradient descent competes with any reference point z. Steps count from t = 0."""

from dataclasses import replace

from lemmacheck.bounds.claim import Claim, Definition, Hypothesis, Listed

_WHERE = {
    "B": Definition("max_before(row_norm)", meaning="the longest row of a Jacobian so far"),
    "G": Definition("max_before(pull_sum)", meaning="the largest gradient of L so far, in the l1 norm"),
    "eps": Definition("max_before(tangent_error)", meaning="the largest error of a tangent so far"),
    "eps_0": Definition("max_before(transcribed_error)", meaning="the largest error of the expansion at w_0 so far"),
}
_LETTERS = "r is the risk, a its slope towards z, g the norm of its gradient, and l the l1 norm of the loss's gradient."
inside = Hypothesis("z is in U", "distance_z <= radius")


def _bound(coefficient: str) -> str:
    return f"gap**2/(2*eta) + ({coefficient})*sum_before(risk) <= distance_z**2/(2*eta) + t*risk_z"


theorem = Claim(
    "lecture-projected-gd",
    "Projected gradient descent",
    over="projected_maps",
    where=_WHERE,
    given=[inside],
    show=_bound("1 - eps_0 - eta/2*A*B**2"),
    erratum="False as transcribed, in three independent ways: the loss must also be Lipschitz, eps needs the factor A, "
    "and the expansion must be at w_s. The first two vanish for the logistic loss, which is the lecture's case.",
    note="Both sides are multiplied by t. The illegible maxima are read as over the earlier steps and the outputs.",
    weight="transcription",
)

repaired = replace(
    theorem,
    id="lecture-projected-gd-repaired",
    title="Projected gradient descent, for a Lipschitz loss",
    show=_bound("1 - A*eps - eta/2*A*G*B**2"),
    erratum="",
    repairs=theorem.id,
    uses=["lecture-self-bounding", "lecture-one-step"],
    note="Both sides are multiplied by t. The mean logistic loss has A = 1 and G <= 1.",
    weight="",
)

self_bounding = Claim(
    "lecture-self-bounding",
    "The logistic loss is self-bounding and Lipschitz",
    over="scalars",
    where={"slope": Definition("1/(1 + exp(a))", r"|\ell'(a)|", "the slope of the logistic loss")},
    show={"self-bounding": "slope <= log(1 + exp(-a))", "Lipschitz": "slope <= 1"},
    part_of=theorem.id,
    note="The mean over the outputs gives A = G = 1 in the l1 norm, which is the one that the proof needs.",
)

without_lipschitz = Claim(
    "lecture-projected-gd-lipschitz",
    "The first fault alone: no Lipschitz constant",
    over="projected_maps",
    where=_WHERE,
    given=[inside],
    show=_bound("1 - A*eps - eta/2*A*B**2"),
    part_of=theorem.id,
    erratum="False as transcribed, even with the other two faults mended: the squared gradient is at most A G B^2 "
    "times the risk, and G may exceed 1.",
    weight="transcription",
    same_error=theorem.id,
    printed=False,
)

with_lipschitz = Claim(
    "lecture-projected-gd-lipschitz-repaired",
    "The squared gradient, with the Lipschitz constant",
    over="scalars",
    given=["0 <= l <= G", "0 <= g <= B*l", "l <= A*r"],
    show="g**2 <= A*G*B**2*r",
    part_of=theorem.id,
    repairs=without_lipschitz.id,
    note=_LETTERS,
)

without_factor = replace(
    without_lipschitz,
    id="lecture-projected-gd-factor",
    title="The second fault alone: eps without the factor A",
    show=_bound("1 - eps - eta/2*A*G*B**2"),
    erratum="False as transcribed, even with the other two faults mended: an error eps in the outputs costs A eps "
    "times the risk, and A may exceed 1.",
)

with_factor = Claim(
    "lecture-projected-gd-factor-repaired",
    "Convexity up to the error A eps",
    over="scalars",
    given=["eps >= 0", "a <= r_z - r + eps*l", "l <= A*r"],
    show="a <= r_z - (1 - A*eps)*r",
    part_of=theorem.id,
    repairs=without_factor.id,
    note=_LETTERS,
)

at_the_start = replace(
    without_lipschitz,
    id="lecture-projected-gd-expansion",
    title="The third fault alone: the expansion at w_0",
    show=_bound("1 - A*eps_0 - eta/2*A*G*B**2"),
    erratum="False as transcribed, even with the other two faults mended: step s follows the Jacobian at w_s, of which "
    "an expansion at w_0 says nothing.",
)

ingredients = Claim(
    "lecture-projected-gd-expansion-repaired",
    "The parts of one step, with the expansion at w_s",
    over="projected_maps",
    given=[inside],
    show={
        "projection": "next(gap)**2 <= gap**2 + 2*eta*alignment + eta**2*gradient_norm**2",
        "convexity": "alignment <= risk_z - risk + tangent_error*pull_sum",
        "gradient": "gradient_norm <= row_norm*pull_sum",
        "self-bounding": "pull_sum <= A*risk",
    },
    part_of=theorem.id,
    repairs=at_the_start.id,
)

one_step = Claim(
    "lecture-one-step",
    "The one-step inequality, which telescopes",
    over="scalars",
    given=["eta > 0", "d_next**2 <= d**2 + 2*eta*a + eta**2*g**2", "a <= r_z - (1 - A*eps)*r", "g**2 <= A*G*B**2*r"],
    show="d_next**2/(2*eta) + (1 - A*eps - eta/2*A*G*B**2)*r <= d**2/(2*eta) + r_z",
    part_of=theorem.id,
    uses=[ingredients.id, with_factor.id, with_lipschitz.id],
    note=f"{_LETTERS} d is the distance to z.",
    printed=False,
)

motivation = Listed(
    "lecture-weak-regularisation",
    "Weak implicit regularisation",
    "prose",
    "Gradient descent finds good predictors and stays near its initialisation. The last theorem makes this precise.",
    theorem.id,
)
