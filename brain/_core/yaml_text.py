"""Parsing YAML that a person wrote. It is slow to import, so import this only when there is text to parse."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import yaml


def parse(text: str, *, typed: bool = True) -> Any:
    """Parse YAML, or raise ValueError with the line and the cause.

    Unless `typed`, even `2.10` and `no` stay text.
    """
    try:
        _refuse_repeated_keys(yaml.compose(text, yaml.BaseLoader), set())
        return yaml.load(text, yaml.SafeLoader if typed else yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise ValueError(f"{line}{error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(" ".join(str(error).split())) from None


def tree(text: str) -> yaml.Node | None:
    """The nodes of a text that parses. Unlike its values, they know their lines."""
    node: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    return node


def members(node: yaml.Node | None, known: Sequence[str], what: str) -> list[tuple[str, yaml.Node]]:
    """The keys and values of a mapping. Raises ValueError at a key that is not among `known`."""
    if node is None or node.tag.endswith(":null"):
        return []
    if not isinstance(node, yaml.MappingNode):
        raise ValueError(f"line {node.start_mark.line + 1}: expected `name: value` for each {what}")
    for key, _ in node.value:
        if key.value not in known:
            near = ", ".join(get_close_matches(str(key.value), known, n=1) or known)
            raise ValueError(f"line {key.start_mark.line + 1}: `{key.value}` is not a {what}. Try {near}")
    return [(key.value, value) for key, value in node.value]


def _refuse_repeated_keys(node: yaml.Node | None, visited: set[yaml.Node]) -> None:
    """Raise ValueError if a mapping has a key twice.

    PyYAML would keep the last of them, and lose the others without a word.
    """
    if not isinstance(node, yaml.CollectionNode) or node in visited:
        return
    visited.add(node)
    children = node.value
    if isinstance(node, yaml.MappingNode):
        children = [value for _, value in node.value]
        names = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in names:
                    raise ValueError(f"line {key.start_mark.line + 1}: `{key.value}` is set twice")
                names.add(key.value)
    for child in children:
        _refuse_repeated_keys(child, visited)
