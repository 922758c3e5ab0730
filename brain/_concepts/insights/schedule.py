"""When a tick searches for insights."""

from datetime import datetime, timedelta

from msgspec import Struct

from brain._concepts.insights.model import InsightSettings
from brain._store.mind import Mind

READER = "insights"


class LastSearch(Struct):
    at: datetime | None = None
    oldest: str = ""  # The first event that the search still holds an observation of.


def is_due(mind: Mind) -> bool:
    if not mind.activity.has_unread(READER):
        return False
    last, rest = mind.local.read("insights", LastSearch).at, mind.settings(InsightSettings).every_minutes
    return last is None or not last <= mind.now() < last + timedelta(minutes=rest)


def prune(mind: Mind) -> None:
    """Observations quote events, so they must not outlive them."""
    oldest = mind.local.read("insights", LastSearch).oldest
    if oldest and mind.activity.get(oldest) is None:
        from brain._concepts.insights.searching import forget_pruned

        forget_pruned(mind)
