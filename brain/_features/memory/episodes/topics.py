"""What a stretch of time was about."""

import math
import sqlite3
from collections import Counter

from msgspec import Struct

from brain._features.memory.episodes import search
from brain._features.memory.episodes.search import Scope
from brain._text.tokens import stems, tokens, words

_SAMPLE = 300
_CANDIDATES = 80
_TOPICS = 8


class Overview(Struct, frozen=True):
    episodes: int
    sessions: int
    topics: dict[str, str]  # Each stem, with a spelling of it that people can read.


def overview(db: sqlite3.Connection, scope: Scope) -> Overview:
    """Count the episodes and sessions in a scope, and find its topics.

    The topics are the words that are common in the scope and rare outside it.
    """
    where, values = scope.where()
    rows = dict(db.execute(f"SELECT n, session FROM episodes WHERE {where} ORDER BY ts", values))
    stride = len(rows) // _SAMPLE + 1
    sample = search.episodes_at(db, list(rows)[::stride])
    names = {word for episode in sample for word in words(episode.speaker)}
    holding, spellings = Counter[str](), dict[str, str]()
    for episode in sample:
        found = {stems(token)[-1]: token for token in tokens(episode.body[:2_000]) if _may_be_topic(token)}
        holding.update([stem for stem in found if stem not in names])
        spellings |= found
    total = db.execute("SELECT count(*) FROM episodes").fetchone()[0]

    def weight(stem: str) -> float:
        inside = holding[stem] / len(sample)
        overall = search.frequency(db, stem) / total or inside
        return inside * math.log(1 + inside / overall) ** 2 * math.log(2 / overall)

    topics = sorted((stem for stem, _ in holding.most_common(_CANDIDATES)), key=weight, reverse=True)
    sessions = set(rows.values()) - {""}
    return Overview(len(rows), len(sessions), {stem: spellings[stem] for stem in topics[:_TOPICS]})


def _may_be_topic(token: str) -> bool:
    return bool(stems(token)) and not token[0].isdigit() and "_" not in token and len(token.encode()) > 2
