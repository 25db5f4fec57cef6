"""Reads and checks a claim whose domain may be the name of a built-in one."""

from lemmacheck.verification.harness.check import check
from lemmacheck.verification.harness.claims.reading import read

__all__ = ["check", "read"]
