"""Comparing texts: by their words, or by their meaning where embeddings are turned on."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from brain._likeness.lexical import Rarity, cosine, scores
    from brain._likeness.tokens import words
else:

    def __getattr__(name):
        # Every command reads this package's settings, and few need its stemmer.
        if name not in __all__:
            raise AttributeError(name)
        return getattr(import_module("brain._likeness.lexical"), name)


__all__ = ["Rarity", "cosine", "scores", "words"]
