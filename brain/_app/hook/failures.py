"""A failed call. The brain is opened only if there may be something new to learn from it."""

from typing import Any

import msgspec

from brain._features.lessons import answers
from brain._features.lessons.calls import Call
from brain._senses.hosts.hooks import Hook
from brain._store.event import Event


def respond(root: str, hook: Hook, call: dict[str, Any]) -> str:
    """What to tell the agent, which may be nothing."""
    event = msgspec.convert(call, Event)
    known = answers.without_learning(root, Call(event))
    return _learned(root, hook, event) if known is None else known


def _learned(root: str, hook: Hook, event: Event) -> str:
    from brain._app.hook.time_limits import guarded_step, open_for_hook
    from brain._app.intake.transcripts import follow_noted
    from brain._features.lessons import outcomes

    brain = open_for_hook(root)
    with guarded_step(brain, hook):
        follow_noted(brain)  # An edit in an earlier turn shows that a changed call was no correction.
    with brain.acting_as("hook"), guarded_step(brain, hook):
        return outcomes.after_failure(brain, event.id) or ""
    return ""
