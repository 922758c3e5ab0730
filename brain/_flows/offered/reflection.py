"""When a tick takes a batch of work as finished, and reflects on it."""

from datetime import timedelta

from brain._concepts import reflections
from brain._concepts.pathways import BY_JOB, PATHWAYS
from brain._concepts.reflections import Reflection, ReflectionSettings
from brain._store.mind import Mind
from brain._store.mutation import Mutation
from brain._store.offer import Offer, Stage, Step

READER = "reflection"


def outcomes_after(mind: Mind, previous: Reflection | None) -> list[Mutation]:
    """The outcomes that somebody recorded. Those that an event caused are in the batch as that event."""
    logged = mind.store.mutations(after=previous.seq if previous else 0, type="outcome")
    return [m for m in logged if m.collection == PATHWAYS.name and m.once is None and m.actor != BY_JOB]


def reflect_if_due(mind: Mind) -> None:
    previous, settings, now = reflections.latest(mind), mind.settings(ReflectionSettings), mind.now()
    outcomes, start = outcomes_after(mind, previous), mind.activity.position(READER)
    if not outcomes and mind.activity.end() <= start:
        return
    first = next((chunk for chunk, _ in mind.activity.after(start)), [])
    times = [each.timestamp for each in outcomes] + [event.ts for event in first]
    last = max(times + [event.ts for event in mind.activity.select(until=now, last=1)])
    quiet = now - last >= timedelta(minutes=settings.quiet_minutes)
    overdue = now - min(times) >= timedelta(hours=settings.longest_hours)
    eventful = any("failures" in (each.add or {}) for each in outcomes) or any(
        event.ok is False or event.kind == "task" for event in first
    )
    if (quiet or overdue) and (eventful or len(outcomes) + len(first) >= settings.least_events):
        from brain._flows.reflecting import write_up

        write_up(mind)


OFFER = Offer(steps=(Step("reflect", Stage.REFLECT, reflect_if_due),))
