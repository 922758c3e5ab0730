"""Ranks the active lessons, and compiles their triggers into the file that the hook reads."""

from datetime import datetime, timedelta
from typing import Any

import msgspec

from brain._core.brain import OpenBrain
from brain._features.lessons import answers, machine, objections
from brain._features.lessons.model import LESSONS, Lesson, LessonSettings

_WRITTEN_RANK = 2  # What a person took the trouble to write ranks as a mistake that has just recurred.
_MACHINE_WEIGHT = 1.5  # Any task can run into the machine, and only some into one tool.


def rank(lesson: Lesson, settings: LessonSettings, now: datetime) -> float:
    """The sessions that a lesson has hurt, fading with the time since it last did."""
    days = max((now - (lesson.last_failed or now)) / timedelta(days=1), 0)
    hurt: float = lesson.sessions * 0.5 ** (days / settings.half_life_days)
    hurt *= _MACHINE_WEIGHT if lesson.about_machine else 1
    return hurt + _WRITTEN_RANK if lesson.kind == "written" else hurt


def active(brain: OpenBrain, *, personal: bool = False) -> list[Lesson]:
    """The active lessons, highest rank first. With `personal`, all that are in force here."""
    settings, now = brain.settings(LessonSettings), brain.now()
    objections.load(brain)
    lessons = machine.in_force(brain) if personal else brain.store.items(LESSONS)
    return sorted(lessons, key=lambda lesson: -rank(lesson, settings, now))


def compiled(brain: OpenBrain) -> list[dict[str, Any]]:
    """The lessons as `_senses/shell/triggers.py` reads them."""
    return [
        {
            "id": lesson.id,
            "kind": lesson.kind,
            "text": lesson.text,
            "stop": bool(lesson.stop),
            "systems": lesson.systems,
            "shells": lesson.shells,
            "triggers": msgspec.to_builtins(triggers),
        }
        for lesson in active(brain, personal=True)
        if lesson.stop or not lesson.objection
        if (triggers := [each for each in lesson.triggers if (each.trusted or each.probe) and str(each)])
    ]


def publish(brain: OpenBrain) -> None:
    """Keep the hook's files current."""
    if brain.dry:
        return
    learned = (each for each in brain.store.items(LESSONS) if each.fixed_by)
    objections.save(brain, [(each.fix, each.kind, each.summary) for each in learned])
    brain.local.write(answers.NOTE, answers.compiled(str(brain.root), brain.store.everything(LESSONS)))
    brain.local.write("triggers", compiled(brain))
