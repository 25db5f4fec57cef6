"""Lemma 16: NTK-separable data is realisable."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition, Free, Hypothesis, Listed
from lemmacheck.bounds.paper import facts, lemma_2, model
from lemmacheck.bounds.proof import Apply, Line, Therefore, Use

assumption_4 = Listed(
    "assumption-4",
    "Separability by the NTK",
    "definition",
    "It asks for norm 1; the 2-XOR example gives at most 1, which scaling mends.",
)

HYPOTHESES = (
    notation.logistic_loss,
    notation.ntk_separable,
    notation.along_separator,
    Hypothesis("Short rows", "alpha*beta**2 <= gamma*sqrt(pi)/(8*sqrt(m)) and beta <= gamma/(4*sqrt(log(n/delta)))"),
)
few_near_kink = Hypothesis("(5.31)", "kink_count(alpha*beta) <= C_beta")
C_BETA = {"C_beta": notation.kink_budget("alpha*beta", r"C_{\alpha\beta}")}

lemma = Claim(
    "lemma-16",
    "NTK-separable data is realisable",
    over="initialisations",
    where={"alpha": Definition("2*log(1/eps)/gamma", r"\alpha_\epsilon"), **C_BETA},
    free={**notation.FREE_MARGIN, "eps": Free(meaning="the target loss")},
    given=HYPOTHESES,
    show="loss_star <= eps",
    probability="1 - delta",
    uses=["lemma-2"],
    erratum="It is stated for any eps > 0, but for eps > 1 the step alpha is negative and the model is worse than W1. "
    "Only eps = 1/T is ever used.",
    weight="slip",
)

repaired = replace(
    lemma,
    id="lemma-16-repaired",
    title="NTK-separable data is realisable, for eps <= 1",
    given=[*HYPOTHESES, "eps <= 1"],
    erratum="",
    repairs="lemma-16",
    uses=["lemma-16-core", "eq-5.31"],
    weight="",
)

core = replace(
    repaired,
    id="lemma-16-core",
    title="Lemma 16 on any W1 inside the event (5.31)",
    over="runs",
    given=[*repaired.given, few_near_kink],
    show={"loss": "loss_star <= eps", "margin": "log(1/eps) <= margin_star"},
    probability="",
    repairs="",
    uses=(),
    printed=False,
)


eq_5_30 = Claim(
    "eq-5.30",
    "The margin is its linearisation plus the kink term",
    show="margin_star == y*kink_term_star + linearised_star",
    part_of="lemma-16",
    proof=[Therefore(facts.twins_cancel, "output", "kink_term", "linearised")],
)

eq_5_31 = Claim(
    "eq-5.31",
    "Lemma 2 at the radius alpha beta",
    over="initialisations",
    where=C_BETA,
    free={"alpha": Free(), "beta": Free("1/sqrt(m)")},
    show="kink_count(alpha*beta) <= C_beta",
    probability="1 - delta",
    law=lemma_2.count_law("alpha*beta", "n"),
    part_of="lemma-16",
    uses=["lemma-2"],
    note="With alpha > 0, which is eps < 1.",
)


# The lines of (5.32) and (5.33). The core repeats them, since it also covers alpha = 0.
FORWARD = Line("forward", "alpha >= 0", "alpha", "eps <= 1")
NEAR = "step(alpha*beta - abs(preactivation_1))"
ROWS = Line(
    "rows",
    "move_star <= alpha*beta",
    "Reference model",
    "forward",
    "direction_inf <= beta",
    "move",
    "direction_inf",
    "direction_row",
)
ONE_NEURON = Line(
    "one neuron",
    f"0 <= (active_star - active_1)*preactivation_star <= {NEAR}*alpha*beta",
    Use(model.row_lipschitz, w="w_star", w_prime="w_1"),
    "rows",
)
_KINK_TERM = (
    ROWS,
    ONE_NEURON,
    Line(
        "summand",
        f"-{NEAR}*alpha*beta/sqrt(m) <= a_j*(active_star - active_1)*preactivation_star <= {NEAR}*alpha*beta/sqrt(m)",
        "one neuron",
    ),
    Line(
        "(5.32)",
        "abs(kink_term_star) <= kink_count(alpha*beta)*beta*alpha/sqrt(m)",
        Apply("sum_j", "summand"),
        "kink_term",
        "kink_count",
    ),
)
LINEARISED = Line(
    "(5.33)",
    "linearised_star >= alpha*gamma",
    "Reference model",
    "forward",
    "gamma <= ntk_margin",
    "linearised",
    "preactivation",
    "ntk_margin",
)

norms = replace(
    core,
    id="lemma-16-norms",
    title="The two distances of W^eps from W1",
    given=["direction_inf <= beta", notation.along_separator, "eps <= 1"],
    show="D == alpha and D_inf <= alpha*beta",
    part_of="lemma-16",
    printed=True,
    proof=[
        FORWARD,
        ROWS,
        Line("length", "D == alpha", "Reference model", "forward", "Unit direction", "distance", "move"),
        Therefore("length", Apply("max_j", "rows"), "drift"),
    ],
)

eq_5_32 = Claim(
    "eq-5.32",
    "The kink term is small",
    free={"alpha": Free(), "beta": notation.FREE_MARGIN["beta"]},
    given=["direction_inf <= beta", notation.along_separator],
    show="abs(kink_term_star) <= kink_count(alpha*beta)*beta*alpha/sqrt(m)",
    part_of="lemma-16",
    note="With alpha > 0, which is eps < 1.",
    proof=[Line("forward", "alpha >= 0"), *_KINK_TERM, Therefore("(5.32)")],
)

eq_5_33 = Claim(
    "eq-5.33",
    "The linearised margin is at least alpha gamma",
    free={"alpha": Free(), "gamma": notation.FREE_MARGIN["gamma"]},
    given=["gamma <= ntk_margin", notation.along_separator],
    show="linearised_star >= alpha*gamma",
    part_of="lemma-16",
    note="With alpha > 0, which is eps < 1. For eps > 1 the inequality reverses.",
    proof=[Line("forward", "alpha >= 0"), LINEARISED, Therefore("(5.33)")],
)

chain = Claim(
    "lemma-16-chain",
    "From the margin to the loss",
    over="scalars",
    where={"alpha": "2*log(1/eps)/gamma"},
    given=[
        "0 < eps <= 1",
        "gamma > 0",
        "beta > 0",
        "m > 0",
        "lg > 0",
        "alpha*beta**2 <= gamma*sqrt(pi)/(8*sqrt(m))",
        "beta <= gamma/(4*sqrt(lg))",
        "u >= alpha*gamma - 2*alpha**2*beta**2*sqrt(m)/sqrt(pi) - alpha*beta*sqrt(lg)",
    ],
    show="u >= log(1/eps) and log(1 + exp(-u)) <= exp(-u) <= eps",
    part_of="lemma-16",
    note="u is the margin, and lg is log(n/delta).",
)


OF_ASSUMPTION_4 = (
    Line("direction_inf <= beta", "direction_inf <= beta", "Assumption 4"),
    Line("gamma <= ntk_margin", "gamma <= ntk_margin", "Assumption 4"),
)

core = replace(
    core,
    proof=[
        *OF_ASSUMPTION_4,
        FORWARD,
        *_KINK_TERM,
        LINEARISED,
        Line(
            "margin",
            "margin_star >= alpha*gamma - C_beta*alpha*beta/sqrt(m)",
            eq_5_30,
            "(5.32)",
            "(5.33)",
            "(5.31)",
            "forward",
        ),
        Line(
            "chain",
            "margin_star >= alpha*gamma - 2*alpha**2*beta**2*sqrt(m)/sqrt(pi) - alpha*beta*sqrt(log(n/delta))",
            "margin",
            "C_beta",
        ),
        Therefore("chain", Use(chain, u="margin_star", lg="log(n/delta)"), Use(facts.logistic, a="margin_star")),
    ],
)

independence = Listed(
    "lemma-16-independence",
    "W^eps is independent of the sample",
    "gap",
    "Assumption 4 chooses W_* after the sample, so independence does not follow; nor does it for v* in Example 1. "
    "Assume the margin almost surely, with W_* a function of W1 alone. Corollary 20 does so.",
    "lemma-16",
)

every_eps = Listed(
    "lemma-16-every-eps",
    "Assumption 3 asks for every eps",
    "gap",
    "The bound on alpha beta^2 admits only some eps, and the construction fails beyond it. Asking for Assumption 3 "
    "at eps = 1/T alone closes the gap.",
    "lemma-16",
)
