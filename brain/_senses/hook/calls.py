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
    from collections.abc import Callable

    from brain._senses.hosts.fields import Record

_MOST_REMINDERS = 3
_LONGEST_COMMAND = 20_000
# The kinds of lesson that may have a cure or a repair.
_PREVENTABLE = ("corrected", "equals", "folder", "glob", "module", "program", "quoting", "setup")


def note_firing(root: str, hook: hooks.Hook) -> None:
    """Record that the hook fired and, if a person attends the session, whether it is still active."""
    try:
        sessions.note_firing(root, hook.host, hook.event)
        if hook.from_plugin and hook.moment == hooks.START:
            sessions.note_firing(root, hook.host, sessions.PLUGIN)
        if hook.attended:
            sessions.note_presence(root, hook.session, hook.moment != hooks.END)
    except OSError:
        return  # A brain that cannot be written to still gives its advice.


def before_call(root: str, hook: hooks.Hook, is_checked: Callable[[str], object] = lambda _: False) -> Record:
    """The hook's answer before a call: a refusal, a repair, reminders or nothing.

    `is_checked` says whether a guideline's check stands against a command.
    """
    if hook.call_id and ("cd " in hook.command or "pushd " in hook.command) and os.access(root, os.W_OK):
        # Afterwards a host may name the folder that the command moved to, not the one that it ran in.
        sessions.write_note(root, hook.call_id, {"cwd": mask(hook.cwd)})
    lessons, repair = _lessons_for(root, hook, hook.command), None
    if refusal := _refusal(root, hook, lessons):
        return hook.refuse(refusal)
    if any(lesson.get("kind") in _PREVENTABLE for lesson in lessons):
        from brain._senses.hook import prevention

        def is_refused(command: str) -> bool:
            stops = [lesson for lesson in _lessons_for(root, hook, command) if lesson["stop"]]
            return bool(stops or is_checked(command))

        repair, prevented = prevention.before_call(root, hook, lessons, is_refused)
        lessons = [lesson for lesson in lessons if lesson["id"] not in prevented]
    reminders = _reminders(root, hook, lessons, hook.call_id) if hook.reminds_at == hooks.BEFORE else ""
    if repair:
        return hook.rewrite(repair.command, f"{repair.notice}\n{reminders}".strip())
    return hook.say(reminders)


def note_call(root: str, hook: hooks.Hook) -> Record | None:
    """Appends the call that just ended to the activity, and returns it with any `notice` of a repair."""
    calls = hook.calls()
    if not calls:
        return None
    before, notice = sessions.take_note(root, hook.call_key(hook.command)), ""
    if prevented := before.pop("prevention", None):
        from brain._senses.hook import prevention

        fields, notice = prevention.after_call(root, prevented, calls[0])
        before |= fields
    machine = {"os": this_system(), "shell": hook.shell()} if hook.command else {}
    call = machine | calls[0] | before
    if os.access(root, os.W_OK):
        call = next(iter(events.append(root, [call])), call)
    return call | {"notice": notice}


def late_reminders(root: str, hook: hooks.Hook, call: Record) -> str:
    """The reminders to give after a call, for a host that lets nothing be said before one."""
    if hook.reminds_at != hooks.AFTER:
        return ""
    reminders = _reminders(root, hook, _lessons_for(root, hook, hook.command), call.get("id"))
    return f"{call['notice']}\n{reminders}".strip()


def _lessons_for(root: str, hook: hooks.Hook, command: str) -> list[Record]:
    from brain._senses.shell import triggers

    return triggers.advise(triggers.load(root), command[:_LONGEST_COMMAND], hook.folder(), shell=hook.shell())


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
