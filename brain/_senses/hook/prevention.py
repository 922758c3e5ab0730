"""The hook's side of cures and repairs. It is imported only for a call that a fitting lesson warns of."""

from __future__ import annotations

import os

from brain._senses import consent, files
from brain._senses.hook import sessions
from brain._senses.hosts.fields import part, text
from brain._senses.secrets.mask import mask
from brain._senses.shell import triggers
from brain._senses.system import this_system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from brain._senses.hosts.fields import Record
    from brain._senses.hosts.hooks import Hook
    from brain._senses.repair.rewrite import Repair

REPAIRED_KINDS = ("equals", "folder", "glob", "quoting")

_TURNED_OFF = os.path.join("local", "repairs-off")
_TALLY = os.path.join("local", "prevented")  # One empty line a call, so that hooks need no lock.


def cures_in_force(root: str, session: str) -> dict[str, str]:
    """For each lesson that was cured in a session, the name of its cure."""
    return part(sessions.read_note(root, f"cures {session}"), "lessons")


def cures_described(root: str, session: str) -> str:
    return text(sessions.read_note(root, f"cures {session}"), "description")


def note_cures(root: str, session: str, cured: dict[str, str], description: str) -> None:
    lessons = cures_in_force(root, session) | cured  # A session that is resumed keeps its cures.
    sessions.write_note(root, f"cures {session}", {"lessons": lessons, "description": description})


def calls_prevented(root: str) -> int:
    """How many calls were kept from failing in this working copy, by its lessons or the personal brain's."""
    path = os.path.join(root, _TALLY)
    return os.path.getsize(path) if os.path.exists(path) else 0


def turned_off(root: str) -> list[str]:
    """The kinds of mistake that are no longer repaired, since a repair did not help."""
    return [kind for kind in REPAIRED_KINDS if os.path.exists(os.path.join(root, _TURNED_OFF, kind))]


def turn_on(root: str) -> None:
    for kind in turned_off(root):
        os.unlink(os.path.join(root, _TURNED_OFF, kind))


def before_call(
    root: str, hook: Hook, warning: list[Record], is_refused: Callable[[str], bool]
) -> tuple[Repair | None, list[str]]:
    """The repair of a call, if it gets one, and the lessons whose mistake it or a cure prevents.

    `warning` are the lessons that warn of the call. What is decided is noted for `after_call`.
    """
    if not os.access(root, os.W_OK):
        return None, []  # Without a note, the call would be learned from as if it had needed no help.
    in_force = cures_in_force(root, hook.session)
    cured = [lesson["id"] for lesson in warning if lesson["id"] in in_force]
    may_repair = hook.can_rewrite and len(cured) < len(warning) and consent.answer(hook.host, root)
    repair, repaired = _repair(root, hook, in_force) if may_repair else (None, {})
    if repair and (is_refused(hook.command) or is_refused(repair.command)):
        repair, repaired = None, {}
    if repair or cured:
        note: Record = {"cured": cured, "repaired": repaired, "asked": mask(hook.command)}
        if repair:
            note |= {
                "command": mask(repair.command),
                "path": mask(repair.path),
                "notice": mask(repair.notice),
            }
        # Afterwards a host may name the folder that the repair moved to.
        where = {"cwd": mask(hook.cwd)} if hook.call_id else {}
        key = hook.call_key(repair.command if repair else hook.command)
        sessions.write_note(root, key, where | {"prevention": note})
    return repair, [*cured, *repaired.values()]


def after_call(root: str, note: Record, call: Record) -> tuple[Record, str]:
    """The fields to add to a finished call's event, and the notice of its repair, if ours is what ran.

    A repair whose mistake shows in the output all the same is turned off.
    """
    output, ran = call.get("output", ""), mask(call.get("command", ""))
    # With the cure a shell passes the word on, and the program may then miss it just the same.
    is_missing = call.get("ok") is False and any(w in output.lower() for w in ("no such file", "not found"))
    prevented, fields, notice = [] if is_missing else note["cured"], {}, ""
    if ran != note["asked"]:
        fields = {"rewritten": True, "asked": note["asked"]}
    if ran == note.get("command"):  # Another hook's rewrite may have won.
        from brain._senses.repair.rewrite import recurred

        failed, notice = recurred(list(note["repaired"]), note["path"], mask(output)), note["notice"]
        prevented = [*prevented, *(id for kind, id in note["repaired"].items() if kind not in failed)]
        for kind in failed:
            files.replace(os.path.join(root, _TURNED_OFF, kind), b"")
    if prevented:
        fields["prevented_lessons"] = prevented
        files.append_lines(os.path.join(root, _TALLY), b"\n")
    return fields, notice


def _repair(root: str, hook: Hook, cured: dict[str, str]) -> tuple[Repair | None, dict[str, str]]:
    """The repair that the lessons allow, and the lesson behind each kind of mistake that it avoids."""
    from brain._senses.repair import rewrite

    shell, off = hook.call_shell(), turned_off(root)
    learned = {
        lesson["kind"]: lesson["id"]
        for lesson in triggers.load(root)
        if lesson.get("kind") in REPAIRED_KINDS and lesson["kind"] not in off
        if triggers.holds(lesson, this_system(), shell)
    }
    repair = rewrite.repair(hook.command, hook.folder(), shell, learned, cured.values())
    return repair, {kind: learned[kind] for kind in repair.kinds} if repair else {}
