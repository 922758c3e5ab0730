"""What others do with an insight: read it, classify it, raise a task from it, or silence it."""

from datetime import timedelta

from brain._core.brain import OpenBrain
from brain._features.insights.model import INSIGHTS, Insight, InsightSettings, Kind


def ranked(brain: OpenBrain, *, finished: bool = False) -> list[Insight]:
    """The live or the finished insights: first those that call for work, then by importance."""
    insights = brain.store.items(INSIGHTS, finished=finished)
    return sorted(insights, key=lambda each: (each.calls_for_work, each.importance), reverse=True)


def deserving_tasks(brain: OpenBrain) -> list[Insight]:
    """Confident, current anomalies and bottlenecks without a task, as many as there is room for."""
    insights = ranked(brain)
    waiting = [
        each
        for each in insights
        if each.calls_for_work and not (each.task or is_stale(brain, each) or _is_about_a_guard(each))
    ]
    room = brain.settings(InsightSettings).most_tasks - sum(bool(each.task) for each in insights)
    return waiting[: max(room, 0)]


def _is_about_a_guard(insight: Insight) -> bool:
    """Whether its failures are refusals, whose cause is the owner's wish and not a task's to remove."""
    from brain._senses.shell.safety import is_refusal

    return is_refusal(insight.text)


def is_stale(brain: OpenBrain, insight: Insight) -> bool:
    """Whether an insight was last seen over `stale_days` before the latest event.

    Going by events and not by the clock, nothing goes stale during a holiday.
    """
    max_age = timedelta(days=brain.settings(InsightSettings).stale_days)
    latest = brain.activity.latest()
    return bool(latest and insight.examples and latest - insight.examples[-1].ts > max_age)


def link_task(brain: OpenBrain, id: str, task: str) -> Insight:
    """Note the task that it raised, so that it raises no other."""
    with brain.transaction() as tx:
        return tx.change(INSIGHTS, id, "recount", f"raised task {task}", set={"task": task})


def silence(brain: OpenBrain, id: str, reason: str) -> Insight:
    """Close an insight for good: neither it nor another view of the same events is reported again."""
    with brain.transaction() as tx:
        insight = brain.store.find(INSIGHTS, id)
        return tx.change(INSIGHTS, insight.id, "settle", reason, set={"state": "settled"})


def classify(brain: OpenBrain, id: str, kind: Kind) -> Insight:
    """Apply a judge's verdict, which later searches leave alone."""
    with brain.transaction() as tx:
        fields = {"kind": kind, "judged": True}
        return tx.change(INSIGHTS, id, "classify", f"judged to be of the kind {kind}", set=fields)
