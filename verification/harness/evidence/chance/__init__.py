"""Evidence for claims with a probability or an expectation."""
