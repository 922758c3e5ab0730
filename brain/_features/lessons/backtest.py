"""What triggers would have caught and interrupted in the kept activity."""

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._features.lessons.attribution import lessons_by_call
from brain._features.lessons.calls import Call, calls_among
from brain._features.lessons.model import Lesson
from brain._senses.text import one_line

_EXAMPLES = 3


class Backtest(Struct):
    id: str
    triggers: list[str]
    calls: int = 0  # All the commands that were looked at.
    caught: int = 0  # Failures of this lesson that met a trigger.
    missed: int = 0  # Those that met none.
    failed_otherwise: int = 0  # Calls that met a trigger and failed for another reason.
    interrupted: int = 0  # Calls that met a trigger and worked.
    interruptions: list[str] = []  # The latest of those.


def backtest(brain: OpenBrain, lessons: list[Lesson]) -> list[Backtest]:
    """Try lessons on the kept activity. Nothing is probed, since the machine is not as it was."""
    results = [Backtest(each.id, [str(t) for t in each.triggers if t.trusted]) for each in lessons]
    for events, _ in brain.activity.after(0):
        calls = calls_among(event for event in events if event.kind == "command")
        causes = lessons_by_call(brain, calls)
        for call in calls:
            for lesson, result in zip(lessons, results, strict=True):
                _count(result, lesson, call, causes.get(call.event.id))
    return results


def _count(result: Backtest, lesson: Lesson, call: Call, cause: Lesson | None) -> None:
    result.calls += 1
    ours = cause is not None and cause.id == lesson.id
    if not (
        call.in_scope_of(lesson) and any(each.trusted and call.matching(each) for each in lesson.triggers)
    ):
        result.missed += ours
    elif lesson.id in call.event.prevented:
        result.caught += 1
    elif call.passed:
        result.interrupted += 1
        result.interruptions = [*result.interruptions, one_line(call.event.command, 120)][-_EXAMPLES:]
    elif ours or lesson.pinned:
        result.caught += 1
    else:
        result.failed_otherwise += 1
