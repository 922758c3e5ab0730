"""Which lesson a call falls under."""

from collections.abc import Iterable

from brain._core.brain import OpenBrain
from brain._features.lessons.calls import Call, calls_among
from brain._features.lessons.model import LESSONS, Lesson
from brain._store.event import Event


def lessons_by_event(brain: OpenBrain, events: Iterable[Event]) -> dict[str, Lesson]:
    """The lesson that each event fell under, by the event's id. Feedback and successes have none."""
    return lessons_by_call(brain, calls_among(events))


def lessons_by_call(brain: OpenBrain, calls: list[Call]) -> dict[str, Lesson]:
    by_evidence = {id: lesson for lesson in brain.store.items(LESSONS) for id in lesson.evidence}
    found = {}
    for call in calls:
        lesson = by_evidence.get(call.event.id) or (call.cause and resolve(brain, call.cause.id))
        if lesson and lesson.state != "dismissed":
            found[call.event.id] = lesson
    return found


def resolve(brain: OpenBrain, id: str) -> Lesson | None:
    """A lesson in any state, or the one that it was merged into."""
    lesson, seen = brain.store.get(LESSONS, id), {id}
    while lesson and lesson.state == "merged" and lesson.merged_into and lesson.merged_into not in seen:
        seen.add(lesson.merged_into)
        lesson = brain.store.get(LESSONS, lesson.merged_into)
    return lesson
