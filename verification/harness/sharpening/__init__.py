"""Brackets the best value of a constant in a claim (docs/sharpen.md)."""
