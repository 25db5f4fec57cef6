"""Example 1: linearly separable data is realisable."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition, Free, Hypothesis
from lemmacheck.bounds.paper import corollary_15

_ALPHA = {"alpha": Definition("4*log(1/eps)/gamma", r"\alpha_\epsilon")}
_GAMMA = {"gamma": Free("linear_margin", meaning="the linear margin")}
_SEPARABLE = (
    notation.logistic_loss,
    Hypothesis("One separator", "field_gain == 0", "Every row of W_* is a_j v*.", "construction"),
    Hypothesis("Margin", "gamma <= linear_margin"),
    notation.along_separator,
)

example = Claim(
    "example-1",
    "Linearly separable data is realisable",
    over="initialisations",
    where=_ALPHA,
    free={**_GAMMA, "eps": Free(meaning="the target loss")},
    given=[*_SEPARABLE, Hypothesis("Width", "m >= 64*log(n/delta)/gamma**2")],
    show="risk_star <= eps",
    probability="1 - delta",
    erratum="It is stated for any eps > 0, but for eps > 1 the step alpha is negative and the model is worse than W1. "
    "Only eps = 1/T is ever used.",
    weight="slip",
)

repaired = replace(
    example,
    id="example-1-repaired",
    title="Linearly separable data is realisable, for eps <= 1",
    given=[*example.given, "eps <= 1"],
    erratum="",
    repairs="example-1",
    uses=["eq-4.19-repaired", "example-1-hoeffding"],
    weight="",
)

_XI = {
    "c": Definition("alpha*u/sqrt(m)", meaning="the shift of a pre-activation z, where u is y x . v*"),
    "xi": Definition("sqrt(m)*(max(z + c, 0) - max(z - c, 0))"),
}
_SHIFT = ("m > 0", "alpha >= 0", "0 < gamma <= u <= 1")

eq_4_18 = Claim(
    "eq-4.18",
    "One pair of neurons contributes at most 2 alpha",
    over="scalars",
    where=_XI,
    given=_SHIFT,
    show="abs(xi) <= 2*alpha",
    part_of="example-1",
    note="alpha >= 0 is eps <= 1.",
)

lower_variable = Claim(
    "example-1-lower-variable",
    "The variable xi' is below xi",
    over="scalars",
    where=_XI,
    given=_SHIFT,
    show="xi >= step(c - abs(z))*sqrt(m)*(z + c)",
    part_of="example-1",
)

eq_4_19 = Claim(
    "eq-4.19",
    "The mean of xi'",
    over="scalars",
    given=_SHIFT,
    part_of="example-1",
    where={
        **_XI,
        "mean": Definition(
            "sqrt(m)*c*erf(c/sqrt(2))", r"\mathbb{E}[\xi']", "the integral of sqrt(m) (z + c) over |z| <= c"
        ),
    },
    show="mean == alpha*u",
    erratum="The probability that |z| <= c is left out, for y = -1 too, so the true mean is far smaller. But xi itself "
    "has mean exactly alpha u, so this error does not affect Example 1.",
    weight="argument",
)

eq_4_19_repaired = replace(
    eq_4_19,
    id="eq-4.19-repaired",
    title="The mean of xi",
    erratum="",
    repairs="eq-4.19",
    show="mean == alpha*u >= alpha*gamma",
    where={
        **_XI,
        "up": Definition("c*(1 + erf(c/sqrt(2)))/2 + exp(-c**2/2)/sqrt(2*pi)", r"\mathbb{E}[\sigma(z + c)]"),
        "down": Definition("-c*(1 - erf(c/sqrt(2)))/2 + exp(-c**2/2)/sqrt(2*pi)", r"\mathbb{E}[\sigma(z - c)]"),
        "mean": Definition("sqrt(m)*(up - down)", r"\mathbb{E}[\xi]"),
    },
    weight="",
)

hoeffding = Claim(
    "example-1-hoeffding",
    "Hoeffding's inequality and the union bound",
    over="initialisations",
    free={**_GAMMA, "alpha": Free()},
    given=_SEPARABLE,
    show="margin_star >= alpha*gamma/2 - 2*alpha*sqrt(log(n/delta))/sqrt(m)",
    probability="1 - delta",
    part_of="example-1",
)

rate = replace(
    corollary_15.corollary,
    id="example-1-rate",
    title="The fast rate on linearly separable data",
    free={**notation.FREE_G, "gamma": Free("ntk_margin", meaning="half the linear margin, or less")},
    given=[*corollary_15.corollary.given, notation.logistic_loss, "g <= 4*log(T)/gamma"],
    show="mean_t(population_risk) <= 1/(n*gamma**2)",
    up_to=notation.LOGS_OF_THE_MARGIN_RATE,
    part_of="example-1",
    uses=["corollary-15"],
    note="The example applies Corollary 15 without repeating its width, which is far above 64 log(n/delta)/gamma^2.",
)
