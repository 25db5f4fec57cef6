"""Plants one fault at a time, and fails unless a test catches each.

A slip is written into a copy of the source. Then every symbol of every domain is scaled in turn, in this process.
"""

import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

ROOT = Path(__file__).parents[2]
ORACLES = "tests/harness/test_oracles.py"
TESTS = (
    ORACLES,
    "tests/network/test_autodiff.py",
    "tests/network/test_counts.py",
    "tests/network/test_losses.py",
    "tests/harness/test_chance.py::test_an_exact_expectation_is_the_sum_over_ordered_samples_and_batches",
    "tests/harness/test_chance.py::test_the_chambers_give_the_margin_of_real_gaussian_rows",
)
# E has no function of its own to scale, and wide_xor borrows the symbols of xor. Each has a slip instead.
NOT_SCALED = ("E", "wide_xor")
ERROR = 1e-3  # the share by which a symbol is scaled


class Slip(NamedTuple):
    """`right` is replaced in every file of the folder that has it, so the code may move."""

    folder: str
    right: str
    wrong: str

    def files(self, root):
        return [path for path in (root / self.folder).rglob("*.py") if self.right in path.read_text(encoding="utf-8")]


SHALLOW, CLAIMS = "verification/models/shallow", "verification/harness/claims"
SLIPS = {
    "wrong sign of the step": Slip("network", "* -size", "* size"),
    "last step not taken": Slip("network", "if t <= steps:", "if t < steps:"),
    "strict indicator": Slip("network", "z >= 0.0", "z > 0.0"),
    "broken symmetry": Slip("network", "[[1.0], [-1.0]]", "[[1.0], [1.0]]"),
    "row counts ignored": Slip(
        "network", "np.divide(self.counts, self.width)", "(self.counts * 0 + 1 / len(self.counts))"
    ),
    "sample counts ignored": Slip("network", "(exact / self.size)", "(exact * 0 + 1 / len(exact))"),
    "L of the logistic loss too small": Slip("network", "smoothness=0.25", "smoothness=0.2"),
    "chambers hold too few neurons": Slip(SHALLOW, 'multinomial((scope["m"] // 2)', 'multinomial((scope["m"] // 3)'),
    "E too large": Slip("verification/harness/evidence", '->c...", self.weights)', '->c...", 1.001 * self.weights)'),
    "1/m scale": Slip(SHALLOW, "self.root = np.sqrt(self.m)", "self.root = (self.m)"),
    "norm ignores counts": Slip(SHALLOW, "self.counts, per_row)", "0 * self.counts + 1, per_row)"),
    "labels ignored": Slip(SHALLOW, "return self.labels * self.outputs", "return self.outputs"),
    "drift of the least mover": Slip(SHALLOW, "lengths(s.moves).max(-1)", "lengths(s.moves).min(-1)"),
    "row_gap halved": Slip(SHALLOW, "lengths(s.moves - o.moves),", "lengths(s.moves - o.moves) / 2,"),
    "kinks counted on one side": Slip(SHALLOW, "abs(model_in(scope).initial.", "(model_in(scope).initial."),
    "population is the sample": Slip(SHALLOW, 'self.on("population")', "self"),
    "sum up to t, not before": Slip(CLAIMS, "running[:, :-1]]", "running[:, 1:]]"),
    "mean over T+1 steps": Slip(CLAIMS, "[:, : scope.length(STEPS)]", "[:, :]"),
    "binomial tail off by one": Slip(CLAIMS, "np.floor(x) + 1", "np.floor(x) + 2"),
}


def tests_on_a_copy(slip=None):
    """The run of pytest, which stops at its first failure."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "lemmacheck")
        for part in ("bounds", "network", "verification"):
            shutil.copytree(ROOT / part, copy / part)
        for path in slip.files(copy) if slip else ():
            path.write_text(path.read_text(encoding="utf-8").replace(slip.right, slip.wrong), encoding="utf-8")
        command = [sys.executable, "-m", "pytest", "-x", "-q", "--tb=line", "-p", "no:cacheprovider", *TESTS]
        environment = os.environ | {"PYTHONPATH": folder, "COLUMNS": "500"}  # or pytest cuts the cause short
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def catcher(slip):
    """The test whose assertion fails. A copy that merely crashes shows nothing about the tests."""
    failure = re.search(r"^FAILED (.+?) - (assert|AssertionError)", tests_on_a_copy(slip).stdout, re.MULTILINE)
    return failure[1] if failure else None


def scaled(symbol):
    def measure(*arguments):
        values = symbol.measure(*arguments)
        return values * (1 + ERROR) if values.any() else values + ERROR  # such as distance_1, which is always 0

    return replace(symbol, measure=measure)


def scaled_symbols():
    """For each symbol of each domain, whether an oracle that agrees with it stops agreeing once it is scaled."""
    oracles = runpy.run_path(str(ROOT / ORACLES))
    agrees, symbol_in = oracles["agrees"], oracles["symbol_in"]
    for domain in oracles["DOMAINS"].values():
        cases = [case for case in oracles["cases"]().values() if case.domain == domain.name]
        for name, symbol in list(domain.symbols.items()):
            if name in NOT_SCALED or domain.name in NOT_SCALED:
                continue
            checks = [(case, formula) for case in cases for formula in case.expected if symbol_in(formula) == name]
            passing = [check for check in checks if agrees(*check, exact=False)]
            with patch.dict(domain.symbols, {name: scaled(symbol)}):
                caught = not all(agrees(*check, exact=False) for check in passing)
            yield f"{name} over {domain.name}", caught


def main():
    if stale := [name for name, slip in SLIPS.items() if not slip.files(ROOT)]:
        return f"The source has changed. Write these slips anew in {__file__}: {', '.join(stale)}."
    if (clean := tests_on_a_copy()).returncode:
        return f"{clean.stdout}{clean.stderr}The tests fail with no fault planted."

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        catchers = dict(zip(SLIPS, pool.map(catcher, SLIPS.values()), strict=True))
    print(*(f"{name}: {test or 'NOT CAUGHT'}" for name, test in catchers.items()), sep="\n")
    symbols = dict(scaled_symbols())
    print(f"scaled by {ERROR:.1%}: {sum(symbols.values())} of {len(symbols)} symbols caught")

    missed = [name for name, caught in (catchers | symbols).items() if not caught]
    return f"Not caught: {', '.join(missed)}." if missed else 0


if __name__ == "__main__":
    sys.exit(main())
