"""The sources that come with lemmacheck, and all their statements in order."""

from lemmacheck.bounds import lecture, paper

SOURCES = (paper.SOURCE, lecture.SOURCE)
STATEMENTS = tuple(statement for source in SOURCES for statement in source.statements)
