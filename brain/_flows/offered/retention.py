"""Raw activity goes once it has been learned from and kept for a while."""

from collections.abc import Iterator
from datetime import timedelta

from brain._senses.text import count
from brain._store.mind import Mind
from brain._store.offer import Offer
from brain._store.settings import StoreSettings


def prune(mind: Mind) -> Iterator[str]:
    days = mind.settings(StoreSettings).activity_days
    if removed := mind.activity.prune(mind.now() - timedelta(days=days)):
        yield f"{count(len(removed), 'day')} of raw activity, learned from over {days} days ago"


OFFER = Offer(prune=prune)
