"""The episodes' embeddings. They live in the index, so that they go when an episode does."""

import heapq
import sqlite3

import numpy as np

from brain._features.memory.episodes.index import IN_LIST, as_list
from brain._features.memory.episodes.search import SEEDS, Scope, SemanticMatches, episodes_at
from brain._store import database
from brain._text.vectors import Embedder

_RELATED = 0.25  # The closeness from which an episode is found without a word in common.
_CHUNK = 256


def embed(db: sqlite3.Connection, embedder: Embedder, most: int = -1) -> None:
    """Give vectors to the episodes that lack one, the latest first."""
    query = (
        "SELECT n FROM episodes WHERE NOT typed AND n NOT IN (SELECT n FROM vectors WHERE model = ?) "
        "ORDER BY ts DESC LIMIT ?"
    )
    missing = [n for (n,) in db.execute(query, (embedder.model, most))]
    for start in range(0, len(missing), _CHUNK):
        query = f"SELECT n, key FROM episodes WHERE n {IN_LIST}"
        keys = dict(db.execute(query, (as_list(missing[start : start + _CHUNK]),)))
        vectors = embedder.encode([episode.body for episode in episodes_at(db, [*keys])]).astype(np.float16)
        rows = [
            (embedder.model, vector.tobytes(), *row)
            for row, vector in zip(keys.items(), vectors, strict=True)
        ]
        with database.atomic(db):  # By key, as another process may have forgotten one meanwhile.
            db.executemany("REPLACE INTO vectors SELECT n, ?, ? FROM episodes WHERE n = ? AND key = ?", rows)


def semantic_matches(
    db: sqlite3.Connection, embedder: Embedder, question: str, scope: Scope
) -> SemanticMatches:
    """How close in meaning each episode in the scope is to a question, and which are closest."""
    wanted = embedder.encode([question])[0]
    where, values = scope.where()
    query = f"SELECT n, vector FROM episodes JOIN vectors USING (n) WHERE model = ? AND {where}"
    rows = db.execute(query, (embedder.model, *values))
    closeness: dict[int, float] = {}
    while chunk := dict(rows.fetchmany(20 * _CHUNK)):
        vectors = np.frombuffer(b"".join(chunk.values()), np.float16).reshape(len(chunk), -1)
        closeness.update(zip(chunk, (vectors.astype(np.float32) @ wanted).tolist(), strict=True))
    closest = heapq.nlargest(SEEDS, closeness, closeness.__getitem__)
    return SemanticMatches(closeness, [n for n in closest if closeness[n] >= _RELATED])
