"""What others do with an insight: read it, classify it, raise a task from it, or silence it."""

from collections.abc import Iterator
from datetime import timedelta

from brain._concepts.insights.model import INSIGHTS, Insight, InsightSettings, Kind
from brain._store.mind import Mind
from brain._store.offer import Gauge


def ranked(mind: Mind, *, finished: bool = False) -> list[Insight]:
    """Those that call for work come first, and then the more important."""
    insights = mind.store.items(INSIGHTS, finished=finished)
    return sorted(insights, key=lambda each: (each.calls_for_work, each.importance), reverse=True)


def deserving_tasks(mind: Mind) -> list[Insight]:
    """Confident, current anomalies and bottlenecks without a task, as many as there is room for."""
    insights = ranked(mind)
    waiting = [
        each for each in insights if each.calls_for_work and not each.task and not is_stale(mind, each)
    ]
    room = mind.settings(InsightSettings).most_tasks - sum(bool(each.task) for each in insights)
    return waiting[: max(room, 0)]


def is_stale(mind: Mind, insight: Insight) -> bool:
    """Measured against the latest event, so that nothing goes stale during a holiday."""
    patience = timedelta(days=mind.settings(InsightSettings).stale_days)
    latest = mind.activity.select(until=mind.now(), last=1)
    return bool(latest and insight.examples) and latest[0].ts - insight.examples[-1].ts > patience


def link_task(mind: Mind, id: str, task: str) -> Insight:
    """Note the task that it raised, so that it raises no other."""
    with mind.transaction() as tx:
        return tx.change(INSIGHTS, id, "recount", f"raised task {task}", set={"task": task})


def silence(mind: Mind, id: str, reason: str) -> Insight:
    """For good: neither it nor another view of the same events is reported again."""
    with mind.transaction() as tx:
        insight = mind.store.find(INSIGHTS, id)
        return tx.change(INSIGHTS, insight.id, "settle", reason, set={"state": "settled"})


def classify(mind: Mind, id: str, kind: Kind, reason: str = "") -> Insight:
    """Apply a judge's verdict, which later searches leave alone."""
    with mind.transaction() as tx:
        fields = {"kind": kind, "judged": True}
        return tx.change(INSIGHTS, id, "classify", reason or f"judged to be of the kind {kind}", set=fields)


def status(mind: Mind) -> Iterator[Gauge]:
    if insights := mind.store.items(INSIGHTS):
        active, calling = len(insights), sum(each.calls_for_work for each in insights)
        figures = {"active": active, "calling_for_work": calling}
        yield Gauge("insights", f"{active} active, {calling} calling for work", figures)
