"""Lemma 16: NTK-separable data is realisable."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition, Free, Hypothesis, Listed
from lemmacheck.bounds.paper import lemma_2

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
    uses=["eq-5.30", "eq-5.32", "eq-5.33", "lemma-16-chain"],
    printed=False,
)

norms = replace(
    core,
    id="lemma-16-norms",
    title="The two distances of W^eps from W1",
    given=["direction_inf <= beta", notation.along_separator, "eps <= 1"],
    show="D == alpha and D_inf <= alpha*beta",
    part_of="lemma-16",
    uses=[],
    printed=True,
)


eq_5_30 = Claim(
    "eq-5.30",
    "The margin is its linearisation plus the kink term",
    show="margin_star == y*kink_term_star + linearised_star",
    part_of="lemma-16",
    uses=["eq-5.3"],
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

eq_5_32 = Claim(
    "eq-5.32",
    "The kink term is small",
    free={"alpha": Free(), "beta": notation.FREE_MARGIN["beta"]},
    given=["direction_inf <= beta", notation.along_separator],
    show="abs(kink_term_star) <= kink_count(alpha*beta)*beta*alpha/sqrt(m)",
    part_of="lemma-16",
    note="With alpha > 0, which is eps < 1.",
)

eq_5_33 = Claim(
    "eq-5.33",
    "The linearised margin is at least alpha gamma",
    free={"alpha": Free(), "gamma": notation.FREE_MARGIN["gamma"]},
    given=["gamma <= ntk_margin", notation.along_separator],
    show="linearised_star >= alpha*gamma",
    part_of="lemma-16",
    note="With alpha > 0, which is eps < 1. For eps > 1 the inequality reverses.",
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
