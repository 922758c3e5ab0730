"""When a tick searches for insights. The search itself is imported only then."""

from datetime import datetime, timedelta

from msgspec import Struct

from brain._concepts.insights.model import InsightSettings
from brain._store.mind import Mind

READER = "insights"


class LastSearch(Struct):
    at: datetime | None = None
    oldest: str = ""  # The first event that the search still holds an observation of.


def search_if_due(mind: Mind) -> None:
    if not mind.activity.has_unread(READER):
        return
    last, rest = mind.local.read("insights", LastSearch).at, mind.settings(InsightSettings).every_minutes
    if last is None or not last <= mind.now() < last + timedelta(minutes=rest):
        from brain._concepts.insights.searching import search

        search(mind, exact=False)


def prune(mind: Mind) -> None:
    """Observations quote events, so they must not outlive them."""
    oldest = mind.local.read("insights", LastSearch).oldest
    if oldest and mind.activity.get(oldest) is None:
        from brain._concepts.insights.searching import forget_pruned

        forget_pruned(mind)
