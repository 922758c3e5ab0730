"""Recognises calls that were learned from before `local/` was lost, so that they do not count again."""

from datetime import datetime

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._features.lessons.attribution import resolve
from brain._features.lessons.calls import Call
from brain._features.lessons.model import LESSONS


class Inherited(Struct):
    """How far the log had got with lessons when this `local/` was begun."""

    seq: int = 0
    until: datetime | None = None


def inherited(brain: OpenBrain) -> Inherited:
    logged = brain.store.mutations(collection=LESSONS.name)
    failures = [each.last_failed for each in brain.store.everything(LESSONS) if each.last_failed]
    until = max([*failures, *(each.timestamp for each in logged)], default=None)
    return Inherited(max((each.seq for each in logged), default=0), until)


def not_yet_learned(brain: OpenBrain, calls: list[Call], log: Inherited) -> list[Call]:
    """The calls that the inherited log does not already account for.

    The log names only the events that changed a lesson. If one of those is in the activity again, history is
    being read again. Then older calls are passed over, until a session makes a plain mistake that the log
    would have named.
    """
    if not log.until or all(call.event.ts > log.until for call in calls):
        return calls
    logged = [each for each in brain.store.mutations(collection=LESSONS.name) if each.seq <= log.seq]
    named = {_event_id(each.once) for each in logged if each.once}
    if not (known := [event.ts for id in named if (event := brain.activity.get(id))]):
        return calls
    until = max(log.until, *known)
    new, new_sessions = [], set()
    for call in calls:
        if call.event.id not in named and _is_plain_mistake(brain, call):
            new_sessions.add(call.session)
        if call.event.ts > until or (call.session in new_sessions and call.event.id not in named):
            new.append(call)
    return new


def _event_id(once: str) -> str:
    return (
        once.removeprefix("failed ").removeprefix("fix ").removeprefix("revive ").removeprefix("prevented ")
    )


def _is_plain_mistake(brain: OpenBrain, call: Call) -> bool:
    cause = call.cause
    if not cause or not cause.sure or cause.unless:
        return False
    lesson = resolve(brain, cause.id)
    return not lesson or lesson.state != "dismissed"
