"""The start of a session or a subagent, a session's end, and a timer's job."""

from collections.abc import Callable
from datetime import date
from typing import Any

from msgspec import Struct

from brain._app import briefing, export, inbox
from brain._app.hook import relevance
from brain._app.hook.time_limits import guarded_step, open_for_hook
from brain._app.intake import transcripts
from brain._app.intake.plugin import HostSettings
from brain._app.tick import tick, write_derived
from brain._core.brain import OpenBrain
from brain._core.plugin import Section
from brain._features.lessons import advice, machine
from brain._features.lessons.plugin import retire_installed
from brain._features.repairs import session as cures
from brain._senses import files
from brain._senses.errors import BrainError
from brain._senses.hook import deliveries, sessions
from brain._senses.hosts import hooks
from brain._senses.hosts.hooks import Hook

Answer = dict[str, Any]


class Notices(Struct):
    last: date | None = None


def respond(root: str, hook: Hook) -> Answer:
    """The hook's answer at one of these moments."""
    brain = open_for_hook(root)
    with brain.acting_as("hook"):
        return _MOMENTS[hook.moment or ""](brain, hook)


def _start(brain: OpenBrain, hook: Hook) -> Answer:
    if hook.governed:
        return {}
    note = sessions.read_note(str(brain.root), hook.session) if hook.session else {}
    is_new, lost = "given" not in note, hook.lost_context(note)
    if is_new:
        if hook.attended and not brain.store.read_only:
            with guarded_step(brain, hook):
                retire_installed(brain)
        _tick(brain, hook, hurried=True)
        with guarded_step(brain, hook):
            _recompile(brain)
    with guarded_step(brain, hook):
        cures.set_up(str(brain.root), hook)
    if hook.keeps_context and not (is_new or lost):
        return {}
    text = brief(brain, hook, note)
    return hook.say(
        text, _notice(brain, hook) if is_new and hook.keeps_context and hook.shows_notices else ""
    )


def _subagent(brain: OpenBrain, hook: Hook) -> Answer:
    with guarded_step(brain, hook):
        untrue = machine.of_other_shells(brain, hook.shell())
        composed = _compose(brain, hook, sections=[Section.RECIPES, Section.LESSONS], known=untrue)
        _mark_delivered(brain, hook, composed.lessons)
        text = composed.text if composed.items else ""
        deliveries.note_briefing(str(brain.root), text)
        return hook.say(text)
    return {}


def _end(brain: OpenBrain, hook: Hook) -> Answer:
    from brain._features.reflections.batches import reflect

    with guarded_step(brain, hook):
        transcripts.follow_noted(brain)
    with guarded_step(brain, hook):
        reflect(brain)
    _tick(brain, hook)
    return {}


def _job(brain: OpenBrain, hook: Hook) -> Answer:
    """Import the host's exports and tick. Nobody waits for a job, so it takes its time."""
    brain.lock_timeout = None
    name = f"exported-{hook.host}"
    seen = brain.local.read(name, dict[str, int])
    try:
        transcripts.add_local_events(brain, hook.exports(seen))
        brain.local.write(name, seen)
    finally:
        _report(brain, hook, tick(brain, seconds=hook.seconds_left() / 2).errors)
    return {}


def brief(brain: OpenBrain, hook: Hook, note: dict[str, Any]) -> str:
    """The briefing, noted as given to the session."""
    text = _published(brain)  # Serves if the brain is too busy to be read.
    with guarded_step(brain, hook):
        known = export.read_by_host(brain, hook)
        unsaid = [*known, *machine.of_other_shells(brain, hook.shell())]
        composed = _compose(brain, hook, known=unsaid)
        text = composed.text
        _mark_delivered(brain, hook, [*composed.lessons, *(id for id in known if known[id] == "lesson")])
        given = [*composed.items, *unsaid, *cures.replacements(str(brain.root), hook)]
        sessions.write_note(str(brain.root), hook.session, note | {"given": given})
    deliveries.note_briefing(str(brain.root), text)
    return text


def _compose(brain: OpenBrain, hook: Hook, **options: Any) -> briefing.Briefing:
    """The briefing, in as many whole items as the host takes."""
    characters, cured = hooks.LONGEST_CONTEXT, cures.replacements(str(brain.root), hook)
    while True:
        composed = briefing.compose(brain, characters=characters, replacing=cured, **options)
        if (size := hook.size(composed.text)) <= hooks.LONGEST_CONTEXT or not characters:
            return composed
        characters = min(characters, len(composed.text)) * hooks.LONGEST_CONTEXT // size


def _published(brain: OpenBrain) -> str:
    try:
        return files.read_text(brain.root / briefing.FILE, brain.root)
    except ValueError:
        return ""


def _notice(brain: OpenBrain, hook: Hook) -> str:
    with guarded_step(brain, hook):
        today = brain.now().date()
        if brain.local.read("notices", Notices).last == today:
            return ""
        if notice := inbox.notice(brain):
            brain.local.write("notices", Notices(today))
            return notice
    return ""


def _tick(brain: OpenBrain, hook: Hook, *, hurried: bool = False) -> None:
    if not brain.store.read_only:
        with guarded_step(brain, hook):
            # Half of the time is kept for the commit: a git that is cut off leaves its lock behind.
            seconds = min(brain.settings(HostSettings).tick_seconds, hook.seconds_left() / 2)
            _report(brain, hook, tick(brain, seconds=seconds, hurried=hurried).errors)


def _recompile(brain: OpenBrain) -> None:
    """Update what the session's hooks will read. What was merely learned concerns only the triggers."""
    compiled, now = relevance.load(str(brain.root)), relevance.stamps(str(brain.root))
    if compiled.get("others") != now["others"]:
        write_derived(brain)
    elif compiled["weights"] != now["weights"]:
        advice.publish(brain)


def _report(brain: OpenBrain, hook: Hook, errors: list[str]) -> None:
    for error in errors:
        sessions.log_error(str(brain.root), hook.name, BrainError(error))


def _mark_delivered(brain: OpenBrain, hook: Hook, ids: list[str]) -> None:
    deliveries.mark(str(brain.root), ids, brain.now(), hook.session, hook.agent, how="briefed")


_MOMENTS: dict[str, Callable[[OpenBrain, Hook], Answer]] = {
    hooks.START: _start,
    hooks.SUBAGENT: _subagent,
    hooks.END: _end,
    hooks.JOB: _job,
}
