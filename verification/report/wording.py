"""Names and numbers as every format prints them."""

from __future__ import annotations

from lemmacheck.verification.harness.result import Result, Witness


def number(value: float) -> str:
    return f"{value:.4g}"


def witness_files(result: Result) -> list[tuple[str, Witness]]:
    return [(f"witnesses/{result.id}{'' if i == 0 else f'@{i + 1}'}.json", w) for i, w in enumerate(result.witnesses)]
