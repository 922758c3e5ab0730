"""Compares and groups statements by their subject."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from brain._features.guidelines.polarity import subject_words
from brain._text.lexical import WordRarity

# Among a handful of statements, the subject that they share would count as a common word.
_PADDING = 30

Matrix = NDArray[np.float32]


def word_vectors(texts: Sequence[str]) -> Matrix:
    """One row of length one for each text, as embeddings would give, from its rarity-weighted words."""
    documents = [subject_words(text) for text in texts]
    rarity = WordRarity([*documents, *[()] * _PADDING])
    column = {word: at for at, word in enumerate(sorted(rarity.holding))}
    rows = np.zeros((len(texts), len(column)), np.float32)
    for row, document in zip(rows, documents, strict=True):
        for word, weight in rarity.vector(document).items():
            row[column[word]] = weight
    return rows


def centroid(vectors: Matrix) -> Matrix:
    """The mean of several texts' vectors, scaled to length one."""
    mean: Matrix = vectors.mean(axis=0)
    return mean / max(float(np.linalg.norm(mean)), 1e-9)


def cohesion(vectors: Matrix) -> float:
    """How alike the two closest of several texts are."""
    return float(np.triu(vectors @ vectors.T, 1).max())


def most_central(vectors: Matrix) -> int:
    """The row that is most like the others; the first of equals."""
    return int((vectors @ centroid(vectors)).round(4).argmax())


def average_link(vectors: Matrix, threshold: float, largest: int) -> list[list[int]]:
    """Cluster rows by average linkage, into groups of at most `largest`.

    The two most similar groups are joined until no pair reaches `threshold`. Rows, and so groups, keep their
    order.
    """
    groups = {row: [row] for row in range(len(vectors))}
    sizes = np.ones(len(vectors), np.float32)
    similarity = (vectors @ vectors.T).round(4)
    np.fill_diagonal(similarity, -np.inf)
    while len(groups) > 1:
        one, other = sorted(divmod(int(similarity.argmax()), len(vectors)))
        if similarity[one, other] < threshold:
            break
        joined = np.average(similarity[[one, other]], axis=0, weights=sizes[[one, other]])
        groups[one] += groups.pop(other)
        sizes[one] += sizes[other]
        joined[sizes + sizes[one] > largest] = -np.inf
        similarity[one] = similarity[:, one] = joined
        similarity[other] = similarity[:, other] = -np.inf
    return [sorted(group) for group in groups.values()]
