"""Turning files into episodes. The name of a file tells its format, or else its first bytes do.

A source is a module here with a `read` function, and one line of `SOURCES`. It is imported when needed.
"""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from importlib import import_module
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

from brain._core.json_records import Records
from brain._features.memory.model import NOTE_SUFFIXES, Draft
from brain._senses.errors import InputError

Reader = Callable[[BufferedReader, str, Records], Iterator[tuple[int, Draft]]]


class Source(NamedTuple):
    """A format that `remember` reads."""

    module: str
    suffixes: tuple[str, ...]
    start: bytes  # A pattern for the first bytes, for a file whose name does not tell.
    exported_as_text: bool = False  # Its first bytes outweigh any name.


MBOX_START = rb"\s*From (?:[^\n]{1,400}\d:\d\d[^\n]{0,40}|-? ?\r?)\n\s*(?:[\w-]+:|>From )"
SOURCES = (
    Source("mail", (".mbox", ".mbx", ".eml"), MBOX_START, exported_as_text=True),
    Source("calendars", (".ics", ".ical"), rb"(?i)\s*BEGIN:VCALENDAR"),
    Source("records", (".json", ".jsonl", ".ndjson"), rb'\s*(?:\[\s*\]|(?:\[\s*)?\{\s*")'),
    Source("notes", NOTE_SUFFIXES, rb""),
)
SUFFIXES = tuple(suffix for source in SOURCES for suffix in source.suffixes)
_HEAD = 1024


def files_in(folder: Path) -> Iterator[Path]:
    """The files of known formats in a folder and below it, less hidden ones and installed packages."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        paths = (Path(parent, name) for name in sorted(names) if name[0] != ".")
        yield from (path for path in paths if path.suffix.lower() in SUFFIXES and path.is_file())


def read(file: BufferedReader, name: str, records: Records) -> Iterator[tuple[int, Draft]]:
    """Each episode with the number of its line or message. `name` is empty for standard input."""
    if file.peek(3).startswith(BOM_UTF8):
        file.read(3)
    head = file.peek(_HEAD)[:_HEAD]
    if b"\0" in head:
        raise InputError("it is not text in UTF-8")
    reader: Reader = import_module(f"{__name__}.{_source_of(name, head).module}").read
    return reader(file, name, records)


def _source_of(name: str, head: bytes) -> Source:
    by_start = [source for source in SOURCES if re.match(source.start, head)]
    by_name = [source for source in SOURCES if Path(name).suffix.lower() in source.suffixes]
    return by_start[0] if by_start[0].exported_as_text or not by_name else by_name[0]
