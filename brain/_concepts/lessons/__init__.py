"""Lessons: the causes behind failures, each with its trigger and its fix."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from brain._concepts.lessons.model import LESSONS, Lesson, LessonSettings
from brain._concepts.lessons.offers import active, brief, inbox, prune, publish, retire_installed, status
from brain._store.mind import Mind
from brain._store.offer import Offer

if TYPE_CHECKING:
    from brain._store.activity import Event

__all__ = ["LESSONS", "Lesson", "LessonSettings", "active", "publish", "retire_installed", "under"]


def under(mind: Mind, events: "Iterable[Event]") -> dict[str, Lesson]:
    """The lesson that each event fell under, by the event's id. Feedback and successes have none."""
    from brain._concepts.lessons.attribution import Attribution
    from brain._concepts.lessons.calls import calls_among

    attribution = Attribution(mind)
    return {call.event.id: lesson for call in calls_among(events) if (lesson := attribution.lesson_of(call))}


OFFER = Offer(
    settings=(LessonSettings,),
    collections=(LESSONS,),
    brief=brief,
    inbox=inbox,
    status=status,
    prune=prune,
    settle=publish,
)
