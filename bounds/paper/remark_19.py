"""Remark 19: the width of Theorem 18 is of order 1/gamma^8."""

from lemmacheck.bounds.claim import Claim, Listed

remark = Claim(
    "remark-19",
    "A width of order 1/gamma^8 suffices",
    over="scalars",
    where={"alpha": "2*u/gamma", "beta": "1/sqrt(m)", "K": "12 + alpha**2"},
    given=["0 < gamma <= 1", "u >= 2", "lg > 0", "m >= 256/pi*7**4*u**8/gamma**8", "m >= 64*7**2*lg*u**4/gamma**4"],
    show={"(4.24)": "alpha*K*beta <= sqrt(pi)/16", "(4.25)": "m >= 256/pi*K**4 and m >= 64*lg*K**2"},
    uses=["theorem-18"],
    note="With its constants. u is log T, which T >= 16 puts above 2; lg is log(n/delta); and L = 1/4.",
    printed=False,
)

table_2 = Listed(
    "table-2", "Comparison of risk bounds, and the lower bounds", "cited", "Its last row is Theorem 18.", "remark-19"
)
