"""Lessons in the briefing, the inbox, the status and pruning."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from brain._concepts.lessons.advice import publish, rank
from brain._concepts.lessons.model import LESSONS, Lesson, LessonSettings
from brain._senses.system import holds, this_system
from brain._senses.text import count
from brain._store.mind import Mind
from brain._store.offer import Decision, Gauge, Line, Offer, Section
from brain._store.settings import StoreSettings


def brief(mind: Mind) -> Iterator[Line]:
    settings, now, system = mind.settings(LessonSettings), mind.now(), this_system()
    for lesson in mind.store.items(LESSONS):
        if holds(lesson.systems, system) and not lesson.objection:
            hurt = f" Seen in {lesson.sessions} sessions." if lesson.sessions > 1 else ""
            yield Line(Section.LESSONS, lesson.text + hurt, "lesson", lesson.id, rank(lesson, settings, now))


def inbox(mind: Mind) -> Iterator[Decision]:
    """Proposals to stop the calls of lessons that are told and still repeated."""
    settings = mind.settings(LessonSettings)
    for lesson in mind.store.items(LESSONS):
        if lesson.stop is None and lesson.failed_since >= settings.stop_after:
            yield from _proposal(lesson, settings)


def status(mind: Mind) -> Iterator[Gauge]:
    if lessons := mind.store.items(LESSONS):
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


def prune(mind: Mind) -> None:
    from brain._senses import told

    if not mind.dry:
        kept = timedelta(days=mind.settings(StoreSettings).activity_days)
        told.forget(str(mind.root), mind.now() - kept, {each.id for each in mind.store.items(LESSONS)})
    days = mind.settings(LessonSettings).stale_days
    met = {lesson.id for lesson in mind.store.items(LESSONS, since=mind.now() - timedelta(days=days))}
    for lesson in mind.store.items(LESSONS):
        if lesson.id not in met and not (lesson.pinned or lesson.stop or lesson.kind == "written"):
            _retire(mind, lesson, f"not met for {days} days")


def retire_installed(mind: Mind) -> None:
    """Retire the lessons about missing programs that are on PATH now. An agent that heeds one never retries.

    This PATH may not be the shell's, so only a program that it once lacked counts as newly there.
    """
    from brain._senses.probes import program_missing

    were_missing, missing = mind.local.read("missing-programs", list[str]), []
    for lesson in mind.store.items(LESSONS):
        programs = [each.command for each in lesson.triggers if each.probe == "program" and each.command]
        if lesson.pinned or lesson.stop or lesson.retired or len(programs) < len(lesson.triggers):
            continue
        if any(map(program_missing, programs)):
            missing.append(lesson.id)
        elif lesson.id in were_missing and holds(lesson.systems, this_system()):
            _retire(mind, lesson, f"{' and '.join(programs)} can be found on PATH now")
    if missing != were_missing:
        mind.local.write("missing-programs", missing)


def _retire(mind: Mind, lesson: Lesson, reason: str) -> None:
    with mind.transaction() as tx:
        retired = {"state": "retired", "retired": tx.now}
        tx.change(LESSONS, lesson.id, "retire", reason, set=retired, guard=["state", "last_failed"])


def _proposal(lesson: Lesson, settings: LessonSettings) -> Iterator[Decision]:
    from brain._concepts.lessons import edits, receipts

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


OFFER = Offer(
    settings=(LessonSettings,),
    collections=(LESSONS,),
    brief=brief,
    inbox=inbox,
    status=status,
    prune=prune,
    settle=publish,
)
