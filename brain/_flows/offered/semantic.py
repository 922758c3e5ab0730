"""The switch for embeddings, which several concepts share."""

from brain._likeness.embeddings import SemanticSettings
from brain._store.offer import Offer

OFFER = Offer(settings=(SemanticSettings,))
