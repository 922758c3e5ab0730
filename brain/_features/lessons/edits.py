"""The changes that a person makes to lessons: add, edit, dismiss, stop and merge."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.lessons.advice import publish
from brain._features.lessons.mistake import Trigger, lesson_id
from brain._features.lessons.model import EVIDENCE_LIMIT, LESSONS, Lesson
from brain._senses.errors import InputError
from brain._senses.secrets.mask import mask
from brain._senses.shell import safety
from brain._senses.shell.parser import parse
from brain._senses.shell.programs import head
from brain._senses.system import system_name
from brain._senses.text import one_line
from brain._store.approval import speaks_for_user
from brain._store.mutation import Push
from brain._store.transaction import Transaction

TEXT_LIMIT = 500
_COUNTERS = ("failed_before", "chances_before", "failed_since", "chances_since", "hidden", "prevented")
_MISSING = {"program", "needs", "module", "executable"}  # Kinds that one missing environment can cause.


def add(brain: OpenBrain, text: str, **given: Any) -> Lesson:
    values = _values(text=text, **given)
    _refuse_unsafe_advice(brain, values)
    with brain.transaction() as tx:
        id = lesson_id("written", values["summary"])
        if (known := brain.store.get(LESSONS, id)) and known.state == "active":
            raise InputError(f"That lesson is already there. Change it with `brain lessons edit {id}`.")
        lesson = tx.create(LESSONS, Lesson(id=id, created=tx.now, **values), "add", values["summary"])
        if known:
            lesson = tx.change(LESSONS, id, "add", values["summary"], set=values | {"state": "active"})
    publish(brain)
    return lesson


def edit(brain: OpenBrain, id: str, **given: Any) -> Lesson:
    if not (values := _values(**given)):
        raise InputError("Say what to change: the text, the fix, the triggers, or where it holds.")
    _refuse_unsafe_advice(brain, values)
    if values.get("triggers") == () and brain.store.find(LESSONS, id).stop:
        values["stop"] = False  # It has nothing left to stop.
    named = ", ".join(name for name, value in given.items() if value is not None)
    return _change(brain, id, "edit", f"new {named}", values)


def dismiss(brain: OpenBrain, id: str, reason: str = "") -> Lesson:
    ids, words = [each.id for each in brain.store.everything(LESSONS)], reason.replace(",", " ").split()
    if words and (words[0] in ids or all(any(each.startswith(word) for each in ids) for word in words)):
        raise InputError(
            f"{one_line(words[0], 60)!r} names a lesson, so it was not taken for a reason, and nothing was "
            "dismissed.\nDismiss one lesson at a time."
        )
    return _change(brain, id, "dismiss", one_line(reason) or "not worth telling", {"state": "dismissed"})


def stop(brain: OpenBrain, id: str, on: bool) -> Lesson:
    lesson = brain.store.find(LESSONS, id)
    if on and lesson.state != "active":
        raise InputError(f"{lesson.id} is {lesson.state}, so it cannot stop calls.")
    if on and not any(str(each) and (each.trusted or each.probe) for each in lesson.triggers):
        raise InputError(
            f"{lesson.id} has no trigger, so it cannot tell which calls to stop.\n"
            f'Give it one with `brain lessons edit {lesson.id} --trigger "COMMAND"`.'
        )
    return _change(brain, id, "stop", "refuses its calls" if on else "only reminds", {"stop": on})


def merge(brain: OpenBrain, id: str, into: str) -> Lesson:
    """Fold one lesson into another, which from now on takes the failures of both."""
    with brain.transaction() as tx:
        extra, kept = brain.store.find(LESSONS, id), brain.store.find(LESSONS, into)
        if extra.id == kept.id:
            raise InputError("A lesson cannot be merged into itself.")
        if closed := next((each for each in (extra, kept) if each.state in ("dismissed", "merged")), None):
            raise InputError(f"{closed.id} is {closed.state}, so it cannot be merged.")
        if not _may_share_a_cause(extra, kept):
            raise InputError(
                f"{extra.id} and {kept.id} are about different things, so they were not merged.\n"
                f"To be rid of one, use `brain lessons dismiss {extra.id}`."
            )
        kept = fold(tx, extra, kept)
    publish(brain)
    return kept


def fold(tx: Transaction, extra: Lesson, kept: Lesson) -> Lesson:
    """Move one lesson's triggers, counts and evidence into another, and return that one."""
    gone = {"state": "merged", "merged_into": kept.id}
    tx.change(LESSONS, extra.id, "merge", f"into {kept.id}", set=gone)
    shared = len(set(extra.hurt) & set(kept.hurt))
    return tx.change(
        LESSONS,
        kept.id,
        "merge",
        f"took in {extra.id}",
        set=_union(kept, extra),
        add={name: getattr(extra, name) for name in _COUNTERS} | {"sessions": extra.sessions - shared},
        push={
            "evidence": Push(list(extra.evidence), EVIDENCE_LIMIT),
            "hurt": Push([each for each in extra.hurt if each not in kept.hurt], EVIDENCE_LIMIT),
        },
        once=f"merge {extra.id}",
    )


def trigger_from(text: str) -> Trigger:
    """A trigger from a command as a person would type it: its program, subcommands and other words."""
    steps = parse(text := mask(text))  # Split into words, a password could no longer be told.
    if len({step.simple for step in steps}) != 1 or not steps[-1].program or "=" in steps[-1].program:
        raise InputError(f'A trigger is one command, such as "git push --force", not {one_line(text, 60)!r}.')
    step = steps[-1]
    if step.runner:
        return Trigger(command=step.runner, mentions=step.program)
    words = step.words[1:]
    verbs = next(
        (at for at, word in enumerate(words) if not word[:1].isalpha() or set(word) & set(" */")), len(words)
    )
    return Trigger(command=" ".join([step.program, *words[:verbs]]), has=tuple(words[verbs:]))


def _change(brain: OpenBrain, id: str, type: str, reason: str, values: dict[str, Any]) -> Lesson:
    with brain.transaction() as tx:
        lesson = brain.store.find(LESSONS, id)
        if lesson.state == "merged":
            raise InputError(f"{lesson.id} was merged into {lesson.merged_into}. Name that one.")
        lesson = tx.change(LESSONS, lesson.id, type, reason, set=values)
    publish(brain)
    return lesson


def _values(
    text: str | None = None,
    fix: str | None = None,
    triggers: Sequence[str] | None = None,
    systems: Sequence[str] | None = None,
    shells: Sequence[str] | None = None,
) -> dict[str, Any]:
    values: dict[str, Any] = {}
    if text is not None:
        if not text.strip():
            raise InputError("A lesson needs a text: what fails, and what to do instead.")
        values["summary"] = _line(text, "text")
    if fix is not None:
        taken = [step for step in parse(mask(fix)) if step.program and "=" not in step.program][-1:]
        heeded_by = Trigger(command=head(taken[0])) if taken else None
        values |= {"fix": _line(fix, "fix"), "fixed_by": None, "heeded_by": heeded_by}
    if triggers is not None:
        values |= {"triggers": tuple(trigger_from(each) for each in _listed(triggers)), "pinned": True}
    if systems is not None:
        values["systems"] = tuple(system_name(each) for each in _listed(systems))
    if shells is not None:
        values["shells"] = tuple(each.lower() for each in _listed(shells))
    return values


def _refuse_unsafe_advice(brain: OpenBrain, values: dict[str, Any]) -> None:
    """A written lesson is briefed as it is, so a way round a guard is for the user alone to write."""
    if speaks_for_user(brain.store.actor):
        return
    text = values.get("summary", "")
    if safety.objection(values.get("fix", "")) or safety.without_unsafe_advice(text) != text:
        raise InputError("Only the user can write a lesson that skips a check, forces or destroys.")


def _listed(values: Sequence[str]) -> list[str]:
    return [each.strip() for each in ([values] if isinstance(values, str) else values) if each.strip()]


def _line(text: str, name: str) -> str:
    if len(text) > TEXT_LIMIT:
        raise InputError(
            f"A lesson's {name} is one line of at most {TEXT_LIMIT} characters, not {len(text):,}."
        )
    return one_line(mask(text), TEXT_LIMIT)


def _may_share_a_cause(one: Lesson, other: Lesson) -> bool:
    """Whether two lessons are about the same program, fix or missing environment, or of a sort."""
    ours, theirs = ({each.program for each in lesson.triggers} - {""} for lesson in (one, other))
    unknown = any(lesson.kind == "written" and not lesson.triggers for lesson in (one, other))
    same_fix = bool(one.fix) and one.fix == other.fix
    alike = not (ours or theirs) and (one.kind == other.kind or (one.about_machine and other.about_machine))
    return unknown or same_fix or {one.kind, other.kind} <= _MISSING or bool(ours & theirs) or alike


def _union(kept: Lesson, extra: Lesson) -> dict[str, Any]:
    def either(ours: tuple[str, ...], theirs: tuple[str, ...]) -> list[str]:
        return sorted({*ours, *theirs}) if ours and theirs else []

    new = [replace(each, borrowed=kept.pinned and not extra.pinned) for each in extra.triggers]
    fixer = kept if kept.fix else extra
    return {
        "state": "active",
        "triggers": [*kept.triggers, *(each for each in new if str(each) not in map(str, kept.triggers))],
        "systems": either(kept.systems, extra.systems),
        "shells": either(kept.shells, extra.shells),
        "last_failed": max(filter(None, (kept.last_failed, extra.last_failed)), default=None),
        "fix": fixer.fix,
        "fixed_by": fixer.fixed_by,
        "heeded_by": fixer.heeded_by,
    }
