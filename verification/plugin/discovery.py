"""Reads from a checker's source which claims it will verify, so that they can be selected and awaited."""

from __future__ import annotations

import ast
import inspect
import textwrap
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import pytest

from lemmacheck.bounds.claim import Claim


def is_checker(item: pytest.Item) -> bool:
    """A project's own fixture named `verify` hides ours, and then does not ask for `lemma_verifier`."""
    return "lemma_verifier" in getattr(item, "fixturenames", ())


def declared(item: pytest.Item) -> list[Claim]:
    """The claims that can be told without running the checker. One built in its body is known by its id alone."""
    if not isinstance(item, pytest.Function):
        return []
    function = inspect.unwrap(item.function)
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    verified, bindings = _read(function)
    names = {**function.__globals__, **dict.fromkeys(item.fixturenames), **parameters}
    found = [value for node in verified for value in _values(node, bindings, names)] if verified else []
    claims = [value for value in found or parameters.values() if isinstance(value, Claim)]
    return list({id(claim): claim for claim in claims}.values())


@cache
def _read(function: Callable[..., object]) -> tuple[list[ast.expr], dict[str, list[ast.expr]]]:
    """The first argument of each call of `verify`, and the expressions that each local name is taken from."""
    try:
        (definition, *_) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
        nodes = [node for statement in getattr(definition, "body", []) for node in ast.walk(statement)]
    except (OSError, TypeError, SyntaxError):
        return [], {}
    verified: list[ast.expr] = []
    bindings: dict[str, list[ast.expr]] = {
        node.id: [] for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    for node in nodes:
        match node:
            case ast.Call(func=ast.Name(id="verify"), args=[claim, *_]):
                verified.append(claim)
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.For(target=ast.Name(id=name), iter=value)
                | ast.comprehension(target=ast.Name(id=name), iter=value)
            ):
                bindings[name].append(value)
    return verified, bindings


def _values(node: ast.expr, bindings: Mapping[str, list[ast.expr]], names: Mapping[str, Any]) -> list[Any]:
    """What `node` can stand for, with lists flattened. Nothing is evaluated."""
    found: list[Any] = []
    match node:
        case ast.Name(id=name) if name in bindings:
            found = [value for origin in bindings[name] for value in _values(origin, {**bindings, name: []}, names)]
        case ast.Name(id=name):
            found = [names.get(name)]
        case ast.Attribute(value=owner, attr=name):
            found = [inspect.getattr_static(value, name, None) for value in _values(owner, bindings, names)]
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            found = [value for part in parts for value in _values(part, bindings, names)]
        case ast.Call(func=maker, args=positional, keywords=keywords):
            given = [keyword.value for keyword in keywords if keyword.arg == "id"]
            if any(value is Claim for value in _values(maker, bindings, names)):
                given += positional[:1]
            found = [Claim(str(name.value)) for name in given if isinstance(name, ast.Constant)]
    return [part for value in found for part in (value if isinstance(value, list | tuple) else [value])]
