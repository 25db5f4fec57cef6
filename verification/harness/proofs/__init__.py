"""The proof kernel: checks that each line of a proof follows from its reasons (docs/proofs.md).

reading.py turns formulas into the terms of terms.py, kernel.py holds the rules, and deduction.py hands one
inference to the scalar prover in the normal form of normal_form.py. citing.py follows a proof's citations.
What a domain tells them is in claims/axioms.py.
"""
