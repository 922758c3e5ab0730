"""A throwaway index of the activity's files, in which each event stands once."""

import os
import sqlite3
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import msgspec

from brain._store import database
from brain._store.event import decode

CHUNK = 2_000

SCHEMA = """
CREATE TABLE IF NOT EXISTS events (
    n INTEGER PRIMARY KEY AUTOINCREMENT, id UNIQUE, ts, kind, file, line
);
CREATE INDEX IF NOT EXISTS by_time ON events (ts);
CREATE INDEX IF NOT EXISTS other_kinds ON events (kind, ts) WHERE kind != 'command';
CREATE TABLE IF NOT EXISTS pruned (id PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS files (name PRIMARY KEY, read, learned);
CREATE TABLE IF NOT EXISTS cursors (reader PRIMARY KEY, n)
"""


def catch_up(db: sqlite3.Connection, folder: Path) -> None:
    """Bring the index up to date with the event files in `folder`."""
    if _changed(db, folder):
        with database.atomic(db):  # Another process may be doing the same, so look again.
            for name, (read, size) in _changed(db, folder).items():
                _index_file(db, folder, name, read, size)


def _changed(db: sqlite3.Connection, folder: Path) -> dict[str, tuple[int, int]]:
    """For each file that has changed: how much of it was read, and its size."""
    read = dict(db.execute("SELECT name, read FROM files"))
    entries = list(os.scandir(folder)) if folder.is_dir() else []
    sizes = {entry.name: entry.stat().st_size for entry in entries if entry.name.endswith(".jsonl")}
    pairs = {name: (read.get(name, 0), sizes.get(name, 0)) for name in sorted({*read, *sizes})}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _index_file(db: sqlite3.Connection, folder: Path, name: str, read: int, size: int) -> None:
    if size < read:
        db.execute("DELETE FROM events WHERE file = ?", (name,))
        db.execute("DELETE FROM files WHERE name = ?", (name,))
        read = 0
    if size:
        with (folder / name).open("rb") as lines:
            lines.seek(read)
            # A line without its end is still being written by a hook.
            while chunk := [line for line in islice(lines, CHUNK) if line.endswith(b"\n")]:
                read += sum(map(len, chunk))
                _insert(db, name, chunk)
        db.execute("REPLACE INTO files VALUES (?, ?, NULL)", (name, read))


def _insert(db: sqlite3.Connection, file: str, lines: list[bytes]) -> None:
    events = {}
    for line in lines:
        try:
            events[line[:-1]] = decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError):
            continue  # Torn by a crash.
    rows = []
    for line, whole in novel_lines(db, [(event.id, line) for line, event in events.items()]):
        event = events[line] if whole is line else decode(whole)
        rows.append((event.id, event.ts.timestamp(), event.kind, file, whole))
    db.executemany("REPLACE INTO events VALUES (NULL, ?, ?, ?, ?, ?)", rows)


def novel_lines(db: sqlite3.Connection, lines: list[tuple[str, bytes]]) -> Iterator[tuple[bytes, bytes]]:
    """Each line that is a new event or fills in a known one, paired with the whole event."""
    among = "WHERE id IN (SELECT value FROM json_each(?1))"
    query = f"SELECT id, line FROM events {among} UNION ALL SELECT id, NULL FROM pruned {among}"
    known = dict(db.execute(query, (msgspec.json.encode([id for id, _ in lines]).decode(),)))
    for id, line in lines:
        if whole := _merged_copy(known[id], line) if id in known else line:
            known[id] = whole
            yield line, whole


def _merged_copy(earlier: bytes | None, line: bytes) -> bytes | None:
    if earlier is None or earlier == line:
        return None
    known = msgspec.json.decode(earlier)
    new = {k: v for k, v in msgspec.json.decode(line).items() if known.get(k, "") == "" and v != ""}
    return msgspec.json.encode(known | new) if new else None
