"""How things stand: what waits, what still costs, every plugin's gauges, and each pathway's figures.

The report shows the same record, so that the two cannot disagree.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Struct

from brain._app import inbox
from brain._core.brain import OpenBrain
from brain._core.plugin import Decision, Gauge
from brain._features.costs.model import Cost, by_cost, totals
from brain._features.guidelines.model import in_state
from brain._features.pathways import rules
from brain._features.pathways.model import PATHWAYS, Pathway, PathwaySettings
from brain._senses import clock, hosts, projects
from brain._senses.hook import sessions
from brain._senses.text import ago, count

_STILL = timedelta(days=30)  # Before the latest call, so that a project at rest keeps its list.


class Waiting(Struct, frozen=True):
    """A decision in the inbox."""

    id: str
    kind: str
    title: str


class Recurring(Struct, frozen=True):
    """A lesson's mistake that is still made, or a rule that the user still has to say."""

    id: str
    kind: str  # "lesson" or "rule".
    text: str
    times: int
    last: datetime
    cost: Cost


class PathwayStatus(Struct, frozen=True):
    """A pathway's weight, outcomes and notes, as `status` shows them."""

    id: str
    state: str
    weight: float
    floor: float
    successes: int
    failures: int
    success_rate: float | None  # Of the latest outcomes, which review goes by.
    recent: tuple[int, ...]
    trend: str  # The direction of its last step: "up", "down" or "flat".
    last_fired: datetime | None
    note: str | None
    failure_note: str | None
    success_note: str | None
    lesson: str | None  # The lesson that it only mirrors.


class Status(Struct, frozen=True):
    """The result of `status`: the pathways, strongest first, the gauges, and what recurs, costliest first."""

    path: Path
    now: datetime
    pathways: list[PathwayStatus]
    gauges: list[Gauge] = []
    waiting: list[Waiting] = []
    recurring: list[Recurring] = []


def status(brain: OpenBrain, id: str | None = None) -> Status:
    """The status of the whole brain, or of the one pathway with this id."""
    settings = brain.settings(PathwaySettings)
    pathways = [brain.store.find(PATHWAYS, id)] if id else brain.store.items(PATHWAYS)
    statuses = [_pathway_status(each, settings) for each in sorted(pathways, key=lambda each: -each.weight)]
    if id:
        return Status(brain.root, brain.now(), statuses)
    decisions = inbox.outline(brain)
    gauges = [gauge for plugin in brain.plugins() for gauge in plugin.status(brain)]
    return Status(
        brain.root,
        brain.now(),
        statuses,
        gauges=[*_hooks(brain), *gauges, *_inbox(decisions)],
        waiting=[Waiting(each.id, each.kind, each.title) for each in decisions],
        recurring=sorted(_recurring(brain, decisions), key=lambda each: each.cost.rank),
    )


def _recurring(brain: OpenBrain, decisions: list[Decision]) -> Iterator[Recurring]:
    known = totals(brain)
    latest = known.latest or brain.now()
    for lesson, cost in by_cost(brain):
        if lesson.failures > 1 and lesson.last_failed and latest - lesson.last_failed <= _STILL:
            yield Recurring(lesson.id, "lesson", lesson.summary, lesson.failures, lesson.last_failed, cost)
    texts = {each.id: each.title for each in decisions} | {e.id: e.text for e in in_state(brain, "proposed")}
    approved = {each.id: each.text for each in in_state(brain, "active")}
    for id, rule in known.rules.items():
        text = approved.get(id) if rule.since_approval else texts.get(id)
        if text and rule.times > 1 and latest - rule.last <= _STILL:
            yield Recurring(id, "rule", text, rule.times, rule.last, rule.cost)


def _hooks(brain: OpenBrain) -> Iterator[Gauge]:
    """Whether hooks are at work, by the traces that they leave. `doctor` also reads the hosts' settings."""
    if brain.store.until:
        return
    root, now = str(brain.root), brain.now()
    fired = {host: max(times.values()) for host in hosts.NAMES if (times := sessions.firings(root, host))}
    last = {host: datetime.fromtimestamp(when, now.tzinfo) for host, when in fired.items()}
    # After `setup` every host is hooked, and few of them are used in any one project.
    expected = [] if projects.is_set_up() else sessions.hooked_hosts(root)
    silent = [host for host in expected if host in hosts.NAMES and host not in last]
    errors = sum(line >= clock.iso(now - timedelta(days=1)) for line in sessions.errors(root))
    troubles = [f"{', '.join(silent)} never fired here"] * bool(silent)
    troubles += [f"{count(errors, 'error')} in the last day"] * bool(errors)
    text = "; ".join([*(f"{host} fired {ago(when, now)}" for host, when in last.items()), *troubles])
    text = f"{text}: brain doctor" if errors or (troubles and not last) else text
    figures = {"last_fired": last, "never_fired": silent, "errors": errors}
    why = "No session has begun since the setup" if projects.is_set_up() else "To install them: brain setup"
    yield Gauge("hooks", text or f"none has fired here. {why}", figures)


def _inbox(decisions: list[Decision]) -> Iterator[Gauge]:
    if kinds := Counter(decision.kind for decision in decisions):
        listed = ", ".join(count(number, kind) for kind, number in kinds.items())
        yield Gauge("inbox", f"{listed} to decide on: brain inbox", dict(kinds))


def _trend(step: float | None) -> str:
    if not step:
        return "flat"
    return "up" if step > 0 else "down"


def _pathway_status(pathway: Pathway, settings: PathwaySettings) -> PathwayStatus:
    rate = rules.success_rate(pathway, settings)
    return PathwayStatus(
        id=pathway.id,
        state=pathway.state,
        weight=pathway.weight,
        floor=rules.floor(pathway, settings),
        successes=pathway.successes,
        failures=pathway.failures,
        success_rate=None if rate is None else round(rate, 4),
        recent=pathway.recent,
        trend=_trend(pathway.last_step),
        last_fired=pathway.last_fired,
        note=pathway.good_note if pathway.recent[-1:] == (1,) else pathway.notes,
        failure_note=pathway.failure_note,
        success_note=pathway.success_note,
        lesson=pathway.lesson,
    )
