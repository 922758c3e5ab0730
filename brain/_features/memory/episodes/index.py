"""A throwaway index of the episode files, with their words in FTS5."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

import msgspec

from brain._core import feed
from brain._core.brain import OpenBrain
from brain._features.memory.episodes import months
from brain._features.memory.model import EPISODES, FOLDER, STATEMENT_SOURCE, SUMMARY_SOURCE, Episode
from brain._senses.errors import warn
from brain._store import database
from brain._text.tokens import stemmed

NO_END = 1e18  # The `until` of a line that counts today.
IN_LIST = "IN (SELECT value FROM json_each(?))"

_CHUNK = 2_000
# The lines have a table of their own, so that filtering many matches reads little.
_SCHEMA = """
-- Stems, version 2. Any change to this text rebuilds the index.
CREATE TABLE IF NOT EXISTS episodes (
    n INTEGER PRIMARY KEY, file, key, id, hash, ts, session, speaker, labels, typed, recorded, until
);
CREATE INDEX IF NOT EXISTS by_id ON episodes (id);
CREATE INDEX IF NOT EXISTS by_time ON episodes (ts);
CREATE INDEX IF NOT EXISTS by_session ON episodes (session, ts);
CREATE TABLE IF NOT EXISTS lines (n INTEGER PRIMARY KEY, line TEXT);
CREATE TABLE IF NOT EXISTS vectors (n INTEGER PRIMARY KEY, model, vector);
CREATE TABLE IF NOT EXISTS speakers (speaker PRIMARY KEY) WITHOUT ROWID;
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (text, tokenize = 'ascii');
INSERT INTO words (words, rank) VALUES ('hashsize', 16000000);  -- Fewer merges in a rebuild.
CREATE TABLE IF NOT EXISTS followed (only PRIMARY KEY, place)
"""

decode = msgspec.json.Decoder(Episode).decode


class _Checkpoint(msgspec.Struct, frozen=True):
    """How the files and the log stood when the index last caught up."""

    stamps: dict[str, str] = {}
    bookmark: feed.Bookmark = feed.Bookmark()


@contextmanager
def opened(brain: OpenBrain) -> Iterator[sqlite3.Connection]:
    """The index, caught up with the files and the log."""
    months.scrub(brain)
    with closing(database.connect(brain.database("episodes"), _SCHEMA)) as db:
        db.execute("PRAGMA secure_delete = ON")
        before = _read_checkpoint(db)
        changed, _ = feed.since(brain, EPISODES, before.bookmark)
        if changed or months.stamps(brain.root) != before.stamps:
            _catch_up(brain, db)
        yield db


def versions(db: sqlite3.Connection, id: str) -> list[Episode]:
    """Every text that an episode has had, the one that counts last."""
    query = "SELECT line FROM episodes JOIN lines USING (n) WHERE id = ? ORDER BY until"
    return [decode(line) for (line,) in db.execute(query, (id,))]


def current(db: sqlite3.Connection, ids: Sequence[str]) -> dict[str, Episode]:
    """The present version of each of these episodes, by id."""
    query = f"SELECT id, line FROM episodes JOIN lines USING (n) WHERE id {IN_LIST} AND until = ?"
    return {id: decode(line) for id, line in db.execute(query, (as_list(ids), NO_END))}


def as_list(values: Sequence[object]) -> str:
    """The parameter for `IN_LIST`, which holds any number of values."""
    return msgspec.json.encode(values).decode()


def _read_checkpoint(db: sqlite3.Connection) -> _Checkpoint:
    row = db.execute("SELECT place FROM followed").fetchone()
    return msgspec.json.decode(row[0], type=_Checkpoint) if row else _Checkpoint()


def _catch_up(brain: OpenBrain, db: sqlite3.Connection) -> None:
    with database.atomic(db):
        before, stamps = _read_checkpoint(db), months.stamps(brain.root)
        changed, bookmark = feed.since(brain, EPISODES, before.bookmark)
        touched, gone, stems = set(changed), list[int](), dict[str, str]()
        for name in sorted({*stamps, *before.stamps}):
            if stamps.get(name) != before.stamps.get(name):
                lines = months.lines(brain.root, name) if name in stamps else iter(())
                gone += _reread(db, name, lines, touched, stems)
        _delete(db, gone)
        ids = sorted(touched)
        for start in range(0, len(ids), _CHUNK):
            _update_validity(brain, db, ids[start : start + _CHUNK])
        db.execute(
            "REPLACE INTO followed VALUES (1, ?)", (msgspec.json.encode(_Checkpoint(stamps, bookmark)),)
        )
    if gone:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # The old pages are in the write-ahead log too.


def _reread(
    db: sqlite3.Connection,
    name: str,
    lines: Iterator[tuple[int, bytes]],
    touched: set[str],
    stems: dict[str, str],
) -> list[int]:
    """Take in a file's new lines, and return the rows of those that it has lost."""
    known = dict(db.execute("SELECT key, n FROM episodes WHERE file = ?", (name,)))
    seen: set[int] = set()

    def new_lines() -> Iterator[tuple[int, bytes, Episode]]:
        for number, line in lines:
            key = int.from_bytes(hashlib.blake2b(line, digest_size=7).digest())
            if key not in known and key not in seen and (episode := _parsed(line, name, number)):
                touched.add(episode.id)
                yield key, line, episode
            seen.add(key)

    stream = new_lines()
    while chunk := list(islice(stream, _CHUNK)):
        _insert(db, name, chunk, stems)
    lost = [n for key, n in known.items() if key not in seen]
    touched.update(id for (id,) in db.execute(f"SELECT id FROM episodes WHERE n {IN_LIST}", (as_list(lost),)))
    return lost


def _parsed(line: bytes, name: str, number: int) -> Episode | None:
    try:
        return decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        warn(f"{FOLDER}/{name}, line {number}, is skipped: {error}.")
        return None


def _insert(
    db: sqlite3.Connection, name: str, chunk: list[tuple[int, bytes, Episode]], stems: dict[str, str]
) -> None:
    first = (db.execute("SELECT max(n) FROM episodes").fetchone()[0] or 0) + 1
    rows = []
    for n, (key, _, episode) in enumerate(chunk, first):
        labels = "\n".join(("", *episode.labels, "")).casefold() if episode.labels else "\n"
        ts, recorded = episode.ts.timestamp(), episode.recorded_at.timestamp()
        typed = episode.source in (STATEMENT_SOURCE, SUMMARY_SOURCE)  # It only repeats what a search finds.
        about = (ts, episode.session, episode.speaker or episode.agent, labels, int(typed), recorded)
        rows.append((n, name, key, episode.id, episode.hash, *about))
    texts = [f"{_title(each)} {each.text}" if each.source else each.text for _, _, each in chunk]
    db.executemany(f"INSERT INTO episodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, {NO_END})", rows)
    db.executemany(
        "INSERT INTO lines VALUES (?, ?)", enumerate((line.decode() for _, line, _ in chunk), first)
    )
    db.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", enumerate(stemmed(texts, stems), first))
    db.execute("INSERT OR IGNORE INTO speakers SELECT DISTINCT speaker FROM episodes WHERE n >= ?", (first,))


def _title(episode: Episode) -> str:
    """A note's file name without its suffix, which often says what its text leaves out."""
    return episode.source.rpartition("/")[2].rpartition(".")[0] if episode.is_note else ""


def _delete(db: sqlite3.Connection, rows: list[int]) -> None:
    if not rows:
        return
    for table in ("episodes", "lines", "vectors", "words"):
        db.execute(f"DELETE FROM {table} WHERE rowid {IN_LIST}", (as_list(rows),))
    db.execute("DELETE FROM speakers WHERE speaker NOT IN (SELECT speaker FROM episodes)")
    db.execute("INSERT INTO words (words) VALUES ('optimize')")  # Until then, FTS5 keeps deleted words.


def _update_validity(brain: OpenBrain, db: sqlite3.Connection, ids: list[str]) -> None:
    """Work out until when each line of these episodes counted."""
    query = f"SELECT id, n, hash, recorded, until FROM episodes WHERE id {IN_LIST} ORDER BY id, recorded, n"
    logged = {each.id: each.hash for each in feed.items(brain, EPISODES, ids) if each.state == "kept"}
    rows, updates = db.execute(query, (as_list(ids),)).fetchall(), list[tuple[float, int]]()
    if [(id, hash, until) for id, _, hash, _, until in rows] == [(id, logged.get(id), NO_END) for id in ids]:
        return  # As after a rebuild: each has one line, which counts.
    for id, group in groupby(rows, itemgetter(0)):
        lines = list(group)
        updates += zip(_validity_ends(lines, logged.get(id)), (row[1] for row in lines), strict=True)
    db.executemany("UPDATE episodes SET until = ? WHERE n = ?", updates)


def _validity_ends(rows: list[Any], logged: str | None) -> list[float]:
    """For each version of an episode, the time until which it counted.

    Each line gave way to the next, up to the last that has the log's hash. Any after it never counted.
    """
    last = max((at for at, (_, _, hash, _, _) in enumerate(rows) if hash == logged), default=-1)
    return [rows[at + 1][3] if at < last else NO_END if at == last else 0 for at in range(len(rows))]


def read(brain: OpenBrain, ids: Sequence[str]) -> dict[str, Episode]:
    """These episodes by id, less any that were forgotten or whose transaction is still open."""
    with opened(brain) as db:
        return current(db, ids)
