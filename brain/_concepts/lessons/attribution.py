"""Which cause, and which lesson, a call falls under."""

from brain._concepts.lessons import misuse, places, quirks, tools
from brain._concepts.lessons.calls import Call
from brain._concepts.lessons.cause import Cause
from brain._concepts.lessons.model import LESSONS, Lesson
from brain._store.mind import Mind

_CAUSES = misuse.CAUSES | places.CAUSES | quirks.CAUSES


class Attribution:
    def __init__(self, mind: Mind) -> None:
        self._mind = mind
        self._by_evidence = {id: lesson for lesson in mind.store.items(LESSONS) for id in lesson.evidence}

    def lesson_of(self, call: Call) -> Lesson | None:
        if lesson := self._by_evidence.get(call.event.id):
            return lesson
        lesson = resolve(self._mind, cause.id) if (cause := explain(call)) else None
        return lesson if lesson and lesson.state != "dismissed" else None


def explain(call: Call) -> Cause | None:
    if call.event.kind == "tool":
        return None if call.event.ok else tools.cause_of(call.event)
    return _CAUSES[call.diagnosis.kind](call.diagnosis) if call.diagnosis else None


def resolve(mind: Mind, id: str) -> Lesson | None:
    """A lesson in any state, or the one that it was merged into."""
    lesson, seen = mind.store.get(LESSONS, id), {id}
    while lesson and lesson.state == "merged" and lesson.merged_into and lesson.merged_into not in seen:
        seen.add(lesson.merged_into)
        lesson = mind.store.get(LESSONS, lesson.merged_into)
    return lesson
