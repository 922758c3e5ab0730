"""Lessons in the briefing, the inbox, the status and pruning."""

import os
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

from brain._core.brain import OpenBrain, open_personal
from brain._core.plugin import Decision, Gauge, Line, Plugin, Section, Stage, Step
from brain._core.settings import StoreSettings
from brain._features.lessons import machine, objections
from brain._features.lessons.advice import publish, rank
from brain._features.lessons.model import LESSONS, Lesson, LessonSettings
from brain._senses import files
from brain._senses.system import in_scope, this_system
from brain._senses.text import count

if TYPE_CHECKING:
    from brain._core.question import Topic


def brief(brain: OpenBrain) -> Iterator[Line]:
    settings, now, system = brain.settings(LessonSettings), brain.now(), this_system()
    objections.load(brain)
    for lesson in machine.in_force(brain):
        if in_scope(lesson.systems, system) and lesson.is_worth_briefing:
            hurt = f" Seen in {lesson.sessions} sessions." if lesson.sessions > 1 else ""
            yield Line(Section.LESSONS, lesson.text + hurt, "lesson", lesson.id, rank(lesson, settings, now))


def inbox(brain: OpenBrain) -> Iterator[Decision]:
    """Proposals to stop the calls of lessons that are told and still repeated."""
    settings = brain.settings(LessonSettings)
    for lesson in brain.store.items(LESSONS):
        if (
            lesson.stop is None
            and lesson.failed_since >= settings.stop_after
            and not _is_cured(brain, lesson)
        ):
            yield from _proposal(lesson, settings)


def _is_cured(brain: OpenBrain, lesson: Lesson) -> bool:
    """Whether a cure or a repair has kept the mistake from happening since it was last made."""
    changes = brain.store.mutations(collection=LESSONS.name, target=lesson.id) if lesson.prevented else []
    return [each.type for each in changes if each.type in ("repeat", "prevent")][-1:] == ["prevent"]


def status(brain: OpenBrain) -> Iterator[Gauge]:
    if lessons := brain.store.items(LESSONS):
        figures = {
            "active": len(lessons),
            "stopping": sum(bool(lesson.stop) for lesson in lessons),
            "failed_since_told": sum(lesson.failed_since for lesson in lessons),
            "chances_since_told": sum(lesson.chances_since for lesson in lessons),
        }
        text = f"{len(lessons)} active"
        if chances := figures["chances_since_told"]:
            text += f"; failed {figures['failed_since_told']} of {count(chances, 'chance')} since being told"
        yield Gauge("lessons", text, figures)


def prune(brain: OpenBrain) -> None:
    from brain._senses.hook import deliveries

    if not brain.dry:
        kept = timedelta(days=brain.settings(StoreSettings).activity_days)
        deliveries.forget(
            str(brain.root), brain.now() - kept, {each.id for each in brain.store.items(LESSONS)}
        )
    days = brain.settings(LessonSettings).stale_days
    met = {lesson.id for lesson in brain.store.items(LESSONS, since=brain.now() - timedelta(days=days))}
    for lesson in brain.store.items(LESSONS):
        if lesson.id not in met and not (lesson.pinned or lesson.stop or lesson.kind == "written"):
            _retire(brain, lesson, f"not met for {days} days")


def retire_installed(brain: OpenBrain) -> None:
    """Retire the lessons about missing programs that are on PATH now. An agent that heeds one never retries.

    This PATH may not be the shell's, so only a program that it once lacked counts as newly there.
    """
    from brain._senses.shell.probes import program_missing

    were_missing, missing = brain.local.read("missing-programs", list[str]), []
    # Installing a program changes its folder, so while none has changed, what was missing still is.
    folders = [files.stamp(each) for each in os.get_exec_path()]
    still_missing = {*were_missing} if folders == brain.local.read("path", list[str]) else set()
    for lesson in brain.store.items(LESSONS):
        programs = [each.command for each in lesson.triggers if each.probe == "program" and each.command]
        if lesson.pinned or lesson.stop or lesson.retired or len(programs) < len(lesson.triggers):
            continue
        if lesson.id in still_missing or any(map(program_missing, programs)):
            missing.append(lesson.id)
        elif lesson.id in were_missing and in_scope(lesson.systems, this_system()):
            _retire(brain, lesson, f"{' and '.join(programs)} can be found on PATH now")
    if missing or were_missing:
        brain.local.write("missing-programs", missing)
        brain.local.write("path", folders)
    if personal := open_personal(brain):
        with personal.acting_as(brain.store.actor):
            retire_installed(personal)


def _retire(brain: OpenBrain, lesson: Lesson, reason: str) -> None:
    with brain.transaction() as tx:
        retired = {"state": "retired", "retired": tx.now}
        tx.change(LESSONS, lesson.id, "retire", reason, set=retired, guard=["state", "last_failed"])


def _proposal(lesson: Lesson, settings: LessonSettings) -> Iterator[Decision]:
    from brain._features.lessons import edits, receipts

    since = receipts.receipt(lesson, settings).since
    record = f"Failed {since.failed} of {since.chances} chances since being told{receipts.interval(since)}."
    triggers = [f"`{each}`" for each in lesson.triggers if each.trusted]
    if triggers and since.low >= settings.stop_above:
        yield Decision(
            id=f"stop-{lesson.id}",
            kind="lesson",
            title=f"Telling has not worked. Stop calls that match {' or '.join(triggers[:3])}?",
            evidence=(lesson.text, record, f"`brain lessons backtest {lesson.id}` shows the cost."),
            approve=partial(edits.stop, id=lesson.id, on=True),
            reject=partial(edits.stop, id=lesson.id, on=False),
        )


def _learn(brain: OpenBrain) -> None:
    from brain._features.lessons import outcomes

    outcomes.learn(brain)
    machine.share(brain)


def _topics() -> "Sequence[Topic]":
    from brain._features.lessons.questions import TOPICS

    return TOPICS


PLUGIN = Plugin(
    settings=(LessonSettings,),
    collections=(LESSONS,),
    steps=(Step("lessons", Stage.LEARN, _learn, urgent=True),),
    brief=brief,
    inbox=inbox,
    status=status,
    prune=prune,
    write_derived=publish,
    topics=_topics,
)
