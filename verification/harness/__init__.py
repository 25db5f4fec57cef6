"""Where a claim meets evidence: domains, search, proof, probability and rates."""
