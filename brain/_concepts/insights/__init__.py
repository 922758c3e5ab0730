"""Insights: things seen across the activity that no single event shows."""

from brain._concepts.insights.changes import classify, deserving_tasks, link_task, ranked, silence, status
from brain._concepts.insights.model import INSIGHTS, Insight, InsightSettings
from brain._concepts.insights.schedule import is_due, prune
from brain._store.offer import Offer

__all__ = ["INSIGHTS", "Insight", "classify", "deserving_tasks", "is_due", "link_task", "ranked", "silence"]

OFFER = Offer(
    settings=(InsightSettings,),
    collections=(INSIGHTS,),
    status=status,
    prune=prune,
)
