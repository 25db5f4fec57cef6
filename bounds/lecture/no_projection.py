"""Gradient descent stays in the ball U by itself, so the projection is never needed. Steps count from t = 0."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition, Free, Hypothesis, Listed

_R = Free("max(2*distance_z, sqrt(2*T*risk_z))", meaning="sets how near and how good z is")
_RHO = {"rho": Definition("sqrt(1 + 2*eta)*R", meaning="the radius of U")}
_REFERENCE = Hypothesis("A good point nearby", "distance_z <= R/2 and risk_z <= R**2/(2*T)")
_CONCLUSIONS = {
    "near z": "gap**2 <= (1/4 + eta)*R**2",
    "inside U": "distance <= rho",
    "risk sum": "sum_before(risk) <= (1 + 1/(4*eta))*R**2",
}
small_step = Hypothesis("Step size", "eta <= 1/2")

theorem = Claim(
    "lecture-no-projection",
    "The projection is never needed",
    over="maps",
    free={"R": replace(_R, near=f"max({_R.near}, distance_z/(2*sqrt(eta)))")},
    where={"rho": Definition("2*sqrt(eta)*R", meaning="the radius of U")},
    given=[
        notation.logistic_loss,
        _REFERENCE,
        Hypothesis("z is in U", "distance_z <= rho"),
        Hypothesis("B <= 1", "row_bound <= 1"),
        Hypothesis(
            "eps <= 1/4",
            "curvature*(2*rho)**2/2 <= 1/4",
            "The left side bounds the error of the tangent between any two points of U.",
        ),
        small_step,
    ],
    show="distance <= rho",
    uses=["lecture-projected-gd", "lecture-coefficient", "lecture-last-bound"],
    erratum="False as transcribed: the ball U is too small, and gradient descent can leave it. With the squared radius "
    "(1 + 2 eta) R^2 and eta <= 1/2 the argument goes through.",
    note="It is granted eta <= 1/2, which it does not state, and eps is the error of the tangent at w_s, as in the "
    "repaired theorem on projected gradient descent.",
    weight="transcription",
)

repaired = Claim(
    "lecture-no-projection-repaired",
    "The projection is never needed, on a larger ball",
    over="maps",
    free={"R": _R},
    where={**_RHO, "in_U": Definition("step(rho - distance)", r"\mathbb{I}[w_t \in U]", "1 inside U, and 0 outside")},
    given=[
        notation.logistic_loss,
        _REFERENCE,
        Hypothesis("B <= 1", "in_U*row_norm <= 1"),
        Hypothesis("eps <= 1/4", "in_U*tangent_error <= 1/4"),
        small_step,
    ],
    show=_CONCLUSIONS,
    repairs=theorem.id,
    uses=["lecture-projected-gd-repaired", "lecture-coefficient-repaired", "lecture-last-bound-repaired"],
    note="B and eps are assumed only at those iterates that lie in U, which is less than assuming them on all of U.",
)

_SIZES = ("eta > 0", "0 <= eps <= 1/4", "A == 1", "0 <= B <= 1")

coefficient = Claim(
    "lecture-coefficient",
    "The coefficient of the risk is at least 1/2",
    over="scalars",
    given=_SIZES,
    show="1 - eps - eta/2*A*B**2 >= 1/2",
    part_of=theorem.id,
    erratum="False as transcribed: it needs eta <= 1/2, which is not stated.",
    weight="transcription",
)

coefficient_repaired = replace(
    coefficient,
    id="lecture-coefficient-repaired",
    title="The coefficient is at least 1/2 for eta <= 1/2",
    given=[*_SIZES, small_step],
    erratum="",
    repairs=coefficient.id,
    weight="",
)

last_bound = Claim(
    "lecture-last-bound",
    "The last bound puts the iterate in U",
    over="scalars",
    given=["eta > 0 and R > 0 and d >= 0", "d**2 <= 4*eta*R**2 + R**2/2"],
    show="d**2 <= 4*eta*R**2",
    part_of=theorem.id,
    erratum="False as transcribed: the bound that the proof reaches exceeds the squared radius of U by R^2/2.",
    note="d is the distance from w_0.",
    weight="transcription",
    same_error=theorem.id,
)

last_bound_repaired = Claim(
    "lecture-last-bound-repaired",
    "The bound on projected gradient descent puts the iterate in the larger ball",
    over="scalars",
    given=[
        "eta > 0 and S >= 0 and g >= 0",
        "0 <= D <= R/2",
        "0 <= d <= g + D",
        "g**2/(2*eta) + S/2 <= D**2/(2*eta) + R**2/2",
    ],
    show={
        "near z": "g**2 <= (1/4 + eta)*R**2",
        "inside U": "d**2 <= 2*g**2 + 2*D**2 <= (1 + 2*eta)*R**2",
        "risk sum": "S <= (1 + 1/(4*eta))*R**2",
    },
    part_of=theorem.id,
    repairs=last_bound.id,
    note="d and g are the iterate's distances from w_0 and from z, D is that between those two, and S the risk sum.",
)

on_a_network = Claim(
    "lecture-no-projection-network",
    "The repaired theorem on a ReLU network of the width that it demands",
    free={"R": replace(_R, near="max(2*D, sqrt(2*T*risk_star))")},
    where={**_RHO, "r": Definition("rho**(2/3)/m**(1/3)", meaning="the radius at which kinks are counted")},
    given=[
        notation.logistic_loss,
        Hypothesis(_REFERENCE.name, "D <= R/2 and risk_star <= R**2/(2*T)"),
        small_step,
        Hypothesis("Width", "m >= (16*rho**(4/3) + 8*rho*log(n/delta)**(1/4))**6"),
        Hypothesis("Few neurons near a kink", "kink_count(r) <= r*m + sqrt(m*log(n/delta))"),
    ],
    show={**_CONCLUSIONS, "eps": "abs(cross_kink) <= 1/4"},
    trivial={"risk sum": "T*ell(0)"},
    part_of=repaired.id,
    uses=[repaired.id, "lecture-linearization-count", "lecture-linearization-width-repaired"],
    note="This is the paper's network, so its steps count from t = 1 and W* is z. The linearisation bound uses W1 only "
    "through the count of neurons near a kink, so it covers any grouped W1 that meets that count.",
    printed=False,
)

middle_display = Listed(
    "lecture-no-projection-display",
    "The bound on the distance to z",
    "typo",
    "Its last member is transcribed as R^2/eps, and the next line uses 2 eta R^2. The checks keep (1/4 + eta) R^2.",
    theorem.id,
    weight="transcription",
)
