"""Lessons about this machine: copied from a project to the personal brain, and in force in every project.

A copy keeps its lesson's id and kind, and nothing of the project: no path, no argument and no output.
"""

import os
import re

from brain._core.brain import OpenBrain, open_personal
from brain._features.lessons.mistake import Trigger
from brain._features.lessons.model import LESSONS, Lesson
from brain._senses import clock, projects
from brain._senses.events import digest
from brain._senses.system import in_scope, this_system
from brain._store.transaction import Transaction

_SEEN = "machine-lessons"  # The note of those that were learned here, each with a digest of its last copy.
_MET = "met in a project"
# Kinds whose summary, less its quoted error, names nothing of the call but a program or a shell's variable.
_PLAINLY_WORDED = ("program", "reserved", "refused", "continuation")
_QUOTED_ERROR = re.compile(r': ".*"(?=\.)')
_OPTION = re.compile(r"--?[A-Za-z][A-Za-z-]{0,30}")


def in_force(brain: OpenBrain) -> list[Lesson]:
    """The active lessons that hold here: the brain's own, and those of the personal brain."""
    own = {each.id: each for each in brain.store.items(LESSONS) if not _is_of_another_shell(brain, each)}
    shared = personal.store.items(LESSONS) if (personal := open_personal(brain)) else []
    heard = {each.id: each for each in shared if not _is_overruled(brain, each, own.get(each.id))}
    return list((own | heard).values())


def of_other_shells(brain: OpenBrain, shell: str | None) -> list[str]:
    """The ids of the lessons that do not hold in this shell. Some hosts run bash for a user of zsh."""
    about_shells = (each for each in in_force(brain) if each.rules.scope == "shell")
    return [each.id for each in about_shells if not in_scope(each.shells, shell)]


def share(brain: OpenBrain) -> None:
    """Bring the personal brain up to date with what this project has learned about the machine."""
    seen = brain.local.read(_SEEN, dict[str, str])
    active = {each.id for each in brain.store.items(LESSONS) if each.about_machine}
    known = filter(None, (brain.store.get(LESSONS, id) for id in sorted({*seen, *active})))
    ours = [each for each in known if each.id in seen or _failed_here(brain, each)]
    # The brain of a demo or a benchmark is of no recorded project, and its events may be invented.
    personal = open_personal(brain) if ours and projects.is_registered(str(brain.root)) else None
    marks = {
        each.id: digest(each.state, each.last_failed, each.fix, each.triggers) if personal else ""
        for each in ours
    }
    changed = [each for each in ours if marks[each.id] != seen.get(each.id)]
    if personal and changed and not brain.dry:
        if brain.clock_is_held:  # At this project's last activity, which would make the copy look stale.
            personal.clock = clock.now
        with personal.acting_as("tick"), personal.transaction() as tx:
            for lesson in changed:
                _update(tx, personal.store.get(LESSONS, lesson.id), lesson)
    if changed:
        brain.local.write(_SEEN, marks)


def _update(tx: Transaction, known: Lesson | None, lesson: Lesson) -> None:
    """Create, extend or retire the personal brain's copy of a project's lesson."""
    copy = _general(lesson) if lesson.state == "active" else None
    is_latest = not (known and known.last_failed and lesson.last_failed) or (
        lesson.last_failed >= known.last_failed
    )
    if known and (known.pinned or known.state in ("dismissed", "merged")):
        return
    if copy is None:
        if known and known.state == "active" and is_latest and lesson.state != "merged":
            ended = {"state": "retired", "retired": lesson.retired or tx.now}
            tx.change(
                LESSONS, known.id, "retire", "it ended where it was last met", set=ended, guard=["state"]
            )
        return
    known = tx.create(LESSONS, copy, "learn", copy.summary)
    triggers = {str(each): each for each in (*known.triggers, *copy.triggers)}
    values: dict[str, object] = {"triggers": tuple(triggers.values())}
    if is_latest:
        values["last_failed"] = lesson.last_failed
    if known.retired and lesson.last_failed and lesson.last_failed > known.retired:
        values["state"] = "active"
    if copy.fix and not known.fix:
        values |= {"fix": copy.fix, "fixed_by": copy.fixed_by}
    tx.change(LESSONS, known.id, "repeat", _MET, set=values, guard=["state"])
    for counter, ids in {"sessions": lesson.hurt, "failed_before": lesson.evidence}.items():
        for id in ids:
            tx.change(LESSONS, known.id, "repeat", _MET, add={counter: 1}, once=digest(counter, id))


def _general(lesson: Lesson) -> Lesson | None:
    """The lesson as it holds in any project here, or None if it is about its own."""
    triggers = tuple(filter(_is_general, lesson.triggers))
    holds = lesson.about_machine and lesson.is_worth_briefing and in_scope(lesson.systems, this_system())
    if not (holds and triggers and (summary := _summary(lesson, triggers[0]))) or lesson.pinned:
        return None
    fix = _stand_in(lesson, triggers[0].command) if lesson.kind == "program" else ""
    return Lesson(
        id=lesson.id,
        summary=summary,
        kind=lesson.kind,
        fix=fix,
        fixed_by=lesson.fixed_by if fix else None,
        triggers=triggers,
        systems=(this_system(),),
        shells=lesson.shells if lesson.rules.scope == "shell" else (),
        created=lesson.created,
        last_failed=lesson.last_failed,
    )


def _is_general(trigger: Trigger) -> bool:
    """Whether a trigger names only a program, its options, and the shape of a call."""
    names_more = trigger.folder or trigger.path or trigger.mentions or " " in trigger.command
    return not names_more and all(map(_OPTION.fullmatch, (*trigger.has, *trigger.lacks)))


def _summary(lesson: Lesson, trigger: Trigger) -> str:
    """The summary without the call and its error, or "" for a kind that may have more of them in it."""
    names_a_construct = lesson.kind == "dialect" and trigger.shape
    if lesson.rules.says_remedy or lesson.kind in _PLAINLY_WORDED or names_a_construct:
        return _QUOTED_ERROR.sub("", lesson.summary)
    advice = lesson.summary.rpartition('".')[2] if '".' in lesson.summary else ""
    return f"`{trigger}` is not accepted here.{advice}" if lesson.kind == "option" else ""


def _stand_in(lesson: Lesson, missing: str) -> str:
    """The program of a like name that worked, as `python3` for `python`. Another may be the project's."""
    words = lesson.safe_fix.split() if missing else []
    return next((word for word in words if re.fullmatch(rf"g?{re.escape(missing)}[\d.]*", word)), "")


def _is_overruled(brain: OpenBrain, personal: Lesson, active: Lesson | None) -> bool:
    """Whether the project's own lesson with that id knows as much, or has been ended since."""
    if active:
        knows_as_much = active.fix or active.pinned or active.stop or not personal.fix
        return bool(knows_as_much) and in_scope(active.systems, this_system()) and active.is_worth_briefing
    if (ended := brain.store.get(LESSONS, personal.id)) is None or ended.state == "active":
        return False
    failed_since = ended.retired and personal.last_failed and personal.last_failed > ended.retired
    return ended.state != "retired" or not failed_since


def _is_of_another_shell(brain: OpenBrain, lesson: Lesson) -> bool:
    """Whether a teammate learned it in a shell that is not this user's."""
    if not lesson.shells or os.path.basename(os.environ.get("SHELL", "")) in lesson.shells:
        return False
    if lesson.systems or lesson.pinned or not lesson.about_machine:
        return False
    return lesson.id not in brain.local.read(_SEEN, dict[str, str]) and not _failed_here(brain, lesson)


def _failed_here(brain: OpenBrain, lesson: Lesson) -> bool:
    return any(map(brain.activity.get, reversed(lesson.evidence)))
