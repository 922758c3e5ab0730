"""The activity: the events in `local/activity/`, each counted once, with a cursor for every reader."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import filterfalse, islice
from pathlib import Path

import msgspec
from msgspec import Struct

from brain._senses import files
from brain._senses.events import day_file, is_our_own
from brain._store import database
from brain._store.mutation import Fields
from brain._store.store import Store

CHUNK = 2_000

_SCHEMA = """
CREATE TABLE IF NOT EXISTS events (
    n INTEGER PRIMARY KEY AUTOINCREMENT, id UNIQUE, ts, kind, session, ok, file, line
);
CREATE INDEX IF NOT EXISTS by_time ON events (ts);
CREATE INDEX IF NOT EXISTS by_session ON events (session, ts);
CREATE INDEX IF NOT EXISTS other_kinds ON events (kind, ts) WHERE kind != 'command';
CREATE INDEX IF NOT EXISTS failures ON events (ts) WHERE ok = 0;
CREATE TABLE IF NOT EXISTS pruned (id PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS files (name PRIMARY KEY, read, learned);
CREATE TABLE IF NOT EXISTS cursors (reader PRIMARY KEY, n)
"""


class Event(Struct, frozen=True, omit_defaults=True, gc=False):
    """One raw thing that happened."""

    id: str
    ts: datetime
    kind: str
    session: str = ""
    cwd: str = ""
    command: str = ""
    text: str = ""
    ok: bool | None = None
    exit_code: int | None = None
    output: str = ""
    speaker: str = ""
    tool: str = ""
    source: str = ""
    agent: str = ""
    ref: str = ""
    duration_ms: int | None = None
    os: str = ""
    shell: str = ""


_decode = msgspec.json.Decoder(Event).decode


class Activity:
    def __init__(self, store: Store, now: Callable[[], datetime]) -> None:
        self._store, self._root, self._now = store, store.root, now
        self._folder = store.root / "local" / "activity"
        self._fresh = False

    def add(self, events: Iterable[Fields]) -> int:
        """Append events that `senses.events.clean` has passed. Returns how many said anything new."""
        added, stream = 0, filterfalse(is_our_own, events)
        while chunk := list(islice(stream, CHUNK)):
            encoded = [(event["id"], msgspec.json.encode(event)) for event in chunk]
            lines = [line for line, _ in _news(self._db, encoded)]
            added += len(lines)
            if lines and not self._store.rehearsing:
                self._store.check_writable()
                files.append_lines(day_file(self._root, self._now()), b"\n".join(lines) + b"\n", durable=True)
                self.expire()
        return added

    def get(self, id: str) -> Event | None:
        row = self._db.execute("SELECT line FROM events WHERE id = ?", (id,)).fetchone()
        return _decode(row[0]) if row else None

    def select(
        self,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        session: str | None = None,
        kinds: Sequence[str] = (),
        failed: bool = False,
        containing: str | None = None,
        last: int = -1,
    ) -> list[Event]:
        """Events by time, oldest first. Both bounds count; `last` keeps only that many of the newest.

        `containing` looks in every field, and reads events until it has enough: bound it with `since`.
        """
        bounds = {"ts >= ?": since and since.timestamp(), "ts <= ?": until and until.timestamp()}
        needle = containing and msgspec.json.encode(containing)[1:-1]
        matches = {"session = ?": session, "instr(line, ?)": needle}
        given = {test: value for test, value in (bounds | matches).items() if value is not None}
        tests = [
            *given,
            "ok = 0" if failed else "1",
            f"kind IN ({', '.join('?' * len(kinds))})" if kinds else "1",
            "kind != 'command'" if kinds and "command" not in kinds else "1",  # Spelt out for the index.
        ]
        query = f"SELECT line FROM events WHERE {' AND '.join(tests)} ORDER BY ts DESC, n DESC LIMIT ?"
        return [_decode(line) for (line,) in self._db.execute(query, (*given.values(), *kinds, last))][::-1]

    def days(self, since: datetime) -> set[date]:
        """The days on which anything happened, from `since` on."""
        found, start = set(), since.timestamp()
        while (
            ts := self._db.execute("SELECT min(ts) FROM events WHERE ts >= ?", (start,)).fetchone()[0]
        ) is not None:
            found.add(datetime.fromtimestamp(ts, UTC).date())
            start = (ts // 86_400 + 1) * 86_400
        return found

    def unread(self, reader: str) -> Iterator[list[Event]]:
        """What `reader` has not seen, in batches sorted by time. A batch is read once the next is asked for.

        An event comes again when a later copy fills something in, or after a crash: use `once`.
        """
        for events, position in self.after(self.position(reader)):
            yield events
            self.advance(reader, position)

    def after(self, position: int) -> Iterator[tuple[list[Event], int]]:
        query = "SELECT n, line FROM events WHERE n > ? ORDER BY n LIMIT ?"
        while rows := self._db.execute(query, (position, CHUNK)).fetchall():
            position = rows[-1][0]
            yield sorted((_decode(line) for _, line in rows), key=lambda event: event.ts), position

    def has_unread(self, reader: str) -> bool:
        return self.end() > self.position(reader)

    def end(self) -> int:
        return self._db.execute("SELECT max(n) FROM events").fetchone()[0] or 0

    def position(self, reader: str) -> int:
        return self._db.execute("SELECT max(n) FROM cursors WHERE reader = ?", (reader,)).fetchone()[0] or 0

    def advance(self, reader: str, position: int) -> None:
        if not self._store.dry:
            self._db.execute("REPLACE INTO cursors VALUES (?, ?)", (reader, position))

    def mark_learned(self) -> None:
        if not self._store.dry:
            self._db.execute("UPDATE files SET learned = ? WHERE learned IS NULL", (self._now().timestamp(),))

    def prune(self, learned_before: datetime) -> list[str]:
        """Delete the days that were learned from long ago. Their ids stay, so a re-import adds nothing."""
        query = "SELECT name FROM files WHERE learned < ? ORDER BY name"
        names = [name for (name,) in self._db.execute(query, (learned_before.timestamp(),))]
        for name in () if self._store.dry else names:
            self._db.execute("INSERT OR IGNORE INTO pruned SELECT id FROM events WHERE file = ?", (name,))
            (self._folder / name).unlink(missing_ok=True)
            self.expire()
        return names

    def expire(self) -> None:
        """Make the next read look at the disk again."""
        self._fresh = False

    @property
    def _db(self) -> sqlite3.Connection:
        db = self._connection
        if not self._fresh:
            if self._changed(db):
                with database.atomic(db):
                    for name, (read, size) in self._changed(db).items():
                        self._take_in(db, name, read, size)
            self._fresh = True
        return db

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        writable = os.access(self._root, os.W_OK)
        path = Path(files.local_folder(self._root), "activity.sqlite") if writable else None
        db = database.connect(path, _SCHEMA)
        database.close_with(self, db)
        return db

    def _changed(self, db: sqlite3.Connection) -> dict[str, tuple[int, int]]:
        """For each file that has changed: how much of it was read, and its size."""
        read = dict(db.execute("SELECT name, read FROM files"))
        entries = list(os.scandir(self._folder)) if self._folder.is_dir() else []
        sizes = {entry.name: entry.stat().st_size for entry in entries if entry.name.endswith(".jsonl")}
        pairs = {name: (read.get(name, 0), sizes.get(name, 0)) for name in sorted({*read, *sizes})}
        return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}

    def _take_in(self, db: sqlite3.Connection, name: str, read: int, size: int) -> None:
        if size < read:
            db.execute("DELETE FROM events WHERE file = ?", (name,))
            db.execute("DELETE FROM files WHERE name = ?", (name,))
            read = 0
        if size:
            with (self._folder / name).open("rb") as lines:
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
            events[line[:-1]] = _decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError):
            continue  # Torn by a crash.
    rows = []
    for line, whole in _news(db, [(event.id, line) for line, event in events.items()]):
        event = events[line] if whole is line else _decode(whole)
        rows.append((event.id, event.ts.timestamp(), event.kind, event.session, event.ok, file, whole))
    db.executemany("REPLACE INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", rows)


def _news(db: sqlite3.Connection, lines: list[tuple[str, bytes]]) -> Iterator[tuple[bytes, bytes]]:
    """Of lines with their ids, each that adds anything, with the whole event as it then stands."""
    among = "WHERE id IN (SELECT value FROM json_each(?1))"
    query = f"SELECT id, line FROM events {among} UNION ALL SELECT id, NULL FROM pruned {among}"
    known = dict(db.execute(query, (msgspec.json.encode([id for id, _ in lines]).decode(),)))
    for id, line in lines:
        if whole := _filled_in(known[id], line) if id in known else line:
            known[id] = whole
            yield line, whole


def _filled_in(earlier: bytes | None, line: bytes) -> bytes | None:
    if earlier is None or earlier == line:
        return None
    known = msgspec.json.decode(earlier)
    new = {k: v for k, v in msgspec.json.decode(line).items() if known.get(k, "") == "" and v != ""}
    return msgspec.json.encode(known | new) if new else None
