"""Example 2: separability by a linear feature map is linear separability."""

from lemmacheck.bounds.claim import Claim, Definition, Listed
from lemmacheck.bounds.proof import Apply, Line, Schwarz, Therefore

eq_4_20 = Listed("eq-4.20", "The feature map", "definition", part_of="example-2")
eq_4_21 = Listed("eq-4.21", "Separability by that map", "definition", part_of="example-2")

example = Claim(
    "example-2",
    "The feature map's separator gives a linear one",
    over="arrays",
    where={
        "V": Definition("f/sqrt(sum_i(sum_j(f**2)))", "V_{ji}", "coordinate i of row j of the unit vector V_*"),
        "v": Definition("sum_j(u*V)", "v^*_i", "the linear separator"),
    },
    given=["sum_j(u**2) <= 1", "sum_i(sum_j(f**2)) > 0"],
    show={"norm": "sum_i(v**2) <= 1", "margin": "sum_i(c*v) == sum_j(sum_i(u*c*V))"},
    uses=["example-1"],
    note="c is the input. v* may be shorter than 1; scaling it up to a unit vector only widens the margin.",
    proof=[
        Line("one coordinate", "v**2 <= sum_j(V**2)", Schwarz("sum_j", "u", "V"), "sum_j(u**2) <= 1", "v"),
        Line("unit vector", "sum_i(sum_j(V**2)) == 1", "V"),
        Line("margin", "sum_i(c*v) == sum_j(sum_i(u*c*V))", "v"),
        Therefore(Apply("sum_i", "one coordinate"), "unit vector", "margin"),
    ],
)
