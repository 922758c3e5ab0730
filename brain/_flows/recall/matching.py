"""How well short texts, such as statements and lessons, cover a question."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from brain._flows.recall.question import Question
from brain._likeness.lexical import Rarity
from brain._likeness.tokens import words

if TYPE_CHECKING:
    from brain._likeness.vectors import Embedder

STRONG = 0.5  # From here on, a match is put ahead of the episodes.
_RELATED = 0.35  # The closeness in meaning that counts without a word in common.


def strengths(question: Question, texts: Sequence[str], embedder: "Embedder | None") -> list[float]:
    """From 0 to 1: the share of the question's words in each text, where rare words count more."""
    topic = question.topic or question.terms
    found = [_held(topic, text) for text in texts]
    rarity = Rarity(found)
    whole = sum(map(rarity.weight, topic)) or 1
    shares = [sum(map(rarity.weight, held)) / whole for held in found]
    if not (embedder and topic):
        return shares
    close = embedder.scores(question.text, texts)
    return [
        max(share, near) if near >= _RELATED else share for share, near in zip(shares, close, strict=True)
    ]


def _held(topic: Sequence[str], text: str) -> list[str]:
    # Stemming thousands of texts is slow, and a stem is mostly the start of its word.
    lowered = text.lower()
    if text.isascii() and not any(word[: max(len(word) - 2, 1)] in lowered for word in topic):
        return []
    stems = set(words(text))
    return [word for word in topic if word in stems]
