"""The examples of docs/prover.md. In a console block, ... is any text."""

import re
import shlex
from pathlib import Path

import pytest

from lemmacheck.verification.commands.main import main

PAGE = (Path(__file__).parents[2] / "docs" / "prover.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("command", "output"), re.findall(r"^\$ lemmacheck (.*)\n([^$`]*)", PAGE, re.MULTILINE))
def test_a_command(command, output, capsys):
    main(shlex.split(command))
    assert re.fullmatch(".*".join(map(re.escape, output.split("...\n"))), capsys.readouterr().out, re.DOTALL)


def test_the_python_example():
    (block,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(block, {})
