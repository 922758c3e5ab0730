"""Similarity by shared words, where rare words count more."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from brain._text.tokens import words


class WordRarity:
    """Inverse document frequencies: how rare each word is among a set of texts."""

    def __init__(self, documents: Iterable[Iterable[str]] = ()) -> None:
        self.documents = 0
        self.holding: Counter[str] = Counter()
        for document in documents:
            self.add(document)

    def add(self, document: Iterable[str]) -> None:
        """Count one text, given as its words."""
        self.documents += 1
        self.holding.update(set(document))

    def weight(self, word: str) -> float:
        """A word's weight, which is higher the rarer it is.

        It is always above zero, so that a word in every text of a handful still counts.
        """
        return 1 + math.log((self.documents + 1) / (self.holding[word] + 1))

    def vector(self, document: Iterable[str]) -> dict[str, float]:
        """The weights of a text's words, scaled to length one."""
        weights = {word: self.weight(word) for word in document}
        length = math.hypot(*weights.values())
        return {word: weight / length for word, weight in weights.items()}


def cosine(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    """The similarity of two word vectors of length one, from 0 to 1."""
    shared = math.fsum(one[word] * other[word] for word in one.keys() & other.keys())
    return round(shared, 9)


def scores(query: str, texts: Sequence[str]) -> list[float]:
    """How like the query each text is: 0 with no word in common, 1 with the same words."""
    documents = [words(text) for text in texts]
    rarity = WordRarity(documents)
    wanted = rarity.vector(words(query))
    return [cosine(wanted, rarity.vector(document)) for document in documents]
