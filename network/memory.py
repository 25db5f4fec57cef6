"""Refuses a size before it is allocated: past its memory, a process is killed without a message."""

from __future__ import annotations

ALWAYS_FITS = 2**22  # floats, which take 32 MB; asking the system would take longer than work of that size


def free_bytes() -> int:
    """Of the machine, or within the limit of a container or a batch job where that leaves less."""
    import proclimits
    import psutil

    on_the_machine = psutil.virtual_memory().available
    budget = proclimits.get_memory_budget()
    return on_the_machine if budget is None else min(on_the_machine, budget.available)


def require_memory(floats: int, subject: str, remedy: str) -> None:
    if floats >= ALWAYS_FITS and 8 * floats > (free := free_bytes()):
        raise ValueError(f"{subject} needs {8 * floats / 1e9:.3g} GB, and {free / 1e9:.3g} GB are free; {remedy}.")
