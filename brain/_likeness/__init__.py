"""Comparing texts: by their words, or by their meaning where embeddings are turned on."""

from brain._likeness.lexical import Rarity, cosine, scores
from brain._likeness.tokens import words

__all__ = ["Rarity", "cosine", "scores", "words"]
