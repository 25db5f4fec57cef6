"""Evidence for claims with a hidden constant."""
