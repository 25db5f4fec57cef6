"""Teaches threadpoolctl about Apple's Accelerate, the BLAS of NumPy's wheels for macOS.

From macOS 15, each thread can choose between running BLAS alone and letting Accelerate decide. Before that there is no
such call, and threadpoolctl passes over the library.
"""

from __future__ import annotations

import os
import threading

from threadpoolctl import LibController

MULTI_THREADED, SINGLE_THREADED = 0, 1  # the enumeration BLAS_THREADING of Apple's thread_api.h


class _Asked(threading.local):
    limit: int | None = None


class Accelerate(LibController):
    user_api = "blas"
    internal_api = "accelerate"
    filename_prefixes = ("accelerate",)
    check_symbols = ("BLASSetThreading",)

    asked = _Asked()  # Accelerate keeps only "one or many", and the engine's own threads need the number

    def get_num_threads(self) -> int:
        if self.dynlib.BLASGetThreading() == SINGLE_THREADED:
            return 1
        texts = (os.environ.get(name, "") for name in ("VECLIB_MAXIMUM_THREADS", "OMP_NUM_THREADS"))
        from_environment = next((int(text) for text in texts if text.isdecimal()), None)
        return self.asked.limit or from_environment or os.cpu_count() or 1

    def set_num_threads(self, num_threads: int) -> None:
        self.asked.limit = num_threads
        self.dynlib.BLASSetThreading(SINGLE_THREADED if num_threads == 1 else MULTI_THREADED)

    def get_version(self) -> None:
        return None
