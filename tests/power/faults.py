"""Plants one fault at a time in a copy of the engine or the measurements, and reports which test catches it."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
SHALLOW, CLAIMS = "verification/models/shallow", "verification/harness/claims"

# name: file, old text, new text
FAULTS = {
    "wrong sign of the step": (
        "network/optimisers.py",
        "* -step_size",
        "* step_size",
    ),
    "one step too few": ("network/optimisers.py", "range(1, steps + 1)", "range(1, steps)"),
    "strict indicator": ("network/activations.py", "z >= 0.0", "z > 0.0"),
    "broken symmetry": ("network/model.py", "[[1.0], [-1.0]]", "[[1.0], [1.0]]"),
    "row counts ignored": (
        "network/model.py",
        "(self.counts / self.width)",
        "(self.counts * 0 + 1 / len(self.counts))",
    ),
    "sample counts ignored": ("network/data.py", "(counts / size)", "(counts * 0 + 1 / len(counts))"),
    "L of the logistic loss too small": ("network/losses.py", "_logistic_slope, 0.25", "_logistic_slope, 0.2"),
    "1/m scale": (f"{SHALLOW}/floats.py", "self.root = np.sqrt(self.m)", "self.root = (self.m)"),
    "sum up to t, not before": (f"{CLAIMS}/reductions.py", "running[:, :-1]]", "running[:, 1:]]"),
    "mean over T+1 steps": (f"{CLAIMS}/reductions.py", "[:, : _steps(scope)].sum", "[:, :].sum"),
    "norm ignores counts": (f"{SHALLOW}/state.py", "self.counts, per_row)", "0 * self.counts + 1, per_row)"),
    "labels ignored": (f"{SHALLOW}/state.py", "return self.labels * self.outputs", "return self.outputs"),
    "drift of the least mover": (
        f"{SHALLOW}/quantities.py",
        "lambda s: lengths(s.moves).max(-1)",
        "lambda s: lengths(s.moves).min(-1)",
    ),
    "kinks counted on one side": (
        f"{SHALLOW}/domains.py",
        "abs(scope.view.initial.preactivations)",
        "(scope.view.initial.preactivations)",
    ),
    "population is the sample": (f"{SHALLOW}/floats.py", 'type(self)(self.scope, "population")', "self"),
    "binomial tail off by one": (f"{CLAIMS}/binomial.py", "np.floor(x) + 1", "np.floor(x) + 2"),
}


def first_failure(path, old, new):
    with tempfile.TemporaryDirectory() as folder:
        for part in ("bounds", "network", "verification"):
            shutil.copytree(ROOT / part, Path(folder, "lemmacheck", part))
        target = Path(folder, "lemmacheck", path)
        source = target.read_text(encoding="utf-8")
        assert old in source, f"{path} no longer has {old!r}"
        target.write_text(source.replace(old, new), encoding="utf-8")
        tests = ["tests/network"] if path.startswith("network") else ["tests/harness"]
        command = [sys.executable, "-m", "pytest", "-x", "-q", "--tb=no", "-p", "no:cacheprovider", *tests]
        run = subprocess.run(
            command, cwd=ROOT, env={**os.environ, "PYTHONPATH": folder}, capture_output=True, text=True
        )
    return next(iter(re.findall(r"^(?:FAILED|ERROR) (\S+)", run.stdout, re.MULTILINE)), None)


if __name__ == "__main__":
    caught = {name: first_failure(*fault) for name, fault in FAULTS.items()}
    print(*(f"{name}: {test or 'NOT CAUGHT'}" for name, test in caught.items()), sep="\n")
    sys.exit(not all(caught.values()))
