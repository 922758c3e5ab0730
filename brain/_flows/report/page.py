"""Everything that the page shows."""

from datetime import datetime

from msgspec import Struct

from brain._concepts import insights
from brain._concepts.board import TASKS, Task
from brain._concepts.board.changes import listed
from brain._concepts.insights import Insight
from brain._concepts.lessons import advice, receipts
from brain._concepts.lessons.model import LESSONS, Lesson, LessonSettings
from brain._concepts.lessons.receipts import Receipt
from brain._concepts.loops import LOOPS, Loop
from brain._flows import changes
from brain._flows.changes import Change
from brain._flows.offered import briefing, inbox
from brain._flows.offered.briefing import Briefing
from brain._flows.opening import project_of
from brain._flows.report import mistakes, pressure, weights
from brain._flows.report.mistakes import Mistakes
from brain._flows.report.pressure import Pressure
from brain._flows.report.weights import Weights
from brain._store.mind import Mind
from brain._store.mutation import Mutation
from brain._store.offer import Decision

_MOST_READ = 20_000  # Mutations from the end of the log, which also say which weights have moved.
_MOST_NEWS = 1_000
_MOST_ROUTINE = 500


class Log(Struct, frozen=True):
    entries: list[tuple[Change, bool]]  # The newest first, each with whether it is routine.
    read: int
    is_whole: bool  # Whether those that were read are all there are.


class Page(Struct, frozen=True, kw_only=True):
    name: str
    now: datetime
    lessons: list[tuple[Lesson, Receipt]]  # The active ones, and then the retired.
    caveat: str = receipts.CAVEAT
    mistakes: Mistakes | None
    weights: Weights | None
    pressure: Pressure | None
    live_loops: list[Loop]
    closed_loops: list[Loop]
    insights: list[Insight]
    tasks: list[Task]  # The open ones in their order, and then the ended ones, the latest first.
    inbox: list[Decision]
    briefing: Briefing
    briefing_parts: list[tuple[str, float]]  # Each heading, and the tokens under it.
    log: Log


def gather(mind: Mind) -> Page:
    unread = max(mind.store.index().last_seq() - _MOST_READ, 0)
    mutations, settings = mind.store.mutations(after=unread), mind.settings(LessonSettings)
    retired = [each for each in mind.store.items(LESSONS, finished=True) if each.state == "retired"]
    learned = advice.active(mind) + sorted(retired, key=lambda each: -each.sessions)
    closed = [each for each in mind.store.items(LOOPS, finished=True) if each.state == "closed"]
    ended = mind.store.items(TASKS, finished=True)
    now, told = mind.now(), briefing.compose(mind)
    return Page(
        name=(project_of(mind.root) or mind.root.resolve()).name,
        now=now,
        lessons=[(each, receipts.receipt(each, settings)) for each in learned],
        mistakes=mistakes.over_time(mind, sum(each.failures for each in learned)),
        weights=weights.over_time(mind, mutations),
        pressure=pressure.over_time(mind),
        live_loops=sorted(mind.store.items(LOOPS), key=_liveliness, reverse=True),
        closed_loops=sorted(closed, key=lambda each: each.ended_at or each.opened_at, reverse=True),
        insights=insights.ranked(mind),
        tasks=listed(mind) + sorted(ended, key=lambda each: each.ended_at or now, reverse=True),
        inbox=inbox.waiting(mind),
        briefing=told,
        briefing_parts=_parts(told),
        log=Log(_latest(mind, mutations), len(mutations), is_whole=not unread),
    )


def _liveliness(loop: Loop) -> tuple[bool, datetime]:
    return loop.state == "resonant", loop.renewed_at


def _parts(told: Briefing) -> list[tuple[str, float]]:
    sections = told.text.split("\n## ")[1:]
    return [(text.partition("\n")[0], len(text) / briefing.CHARACTERS_A_TOKEN) for text in sections]


def _latest(mind: Mind, mutations: list[Mutation]) -> list[tuple[Change, bool]]:
    """Routine changes have a share of their own, or they would crowd out the rest."""
    news = {change.id for change in changes.news(mind, mutations)}
    kept = [m for m in mutations if m.id in news][-_MOST_NEWS:]
    kept += [m for m in mutations if m.id not in news][-_MOST_ROUTINE:]
    kept.sort(key=lambda m: m.order, reverse=True)
    return [(change, change.id not in news) for change in changes.described(mind, kept)]
