"""Similarity by meaning: embeddings, each computed once and kept in a throwaway cache."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brain._store import database

Backend = Callable[[Sequence[str]], ArrayLike]
Vectors = NDArray[np.float32]

_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (key, model, vector, PRIMARY KEY (key, model))"
_BATCH = 32
_LONGEST_TEXT = 2000  # Small models read no further.


class Embedder:
    """Turns texts into one model's vectors.

    Thresholds that were calibrated on one `model` do not hold for another.
    """

    def __init__(self, model: str, backend: Backend, cache: Path | None) -> None:
        self.model = model
        self._backend = backend
        self._cache = cache

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """How close to the query each text is in meaning, from 0 to 1."""
        if not texts:
            return []
        closeness = self.vectors(texts) @ self.encode([query])[0]
        return [float(value) for value in closeness.clip(0, 1)]

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """One row of length one for each text, from the cache where it can be."""
        if not texts:
            return np.empty((0, 0), np.float32)
        with closing(database.connect(self._cache, _SCHEMA)) as cache:
            known = {text: self._stored(cache, text) for text in texts}
            missing = sorted((text for text, vector in known.items() if not vector), key=len)
            for batch in _batches(missing):
                fresh = [vector.tobytes() for vector in self.encode(batch).astype(np.float16)]
                known.update(zip(batch, fresh, strict=True))
                with database.atomic(cache):
                    rows = [(_key(text), self.model, known[text]) for text in batch]
                    cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        packed = np.frombuffer(b"".join(known[text] for text in texts), np.float16)
        return packed.reshape(len(texts), -1).astype(np.float32)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row of length one for each text, without the cache."""
        if not texts:
            return np.empty((0, 0), np.float32)
        # A batch is padded to its longest text, so texts of one length go together.
        order = np.argsort([len(text) for text in texts])
        clipped = [texts[at][:_LONGEST_TEXT].encode(errors="replace").decode() or " " for at in order]
        rows = np.concatenate([np.asarray(self._backend(batch), np.float32) for batch in _batches(clipped)])
        rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-9)
        return rows[np.argsort(order)]

    def _stored(self, cache: sqlite3.Connection, text: str) -> bytes:
        query = "SELECT vector FROM vectors WHERE key = ? AND model = ?"
        row = cache.execute(query, (_key(text), self.model)).fetchone()
        return row[0] if row else b""


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()


def _batches(texts: Sequence[str]) -> Iterable[Sequence[str]]:
    return (texts[at : at + _BATCH] for at in range(0, len(texts), _BATCH))
