"""Outcomes that record themselves: a lesson's pathway follows whether the lesson is heeded."""

from functools import partial
from typing import TYPE_CHECKING

from brain._concepts import pathways
from brain._concepts.lessons import advice
from brain._concepts.lessons.model import LESSONS
from brain._concepts.pathways import PATHWAYS
from brain._senses.text import one_line
from brain._store.mind import Mind
from brain._store.offer import Offer, Stage, Step

if TYPE_CHECKING:
    from brain._concepts.lessons.writer import Outcome

_READER = "lessons"


def learn(mind: Mind) -> None:
    """Learn from every call not yet seen."""
    if mind.activity.has_unread(_READER):
        from brain._concepts.lessons import learner

        with mind.store.locked():  # A hook and a tick must not both take the same batch.
            for events in mind.activity.unread(_READER):
                learner.learn(mind, events, partial(_record, mind))
    link(mind)


def after_failure(mind: Mind, event_id: str) -> str | None:
    """Learn at once. Returns what to tell the agent, if it has met this cause before."""
    from brain._concepts.lessons.attribution import lessons_by_event
    from brain._senses import told, triggers

    learn(mind)
    advice.publish(mind)
    event = mind.activity.get(event_id)
    lesson = event and lessons_by_event(mind, [event]).get(event.id)
    if not (event and lesson and lesson.state == "active" and (lesson.failures > 1 or lesson.fix)):
        return None
    if lesson.objection:
        return None
    root = str(mind.root)
    # A reminder that came with this call reaches the agent together with this answer.
    reminded = (lesson.id, event.id) in {
        (each["lesson"], each["call"]) for each in told.marks(root, event.session)
    }
    told.mark(root, [lesson.id], mind.now(), event.session, event.agent or None, event.id, "failed")
    if reminded and not lesson.remedy:
        return None
    text = f"That is why this call failed. {lesson.remedy}" if reminded else lesson.text
    return triggers.reminder({"id": lesson.id, "text": text})


def link(mind: Mind) -> None:
    """Give each active lesson its pathway, and put away the pathway of one that has ended."""
    wanted = {lesson.pathway: lesson.id for lesson in mind.store.items(LESSONS)}
    linked = {pathway.id for pathway in mind.store.items(PATHWAYS) if pathway.lesson}
    # One that is linked and yet not live was deleted by hand.
    missing = [
        id for id in wanted if id not in linked and not getattr(mind.store.get(PATHWAYS, id), "lesson", None)
    ]
    if missing or linked - wanted.keys():
        with mind.transaction() as tx:
            for id in missing:
                pathways.ensure(mind, id)
                tx.change(
                    PATHWAYS, id, "hold", "tracks a lesson", set={"lesson": wanted[id], "state": "active"}
                )
            for id in sorted(linked - wanted.keys()):
                tx.change(
                    PATHWAYS, id, "hold", "its lesson has ended", set={"state": "archived"}, unset=["lesson"]
                )


def _record(mind: Mind, outcomes: "list[Outcome]") -> None:
    link(mind)
    firsts = {(each.lesson.id, each.session, each.heeded): each for each in reversed(outcomes)}
    live = {lesson.id for lesson in mind.store.items(LESSONS)} if firsts else set()
    for outcome in sorted(firsts.values(), key=lambda each: each.event.ts):
        if outcome.lesson.id in live:
            event, verb = outcome.event, "took the fix" if outcome.heeded else "repeated the mistake"
            note = f"{verb}: {one_line(event.command or event.text, 100)}"
            once = f"{verb} in {outcome.session}"
            pathways.record(
                mind, outcome.lesson.pathway, ok=outcome.heeded, note=note, once=once, at=event.ts
            )


OFFER = Offer(steps=(Step("lessons", Stage.LEARN, learn),))
