"""A Markdown or text file is one episode."""

import re
from datetime import UTC, datetime

from brain._features.memory.model import FRONT_MATTER, Draft
from brain._senses.text import visible

# 2026-03-02, 2026_03_02, 20260302, and 2026/03/02 as folders.
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?!\d)")


def read(text: str, path: str) -> Draft:
    """The draft for a note.

    The time is the date in the path, or else in the front matter, whose tags become labels.
    """
    text = visible(text).strip()
    front = _front_matter(text)
    dated = _date(path) or _date(str(front.get("date") or front.get("created")))
    return Draft(text=text, ts=dated, labels=_tags(front.get("tags")))


def _date(text: str) -> datetime | None:
    for year, _, month, day in reversed(_DATE.findall(text)):
        try:
            return datetime(int(year), int(month), int(day), tzinfo=UTC)
        except ValueError:
            continue
    return None


def _front_matter(text: str) -> dict[str, object]:
    if not (block := re.match(FRONT_MATTER, text)):
        return {}
    import yaml

    try:
        fields = yaml.load(block[1], yaml.BaseLoader)  # Every value stays a string.
    except (yaml.YAMLError, RecursionError):
        return {}  # It stays a part of the text.
    return fields if isinstance(fields, dict) else {}


def _tags(value: object) -> tuple[str, ...]:
    tags = value.split(",") if isinstance(value, str) else value
    if not isinstance(tags, list):
        return ()
    return tuple(tag.strip(" #") for tag in tags if isinstance(tag, str) and tag.strip(" #"))
