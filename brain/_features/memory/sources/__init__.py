"""Turning files into episodes. The name of a file tells its format, or else its first bytes do."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from datetime import UTC, datetime
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from brain._core.json_records import Records
from brain._features.memory.model import NOTE_SUFFIXES, TEXT_LIMIT, Draft
from brain._features.memory.sources import fields, github, notes
from brain._senses.errors import InputError
from brain._senses.events import digest

_FORMATS = {
    **dict.fromkeys(NOTE_SUFFIXES, "note"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".mbox", ".mbx"), "mail"),
}
_JSON = re.compile(rb'\s*(?:\[\s*\]|(?:\[\s*)?\{\s*")')
_MAIL = re.compile(rb"\s*From (?:[^\n]{1,400}\d:\d\d[^\n]{0,40}|-? ?\r?)\n\s*(?:[\w-]+:|>From )")
_LONGEST_NOTE = 4 * TEXT_LIMIT  # Bytes.
_HEAD = 20  # Records read to tell a transcript.


def files_in(folder: Path) -> Iterator[Path]:
    """The files of known formats in a folder and below it, less hidden ones and installed packages."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        paths = (Path(parent, name) for name in sorted(names) if name[0] != ".")
        yield from (path for path in paths if path.suffix.lower() in _FORMATS and path.is_file())


def read(file: BufferedReader, source: str, records: Records) -> Iterator[tuple[int, Draft]]:
    """Each episode with the number of its line or message. `source` is empty for standard input."""
    if file.peek(3).startswith(BOM_UTF8):
        file.read(3)
    head = file.peek(1024)[:1024]
    if b"\0" in head:
        raise InputError("it is not text in UTF-8")
    match _format(source, head):
        case "json":
            return _json(file, source, records)
        case "mail":
            from brain._features.memory.sources import mail

            return enumerate(mail.read(file), 1)
        case _:
            return _note(file, source)


def _format(source: str, head: bytes) -> str:
    if _MAIL.match(head):
        return "mail"  # Whatever its name: some programs export mail as .txt.
    named = _FORMATS.get(Path(source).suffix.lower())
    if named == "mail" and head.strip():
        raise InputError(
            "an mbox file begins with a line `From SENDER DATE`, and its lines end in LF or CRLF"
        )
    return named or ("json" if _JSON.match(head) else "note")


def _note(file: BufferedReader, source: str) -> Iterator[tuple[int, Draft]]:
    content = file.read(_LONGEST_NOTE)
    if len(content) == _LONGEST_NOTE:
        raise InputError(f"an episode holds {TEXT_LIMIT:,} characters, and this has more")
    try:
        draft = notes.read(content.decode(), source)
    except UnicodeDecodeError:
        raise InputError("it is not text in UTF-8") from None
    if source:
        saved_at = datetime.fromtimestamp(int(os.fstat(file.fileno()).st_mtime), UTC)
        draft = replace(draft, id=digest("note", source), saved_at=saved_at)
    if draft.text:
        yield 1, draft


def _json(file: BufferedReader, source: str, records: Records) -> Iterator[tuple[int, Draft]]:
    from brain._senses import hosts

    stream = records.read(file)
    head = list(islice(stream, _HEAD))
    if hosts.transcript_reader([record for _, record in head], source):
        raise InputError("it is a transcript. Run `brain import` on it, then `brain remember --transcripts`")
    for number, record in chain(head, stream):
        try:
            drafts = list(github.read(record, source)) if github.recognises(record) else [fields.read(record)]
        except (InputError, msgspec.ValidationError) as error:
            records.skip(number, str(error))
        else:
            yield from ((number, draft) for draft in drafts)
