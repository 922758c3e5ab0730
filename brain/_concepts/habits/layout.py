"""brainmd's `preferences.json`: categories at the top, each an object of entries by name."""

from collections.abc import Mapping

from brain._store.layout import Document, block, field_a_line, inline, parse_object
from brain._store.mutation import Fields

CATEGORIES = ("communication", "lifestyle", "technical")


class ByCategory:
    """The habit `technical.editor` is the entry `editor` in the category `technical`."""

    def parse(self, text: str) -> Document:
        document = Document([], {})
        for key, value in parse_object(text).items():
            if isinstance(value, dict) and "." not in key:
                document.items.extend(
                    _entry(entry) | {"id": f"{key}.{name}"} for name, entry in value.items()
                )
            elif key in CATEGORIES:
                raise ValueError(f'"{key}" must be an object of habits by name')
            else:
                document.rest[key] = value
        return document

    def render_item(self, item: Fields) -> str:
        return field_a_line(item)

    def render(self, rest: Fields, items: Mapping[str, str]) -> str:
        categories: dict[str, list[tuple[str, str]]] = {category: [] for category in CATEGORIES}
        for id, text in items.items():
            category, _, name = id.partition(".")
            categories.setdefault(category, []).append((name, text))
        members = [(key, inline(value)) for key, value in rest.items()]
        return block(members + [(key, block(entries, depth=1)) for key, entries in categories.items()]) + "\n"


def _entry(written: object) -> Fields:
    """brainmd left the entries to the agent, and a person may write just `"editor": "vim"`."""
    if isinstance(written, dict) and written.keys() & {"value", "learnedBy", "rev"}:
        return written
    if isinstance(written, dict) and "confidence" in written:
        value = {key: each for key, each in written.items() if key != "confidence"}
        return {"value": value, "confidence": written["confidence"]}
    return {"value": written}
