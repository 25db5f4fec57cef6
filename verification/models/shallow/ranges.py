"""The values that the network's quantities can take on any instance. A bound on an expectation rests on them."""

import math

_SHARES = ("error_rate", "flipped", "active")
_NONNEGATIVE = (
    *("risk", "population_risk", "batch_risk", "loss", "loss_sup", "loss_variance"),
    *("grad_norm", "row_grad_norm", "feature_norm", "gram_min", "weight_norm", "row_norm", "direction_inf"),
    *("distance", "drift", "move", "step_length", "stability", "gap", "gap_inf", "row_gap", "gap_after"),
    *("flips", "kink_count", "multiplicity", "ell"),
)

RANGES = {
    name + point: bounds
    for names, bounds in ((_SHARES, (0.0, 1.0)), (_NONNEGATIVE, (0.0, math.inf)), (["y"], (-1.0, 1.0)))
    for name in names
    for point in ("", "_1", "_star")
}
