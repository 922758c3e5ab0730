"""What the agent is told of a failed call. Most teach nothing new, and are answered from a compiled file.

Those are counted later, with the rest of the activity. Nothing here opens the store.
"""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from brain._senses import files

if TYPE_CHECKING:
    from brain._features.lessons.calls import Call
    from brain._features.lessons.model import Lesson
    from brain._store.event import Event

NOTE = "failures"
_SOURCE = os.path.join("weights", "lessons.json")
_CHANCES_TO_FIX = 2  # Failures after which a lesson's fix is no longer looked for while the agent waits.


class Answer(Struct, frozen=True):
    id: str
    text: str
    fix: str = ""


class Compiled(Struct, frozen=True):
    stamp: str
    causes: dict[str, Answer | None]  # By a lesson's id. None if one more failure may change the lesson.
    symptoms: list[str]


def compiled(root: str, lessons: Iterable["Lesson"]) -> Compiled:
    """The file's content, given the lessons in every state."""
    causes, symptoms = dict[str, Answer | None](), []
    for lesson in lessons:
        is_active = lesson.state == "active"
        is_settled = is_active and not lesson.objection and (lesson.fix or lesson.failures > _CHANCES_TO_FIX)
        causes[lesson.id] = Answer(lesson.id, lesson.text, lesson.fix) if is_settled else None
        symptoms += [lesson.symptom] if is_active and lesson.symptom else []
    return Compiled(files.stamp(os.path.join(root, _SOURCE)), causes, symptoms)


def without_learning(root: str, call: "Call") -> str | None:
    """What to say of a well-known mistake, or "" for mere feedback. None if the learner must decide."""
    from brain._senses.shell import triggers

    try:
        known = msgspec.json.decode(
            files.read_bytes(os.path.join(root, "local", f"{NOTE}.json")), type=Compiled
        )
    except ValueError:
        return None
    if known.stamp != files.stamp(os.path.join(root, _SOURCE)):
        return None
    cause, found = call.cause, call.diagnosis
    met = [
        (lesson["id"], trigger.get("trusted", True))
        for lesson in triggers.load(root)
        for trigger in lesson["triggers"]
        if triggers.matching(trigger, call.steps)
    ]
    if cause and cause.id in known.causes:
        answer = known.causes[cause.id]
        if not (answer and answer.id in dict(met) and found) or cause.unless:
            return None
        return None if found.step.simple.text == answer.fix else say(root, call.event, answer)
    is_feedback = not cause or (not cause.sure and found and found.kind.is_feedback(found))
    may_be_explained = any(trusted for _, trusted in met) or any(
        each == call.symptom or f"{each}/" in call.event.output for each in known.symptoms
    )
    return "" if is_feedback and not may_be_explained else None


def say(root: str, event: "Event", answer: Answer) -> str:
    """The words that give a failed call's lesson, which is noted as given, or "" if it was just given."""
    from brain._senses.hook import deliveries
    from brain._senses.shell import triggers

    # A reminder that came with this call reaches the agent together with this answer.
    reminded = (answer.id, event.id) in {
        (each["lesson"], each["call"]) for each in deliveries.marks(root, event.session)
    }
    now = event.ts.replace(microsecond=0)
    deliveries.mark(root, [answer.id], now, event.session, event.agent or None, event.id, "failed")
    return "" if reminded else triggers.reminder({"id": answer.id, "text": answer.text})
