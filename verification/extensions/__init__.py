"""Checkers that go beyond the paper."""
