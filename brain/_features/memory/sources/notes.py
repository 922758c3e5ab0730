"""A Markdown or text file is one episode."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from io import BufferedReader

from msgspec.structs import replace

from brain._core.json_records import Records
from brain._features.memory.model import FRONT_MATTER, TEXT_LIMIT, Draft
from brain._senses.errors import InputError
from brain._senses.events import digest
from brain._senses.text import visible

# 2026-03-02, 2026_03_02, 20260302, and 2026/03/02 as folders.
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?!\d)")
_LONGEST_NOTE = 4 * TEXT_LIMIT  # Bytes.


def read(file: BufferedReader, name: str, records: Records) -> Iterator[tuple[int, Draft]]:
    """The draft for a note, unless it is empty.

    The time is the date in its name, or else in the front matter, whose tags become labels.
    """
    content = file.read(_LONGEST_NOTE)
    if len(content) == _LONGEST_NOTE:
        raise InputError(f"an episode holds {TEXT_LIMIT:,} characters, and this has more")
    try:
        text = visible(content.decode()).strip()
    except UnicodeDecodeError:
        raise InputError("it is not text in UTF-8") from None
    front = _front_matter(text)
    dated = _date(name) or _date(str(front.get("date") or front.get("created")))
    draft = Draft(text=text, ts=dated, labels=_tags(front.get("tags")))
    if name:
        saved_at = datetime.fromtimestamp(int(os.fstat(file.fileno()).st_mtime), UTC)
        draft = replace(draft, id=digest("note", name), saved_at=saved_at)
    if text:
        yield 1, draft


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
