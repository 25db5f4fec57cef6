"""Two domains as a user would write them, with nothing but the public names."""

import numpy as np

from lemmacheck.verification import Domain, Hypothesis, Parameter, Size, quantity


class Averaging:
    """Each point moves a share `pace` of the way to the points' mean, and the mean drifts by `wind`."""

    def __init__(self, values):
        points = [values["start"]]
        for _ in range(values.length("T")):
            x = points[-1]
            points.append(x + values["pace"][:, None] * (x.mean(-1, keepdims=True) - x) + values["wind"][:, None])
        self.points = np.stack(points, axis=1)


def position(view):
    return view.points


def spread(view):
    """The largest distance between two points."""
    return view.points.max(-1) - view.points.min(-1)


consensus = Domain(
    "consensus",
    "points that average",
    sizes={"k": Size("number of points", least=2, index="i", each="point"), "T": Size("number of rounds")},
    parameters={
        "pace": Parameter("share of the way", least=0, most=1),
        "wind": Parameter("common drift", among=(-1, 0, 1)),
        "start": Parameter(axes=["k"]),
    },
    symbols={"x": quantity(position, per="ti"), "spread": quantity(spread, per="t")},
    in_floats=Averaging,
    standing=[Hypothesis("Some progress", "pace >= 0.01")],
)

noise = Domain(
    "noise",
    "Gaussian samples",
    sizes={"n": Size("sample size", index="j")},
    parameters={
        "sigma": Parameter("standard deviation", positive=True),
        "g": Parameter(
            "one sample",
            axes=["n"],
            random=lambda rng, values: values["sigma"][:, None] * rng.standard_normal(values.shape("g")),
        ),
    },
)
