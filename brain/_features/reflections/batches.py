"""Reflecting on the batch since the last reflection: its events, recorded outcomes and ended tasks."""

from collections.abc import Iterator

import msgspec

from brain._core.brain import OpenBrain, steps_of
from brain._core.plugin import Stage
from brain._features.lessons.attribution import lessons_by_event
from brain._features.lessons.model import Lesson
from brain._features.loops import queries
from brain._features.pathways.model import PATHWAYS, named
from brain._features.reflections import adjustments, journal
from brain._features.reflections.analysis import Batch, Cause, analyse, recoveries, task_name
from brain._features.reflections.journal import READER, in_order, outcomes_after
from brain._features.reflections.model import REFLECTIONS, Parts, Reflection
from brain._senses.errors import InputError
from brain._senses.events import digest
from brain._senses.shell.safety import is_refusal
from brain._senses.text import count, one_line, quote
from brain._store.event import Event


def reflect(brain: OpenBrain, written: Parts | None = None) -> Reflection | None:
    """Learn from the batch, and write it up by rule unless the agent has. An empty batch writes nothing."""
    for step in steps_of(brain):
        if step.stage <= Stage.LEARN and not step.is_slow(brain):
            step.run(brain)
    return write_up(brain, written)


def write_up(brain: OpenBrain, written: Parts | None = None) -> Reflection | None:
    """Store a reflection on the batch since the last one, by rule or as `written`.

    Returns None if there is nothing to say, or another process got there first.
    """
    start, previous = brain.activity.position(READER), journal.latest(brain)
    seq, outcomes = brain.store.index().last_seq(), outcomes_after(brain, previous)
    batch, position, events = Batch(), start, 0
    # With `seq`, the agent's words get a new id if they are handed in again after an undo.
    identity = digest((written, seq) if written else None, [each.id for each in outcomes])
    times = [each.timestamp for each in outcomes]
    for chunk, end in _unreflected(brain, start):
        _take_events(brain, batch, chunk)
        times += [event.ts for event in chunk[-1:]]
        position, events = end, events + len(chunk)
        identity = digest(identity, [each.id for each in chunk])
    for outcome in outcomes:
        ok, note = "successes" in (outcome.add or {}), (outcome.set or {}).get("notes", "")
        batch.add_attempt("pathway", named(outcome.target), ok=ok, said=note)
    _recall_failures(brain, batch)
    parts = written or analyse(batch, previous.success_rate if previous else None)
    if parts == Parts():
        brain.activity.advance(READER, position)
        return None
    with brain.transaction() as tx:
        if written is None and journal.latest(brain) != previous:
            return None  # Another process has just reflected on this batch.
        # The batch's own time, so that the file reads in order and two machines agree on the id.
        ended = tx.now if written else max(times, default=tx.now)
        reflection = Reflection(
            id=f"{ended:%y%m%d%H%M}-{digest(identity, ended)[:8]}",
            at=tx.now,
            author="agent" if written else "rules",
            events=events,
            outcomes=len(outcomes),
            success_rate=batch.success_rate,
            lessons=tuple(cause.id for cause in batch.main_causes),
            seq=max(seq, previous.seq + 1 if previous else 0),
            **msgspec.structs.asdict(parts),
        )
        reflection = tx.create(REFLECTIONS, reflection, "reflect", _gist(reflection))
        if written:
            adjustments.keep_written(
                brain, reflection, (job.name for job in batch.jobs.values() if job.failures)
            )
        for job, advice in () if written else recoveries(batch):
            adjustments.keep(brain, reflection, advice, job.name, job.event)
    brain.activity.advance(READER, position)
    return reflection


def parse_written(value: object) -> Parts:
    """Check the agent's own reflection. Raises InputError if it is malformed or empty."""
    try:
        parts = msgspec.convert(value, Parts)
    except msgspec.ValidationError as error:
        raise InputError(
            f"That is not a reflection: {error}.\nIts parts: {', '.join(Parts.__struct_fields__)}."
        ) from None
    if parts == Parts():
        raise InputError(f"That reflection is empty. Its parts: {', '.join(Parts.__struct_fields__)}.")
    return parts


def _unreflected(brain: OpenBrain, start: int) -> Iterator[tuple[list[Event], int]]:
    """The events not yet reflected on, in chunks, each with its end position.

    If the cursor was lost with its index, the last reflection on any events says how far it was.
    """
    covered = [each.at for each in in_order(brain) if each.events] if start == 0 else []
    for chunk, end in brain.activity.after(start):
        yield [event for event in chunk if not covered or event.ts > covered[-1]], end


def _take_events(brain: OpenBrain, batch: Batch, events: list[Event]) -> None:
    mistakes = lessons_by_event(brain, (event for event in events if event.ok is False))
    jobs = {id for id in {event.source for event in events} if id and brain.store.get(PATHWAYS, id)}
    for event in events:
        if lesson := mistakes.get(event.id):
            batch.add_mistake(Cause(lesson.id, lesson.summary, _remedy(lesson)))
        elif event.source in jobs and event.ok is not None:
            batch.add_attempt(
                "pathway", named(event.source), ok=event.ok, said="" if event.ok else event.output
            )
        else:
            batch.add_event(event)
    for impact in queries.impact(brain, {event.id for event in events}):
        batch.loop_impact[impact.loop] = (
            f"{impact.action} {impact.loop} {quote(impact.question)}: {one_line(impact.reason)}"
        )


def _recall_failures(brain: OpenBrain, batch: Batch) -> None:
    """Give each task or pathway that only worked in this batch the failure that came just before."""
    fresh = {job.name: job for job in batch.jobs.values() if job.note and not job.failures}
    if not fresh:
        return
    events = brain.activity.select(kinds=("task",), last=200)
    failed = {event.ref: event.output for event in events if event.ok is False and event.ref}
    for event in events:
        if (job := fresh.get(task_name(event))) and job.event == event.id:
            job.error = failed.get(event.ref, "")
    for pathway in brain.store.items(PATHWAYS):
        if (job := fresh.get(named(pathway.id))) and pathway.recent[: -job.successes][-1:] == (0,):
            job.error = pathway.failure_note or ""


def _remedy(lesson: Lesson) -> str:
    typed = next((" ".join([each.command, *each.has]) for each in lesson.triggers if each.command), "")
    if lesson.objection or (not lesson.fix and (lesson.kind == "refused" or is_refusal(lesson.summary))):
        return f"Ask the user how to go on where the lesson {lesson.id} applies."
    if typed and lesson.fix:
        return f"Where you would run `{typed}`, do as in `{lesson.fix}`."
    return lesson.text if lesson.remedy else ""


def _gist(reflection: Reflection) -> str:
    sizes = {"event": reflection.events, "outcome": reflection.outcomes}
    over = " and ".join(count(number, noun) for noun, number in sizes.items() if number) or "the agent's word"
    first, *others = reflection.root_causes or ["no root cause"]
    causes = one_line(first, 120) + (f" and {count(len(others), 'other cause')}" if others else "")
    return f"{over}: {causes}; confidence {reflection.confidence_delta:+.2f}"
