"""Finding the episodes that are worth ranking."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import permutations

from msgspec import Struct

from brain._features.memory.episodes import ranking
from brain._features.memory.episodes.index import IN_LIST, NO_END, as_list, decode
from brain._features.memory.episodes.ranking import CONTEXT_TURNS, Search, Turn
from brain._features.memory.model import Episode
from brain._text.verbs import forms

SEEDS = 80


class Scope(Struct, frozen=True, kw_only=True):
    """Which episodes may be found at all."""

    since: datetime | None = None
    until: datetime | None = None
    known_at: datetime | None = None
    labels: tuple[str, ...] = ()
    session: str = ""

    def where(self) -> tuple[str, list[object]]:
        """A condition on the `episodes` table, and its parameters."""
        known_at = self.known_at.timestamp() if self.known_at else NO_END / 2  # Later than any real time.
        tests: list[tuple[str, object]] = [("recorded <= ?", known_at), ("until > ?", known_at)]
        if self.since:
            tests.append(("ts >= ?", self.since.timestamp()))
        if self.until:
            tests.append(("ts <= ?", self.until.timestamp()))
        if self.session:
            tests.append(("session = ?", self.session))
        tests += [("instr(labels, ?)", f"\n{label.strip().casefold()}\n") for label in self.labels]
        return " AND ".join(["NOT typed", *(test for test, _ in tests)]), [value for _, value in tests]

    def during(self, period: tuple[datetime, datetime], slack: timedelta = timedelta()) -> "Scope":
        """This scope moved to a period, whose end is put off by `slack`."""
        end = period[1] + slack - timedelta(microseconds=1)
        until = min(end, self.until or end)
        return Scope(since=period[0], until=until, known_at=self.known_at, labels=self.labels)


class SemanticMatches(Struct, frozen=True):
    """What embeddings add to a search: how close each row is to the question, and the closest rows."""

    closeness: Mapping[int, float] = {}
    closest: Sequence[int] = ()


def search(
    db: sqlite3.Connection, wanted: Search, scope: Scope, limit: int, meaning: SemanticMatches | None = None
) -> list[Episode]:
    """The episodes that bear on a search, best first. There may be more than `limit`."""
    seeds = [*_seeds(db, wanted, scope, max(SEEDS, 2 * limit)), *(meaning.closest if meaning else ())]
    turns = _with_neighbours(db, dict.fromkeys(seeds), scope)
    query = f"SELECT rowid, -bm25(words) FROM words WHERE words MATCH ? AND +rowid {IN_LIST}"
    for term, weight in wanted.terms.items():
        for n, score in db.execute(query, (_expression(term), as_list([*turns]))):
            turns[n].matches[term] = weight * score
    if meaning:
        for n, turn in turns.items():
            turn.closeness = meaning.closeness.get(n, 0)
    return ranking.ranked([*turns.values()], wanted)


def containing(db: sqlite3.Connection, text: str, scope: Scope, limit: int) -> list[Episode]:
    """The latest episodes that hold a text letter for letter: for what has no words, such as `&&`."""
    test = "(SELECT instr(json_extract(line, '$.text'), ?) FROM lines WHERE lines.n = e.n)"
    return episodes_at(db, _latest(db, scope, limit, test, text))


def latest(db: sqlite3.Connection, scope: Scope, limit: int) -> list[Episode]:
    return episodes_at(db, _latest(db, scope, limit, "?", True))


def episodes_at(db: sqlite3.Connection, rows: Sequence[int]) -> list[Episode]:
    lines = dict(db.execute(f"SELECT n, line FROM lines WHERE n {IN_LIST}", (as_list(rows),)))
    return [decode(lines[n]) for n in rows]


def speakers(db: sqlite3.Connection) -> list[str]:
    return [speaker for (speaker,) in db.execute("SELECT speaker FROM speakers WHERE speaker != ''")]


def frequency(db: sqlite3.Connection, term: str) -> int:
    """How many episodes hold a term."""
    query = "SELECT count(*) FROM words WHERE words MATCH ?"
    return int(db.execute(query, (_expression(term),)).fetchone()[0])


def _expression(term: str) -> str:
    """A term in each of its forms. Within quotes, nothing is FTS5 syntax."""
    return " OR ".join('"' + form.replace('"', '""') + '"' for form in forms(term))


def _seeds(db: sqlite3.Connection, wanted: Search, scope: Scope, most: int) -> list[int]:
    seeds = _matching(db, wanted, scope, most)
    if wanted.period:
        scope = scope.during(wanted.period, ranking.MENTION_LAG)
        seeds += _matching(db, wanted, scope, most)
    if wanted.speakers and (wanted.period or wanted.has_no_topic):
        seeds += _latest(db, scope, most, f"speaker {IN_LIST}", as_list(sorted(wanted.speakers)))
    return seeds


def _matching(db: sqlite3.Connection, wanted: Search, scope: Scope, most: int) -> list[int]:
    if not wanted.terms:
        return []
    # Slight terms, such as a speaker's name, are common: they reorder what the others find.
    terms = [term for term, weight in wanted.terms.items() if weight >= 1] or wanted.terms
    where, values = scope.where()
    query = (
        f"SELECT n FROM words CROSS JOIN episodes ON n = words.rowid WHERE words MATCH ? AND {where} "
        f"ORDER BY bm25(words) * (1 + (speaker {IN_LIST}) / 2.0), ts DESC LIMIT ?"
    )
    parameters = (" OR ".join(map(_expression, terms)), *values, as_list(sorted(wanted.speakers)), most)
    return [n for (n,) in db.execute(query, parameters)]


def _latest(db: sqlite3.Connection, scope: Scope, most: int, test: str, value: object) -> list[int]:
    where, values = scope.where()
    query = f"SELECT n FROM episodes AS e WHERE {where} AND {test} ORDER BY ts DESC, n DESC LIMIT ?"
    return [n for (n,) in db.execute(query, (*values, value, most))]


def _with_neighbours(db: sqlite3.Connection, seeds: Iterable[int], scope: Scope) -> dict[int, Turn]:
    windows = [(_beside(db, n, scope, "<")[::-1], n, _beside(db, n, scope, ">")) for n in seeds]
    rows = list(dict.fromkeys(row for before, n, after in windows for row in (*before, n, *after)))
    turns = dict(zip(rows, map(Turn, episodes_at(db, rows)), strict=True))
    for before, n, after in windows:
        window = [turns[row] for row in (*before, n, *after)]
        for (at, turn), (other_at, other) in permutations(enumerate(window), 2):
            if abs(other_at - at) <= CONTEXT_TURNS:
                turn.near[other_at - at] = other
        if len(before) < CONTEXT_TURNS:
            for turn in window[:CONTEXT_TURNS]:
                turn.opens_session = True
    return turns


def _beside(db: sqlite3.Connection, n: int, scope: Scope, side: str) -> list[int]:
    """The nearest turns of the same session, before (`<`) or after (`>`) one."""
    session, ts = db.execute("SELECT session, ts FROM episodes WHERE n = ?", (n,)).fetchone()
    if not session:
        return []
    where, values = scope.where()
    order = "DESC" if side == "<" else "ASC"
    query = (
        f"SELECT n FROM episodes INDEXED BY by_session WHERE session = ? AND (ts, n) {side} (?, ?) "
        f"AND {where} ORDER BY ts {order}, n {order} LIMIT {CONTEXT_TURNS}"
    )
    return [row for (row,) in db.execute(query, (session, ts, n, *values))]
