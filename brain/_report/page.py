"""Everything that the page shows."""

from datetime import datetime

from msgspec import Struct

from brain._app import briefing, inbox
from brain._app import changes as core_changes
from brain._app.briefing import Briefing
from brain._app.changes import Change
from brain._core.brain import OpenBrain, project_of
from brain._core.plugin import Decision
from brain._features.insights import changes
from brain._features.insights.model import Insight
from brain._features.lessons import advice, receipts
from brain._features.lessons.model import LESSONS, Lesson, LessonSettings
from brain._features.lessons.receipts import Receipt
from brain._features.loops.model import LOOPS, Loop
from brain._report import mistakes, pressure, weights
from brain._report.mistakes import Mistakes
from brain._report.pressure import Pressure
from brain._report.weights import Weights
from brain._senses.text import CHARACTERS_A_TOKEN
from brain._store.mutation import Mutation
from brain._work.board import listed
from brain._work.model import TASKS, Task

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


def gather(brain: OpenBrain) -> Page:
    """Read everything that the page shows from the brain."""
    unread = max(brain.store.index().last_seq() - _MOST_READ, 0)
    mutations, settings = brain.store.mutations(after=unread), brain.settings(LessonSettings)
    retired = [each for each in brain.store.items(LESSONS, finished=True) if each.state == "retired"]
    learned = advice.active(brain) + sorted(retired, key=lambda each: -each.sessions)
    closed = [each for each in brain.store.items(LOOPS, finished=True) if each.state == "closed"]
    ended = brain.store.items(TASKS, finished=True)
    now, told = brain.now(), briefing.compose(brain)
    return Page(
        name=(project_of(brain.root) or brain.root.resolve()).name,
        now=now,
        lessons=[(each, receipts.receipt(each, settings)) for each in learned],
        mistakes=mistakes.over_time(brain, sum(each.failures for each in learned)),
        weights=weights.over_time(brain, mutations),
        pressure=pressure.over_time(brain),
        live_loops=sorted(brain.store.items(LOOPS), key=_liveliness, reverse=True),
        closed_loops=sorted(closed, key=lambda each: each.ended_at or each.opened_at, reverse=True),
        insights=changes.ranked(brain),
        tasks=listed(brain) + sorted(ended, key=lambda each: each.ended_at or now, reverse=True),
        inbox=inbox.waiting(brain),
        briefing=told,
        briefing_parts=_parts(told),
        log=Log(_latest(brain, mutations), len(mutations), is_whole=not unread),
    )


def _liveliness(loop: Loop) -> tuple[bool, datetime]:
    return loop.state == "resonant", loop.renewed_at


def _parts(told: Briefing) -> list[tuple[str, float]]:
    sections = told.text.split("\n## ")[1:]
    return [(text.partition("\n")[0], len(text) / CHARACTERS_A_TOKEN) for text in sections]


def _latest(brain: OpenBrain, mutations: list[Mutation]) -> list[tuple[Change, bool]]:
    """The latest changes, newest first, each with whether it is routine.

    Routine changes have a share of their own, or they would crowd out the rest.
    """
    news = {change.id for change in core_changes.notable_changes(brain, mutations)}
    kept = [m for m in mutations if m.id in news][-_MOST_NEWS:]
    kept += [m for m in mutations if m.id not in news][-_MOST_ROUTINE:]
    kept.sort(key=lambda m: m.order, reverse=True)
    return [(change, change.id not in news) for change in core_changes.described(brain, kept)]
