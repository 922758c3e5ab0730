"""The activity: the events in `local/activity/`, each counted once, with a cursor for every reader."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import filterfalse, islice
from pathlib import Path

import msgspec

from brain._senses import files
from brain._senses.events import day_file, is_echo
from brain._store import database
from brain._store.event import Event, decode
from brain._store.event_index import CHUNK, SCHEMA, catch_up, novel_lines
from brain._store.mutation import Fields
from brain._store.store import Store


class Activity:
    """The brain's raw events: appended to day files, and read through an index."""

    def __init__(self, store: Store, now: Callable[[], datetime]) -> None:
        self._store, self._root, self._now = store, store.root, now
        self._folder = store.root / "local" / "activity"
        self._fresh = False

    def add(self, events: Iterable[Fields]) -> int:
        """Append events that are already checked and masked. Returns how many added anything new."""
        added, stream = 0, filterfalse(is_echo, events)
        while chunk := list(islice(stream, CHUNK)):
            encoded = [(event["id"], msgspec.json.encode(event)) for event in chunk]
            lines = [line for line, _ in novel_lines(self._db, encoded)]
            added += len(lines)
            if lines and not self._store.in_dry_run:
                self._store.check_writable()
                files.append_lines(day_file(self._root, self._now()), b"\n".join(lines) + b"\n", durable=True)
                self.expire()
        return added

    def get(self, id: str) -> Event | None:
        row = self._db.execute("SELECT line FROM events WHERE id = ?", (id,)).fetchone()
        return decode(row[0]) if row else None

    def select(
        self,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        kinds: Sequence[str] = (),
        last: int = -1,
    ) -> list[Event]:
        """Events by time, oldest first. Both bounds count; `last` keeps only that many of the newest."""
        bounds = {"ts >= ?": since and since.timestamp(), "ts <= ?": until and until.timestamp()}
        given = {test: value for test, value in bounds.items() if value is not None}
        tests = [
            *given,
            f"kind IN ({', '.join('?' * len(kinds))})" if kinds else "1",
            "kind != 'command'" if kinds and "command" not in kinds else "1",  # Spelt out for the index.
        ]
        query = f"SELECT line FROM events WHERE {' AND '.join(tests)} ORDER BY ts DESC, n DESC LIMIT ?"
        return [decode(line) for (line,) in self._db.execute(query, (*given.values(), *kinds, last))][::-1]

    def latest(self, kinds: Sequence[str] = ()) -> datetime | None:
        """When the latest event so far happened. Going by it, nothing ages while a project is at rest."""
        return next((event.ts for event in self.select(until=self._now(), kinds=kinds, last=1)), None)

    def days(self, since: datetime) -> set[date]:
        """The days on which anything happened, from `since` on."""
        found, start = set(), since.timestamp()
        query = "SELECT min(ts) FROM events WHERE ts >= ?"
        while (ts := self._db.execute(query, (start,)).fetchone()[0]) is not None:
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
        """The events past an index position, in batches sorted by time, each with its end position."""
        query = "SELECT n, line FROM events WHERE n > ? ORDER BY n LIMIT ?"
        while rows := self._db.execute(query, (position, CHUNK)).fetchall():
            position = rows[-1][0]
            yield sorted((decode(line) for _, line in rows), key=lambda event: event.ts), position

    def earliest_after(self, position: int) -> datetime | None:
        """The earliest time among the events past an index position."""
        ts = self._db.execute("SELECT min(+ts) FROM events WHERE n > ?", (position,)).fetchone()[0]
        return None if ts is None else datetime.fromtimestamp(max(ts, 0), UTC)

    def has_unread(self, reader: str) -> bool:
        return self.end() > self.position(reader)

    def end(self) -> int:
        """The index position of the latest event, or 0."""
        return self._db.execute("SELECT max(n) FROM events").fetchone()[0] or 0

    def position(self, reader: str) -> int:
        """The index position up to which `reader` has read."""
        return self._db.execute("SELECT max(n) FROM cursors WHERE reader = ?", (reader,)).fetchone()[0] or 0

    def advance(self, reader: str, position: int) -> None:
        """Move a reader's cursor to `position`."""
        if not self._store.dry:
            self._db.execute("REPLACE INTO cursors VALUES (?, ?)", (reader, position))

    def mark_learned(self, at: datetime) -> None:
        """Note that every day so far was learned from. A later mark came from a wrong clock."""
        if not self._store.dry:
            query = "UPDATE files SET learned = ?1 WHERE learned IS NULL OR learned > ?1"
            self._db.execute(query, (at.timestamp(),))

    def prune(self, learned_before: datetime) -> list[str]:
        """Delete the days that were learned from long ago. Their ids stay, so a re-import adds nothing."""
        query = "SELECT name FROM files WHERE learned < ? AND name < ? ORDER BY name"
        # A day is also named for its date, in case the clock was behind when it was learned from.
        bounds = (learned_before.timestamp(), f"{learned_before:%Y-%m-%d}~")
        names = [name for (name,) in self._db.execute(query, bounds)]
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
            catch_up(db, self._folder)
            self._fresh = True
        return db

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        writable = os.access(self._root, os.W_OK)
        path = Path(files.local_folder(self._root), "activity.sqlite") if writable else None
        db = database.connect(path, SCHEMA)
        database.close_with(self, db)
        return db
