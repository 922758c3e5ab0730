"""One compact episode for each long session, which points to its parts."""

import sqlite3
from collections.abc import Iterable, Sequence

from brain._core.brain import OpenBrain
from brain._features.memory.episodes import index, search, storage, topics
from brain._features.memory.episodes.index import IN_LIST, NO_END, as_list
from brain._features.memory.episodes.ranking import Search
from brain._features.memory.episodes.search import Scope
from brain._features.memory.model import SUMMARY_SOURCE, Draft, Episode, summary_id
from brain._senses.text import one_line, quote

LONG = 20  # Episodes from which a session is long.
_KEY_PARTS = 4
_SPEAKERS = 4


def covering(brain: OpenBrain, db: sqlite3.Connection, sessions: Iterable[str]) -> list[Episode]:
    """The summaries that these sessions have."""
    return list(index.current(db, [summary_id(brain, session) for session in sessions if session]).values())


def write(brain: OpenBrain, changed: Sequence[str]) -> None:
    """Summarise each long session that these episodes have added to."""
    query = (
        "SELECT session FROM episodes WHERE NOT typed AND until = ? AND session IN "
        f"(SELECT session FROM episodes WHERE id {IN_LIST} AND session != '' AND NOT typed) "
        "GROUP BY session HAVING count(*) >= ?"
    )
    with index.opened(brain) as db:
        sessions = [session for (session,) in db.execute(query, (NO_END, as_list(changed), LONG))]
        drafts = [draft for session in sessions if (draft := _draft(brain, db, session))]
    if drafts:
        storage.keep_all(brain, [storage.prepare(draft, brain.now()) for draft in drafts])


def _draft(brain: OpenBrain, db: sqlite3.Connection, session: str) -> Draft | None:
    """A session's summary, in its own words. None if the stored one covers the same parts."""
    scope = Scope(session=session)
    parts = search.latest(db, scope, -1)[::-1]
    first, last = parts[0], parts[-1]
    heading = f"Session {quote(session, 80)} has {len(parts)} parts, from {first.id} to {last.id}."
    if any(known.text.startswith(heading) for known in covering(brain, db, [session])):
        return None
    about = topics.overview(db, scope).topics
    typical = search.search(db, Search(terms=dict.fromkeys(about, 1)), scope, _KEY_PARTS)[:_KEY_PARTS]
    speakers = [*dict.fromkeys(part.speaker for part in parts if part.speaker)][:_SPEAKERS]
    lines = [
        heading,
        *([f"With: {', '.join(speakers)}."] if speakers else []),
        f"About: {', '.join(about.values())}.",
        *(f"{part.id}: {one_line(part.body, 160)}" for part in parts if part in (first, *typical, last)),
    ]
    return Draft(
        id=summary_id(brain, session),
        text="\n".join(lines),
        ts=last.ts,
        session=session,
        source=SUMMARY_SOURCE,
    )
