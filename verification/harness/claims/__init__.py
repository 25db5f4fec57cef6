"""A declaration becomes goals, and their formulas are evaluated on the instances of a domain."""
