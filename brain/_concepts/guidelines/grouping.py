"""Which statements are about one subject, and which guideline a statement is close to."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from brain._concepts.guidelines.stance import subject_words
from brain._likeness.lexical import Rarity

Matrix = NDArray[np.float32]

# Among a handful of statements, the subject that they share would count as a common word.
_PADDING = 30


def word_vectors(texts: Sequence[str]) -> Matrix:
    """One row of length one for each text, as embeddings would give, from its rarity-weighted words."""
    documents = [subject_words(text) for text in texts]
    rarity = Rarity([*documents, *[()] * _PADDING])
    column = {word: at for at, word in enumerate(sorted(rarity.holding))}
    rows = np.zeros((len(texts), len(column)), np.float32)
    for row, document in zip(rows, documents, strict=True):
        for word, weight in rarity.vector(document).items():
            row[column[word]] = weight
    return rows


def position(vectors: Matrix) -> Matrix:
    """The direction that several texts have in common."""
    mean: Matrix = vectors.mean(axis=0)
    return mean / max(float(np.linalg.norm(mean)), 1e-9)


def most_central(vectors: Matrix) -> int:
    """The row that is most like the others; the first of equals."""
    return int((vectors @ position(vectors)).round(4).argmax())


def average_link(vectors: Matrix, threshold: float, largest: int) -> list[list[int]]:
    """Join the two most alike groups until none are alike enough. Rows, and so groups, keep their order."""
    groups = {row: [row] for row in range(len(vectors))}
    sizes = np.ones(len(vectors), np.float32)
    likeness = (vectors @ vectors.T).round(4)
    np.fill_diagonal(likeness, -np.inf)
    while len(groups) > 1:
        one, other = sorted(divmod(int(likeness.argmax()), len(vectors)))
        if likeness[one, other] < threshold:
            break
        joined = np.average(likeness[[one, other]], axis=0, weights=sizes[[one, other]])
        groups[one] += groups.pop(other)
        sizes[one] += sizes[other]
        joined[sizes + sizes[one] > largest] = -np.inf
        likeness[one] = likeness[:, one] = joined
        likeness[other] = likeness[:, other] = -np.inf
    return [sorted(group) for group in groups.values()]
