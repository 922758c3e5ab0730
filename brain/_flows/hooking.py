"""What a hook does at the moments that need more than the senses."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from msgspec import Struct

from brain._concepts import lessons
from brain._flows import transcripts
from brain._flows.deadline import OverdueError, at_most
from brain._flows.offered import briefing, inbox
from brain._flows.offered.pickup import HostSettings
from brain._flows.opening import open_mind
from brain._flows.tick import tick
from brain._senses import sessions, told
from brain._senses.errors import BrainError
from brain._senses.hosts import hooks
from brain._senses.hosts.hooks import Hook
from brain._senses.text import count
from brain._store import database
from brain._store.mind import Mind
from brain._store.offer import Section

Answer = dict[str, Any]

_LOCK_SECONDS = 1
_SECONDS_A_PART = 6  # No hook has more than three parts, and hosts give it twenty seconds.
_LONGEST_PROMPT = 4_000


class Notices(Struct):
    last: date | None = None


def respond(root: str, hook: Hook) -> Answer:
    mind = _open(root)
    with mind.acting_as("hook"):
        return _MOMENTS[hook.moment or ""](mind, hook)


def after_failure(root: str, hook: Hook, call_id: str) -> str:
    from brain._flows.offered import heeding

    mind = _open(root)
    with mind.acting_as("hook"), _part(mind, hook):
        return heeding.after_failure(mind, call_id) or ""
    return ""


def _start(mind: Mind, hook: Hook) -> Answer:
    if hook.governed:
        return {}
    note = sessions.read_note(str(mind.root), hook.session) if hook.session else {}
    is_new, lost = "given" not in note, hook.lost_context(note)
    if is_new:
        if hook.attended and not mind.store.read_only:
            with _part(mind, hook):
                lessons.retire_installed(mind)
        _tick(mind, hook)
    if not (is_new or lost or not hook.keeps_context):
        return {}
    text = _brief(mind, hook, note)
    return hook.say(text, _notice(mind, hook) if is_new and hook.keeps_context else "")


def _subagent(mind: Mind, hook: Hook) -> Answer:
    with _part(mind, hook):
        composed = briefing.compose(mind, characters=hooks.LONGEST_CONTEXT, sections=[Section.LESSONS])
        _mark_told(mind, hook, composed.lessons)
        return hook.say(composed.text if composed.lessons else "")
    return {}


def _prompt(mind: Mind, hook: Hook) -> Answer:
    if hook.governed or not (prompts := hook.prompts()):
        return {}
    with _part(mind, hook):
        transcripts.take_in(mind, prompts)
    note = sessions.read_note(str(mind.root), hook.session)
    if hook.lost_context(note):
        return hook.say(_brief(mind, hook, note))
    with _part(mind, hook):
        from brain._flows.bearing import bearing_on, render

        if lines := bearing_on(mind, prompts[0]["text"][:_LONGEST_PROMPT], note.get("given", [])):
            note["given"] = [*note.get("given", []), *(line.id for line in lines)]
            sessions.write_note(str(mind.root), hook.session, note)
            _mark_told(mind, hook, [line.id for line in lines if line.kind == "lesson"])
            return hook.say(render(lines))
    return {}


def _stop(mind: Mind, hook: Hook) -> Answer:
    with _part(mind, hook):
        transcripts.follow(mind, hook.transcripts())
    return {}


def _end(mind: Mind, hook: Hook) -> Answer:
    from brain._flows.reflecting import reflect

    _stop(mind, hook)
    with _part(mind, hook):
        reflect(mind)
    _tick(mind, hook)
    return {}


def _job(mind: Mind, hook: Hook) -> Answer:
    """Nobody waits for a job, so it takes its time."""
    mind.patience = None
    seen = mind.local.read(name := f"exported-{hook.host}", dict[str, int])
    try:
        transcripts.take_in(mind, hook.exports(seen))
        mind.local.write(name, seen)
    finally:
        _report(mind, hook, tick(mind, seconds=300).errors)
    return {}


def _brief(mind: Mind, hook: Hook, note: dict[str, Any]) -> str:
    text = _published(mind)  # Serves if the brain is too busy to be read.
    with _part(mind, hook):
        composed = briefing.compose(mind, characters=hooks.LONGEST_CONTEXT)
        text = composed.text
        _mark_told(mind, hook, composed.lessons)
        sessions.write_note(str(mind.root), hook.session, note | {"given": composed.items})
    return text


def _published(mind: Mind) -> str:
    path = mind.root / briefing.FILE
    text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    return text if len(text) <= hooks.LONGEST_CONTEXT else text[: hooks.LONGEST_CONTEXT].rpartition("\n- ")[0]


def _notice(mind: Mind, hook: Hook) -> str:
    with _part(mind, hook):
        today = mind.now().date()
        if mind.local.read("notices", Notices).last == today:
            return ""
        if waiting := inbox.waiting(mind):
            mind.local.write("notices", Notices(today))
            return f"plainbrain has {count(len(waiting), 'decision')} waiting for you: `brain inbox`."
    return ""


def _tick(mind: Mind, hook: Hook) -> None:
    if not mind.store.read_only:
        with _part(mind, hook):
            _report(mind, hook, tick(mind, seconds=mind.settings(HostSettings).tick_seconds).errors)


def _report(mind: Mind, hook: Hook, errors: list[str]) -> None:
    for error in errors:
        sessions.log_error(str(mind.root), hook.name, BrainError(error))


def _mark_told(mind: Mind, hook: Hook, ids: list[str]) -> None:
    told.mark(str(mind.root), ids, mind.now(), hook.session, hook.agent, how="briefed")


@contextmanager
def _part(mind: Mind, hook: Hook) -> Iterator[None]:
    """A part that fails or overruns is logged, and the hook goes on with the next."""
    try:
        with at_most(_SECONDS_A_PART):
            yield
    except (Exception, OverdueError) as error:
        sessions.log_error(str(mind.root), hook.name, error)
        if isinstance(error, Exception) and database.is_damage(error):
            for path in mind.root.glob("local/*.sqlite"):
                database.discard(path)


def _open(root: str) -> Mind:
    warnings.simplefilter("ignore")  # A host may show whatever a hook writes.
    mind = open_mind(root)
    mind.patience = _LOCK_SECONDS
    return mind


_MOMENTS: dict[str, Callable[[Mind, Hook], Answer]] = {
    hooks.START: _start,
    hooks.SUBAGENT: _subagent,
    hooks.PROMPT: _prompt,
    hooks.STOP: _stop,
    hooks.END: _end,
    hooks.JOB: _job,
}
