"""The statements of the paper, one module per result."""
