"""A session's start, its prompts and its end."""

from collections.abc import Callable
from datetime import date
from typing import Any

from msgspec import Struct

from brain._concepts.lessons.plugin import retire_installed
from brain._flows.hooks.parts import open_for_hook, part
from brain._flows.intake import transcripts
from brain._flows.offered import briefing, inbox
from brain._flows.offered.pickup import HostSettings
from brain._flows.tick import tick
from brain._senses import files, sessions, told
from brain._senses.errors import BrainError
from brain._senses.hosts import hooks
from brain._senses.hosts.hooks import Hook
from brain._senses.text import count
from brain._store.mind import Mind
from brain._store.offer import Section

Answer = dict[str, Any]

_LONGEST_PROMPT = 4_000


class Notices(Struct):
    last: date | None = None


def respond(root: str, hook: Hook) -> Answer:
    mind = open_for_hook(root)
    with mind.acting_as("hook"):
        return _MOMENTS[hook.moment or ""](mind, hook)


def _start(mind: Mind, hook: Hook) -> Answer:
    if hook.governed:
        return {}
    note = sessions.read_note(str(mind.root), hook.session) if hook.session else {}
    is_new, lost = "given" not in note, hook.lost_context(note)
    if is_new:
        if hook.attended and not mind.store.read_only:
            with part(mind, hook):
                retire_installed(mind)
        _tick(mind, hook)
    if hook.keeps_context and not (is_new or lost):
        return {}
    text = _brief(mind, hook, note)
    return hook.say(text, _notice(mind, hook) if is_new and hook.keeps_context else "")


def _subagent(mind: Mind, hook: Hook) -> Answer:
    with part(mind, hook):
        composed = _compose(mind, hook, sections=[Section.LESSONS])
        _mark_told(mind, hook, composed.lessons)
        return hook.say(composed.text if composed.lessons else "")
    return {}


def _prompt(mind: Mind, hook: Hook) -> Answer:
    if hook.governed or not (prompts := hook.prompts()):
        return {}
    with part(mind, hook):
        transcripts.take_in(mind, prompts)
    note = sessions.read_note(str(mind.root), hook.session)
    if hook.lost_context(note):
        return hook.say(_brief(mind, hook, note))
    with part(mind, hook):
        from brain._flows.hooks.bearing import bearing_on, render

        if lines := bearing_on(mind, prompts[0]["text"][:_LONGEST_PROMPT], note.get("given", [])):
            note["given"] = [*note.get("given", []), *(line.id for line in lines)]
            sessions.write_note(str(mind.root), hook.session, note)
            _mark_told(mind, hook, [line.id for line in lines if line.kind == "lesson"])
            return hook.say(render(lines))
    return {}


def _stop(mind: Mind, hook: Hook) -> Answer:
    with part(mind, hook):
        transcripts.follow(mind, hook.transcripts())
    return {}


def _end(mind: Mind, hook: Hook) -> Answer:
    from brain._flows.reflecting import reflect

    _stop(mind, hook)
    with part(mind, hook):
        reflect(mind)
    _tick(mind, hook)
    return {}


def _job(mind: Mind, hook: Hook) -> Answer:
    """Nobody waits for a job, so it takes its time."""
    mind.patience = None
    name = f"exported-{hook.host}"
    seen = mind.local.read(name, dict[str, int])
    try:
        transcripts.take_in(mind, hook.exports(seen))
        mind.local.write(name, seen)
    finally:
        _report(mind, hook, tick(mind, seconds=hook.seconds_left() / 2).errors)
    return {}


def _brief(mind: Mind, hook: Hook, note: dict[str, Any]) -> str:
    text = _published(mind)  # Serves if the brain is too busy to be read.
    with part(mind, hook):
        composed = _compose(mind, hook)
        text = composed.text
        _mark_told(mind, hook, composed.lessons)
        sessions.write_note(str(mind.root), hook.session, note | {"given": composed.items})
    return text


def _compose(mind: Mind, hook: Hook, **options: Any) -> briefing.Briefing:
    """The briefing, in as many whole items as the host takes."""
    characters = hooks.LONGEST_CONTEXT
    while True:
        composed = briefing.compose(mind, characters=characters, **options)
        if (size := hook.size(composed.text)) <= hooks.LONGEST_CONTEXT or not characters:
            return composed
        characters = min(characters, len(composed.text)) * hooks.LONGEST_CONTEXT // size


def _published(mind: Mind) -> str:
    try:
        return files.read_text(mind.root / briefing.FILE, mind.root)
    except ValueError:
        return ""


def _notice(mind: Mind, hook: Hook) -> str:
    with part(mind, hook):
        today = mind.now().date()
        if mind.local.read("notices", Notices).last == today:
            return ""
        if waiting := inbox.waiting(mind):
            mind.local.write("notices", Notices(today))
            return f"plainbrain has {count(len(waiting), 'decision')} waiting for you: `brain inbox`."
    return ""


def _tick(mind: Mind, hook: Hook) -> None:
    if not mind.store.read_only:
        with part(mind, hook):
            # Half of the time is kept for the commit: a git that is cut off leaves its lock behind.
            seconds = min(mind.settings(HostSettings).tick_seconds, hook.seconds_left() / 2)
            _report(mind, hook, tick(mind, seconds=seconds).errors)


def _report(mind: Mind, hook: Hook, errors: list[str]) -> None:
    for error in errors:
        sessions.log_error(str(mind.root), hook.name, BrainError(error))


def _mark_told(mind: Mind, hook: Hook, ids: list[str]) -> None:
    told.mark(str(mind.root), ids, mind.now(), hook.session, hook.agent, how="briefed")


_MOMENTS: dict[str, Callable[[Mind, Hook], Answer]] = {
    hooks.START: _start,
    hooks.SUBAGENT: _subagent,
    hooks.PROMPT: _prompt,
    hooks.STOP: _stop,
    hooks.END: _end,
    hooks.JOB: _job,
}
