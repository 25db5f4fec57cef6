"""Memory limits and threads, on systems that are mocked here."""

import json
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import cloudpickle
import proclimits
import pytest
import threadpoolctl

from lemmacheck.network import Network, leaky_relu, relu, softplus
from lemmacheck.network.fast import threads
from lemmacheck.network.losses import LOSSES


def test_a_containers_memory_limit_is_seen(monkeypatch):
    monkeypatch.setattr(proclimits, "get_memory_budget", lambda: SimpleNamespace(available=50e6))
    with pytest.raises(ValueError, match=r"needs 0\.08 GB, and 0\.05 GB are free"):
        Network.gaussian(10**6, 7, 0)
    monkeypatch.setattr(proclimits, "get_memory_budget", lambda: None)
    assert Network.gaussian(10**6, 7, 0).width == 10**6


def test_a_blas_that_cannot_be_held_keeps_the_cores(monkeypatch):
    monkeypatch.setattr(threads, "_blas", lambda: threadpoolctl.ThreadpoolController().select(user_api="none"))
    with threads.in_place_of_blas() as ours:
        assert ours.count == 1


@pytest.mark.parametrize("part", [relu, softplus, *LOSSES.values()], ids=lambda part: part.name)
def test_another_process_recognises_what_is_shipped(part):
    """A copy of the ReLU would not be folded, and a copy of a loss would count as a user's own."""
    assert cloudpickle.loads(cloudpickle.dumps(part)) is part


def test_other_activations_and_losses_travel_by_value():
    activation, loss = cloudpickle.loads(cloudpickle.dumps([leaky_relu(0.5), LOSSES["quadratic"].rescaled(3)]))
    assert (activation.value(-2), loss.value(1)) == (-1, 6)


# The two calls of Accelerate from macOS 15, with its setting for each thread.
ACCELERATE = """
static _Thread_local int threading = 0;
int BLASGetThreading(void) { return threading; }
int BLASSetThreading(int value) { threading = value; return 0; }
"""
SCRIPT = """
import ctypes, json, sys, threadpoolctl
library = ctypes.CDLL(sys.argv[1])
from lemmacheck.network.fast import threads
threads._blas = lambda: threadpoolctl.ThreadpoolController().select(internal_api="accelerate")
with threads.in_place_of_blas() as ours:
    seen = {"count": ours.count, "inside": ours.sum(lambda block: [library.BLASGetThreading()], [slice(1)] * 4)}
seen["after"] = library.BLASGetThreading()
for limit in (1, 2):
    with threadpoolctl.threadpool_limits(limit, "blas"):
        single = library.BLASGetThreading()
        with threads.in_place_of_blas() as ours:
            seen[f"limit {limit}"] = [single, ours.count]
print(json.dumps(seen))
"""


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="builds a stand-in for Accelerate")
def test_accelerate_is_held_to_one_thread_in_each_of_ours(tmp_path):
    library = tmp_path / "Accelerate.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", library], input=ACCELERATE, text=True, check=True)
    environment = os.environ | {"VECLIB_MAXIMUM_THREADS": "3", "PYTEST_XDIST_WORKER_COUNT": "1"}
    seen = json.loads(subprocess.check_output([sys.executable, "-c", SCRIPT, library], env=environment))
    assert seen == {"count": 3, "inside": [1, 1, 1, 1], "after": 0, "limit 1": [1, 1], "limit 2": [0, 2]}
