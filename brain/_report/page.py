"""Everything that the page shows."""

from datetime import datetime

from msgspec import Struct

from brain._app import briefing, changes, inbox
from brain._app.briefing import Briefing
from brain._app.changes import Change
from brain._app.status import Status, status
from brain._core.brain import OpenBrain, project_of
from brain._core.plugin import Decision, Gauge
from brain._features.costs.model import Cost, added, by_cost, of_rule
from brain._features.guidelines import checks
from brain._features.guidelines.model import Guideline, in_state
from brain._features.guidelines.repeats.receipts import Said, said
from brain._features.insights.changes import ranked
from brain._features.insights.model import Insight
from brain._features.lessons import objections, receipts
from brain._features.lessons.model import LESSONS, Lesson, LessonSettings
from brain._features.lessons.receipts import Receipt
from brain._features.loops.model import LOOPS, Loop
from brain._features.recipes.model import RECIPES, Recipe
from brain._features.recipes.plugin import ordered
from brain._report import mistakes, pressure, weights
from brain._report.mistakes import Failure, Mistakes
from brain._report.pressure import Pressure
from brain._report.weights import Weights
from brain._senses.text import CHARACTERS_A_TOKEN
from brain._store.mutation import Mutation
from brain._work.board import listed
from brain._work.model import TASKS, Task

_MOST_READ = 20_000  # Mutations from the end of the log, which also say which weights have moved.
_MOST_LOGGED = {"news": 1_000, "failure": 500, "routine": 300}  # So that no sort crowds out another.


class Log(Struct, frozen=True):
    entries: list[tuple[datetime, Change, str]]  # The newest first: when it happened, and its sort.
    read: int
    is_whole: bool  # Whether those that were read are all there are.


class Learned(Struct, frozen=True):
    lesson: Lesson
    cost: Cost
    receipt: Receipt
    failures: list[Failure]


class Kept(Struct, frozen=True):
    guideline: Guideline
    cost: Cost
    said: Said
    refused: int


class Page(Struct, frozen=True, kw_only=True):
    name: str
    status: Status
    gauges: dict[str, Gauge]
    lessons: list[Learned]  # The active ones, the costliest first.
    cost: Cost  # Of them all.
    retired: list[Lesson]
    caveat: str = receipts.CAVEAT
    mistakes: Mistakes | None
    guidelines: list[Kept]  # The costliest first.
    recipes: list[Recipe]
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
    objections.load(brain)
    unread = max(brain.store.index().last_seq() - _MOST_READ, 0)
    mutations, settings = brain.store.mutations(after=unread), brain.settings(LessonSettings)
    standing, lessons, chances = status(brain), by_cost(brain), mistakes.chances_of(brain)
    failures = mistakes.latest_failures(brain, chances)
    closed = [each for each in brain.store.items(LOOPS, finished=True) if each.state == "closed"]
    ended = brain.store.items(TASKS, finished=True)
    now, told = brain.now(), briefing.compose(brain)
    return Page(
        name=(project_of(brain.root) or brain.root.resolve()).name,
        status=standing,
        gauges={each.name: each for each in standing.gauges},
        lessons=[
            Learned(each, cost, receipts.receipt(each, settings), failures.get(each.id, []))
            for each, cost in lessons
        ],
        cost=added([cost for _, cost in lessons]),
        retired=[each for each in brain.store.items(LESSONS, finished=True) if each.state == "retired"],
        mistakes=mistakes.over_time(brain, chances, sum(each.failures for each, _ in lessons)),
        guidelines=_guidelines(brain),
        recipes=ordered(brain.store.items(RECIPES)),
        weights=weights.over_time(brain, mutations),
        pressure=pressure.over_time(brain),
        live_loops=sorted(brain.store.items(LOOPS), key=_liveliness, reverse=True),
        closed_loops=sorted(closed, key=lambda each: each.ended_at or each.opened_at, reverse=True),
        insights=ranked(brain),
        tasks=listed(brain) + sorted(ended, key=lambda each: each.ended_at or now, reverse=True),
        inbox=inbox.waiting(brain),
        briefing=told,
        briefing_parts=_parts(told),
        log=Log(_latest(brain, mutations), len(mutations), is_whole=not unread),
    )


def _guidelines(brain: OpenBrain) -> list[Kept]:
    kept = (
        Kept(each, of_rule(brain, each.id), said(brain, each), checks.fired(brain, each))
        for each in in_state(brain, "active")
    )
    return sorted(kept, key=lambda each: each.cost.rank)


def _liveliness(loop: Loop) -> tuple[bool, datetime]:
    return loop.state == "resonant", loop.renewed_at


def _parts(told: Briefing) -> list[tuple[str, float]]:
    sections = told.text.split("\n## ")[1:]
    return [(text.partition("\n")[0], len(text) / CHARACTERS_A_TOKEN) for text in sections]


def _latest(brain: OpenBrain, mutations: list[Mutation]) -> list[tuple[datetime, Change, str]]:
    sorts = {
        m.id: "failure" if m.type == "repeat" or "failures" in (m.add or {}) else "routine" for m in mutations
    }
    sorts |= {change.id: "news" for change in changes.notable_changes(brain, mutations)}
    kept = [
        each
        for sort, most in _MOST_LOGGED.items()
        for each in [m for m in mutations if sorts[m.id] == sort][-most:]
    ]
    kept.sort(key=lambda m: m.order)
    dated = zip(changes.dated(brain, kept), changes.described(brain, kept), strict=True)
    entries = [(when, change, sorts[change.id]) for (when, _), change in dated]
    return sorted(entries, key=lambda entry: entry[0])[::-1]
