"""What the hook does around every call. It takes no lock, and reads one file that `tick` compiled."""

from __future__ import annotations

import os

from brain._senses import clock, events
from brain._senses.hook import sessions
from brain._senses.hosts import hooks
from brain._senses.secrets.mask import mask
from brain._senses.system import this_system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from brain._senses.hosts.fields import Record

_MOST_REMINDERS = 3
_LONGEST_COMMAND = 20_000


def note_firing(root: str, hook: hooks.Hook) -> None:
    """Record that the hook fired and, if a person attends the session, whether it is still active."""
    try:
        sessions.note_firing(root, hook.host, hook.event)
        if hook.attended:
            sessions.note_presence(root, hook.session, hook.moment != hooks.END)
    except OSError:
        return  # A brain that cannot be written to still gives its advice.


def before_call(root: str, hook: hooks.Hook) -> Record:
    """The hook's answer before a call: a refusal, reminders or nothing."""
    if hook.call_id and ("cd " in hook.command or "pushd " in hook.command) and os.access(root, os.W_OK):
        # Afterwards a host may name the folder that the command moved to, not the one that it ran in.
        sessions.write_note(root, hook.call_id, {"cwd": mask(hook.cwd)})
    lessons = _lessons_for(root, hook)
    if refusal := _refusal(root, hook, lessons):
        return hook.refuse(refusal)
    return hook.say(_reminders(root, hook, lessons, hook.call_id) if hook.reminds_at == hooks.BEFORE else "")


def note_call(root: str, hook: hooks.Hook) -> Record | None:
    """Appends the call that just ended to the activity, and returns it."""
    calls = hook.calls()
    if not calls:
        return None
    before = sessions.take_note(root, hook.call_id) if hook.call_id else {}
    machine = {"os": this_system(), "shell": hook.shell()} if hook.command else {}
    call = machine | calls[0] | before
    if os.access(root, os.W_OK):
        events.append(root, [call])
    return call


def late_reminders(root: str, hook: hooks.Hook, call: Record) -> str:
    """The reminders to give after a call, for a host that lets nothing be said before one."""
    if hook.reminds_at != hooks.AFTER:
        return ""
    return _reminders(root, hook, _lessons_for(root, hook), call.get("id"))


def _lessons_for(root: str, hook: hooks.Hook) -> list[Record]:
    from brain._senses.shell import triggers

    return triggers.advise(triggers.load(root), hook.command[:_LONGEST_COMMAND], hook.cwd, shell=hook.shell())


def _refusal(root: str, hook: hooks.Hook, lessons: list[Record]) -> str:
    stopping = [lesson for lesson in lessons if lesson["stop"]]
    if not stopping:
        return ""
    from brain._senses.hook import deliveries
    from brain._senses.shell import triggers

    before = len(deliveries.marks(root, hook.session))
    new = _not_yet_given(root, hook, stopping, hook.call_id, "stopped")
    if not new or len(deliveries.marks(root, hook.session)) == before:
        return ""  # A refusal that could not be noted would be repeated for ever.
    return "\n".join([*map(triggers.refusal, new), "If it is right this time, run it again."])


def _reminders(root: str, hook: hooks.Hook, lessons: list[Record], call: str | None) -> str:
    from brain._senses.shell.triggers import reminder

    reminding = [lesson for lesson in lessons if not lesson["stop"]][:_MOST_REMINDERS]
    return "\n".join(map(reminder, _not_yet_given(root, hook, reminding, call, "reminded")))


def _not_yet_given(
    root: str, hook: hooks.Hook, lessons: list[Record], call: str | None, how: str
) -> list[Record]:
    if not lessons:
        return []
    from brain._senses.hook import deliveries

    ids = [lesson["id"] for lesson in lessons]
    new = deliveries.mark(root, ids, clock.now(), hook.session, hook.agent, call, how)
    return [lesson for lesson in lessons if lesson["id"] in new]
