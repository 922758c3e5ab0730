"""Pruning what is not an item: old raw activity, and half-written files."""

from collections.abc import Iterator
from datetime import timedelta

from brain._senses import files
from brain._senses.text import count
from brain._store.mind import Mind
from brain._store.offer import Offer
from brain._store.settings import StoreSettings


def prune(mind: Mind) -> Iterator[str]:
    days = mind.settings(StoreSettings).activity_days
    if removed := mind.activity.prune(mind.now() - timedelta(days=days)):
        yield f"{count(len(removed), 'day')} of raw activity, learned from over {days} days ago"
    drafts = [] if mind.dry else [*mind.root.glob("*.[0-9]*.tmp"), *mind.root.glob("*/*.[0-9]*.tmp")]
    drafts = [draft for draft in drafts if not files.leads_outside(draft, mind.root)]
    if cleared := sum(map(files.discard_if_abandoned, drafts)):
        yield f"{count(cleared, 'half-written file')}, left by a crash"


OFFER = Offer(prune=prune)
