"""The statements of the lecture, one module per result."""
