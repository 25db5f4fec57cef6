"""Turns results into pages, Markdown and LaTeX."""
