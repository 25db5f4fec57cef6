"""One module for each kind of evidence, and those that turn it into a result."""
