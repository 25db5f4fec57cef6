"""A declaration becomes goals, and their formulas are evaluated on the instances of a domain.

reading.py turns a Claim into the goals of goal.py, one for each comparison to show. domain.py, parameters.py and
symbols.py say what a domain is. genes.py builds a batch of its instances, and scope.py evaluates formulas on one.
"""
