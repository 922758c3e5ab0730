"""The reflections' part of a tick, the briefing and pruning."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

from brain._core.brain import OpenBrain
from brain._core.plugin import Line, Plugin, Section, Stage, Step
from brain._features.reflections.journal import READER, advice, in_order, latest, outcomes_after
from brain._features.reflections.model import REFLECTIONS, ReflectionSettings

if TYPE_CHECKING:
    from brain._core.question import Topic

BRIEFED = 4  # Root causes, and adjustments.


def reflect_if_due(brain: OpenBrain) -> None:
    """Reflect if the batch has gone quiet or run long, and holds a failure, a task or enough events."""
    previous, settings, now = latest(brain), brain.settings(ReflectionSettings), brain.now()
    outcomes, start = outcomes_after(brain, previous), brain.activity.position(READER)
    if not outcomes and brain.activity.end() <= start:
        return
    first = next((chunk for chunk, _ in brain.activity.after(start)), [])
    times = [each.timestamp for each in outcomes] + [event.ts for event in first]
    last = max(times + [event.ts for event in brain.activity.select(until=now, last=1)])
    quiet = now - last >= timedelta(minutes=settings.quiet_minutes)
    overdue = now - min(times) >= timedelta(hours=settings.longest_hours)
    eventful = any("failures" in (each.add or {}) for each in outcomes) or any(
        event.ok is False or event.kind == "task" for event in first
    )
    if (quiet or overdue) and (eventful or len(outcomes) + len(first) >= settings.least_events):
        from brain._features.reflections.batches import write_up

        write_up(brain)


def brief(brain: OpenBrain) -> Iterator[Line]:
    reflection, days = latest(brain), brain.settings(ReflectionSettings).briefed_days
    if reflection is None or brain.now() - reflection.at > timedelta(days=days):
        return
    for text in advice(reflection, BRIEFED):
        yield Line(Section.REFLECTION, text, "reflection line", reflection.id)


def prune(brain: OpenBrain) -> None:
    if old := in_order(brain)[: -brain.settings(ReflectionSettings).keep]:
        with brain.transaction() as tx:
            for each in old:
                tx.change(
                    REFLECTIONS, each.id, "archive", "superseded", set={"state": "archived"}, guard=["state"]
                )


def _topics() -> "Sequence[Topic]":
    from brain._features.reflections.questions import TOPICS

    return TOPICS


PLUGIN = Plugin(
    settings=(ReflectionSettings,),
    collections=(REFLECTIONS,),
    steps=(Step("reflect", Stage.REFLECT, reflect_if_due),),
    brief=brief,
    prune=prune,
    topics=_topics,
)
