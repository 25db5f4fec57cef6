"""The accelerator behind `train`. It gives the numbers of the plain loop in `network/descent.py`, in less time.

docs/engine.md has the method and its few words. Every constant in this folder was tuned with `make bench`, unless its
comment says otherwise, and changes the time and memory of a run but no more than its last digits.
"""
