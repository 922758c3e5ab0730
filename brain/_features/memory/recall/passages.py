"""The episodes that answer a question."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator

from brain._core.brain import OpenBrain
from brain._features.memory.episodes import index, search, summaries
from brain._features.memory.episodes.ranking import Search
from brain._features.memory.episodes.search import Scope
from brain._features.memory.model import Episode
from brain._features.memory.recall import query as reading
from brain._features.memory.recall.facts import Facts
from brain._features.memory.recall.hits import Hit, excerpt
from brain._features.memory.recall.query import Question
from brain._senses.text import count

_EMBEDDED_ON_THE_WAY = 1_000  # `remember` embeds all. A question only catches up on the latest.
_PARTS_FOR_A_SUMMARY = 3


def found(db: sqlite3.Connection, question: Question, scope: Scope, limit: int) -> list[Episode]:
    """The episodes that match a question, best first."""
    if not question.terms:
        return search.containing(db, question.text, scope, limit) if question.text else []
    wanted, close = reading.as_search(question, search.speakers(db)), None
    if embedder := question.embedder:
        from brain._features.memory.episodes import vectors

        vectors.embed(db, embedder, _EMBEDDED_ON_THE_WAY)
        close = vectors.semantic_matches(db, embedder, reading.without_names(question, wanted), scope)
    return search.search(db, wanted, scope, limit, close)


def session_summary(
    brain: OpenBrain, db: sqlite3.Connection, question: Question, best: list[Episode]
) -> list[Hit]:
    """The summary of the session that a query names, or that most of a subject's best episodes are from.

    A question in full wants its answer, and gets no summary.
    """
    sessions = [question.text]
    if not reading.as_search(question, ()).is_question:
        leading = Counter(each.session for each in best).most_common(1)
        sessions += [
            session for session, parts in leading if parts >= max(_PARTS_FOR_A_SUMMARY, len(best) / 2)
        ]
    return [as_hit(each, each.text, "") for each in summaries.covering(brain, db, sessions)[:1]]


def by_id(db: sqlite3.Connection, text: str) -> Episode | None:
    """The episode that a query cites. A connector's id that is a plain word or a number is just a query."""
    is_plain = text.isalpha() or (text.isdigit() and len(text) < 12)
    return None if is_plain else index.current(db, [text]).get(text)


def overview(db: sqlite3.Connection, scope: Scope, limit: int) -> tuple[list[Hit], list[Episode]]:
    """A line on what a period was about, and the episodes that show it best: one from each session first."""
    from brain._features.memory.episodes import topics

    seen = topics.overview(db, scope)
    if not seen.episodes:
        return [], []
    text = count(seen.episodes, "episode") + (
        f" in {count(seen.sessions, 'session')}" if seen.sessions else ""
    )
    text += f", about: {', '.join(seen.topics.values())}" if seen.topics else ""
    typical = search.search(db, Search(terms=dict.fromkeys(seen.topics, 1)), scope, limit)
    leading = {each.session or each.id: each for each in reversed(typical)}.values()
    ordered = [*sorted(leading, key=typical.index), *typical, *search.latest(db, scope, limit)]
    return [Hit(kind="summary", id="", text=text)], list(dict.fromkeys(ordered))


def as_hits(episodes: Iterable[Episode], question: Question, facts: Facts) -> Iterator[Hit]:
    """The episodes as excerpts with their caveats, less those that mostly no longer hold."""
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
