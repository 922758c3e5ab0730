"""Learning lessons from new calls, and recording on each one's pathway whether it was followed."""

from functools import partial
from typing import TYPE_CHECKING

from brain._core.brain import OpenBrain
from brain._features.lessons import advice, answers, objections
from brain._features.lessons.model import LESSONS
from brain._features.pathways import changes
from brain._features.pathways.model import PATHWAYS
from brain._senses.text import one_line

if TYPE_CHECKING:
    from brain._features.lessons.writer import Outcome


_READER = "lessons"


def learn(brain: OpenBrain) -> None:
    """Learn from every call not yet seen."""
    if brain.activity.has_unread(_READER):
        objections.load(brain)
        with brain.store.locked():  # A hook and a tick must not both take the same batch.
            for events in brain.activity.unread(_READER):
                if any(event.ok is not None for event in events):  # Often there are only new commits.
                    from brain._features.lessons import learner

                    learner.learn(brain, events, partial(_record, brain))
    link(brain)


def after_failure(brain: OpenBrain, event_id: str) -> str | None:
    """Learn from a failed call at once. Returns what to tell the agent, if the cause is known."""
    from brain._features.lessons.attribution import lessons_by_event

    learn(brain)
    advice.publish(brain)
    event = brain.activity.get(event_id)
    lesson = event and lessons_by_event(brain, [event]).get(event.id)
    if not (event and lesson and lesson.state == "active" and (lesson.failures > 1 or lesson.fix)):
        return None
    answer = answers.Answer(lesson.id, lesson.text)
    return None if lesson.objection else answers.say(str(brain.root), event, answer) or None


def link(brain: OpenBrain) -> None:
    """Give each active lesson its pathway, and put away the pathway of one that has ended."""
    wanted = {lesson.pathway: lesson.id for lesson in brain.store.items(LESSONS)}
    linked = {pathway.id for pathway in brain.store.items(PATHWAYS) if pathway.lesson}
    # One that is linked and yet not live was deleted by hand.
    missing = [
        id for id in wanted if id not in linked and not getattr(brain.store.get(PATHWAYS, id), "lesson", None)
    ]
    if missing or linked - wanted.keys():
        with brain.transaction() as tx:
            for id in missing:
                changes.ensure(brain, id)
                tx.change(
                    PATHWAYS, id, "hold", "tracks a lesson", set={"lesson": wanted[id], "state": "active"}
                )
            for id in sorted(linked - wanted.keys()):
                tx.change(
                    PATHWAYS, id, "hold", "its lesson has ended", set={"state": "archived"}, unset=["lesson"]
                )


def _record(brain: OpenBrain, outcomes: "list[Outcome]") -> None:
    link(brain)
    firsts = {(each.lesson.id, each.session, each.heeded): each for each in reversed(outcomes)}
    live = {lesson.id for lesson in brain.store.items(LESSONS)} if firsts else set()
    for outcome in sorted(firsts.values(), key=lambda each: each.event.ts):
        if outcome.lesson.id in live:
            event, verb = outcome.event, "took the fix" if outcome.heeded else "repeated the mistake"
            note = f"{verb}: {one_line(event.command or event.text, 100)}"
            once = f"{verb} in {outcome.session}"
            changes.record(
                brain, outcome.lesson.pathway, ok=outcome.heeded, note=note, once=once, at=event.ts
            )
