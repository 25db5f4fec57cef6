"""Computes the cells of a sweep: in this process, in several, or on a Dask cluster."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import joblib
import psutil

from lemmacheck.verification.studies.cells import Cell, Experiment, Task

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 5  # a scheduler that is up answers far sooner
WATCH_SECONDS = 0.2  # about how long a worker outlives a killed sweep


def computed(experiment: Experiment, tasks: Sequence[Task], jobs: int, scheduler: str | None) -> Iterator[Cell]:
    """The cells in the order that they finish."""
    if not tasks:
        return
    if scheduler:
        # Not joblib's backend for Dask, which silently runs here when the cluster has one thread.
        with _client(scheduler) as client:
            from distributed import as_completed

            futures = [client.submit(experiment.cell, *task, pure=False) for task in tasks]
            yield from (future.result() for future in as_completed(futures))
    else:
        parallel = joblib.Parallel(
            jobs, "loky", return_as="generator_unordered", batch_size=1, initializer=_end_with, initargs=(os.getpid(),)
        )
        yield from parallel(joblib.delayed(experiment.cell)(*task) for task in tasks)


def _end_with(parent_id: int) -> None:
    """Make this worker exit when the sweep's process is gone. A process that is killed cannot stop its workers."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _client(address: str) -> Client:
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("A scheduler needs Dask: pip install 'dask[distributed]'.") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ValueError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from None
