"""The episodes that answer a question."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from brain._concepts.episodes import Episode, index, searching
from brain._concepts.episodes.ranking import Search
from brain._concepts.episodes.searching import Scope
from brain._flows.recall import question as reading
from brain._flows.recall.facts import Facts
from brain._flows.recall.hits import Hit, excerpt
from brain._flows.recall.question import Question
from brain._senses.text import count

if TYPE_CHECKING:
    from brain._likeness.vectors import Embedder

_EMBEDDED_ON_THE_WAY = 1_000  # `remember` embeds all. A question only catches up on the latest.


def found(
    db: sqlite3.Connection, question: Question, scope: Scope, limit: int, embedder: "Embedder | None"
) -> list[Episode]:
    if not question.terms:
        return searching.containing(db, question.text, scope, limit) if question.text else []
    search, close = reading.as_search(question, searching.speakers(db)), None
    if embedder:
        from brain._concepts.episodes import meaning

        meaning.embed(db, embedder, _EMBEDDED_ON_THE_WAY)
        close = meaning.of(db, embedder, reading.without_names(question, search), scope)
    return searching.search(db, search, scope, limit, close)


def by_id(db: sqlite3.Connection, text: str) -> Episode | None:
    """The episode that a query cites. A connector's id that is a plain word or a number is just a query."""
    is_plain = text.isalpha() or (text.isdigit() and len(text) < 12)
    return None if is_plain else index.current(db, [text]).get(text)


def overview(db: sqlite3.Connection, scope: Scope, limit: int) -> tuple[list[Hit], list[Episode]]:
    """A line on what a period was about, and the episodes that show it best: one from each session first."""
    from brain._concepts.episodes import topics

    seen = topics.overview(db, scope)
    if not seen.episodes:
        return [], []
    text = count(seen.episodes, "episode") + (
        f" in {count(seen.sessions, 'session')}" if seen.sessions else ""
    )
    text += f", about: {', '.join(seen.topics.values())}" if seen.topics else ""
    typical = searching.search(db, Search(terms=dict.fromkeys(seen.topics, 1)), scope, limit)
    leading = {each.session or each.id: each for each in reversed(typical)}.values()
    ordered = [*sorted(leading, key=typical.index), *typical, *searching.latest(db, scope, limit)]
    return [Hit(kind="summary", id="", text=text)], list(dict.fromkeys(ordered))


def as_hits(episodes: Iterable[Episode], question: Question, facts: Facts) -> Iterator[Hit]:
    for episode in episodes:
        if (caveat := facts.caveat(episode)) is not None:
            is_outside = question.period and not question.period[0] <= episode.ts < question.period[1]
            caveat = caveat or ("from outside the period" if is_outside else "")
            yield as_hit(episode, excerpt(episode.body, question.terms), caveat)


def as_hit(episode: Episode, text: str, caveat: str) -> Hit:
    return Hit(
        kind="episode",
        id=episode.id,
        text=text,
        ts=episode.ts,
        speaker=episode.speaker or episode.agent,
        session=episode.session,
        source=episode.source,
        labels=episode.labels,
        caveat=caveat,
    )
