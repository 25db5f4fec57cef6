"""Turns results into pages, Markdown and LaTeX.

document.py is the content of results.json, from which all else is built. outline.py relates its statements to each
other, render.py fills the files of templates/ from that, and site.py writes the folder.
"""
