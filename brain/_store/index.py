"""A throwaway index of the log, by item, with each item's current state."""

from collections.abc import Callable, Collection, Iterable
from datetime import date, datetime
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec

from brain._senses.clock import iso
from brain._store import database
from brain._store.mutation import Fields, Mutation, decode
from brain._store.replay import in_order

Key = tuple[str, str]  # A collection and a target.

# An archive file is rewritten whenever an item finishes, so it holds only this many. The log has the rest.
ARCHIVED = 300

_COLUMNS = attrgetter("actor", "type", "collection", "target", "once")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (
    file, id, seq, timestamp, actor, type, collection, target, once, batch, part, parts, asked, line,
    loose DEFAULT 0,  -- Its batch is not, or was not, whole within its file.
    counts DEFAULT 1
);
CREATE INDEX IF NOT EXISTS by_file ON entries (file);
CREATE INDEX IF NOT EXISTS by_item ON entries (collection, target, once);
CREATE INDEX IF NOT EXISTS by_seq ON entries (seq);
CREATE INDEX IF NOT EXISTS by_time ON entries (timestamp);
CREATE INDEX IF NOT EXISTS by_loose_batch ON entries (batch) WHERE loose;
CREATE TABLE IF NOT EXISTS items (
    collection, id, state, changed, n, data, text,  -- `n` numbers the arrivals; `text` is as in its file.
    PRIMARY KEY (collection, id)
) WITHOUT ROWID;  -- So that a collection's items lie together, in order.
CREATE INDEX IF NOT EXISTS by_arrival ON items (n, collection);
CREATE INDEX IF NOT EXISTS by_change ON items (collection, changed, state);
CREATE TABLE IF NOT EXISTS generation AS SELECT hex(randomblob(8)) AS id;
CREATE TABLE IF NOT EXISTS files (name PRIMARY KEY, stamp, last_id)
"""


class Index:
    """The SQLite cache of the log: every mutation, every item, and the stamp of each file read."""

    def __init__(self, path: Path | None) -> None:
        self.db = database.connect(path, _SCHEMA)
        self.db.execute("PRAGMA cache_size = -16000")  # KiB: catching up reads the live items several times.
        database.close_with(self, self.db)

    def clear(self) -> None:
        for table in ("entries", "items", "files"):
            self.db.execute(f"DELETE FROM {table}")
        self._new_generation()

    def stamps(self) -> dict[str, str]:
        """How each log and state file looked when it was last read or written."""
        return dict(self.db.execute("SELECT name, stamp FROM files"))

    def restamp(self, name: str, stamp: str, last_id: str | None = None) -> None:
        """Record a file's stamp, and for a log file the id of its last mutation."""
        self.db.execute("REPLACE INTO files VALUES (?, ?, ?)", (name, stamp, last_id))

    def last_id(self, name: str) -> str | None:
        return self._value("SELECT last_id FROM files WHERE name = ?", name) or None

    def last_seq(self) -> int:
        return self._value("SELECT max(seq) FROM entries") or 0

    def has_once(self, key: Key, once: str) -> bool:
        """Whether the item already has a mutation with this `once` key."""
        query = "SELECT 1 FROM entries WHERE collection = ? AND target = ? AND once = ? AND counts"
        return bool(self._value(query, *key, once))

    def item(self, key: Key) -> Fields | None:
        data = self._value("SELECT data FROM items WHERE collection = ? AND id = ?", *key)
        return msgspec.json.decode(data) if data else None

    def items(
        self, collection: str, states: Collection[str], *, among: bool, since: datetime | None = None
    ) -> bytes:
        """A JSON array of the items whose state is, or is not, among `states`."""
        rows = self._select("data", collection, states, among, since)
        return b"[%s]" % b",".join([data for (data,) in rows])

    def texts(
        self, collection: str, states: Collection[str], *, among: bool, render: Callable[[Fields], str]
    ) -> dict[str, str]:
        """The live items, or with `among` the latest finished ones, by id, as their file shows them.

        Each is rendered once for each change.
        """
        texts = {}
        rows = (
            self._archived(collection, states)
            if among
            else self._select("id, text", collection, states, among)
        )
        for id, text in rows:
            texts[id] = text or render(self.item((collection, id)) or {})
            if not text:
                self.db.execute(
                    "UPDATE items SET text = ? WHERE collection = ? AND id = ?", (texts[id], collection, id)
                )
        return texts

    def ids(self, prefix: str, collection: str | None = None) -> list[Key]:
        """The collection and id of each item whose id starts with `prefix`."""
        scope = "collection = :collection AND" if collection else ""
        query = f"SELECT collection, id FROM items WHERE {scope} id >= :id AND id < :id || char(1114111)"
        return list(self.db.execute(query, {"collection": collection, "id": prefix}))

    def put(self, key: Key, item: Fields, changed: datetime) -> None:
        """Store an item's current state, as the latest change."""
        row = (*key, str(item.get("state", "")), iso(changed), msgspec.json.encode(item))
        next_position = "(SELECT ifnull(max(n), 0) + 1 FROM items)"
        self.db.execute(f"REPLACE INTO items VALUES (?, ?, ?, ?, {next_position}, ?, NULL)", row)

    def remove(self, key: Key) -> None:
        if self.db.execute("DELETE FROM items WHERE collection = ? AND id = ?", key).rowcount:
            self._new_generation()

    def mutations(
        self, *, since: datetime | None = None, after: int = 0, **equal: str | None
    ) -> list[Mutation]:
        """The mutations that count, in replay order. `equal` names columns and the values they must have."""
        tests = {f"{column} = ?": value for column, value in equal.items() if value is not None}
        bounds = {"timestamp >= ?": iso(since) if since else None, "seq > ?": after}
        wanted = tests | {test: value for test, value in bounds.items() if value}
        query = " AND ".join(["SELECT line FROM entries WHERE counts", *wanted])
        return in_order(decode(line) for (line,) in self.db.execute(query, [*wanted.values()]))

    def days_with_manual_changes(self, since: datetime) -> set[date]:
        """The days from `since` on with a change that neither a tick nor a rule made."""
        query = "SELECT DISTINCT substr(timestamp, 1, 10) FROM entries WHERE timestamp >= ? AND asked"
        return {date.fromisoformat(day) for (day,) in self.db.execute(query, (iso(since),))}

    def batches(self, prefix: str) -> list[str]:
        """The batches whose id, or the id of one of whose mutations, starts so."""
        query = (
            "SELECT DISTINCT batch FROM entries WHERE counts AND (instr(id, ?1) = 1 OR instr(batch, ?1) = 1)"
        )
        return [batch for (batch,) in self.db.execute(query, (prefix,))]

    def insert(self, name: str, lines: Iterable[tuple[Mutation, bytes]]) -> None:
        self.db.executemany(
            "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 1)",
            (
                (name, m.id, m.seq, iso(m.timestamp), *_COLUMNS(m), *m.batch, m.is_manual, line)
                for m, line in lines
            ),
        )

    def _select(
        self,
        columns: str,
        collection: str,
        states: Collection[str],
        among: bool,
        since: datetime | None = None,
    ) -> list[Any]:
        tests = f"collection = ? AND (state IN ({', '.join('?' * len(states))})) = ?"
        recent = "AND changed >= ? ORDER BY +id" if since else "ORDER BY id"  # `+id` frees the other index.
        values = (collection, *states, among, *([iso(since)] if since else []))
        return self.db.execute(f"SELECT {columns} FROM items WHERE {tests} {recent}", values).fetchall()

    def _archived(self, collection: str, states: Collection[str]) -> list[Any]:
        query = (
            "SELECT id, text FROM items INDEXED BY by_change WHERE collection = ? AND state IN "
            f"({', '.join('?' * len(states))}) ORDER BY changed DESC, id LIMIT ?"
        )
        return sorted(self.db.execute(query, (collection, *states, ARCHIVED)))

    def _new_generation(self) -> None:
        """Invalidate every bookmark. Removing items frees their positions, which may be given out again."""
        self.db.execute("UPDATE generation SET id = hex(randomblob(8))")

    def _value(self, query: str, *values: object) -> Any:
        row = self.db.execute(query, values).fetchone()
        return row[0] if row else None
