"""Following transcripts as they grow. They hold what hooks never see, such as an edit that failed."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, BinaryIO

from msgspec import Struct

from brain._core.brain import OpenBrain, project_of
from brain._senses import events, find, hosts, projects, system
from brain._senses.errors import InputError
from brain._senses.hook import sessions
from brain._senses.hosts.fields import parsed
from brain._senses.hosts.reader import Reader

_BYTES_AT_ONCE = 16_000_000  # The next tick goes on from there.
_LONGEST_WAIT = 1_000_000  # Bytes after a call, beyond which its result is no longer waited for.
_MOST_CURSORS = 1_000


class Cursor(Struct, array_like=True):
    """How far one transcript has been read."""

    size: int = 0  # How much of the file has been looked at.
    settled: int = 0  # Where to go on: the last place at which no call was waiting for its result.
    ours: bool = True


def import_recent_transcripts(brain: OpenBrain, since: datetime) -> None:
    """Follow this project's transcripts that were written to lately."""
    if (project := project_of(brain.root)) is None:
        return
    found = hosts.candidates(str(project), since.timestamp())
    if recent := [path for path in found if _written_since(path, since)]:
        follow(brain, recent, only_from=str(project))


def follow_noted(brain: OpenBrain) -> None:
    """Follow the transcripts that hooks have left word of. One that is too long for now keeps its note."""
    notes = {} if brain.dry else sessions.noted_transcripts(str(brain.root))
    if notes and follow(brain, notes.values()) < _BYTES_AT_ONCE:
        for note in notes:
            with suppress(FileNotFoundError):
                os.unlink(note)


def project_transcripts(brain: OpenBrain) -> list[str]:
    """The transcripts on this machine of sessions in the brain's project."""
    project = str(project_of(brain.root) or brain.root.parent)
    found = hosts.project_transcripts(project)
    if not projects.is_kept(str(brain.root)):
        return found
    return [path for path in found if (head := hosts.opened(path)) and _belongs(head.cwd, project, brain)]


def follow(brain: OpenBrain, paths: Iterable[str], only_from: str | None = None) -> int:
    """Take in what is new in each transcript, or only in those of one project. Returns the bytes read."""
    cursors, moved, allowed = brain.local.read("transcripts", dict[str, Cursor]), {}, _BYTES_AT_ONCE
    for path in filter(os.path.isfile, paths):
        key, size = events.digest(path), os.path.getsize(path)
        cursor = cursors.get(key, Cursor())
        if size == cursor.size or allowed <= 0 or (only_from and not cursor.ours):
            continue
        if not (reader := hosts.opened(path)):
            continue
        if not only_from or key in cursors or _belongs(reader.cwd, only_from, brain):
            moved[key] = cursor if cursor.ours and cursor.size < size else Cursor()
            allowed -= _advance(brain, path, reader, moved[key], allowed)
        elif reader.cwd:
            moved[key] = Cursor(ours=False)
    if moved:
        unmoved = [(key, cursor) for key, cursor in cursors.items() if key not in moved]
        brain.local.write("transcripts", dict(unmoved[-_MOST_CURSORS:]) | moved)
    return _BYTES_AT_ONCE - allowed


def add_local_events(brain: OpenBrain, found: Iterable[dict[str, Any]]) -> None:
    """Add events of sessions on this machine. One that a host wrote oddly is left out."""

    def cleaned() -> Iterator[dict[str, Any]]:
        for event in found:
            with suppress(InputError):
                yield events.clean(machine | event if event["kind"] == "command" else event, now)

    now, machine = brain.now(), {"os": system.this_system()}
    brain.activity.add(cleaned())


def _advance(brain: OpenBrain, path: str, reader: Reader, cursor: Cursor, allowed: int) -> int:
    """Add a transcript's events from its cursor on. Returns how many new bytes were read."""
    before = cursor.size
    with open(path, "rb") as file:
        if path.endswith(".json"):
            add_local_events(brain, reader.read(parsed(file.read())))
            cursor.size = file.tell()
        else:
            add_local_events(brain, _lines(file, reader, cursor, allowed))
    return cursor.size - before


def _lines(file: BinaryIO, reader: Reader, cursor: Cursor, allowed: int) -> Iterator[dict[str, Any]]:
    """The events after the cursor, which is moved along."""
    stop = cursor.size + allowed
    cursor.size = file.seek(cursor.settled)
    reader.open_calls.clear()
    for line in file:
        if not line.endswith(b"\n") or cursor.size > stop:
            return  # The host is still writing this line, or it is the next tick's.
        cursor.size += len(line)
        yield from reader.read(parsed(line))
        if not reader.open_calls or cursor.size - cursor.settled > _LONGEST_WAIT:
            cursor.settled = cursor.size


def _belongs(cwd: str, project: str, brain: OpenBrain) -> bool:
    """Whether a session in `cwd` belongs to this project.

    A folder of the project with a brain of its own keeps its sessions to itself.
    """
    if projects.is_kept(str(brain.root)):
        return bool(cwd) and (find.own_brain(cwd) or find.kept_brain(cwd)) == str(brain.root)
    nearest = (folder for folder in find.ancestors(cwd) if find.brain_in(folder))
    return system.is_within(cwd, project) and system.is_within(project, next(nearest, project))


def _written_since(path: str, since: datetime) -> bool:
    try:
        return os.path.getmtime(path) >= since.timestamp()
    except OSError:
        return False
