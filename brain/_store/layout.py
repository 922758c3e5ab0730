"""How items are laid out in a state file: one field or one item a line, so that a diff reads well."""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any, Protocol

import msgspec
from msgspec import Struct

from brain._store.mutation import Fields

ROSTER = "roster"


class Document(Struct, frozen=True):
    """A state file's content. Each item holds its `id`; `rest` is what stands at the top beside them."""

    items: list[Fields]
    rest: Fields


class Layout(Protocol):
    """How one state file is parsed and rendered."""

    def parse(self, text: str) -> Document:
        """Parse a state file's text. Raises ValueError, with the line or key and the cause."""

    def render_item(self, item: Fields) -> str:
        """One item's text.

        It is rendered apart from the file, so that the index can keep the text of items that have not
        changed.
        """

    def render(self, rest: Fields, items: Mapping[str, str]) -> str: ...


class Keyed(Struct, frozen=True):
    """The layout of a JSON object with its items by id: `{"<key>": {"<id>": {...}}}`."""

    key: str

    def parse(self, text: str) -> Document:
        rest = parse_object(text)
        if not isinstance(items := rest.pop(self.key, None), dict):
            raise ValueError(f'"{self.key}" must be an object of items by id')
        for id, item in items.items():
            if not isinstance(item, dict):
                raise ValueError(f'"{id}" must be an object')
            item["id"] = id
        return Document(list(items.values()), rest)

    def render_item(self, item: Fields) -> str:
        return render_field_per_line(item)

    def render(self, rest: Fields, items: Mapping[str, str]) -> str:
        members = [(key, inline(value)) for key, value in rest.items()]
        return block([*members, (self.key, block(items.items(), depth=1))]) + "\n"


class Lines(Struct, frozen=True):
    """JSONL: one item a line, after a first line that has no `id`."""

    def parse(self, text: str) -> Document:
        document = Document([], {})
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                fields = parse_object(line, number)
                if ROSTER in fields:
                    document.rest.update(fields)
                elif isinstance(fields.get("id"), str):
                    document.items.append(fields)
                else:
                    raise ValueError(f'line {number}: the item needs an "id"')
        _reject_duplicate_keys((item["id"], item) for item in document.items)
        return document

    def render_item(self, item: Fields) -> str:
        return inline(item)

    def render(self, rest: Fields, items: Mapping[str, str]) -> str:
        return "\n".join([inline(rest), *items.values(), ""])


def roster_digest(ids: Iterable[str]) -> int:
    """A digest of which items a file was written with. It tells a deleted item from a stale file."""
    digest = 0
    for id in ids:
        digest ^= int.from_bytes(sha256(id.encode()).digest()[:6])
    return digest


def roster_gap(document: Document, present: Iterable[str]) -> int:
    """The digest of the items that were taken out by hand; 0 if there are none, or it cannot be told."""
    try:
        return int(document.rest[ROSTER], 16) ^ roster_digest(set(present))
    except (KeyError, TypeError, ValueError):
        return 0


def parse_object(text: str, first_line: int = 1) -> Fields:
    """Parse a JSON object. Raises ValueError, with the line, for bad JSON or a repeated key."""
    try:
        value = msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        cause, _, place = str(error).removesuffix(")").partition(" (byte ")
        before = text.encode()[: int(place)] if place else text.rstrip().encode()
        line = first_line + before.count(b"\n")
        raise ValueError(f"line {line}: {cause}") from None
    if not isinstance(value, dict):
        raise ValueError(f"line {first_line}: expected a JSON object")
    if text.count(":") != msgspec.json.encode(value).count(b":"):  # A key went missing: look closer.
        json.loads(text, object_pairs_hook=_reject_duplicate_keys)
    return value


def _reject_duplicate_keys(pairs: Iterable[tuple[str, Any]]) -> Fields:
    """The pairs as a dict, or ValueError if a key has two values.

    That catches a pasted item that kept its id, or a field typed twice. Items with two different revs come
    from a merge, and pass.
    """
    found: Fields = {}
    for key, value in pairs:
        earlier = found.setdefault(key, value)
        revs = {each.get("rev") if isinstance(each, dict) else None for each in (earlier, value)}
        if earlier != value and len(revs - {None}) < 2:
            raise ValueError(f'"{key}" appears twice')
    return found


def inline(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def block(members: Iterable[tuple[str, str]], depth: int = 0) -> str:
    """A JSON object of already rendered values, one member a line."""
    margin = "\n" + "  " * depth
    body = ",".join([f"{margin}  {inline(key)}: {value}" for key, value in members])
    return f"{{{body}{margin}}}" if body else "{}"


def render_field_per_line(item: Fields) -> str:
    """Render an item with one field a line, indented to stand under its id."""
    return block([(key, _render_field(value)) for key, value in item.items() if key != "id"], depth=2)


def _render_field(value: Any) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[" + ",".join(f"\n        {inline(entry)}" for entry in value) + "\n      ]"
    return inline(value)
