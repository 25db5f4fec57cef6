"""Instances that violate a goal: how one is confirmed, stored and read again.

judge.py is the confirmer, which decides one instance in ball arithmetic. files.py reads and writes witness files.
"""
