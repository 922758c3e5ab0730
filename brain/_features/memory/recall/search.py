"""Recall: one query, answered from statements, episodes and what the brain has learned."""

import sqlite3
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from itertools import islice

from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.memory.episodes import index
from brain._features.memory.episodes.search import Scope
from brain._features.memory.model import STATEMENT_SOURCE, STATEMENTS, RecallSettings, Statement, is_forgotten
from brain._features.memory.recall import learned, passages
from brain._features.memory.recall import query as reading
from brain._features.memory.recall.facts import Facts, time_asked
from brain._features.memory.recall.hits import Hit, fitted
from brain._features.memory.recall.query import STRONG, Question
from brain._features.memory.statements import ledger
from brain._features.memory.statements.timeline import normalised_text
from brain._senses.errors import BrainError, InputError
from brain._text.embeddings import embedder, fall_back

_MOST_HITS = 10_000

Scored = list[tuple[float, Hit]]


def recall(brain: OpenBrain, query: str, scope: Scope, limit: int | None, budget: int | None) -> list[Hit]:
    """The best hits for a query, within `limit` hits and `budget` tokens.

    `scope.until` asks what was true then, and `scope.known_at` what the brain believed then.
    """
    settings = brain.settings(RecallSettings)
    limit, budget = settings.limit if limit is None else limit, settings.tokens if budget is None else budget
    if limit < 1 or budget < 1:
        raise InputError("The limit and the budget must be at least 1.")
    question = reading.read(query, scope.until or scope.known_at or brain.now())
    with index.opened(brain) as db:
        find = partial(_hits, brain, db, scope, min(limit, _MOST_HITS))
        if model := embedder(brain):
            try:
                return fitted(find(replace(question, embedder=model)), limit, budget)
            except BrainError as error:  # An endpoint can fail at any time.
                fall_back(error)
        return fitted(find(question), limit, budget)


def _hits(
    brain: OpenBrain, db: sqlite3.Connection, scope: Scope, limit: int, question: Question
) -> list[Hit]:
    then = scope.until or scope.known_at
    facts = facts_at(brain, scope, time_asked(question, then or brain.now()))
    if scope == Scope() and (cited := passages.by_id(db, question.text)):
        return [passages.as_hit(cited, cited.text, facts.caveat(cited) or "")]
    question = facts.with_aliases(question)
    if question.period and not (question.topic or question.aspects):
        summary, episodes = passages.overview(db, scope.during(question.period), limit)
    else:
        summary, episodes = [], passages.found(db, question, scope, limit)
        if scope == Scope():
            summary = passages.session_summary(brain, db, question, episodes[:limit])
    # A statement that a pull brought may come from an episode that was forgotten here.
    stated = [pair for pair in facts.answer(question) if not is_forgotten(brain, pair[1].episode)]
    known = _cited(db, facts, stated, scope.labels, limit)
    if not (then or scope.labels or question.period):
        known += learned.answer(brain, question)
    known += learned.in_activity(brain, question, scope)[:limit]
    shown = {(hit.episode, normalised_text(hit.text)) for _, hit in known}
    adding = (each for each in episodes if (each.id, normalised_text(each.text[:4_000])) not in shown)
    return summary + _once(_merged(known, [*islice(passages.as_hits(adding, question, facts), limit)], limit))


def _once(hits: list[Hit]) -> list[Hit]:
    """The hits, less a text that came in twice on one day. In a session, each repeat counts."""
    first: dict[object, Hit] = {}
    for hit in hits:
        key = (normalised_text(hit.text), hit.ts.date()) if hit.ts and not hit.session else hit
        first.setdefault(key, hit)
    return list(first.values())


def facts_at(brain: OpenBrain, scope: Scope, when: datetime) -> Facts:
    """The statements as they stood at `when`."""
    statements = (
        ledger.as_known_at(brain, scope.known_at) if scope.known_at else brain.store.everything(STATEMENTS)
    )
    entities = ledger.entities_of(brain, statements)
    # After a pull, and until the next tick, a superseded statement may lack its stamp.
    stamped = {
        old.id: replace(old, state="superseded", invalid_at=new.valid_at, invalidated_by=new.id)
        for old, new in ledger.pending_supersessions(brain, statements, entities)
    }
    statements = [stamped.get(each.id, each) for each in statements]
    return Facts(statements, entities, when, upcoming=when == brain.now() and not scope.until)


def _cited(
    db: sqlite3.Connection,
    facts: Facts,
    found: list[tuple[float, Statement]],
    labels: Sequence[str],
    limit: int,
) -> Scored:
    """Statements as hits. Each has the source and the labels of its episode."""
    found = found if labels else found[:limit]
    episodes = index.current(db, [each.episode for _, each in found])
    wanted, hits = {label.strip().casefold() for label in labels}, []
    for strength, each in found:
        episode = episodes.get(each.episode)
        if wanted <= {label.casefold() for label in (episode.labels if episode else ())}:
            source = episode.source if episode and episode.source != STATEMENT_SOURCE else ""
            hits.append((strength, facts.hit(each, source)))
    return hits


def _merged(known: Scored, episodes: list[Hit], limit: int) -> list[Hit]:
    """Interleave the statements and learned items with the episodes.

    Strong matches lead, but leave the best episodes their place. Weak ones follow those.
    """
    strong = [hit for strength, hit in known if strength >= STRONG]
    weak = [hit for strength, hit in known if strength < STRONG]
    share = max(limit // 3, 1)
    lead = max(limit - len(episodes[:share]), 1)
    rest = strong[lead:] + weak
    return strong[:lead] + episodes[:share] + rest[:share] + episodes[share:] + rest[share:]
