"""The accelerator behind `train`. It gives the numbers of the plain loop in `network/descent.py`, in less time."""
