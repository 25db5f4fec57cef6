"""The hook that a project's conftest.py may implement."""

from __future__ import annotations

from collections.abc import Sequence

import pytest

from lemmacheck.bounds import Source


@pytest.hookspec
def pytest_lemmacheck_sources() -> Sequence[Source]:
    """The project's own sources, in the order that its report shows them."""
    raise NotImplementedError
