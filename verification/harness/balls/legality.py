"""A witness counts only if its parameters describe an instance of the domain."""

from __future__ import annotations

from lemmacheck.verification.harness.balls.ball import Ball


class IllegalInstance(ValueError):
    """The parameters describe no instance of the domain."""


def require(condition: bool, what: str) -> None:
    if not condition:
        raise IllegalInstance(f"The instance is not legal: {what}.")


def whole(value: Ball, least: int) -> bool:
    return value.is_whole and value >= least
