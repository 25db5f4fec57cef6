"""A wide ReLU network is close to its tangents near a Gaussian initialisation W0."""

from dataclasses import replace

from lemmacheck.bounds.claim import Binomial, Claim, Definition, Hypothesis

_TRANSCRIBED = "4*R**(4/3) + 2*R*sqrt(log(1/delta))"
one_input = Hypothesis("One input", "n == 1", "The transcribed bound has no union over inputs, so none is asked of it.")

lemma = Claim(
    "lecture-linearization",
    "Linearisation of a ReLU network",
    over="tangents",
    given=[one_input],
    show=f"eps_0 <= ({_TRANSCRIBED})/sqrt(m)",
    probability="1 - delta",
    erratum="False as transcribed: the error falls like m^(-1/6) and not m^(-1/2), once the neurons nearest their "
    "kinks are the ones that move. The exponents are very likely misread. Only the width that is needed changes.",
    note="The expansion is at W0 alone, which is the least that the lecture's eps can mean.",
    weight="transcription",
)

repaired = Claim(
    "lecture-linearization-repaired",
    "Linearisation of a ReLU network, at the rate m^(-1/6)",
    over="tangents",
    show="eps <= (4*R**(4/3) + 2*R*log(n/delta)**(1/4))/m**(1/6)",
    probability="1 - delta",
    repairs=lemma.id,
    uses=["lecture-linearization-count", "lecture-linearization-flips", "lecture-linearization-chain"],
    note="The statement is for all V and W in the ball. The draws try one adversary; the steps cover every other.",
)

count = Claim(
    "lecture-linearization-count",
    "Few independent neurons start near a kink",
    over="scalars",
    given=[
        Hypothesis(
            "Parameters",
            "m >= 1 and n >= 1 and r > 0 and 0 < delta < 1",
            "m >= 1, n >= 1, r > 0, and delta is in (0, 1).",
            "construction",
        )
    ],
    show="N <= r*m + sqrt(m*log(n/delta))",
    probability="1 - delta/n",
    law=Binomial("N", "m", "erf(r/sqrt(2))"),
    part_of=lemma.id,
    note="N counts the neurons within r of one input's kink.",
    printed=False,
)

flips = Claim(
    "lecture-linearization-flips",
    "Only neurons that start near a kink, or move far, add to the error",
    over="arrays",
    free={"r": "1"},
    where={
        "flippable": Definition(
            "sum_j(step(r - abs(u))) + (sum_j((f - u)**2) + sum_j((h - u)**2))/r**2",
            "K",
            "a bound on the neurons that are active at only one of V and W",
        )
    },
    show="sum_j(abs(max(f, 0) - max(h, 0) - step(h)*(f - h))) <= sqrt(flippable*sum_j((f - h)**2))",
    part_of=lemma.id,
    note="u, f and h are the pre-activations at W0, V and W. The left side bounds sqrt(m) times the error.",
    printed=False,
)

chain = Claim(
    "lecture-linearization-chain",
    "The radius r = R^(2/3) m^(-1/3) gives the rate",
    over="scalars",
    where={"R": "a**3", "m": "q**6", "r": "a**2/q**2"},
    given=["a > 0 and q >= 1 and l >= 0", "0 <= K <= r*m + q**3*l**2 + 2*R**2/r**2", "eps**2 <= (2*R)**2*K/m"],
    show="eps <= (4*a**4 + 2*R*l)/q",
    part_of=lemma.id,
    note="a is R^(1/3), q is m^(1/6), l is log(n/delta)^(1/4), and K bounds the neurons that can flip.",
    printed=False,
)

width = replace(
    lemma,
    id="lecture-linearization-width",
    title="The width at which the error is at most 1/4",
    given=[one_input, Hypothesis("Width", f"m >= (4*({_TRANSCRIBED}))**2")],
    show="eps <= 1/4",
    part_of=lemma.id,
    uses=[lemma.id],
    erratum="False as transcribed: it inherits the exponent of m. The width must be a sixth power, and not a square.",
    note="The factor that is transcribed as 1/eps is read as 4.",
    same_error=lemma.id,
)

width_repaired = Claim(
    "lecture-linearization-width-repaired",
    "A sixth power is wide enough",
    over="scalars",
    given=["C > 0", "m >= (4*C)**6", "eps <= C/m**(1/6)"],
    show="eps <= 1/4",
    part_of=repaired.id,
    repairs=width.id,
    uses=[repaired.id],
    note="C is the numerator of the repaired bound. For R = n = 1 and delta = 0.05 this width is 3.5e8.",
)
