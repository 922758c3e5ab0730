"""The log's files: one for each day and writer, only ever appended to."""

import codecs
import os
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from brain._senses import files
from brain._senses.errors import BrainError
from brain._store.mutation import AlteredLineError, Mutation, TornLineError, unseal

FOLDER = "mutations"
_NAME = re.compile(r"\d{4}-\d\d-\d\d\..+\.jsonl")  # brainmd's files name no writer.


class Line(Struct, frozen=True):
    """One line of a log file. It has no `mutation` if it is torn or was altered."""

    number: int
    raw: bytes
    mutation: Mutation | None = None
    altered: bool = False


def names(root: Path) -> list[str]:
    """The log's files, in order, as paths from the brain's root."""
    folder = root / FOLDER
    if folder.is_symlink():
        raise BrainError(f"{folder} is a link. Move the log itself there, so that it stays with the brain.")
    found = os.listdir(folder) if folder.is_dir() else []
    return [f"{FOLDER}/{name}" for name in sorted(found) if _NAME.fullmatch(name)]


def is_name(name: str) -> bool:
    """Whether a path within the brain is that of a log file."""
    folder, _, rest = name.partition("/")
    return folder == FOLDER and bool(_NAME.fullmatch(rest))


def bare(line: bytes) -> bytes:
    """A line without what an editor may put around it."""
    return line.removeprefix(codecs.BOM_UTF8).strip()


def read(path: Path) -> Iterator[Line]:
    """Each line of a log file that is not blank, checked against its hash."""
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if raw := bare(line):
                try:
                    yield Line(number, raw, unseal(raw))
                except TornLineError:
                    yield Line(number, raw)
                except AlteredLineError:
                    yield Line(number, raw, altered=True)


def name_for(root: Path, now: datetime) -> str:
    """The log file that this working copy appends to on the day of `now`."""
    return f"{FOLDER}/{now:%Y-%m-%d}.{writer(root)}.jsonl"


def writer(root: Path) -> str:
    """This working copy's id. It is tied to the folder, so a copy of the folder becomes a new writer."""
    path = Path(files.local_folder(root), "writer")
    place = b"%d %s" % (path.parent.stat().st_ino, os.fsencode(root.resolve()))
    id, _, recorded = files.read_bytes(path).partition(b" ")
    if recorded != place or not id.isalnum():
        id = os.urandom(4).hex().encode()
        files.replace(path, b"%s %s" % (id, place))
    return id.decode()
