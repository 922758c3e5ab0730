"""Edits a JSON settings file in place, so that its comments, order and spacing stay the user's.

Taking out what was put in gives back the same bytes.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any

Place = tuple[str | int, ...]

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_TOKEN = re.compile(rf'{_STRING}|{_COMMENT}|[{{}}\[\]:,]|[^\s{{}}\[\]:,"/]+')


@dataclass
class _Node:
    start: int  # Of its key, if it has one.
    opening: int
    end: int
    comma: int | None = None
    children: dict[str | int, "_Node"] = field(default_factory=dict)


def load(text: str) -> Any:
    """Raises `json.JSONDecodeError`, with the line in the file."""
    return json.loads(_TOKEN.sub(_blank_comment, text))


def has(text: str, place: Place) -> bool:
    return _find(_tree(text), place) is not None


def get(text: str, place: Place) -> Any:
    node = _find(_tree(text), place)
    return load(text[node.opening : node.end]) if node else None


def put(text: str, place: Place, value: Any) -> str:
    """Adds a member that is not there yet, and any objects that lead to it. An index appends to a list."""
    *above, key = place
    parent = _find(_tree(text), tuple(above))
    if parent is None:
        return put(text, tuple(above), [value] if isinstance(key, int) else {key: value})
    indent = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    step = indent[1] if indent else "  "
    newline = ("\r\n" if "\r\n" in text else "\n") + step * len(above)
    member = json.dumps(value, indent=step, ensure_ascii=False)
    member = member if isinstance(key, int) else f"{json.dumps(key)}: {member}"
    lines = f"\n{member}".replace("\n", newline + step)
    if not parent.children:
        return _splice(text, parent.opening + 1, parent.opening + 1, lines + newline)
    end = list(parent.children.values())[-1].end
    return _splice(text, end, end, f",{lines}")


def remove(text: str, place: Place) -> str:
    parent = _find(_tree(text), place[:-1])
    if parent is None or place[-1] not in parent.children:
        return text
    node, siblings = parent.children[place[-1]], list(parent.children.values())
    start = len(text[: node.start].rstrip())
    if "//" in text[text.rfind("\n", 0, start) + 1 : start].rpartition('"')[2]:
        start = node.start  # That line break ends a comment.
    if node.comma is not None:
        return _splice(_splice(text, node.comma, node.comma + 1), start, node.end)
    if len(siblings) > 1 and (comma := siblings[-2].comma) is not None:
        return _splice(_splice(text, start, node.end), comma, comma + 1)
    closing = re.compile(r"(\r?\n[ \t]*)?").match(text, node.end)
    return _splice(text, start, closing.end() if closing else node.end)


def _splice(text: str, start: int, end: int, new: str = "") -> str:
    return text[:start] + new + text[end:]


def _blank_comment(token: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", token[0]) if token[0].startswith("/") else token[0]


def _find(node: _Node, place: Place) -> _Node | None:
    if not place:
        return node
    return _find(node.children[place[0]], place[1:]) if place[0] in node.children else None


def _tree(text: str) -> _Node:
    """Where each value lies in a text that `load` accepts."""
    tokens = [token for token in _TOKEN.finditer(text) if not token[0].startswith("/") and token[0] != ":"]
    return _node(tokens[::-1], tokens[0].start())


def _node(tokens: list[re.Match[str]], start: int) -> _Node:
    first = tokens.pop()
    node = _Node(start, first.start(), first.end())
    if first[0] not in ("{", "["):
        return node
    while tokens[-1][0] not in ("}", "]"):
        child_start = tokens[-1].start()
        key = json.loads(tokens.pop()[0]) if first[0] == "{" else len(node.children)
        child = node.children[key] = _node(tokens, child_start)
        if tokens[-1][0] == ",":
            child.comma = tokens.pop().start()
    node.end = tokens.pop().end()
    return node
