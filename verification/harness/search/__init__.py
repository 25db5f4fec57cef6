"""The counterexample search, and the mutants that it is tried on."""
