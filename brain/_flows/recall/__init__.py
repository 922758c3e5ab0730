"""Recall: one query, answered from statements, episodes and what the brain has learned."""

import sqlite3
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from msgspec.structs import replace

from brain._concepts.episodes import TYPED, RecallSettings, index, is_forgotten
from brain._concepts.episodes.searching import Scope
from brain._concepts.statements import STATEMENTS, Statement, ledger
from brain._concepts.statements.timeline import wording
from brain._flows.recall import learned, passages
from brain._flows.recall import question as reading
from brain._flows.recall.facts import Facts, time_asked
from brain._flows.recall.hits import Hit, fitted
from brain._flows.recall.matching import STRONG
from brain._likeness.embeddings import embedder as embedder_of
from brain._likeness.embeddings import fall_back
from brain._senses.errors import BrainError, InputError
from brain._store.mind import Mind

if TYPE_CHECKING:
    from brain._likeness.vectors import Embedder

__all__ = ["Hit", "Scope", "recall"]

_MOST_HITS = 10_000

Scored = list[tuple[float, Hit]]


def recall(mind: Mind, query: str, scope: Scope, limit: int | None, budget: int | None) -> list[Hit]:
    """`scope.until` asks what was true then, and `scope.known_at` what the brain believed then."""
    settings = mind.settings(RecallSettings)
    limit, budget = settings.limit if limit is None else limit, settings.tokens if budget is None else budget
    if limit < 1 or budget < 1:
        raise InputError("The limit and the budget must be at least 1.")
    with index.opened(mind) as db:
        find = partial(_hits, mind, db, query, scope, min(limit, _MOST_HITS))
        if embedder := embedder_of(mind):
            try:
                return fitted(find(embedder), limit, budget)
            except BrainError as error:  # An endpoint can fail at any time.
                fall_back(error)
        return fitted(find(None), limit, budget)


def _hits(
    mind: Mind, db: sqlite3.Connection, query: str, scope: Scope, limit: int, embedder: "Embedder | None"
) -> list[Hit]:
    then = scope.until or scope.known_at
    question = reading.read(query, then or mind.now())
    facts = _facts(mind, scope, time_asked(question, then or mind.now()))
    if scope == Scope() and (cited := passages.by_id(db, question.text)):
        return [passages.as_hit(cited, cited.text, facts.caveat(cited) or "")]
    question = facts.with_aliases(question)
    if question.period and not (question.topic or question.aspects):
        summary, episodes = passages.overview(db, scope.during(question.period), limit)
    else:
        summary, episodes = [], passages.found(db, question, scope, limit, embedder)
    # A statement that a pull brought may come from an episode that was forgotten here.
    stated = [pair for pair in facts.answer(question, embedder) if not is_forgotten(mind, pair[1].episode)]
    known = _cited(db, facts, stated, scope.labels, limit)
    if not (then or scope.labels or question.period):
        known += learned.answer(mind, question, embedder)
    shown = {(hit.episode, wording(hit.text)) for _, hit in known}
    adding = (each for each in episodes if (each.id, wording(each.text[:4_000])) not in shown)
    return summary + _merged(known, [*islice(passages.as_hits(adding, question, facts), limit)], limit)


def _facts(mind: Mind, scope: Scope, when: datetime) -> Facts:
    statements = (
        ledger.as_known_at(mind, scope.known_at) if scope.known_at else mind.store.everything(STATEMENTS)
    )
    entities = ledger.entities_of(mind, statements)
    # After a pull, and until the next tick, a superseded statement may lack its stamp.
    stamped = {
        old.id: replace(old, state="superseded", invalid_at=new.valid_at, invalidated_by=new.id)
        for old, new in ledger.due(mind, statements, entities)
    }
    statements = [stamped.get(each.id, each) for each in statements]
    return Facts(statements, entities, when, upcoming=when == mind.now() and not scope.until)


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
            hits.append(
                (strength, facts.hit(each, episode.source if episode and episode.source != TYPED else ""))
            )
    return hits


def _merged(known: Scored, episodes: list[Hit], limit: int) -> list[Hit]:
    """Strong matches lead, but leave the best episodes their place. Weak ones follow those."""
    strong = [hit for strength, hit in known if strength >= STRONG]
    weak = [hit for strength, hit in known if strength < STRONG]
    share = max(limit // 3, 1)
    lead = max(limit - len(episodes[:share]), 1)
    rest = strong[lead:] + weak
    return strong[:lead] + episodes[:share] + rest[:share] + episodes[share:] + rest[share:]
