"""The noisy 2-XOR distribution is NTK-separable with margin 1/(120 d)."""

from lemmacheck.bounds.claim import Claim, Listed

example = Claim(
    "example-xor",
    "Noisy 2-XOR is NTK-separable",
    over="xor",
    show="ntk_margin >= 1/(60*d) - 2*sqrt(log(n/delta))/sqrt(m)",
    probability="1 - delta",
    uses=["eq-4.27"],
    note="The sample is the whole support. The bound holds at every width, and example-xor-width turns it into gamma = "
    "1/(120 d).",
)

at_its_width = Claim(
    "example-xor-sampled",
    "The margin 1/(120 d) at the stated width",
    over="wide_xor",
    given=["m >= (240*d)**2*log(n/delta)"],
    show="ntk_margin >= 1/(120*d)",
    probability="1 - delta",
    part_of="example-xor",
    note="For d = 3, where the margin can be drawn exactly at any width.",
)

eq_4_27 = Listed(
    "eq-4.27",
    "The margin at infinite width",
    "cited",
    "Ji and Telgarsky (2019). example-xor-margin checks the last step of our own derivation.",
    "example-xor",
)

margin = Claim(
    "example-xor-margin",
    "A solid angle bounds the margin at infinite width",
    over="scalars",
    given=["d >= 3", "angle >= 1/sqrt(2*(d - 1))"],
    show="angle/(pi*sqrt(d - 1)) >= 1/(60*d)",
    part_of="example-xor",
    note="For the field that follows the larger of w_1 and w_2, the integral is a solid angle, and equals the left "
    "side at angle = arcsin(1/sqrt(2 (d - 1))), which is at least its argument. That is over 0.225/d, or 13 times the "
    "printed margin.",
    printed=False,
)

width = Claim(
    "example-xor-width",
    "At the stated width half the margin is left",
    over="scalars",
    given=["d >= 3", "lg > 0", "m >= (240*d)**2*lg"],
    show="1/(60*d) - 2*sqrt(lg)/sqrt(m) >= 1/(120*d)",
    part_of="example-xor",
    note="lg is log(n/delta).",
)
