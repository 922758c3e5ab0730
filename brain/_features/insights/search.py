"""A search: bring the observations up to date, find what they show, and record it."""

from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.insights import changes, delays, failures, hotspots, sequences, weekdays
from brain._features.insights.history import Finding, History
from brain._features.insights.model import INSIGHTS, READER, Example, Insight, InsightSettings, LastSearch
from brain._features.insights.observations import Observation, observe, routine_pattern
from brain._features.lessons import advice
from brain._features.pathways.links import outcomes
from brain._senses.text import one_line
from brain._store.event import Event

_EXAMPLES = 3
_LONGEST_LAG = timedelta(days=7)
_SAME_EVENTS = 0.5  # The share of its events that makes a finding another view of the same trouble.
_SAME_SORT = {"error": "failing"}


class _Window(Struct):
    """The latest observations, kept because making them costs far more than searching them."""

    made_with: tuple[int, tuple[str, ...]] | None = None
    observations: list[Observation] = []


def search(brain: OpenBrain, *, exact: bool = True) -> None:
    """Search the latest events, record what is found as insights, and fade those no longer seen.

    Unless `exact`, counts may lag, so that a known problem does not change the files at every tick.
    """
    settings, end = brain.settings(InsightSettings), brain.activity.end()
    window = _caught_up(brain, settings, end)
    known = {each.id: each for each in brain.store.everything(INSIGHTS)}
    settled = {id for id, insight in known.items() if insight.state == "settled"}
    explained = {id for lesson in advice.active(brain) for id in lesson.evidence}  # Their errors are no news.
    found = find(History(window.observations, settings, explained, outcomes(brain)), settled, known)
    new = [
        _insight(brain, each)
        for each in islice(found.values(), settings.most)
        if _is_news(each, known.get(each.id), exact)
    ]
    gone = [each for each in known.values() if each.id not in found and _has_faded(brain, each)]
    if new or gone:
        _record(brain, new, gone)
    _keep(brain, window, brain.now())
    brain.activity.advance(READER, end)


def forget_pruned(brain: OpenBrain) -> None:
    """Drop the cached observations whose events are no longer in the activity."""
    window = brain.local.read("observations", _Window)
    window.observations = [each for each in window.observations if brain.activity.get(each.id)]
    _keep(brain, window, brain.local.read("insights", LastSearch).at)


def _caught_up(brain: OpenBrain, settings: InsightSettings, end: int) -> _Window:
    window, made_with = brain.local.read("observations", _Window), (settings.window, settings.routine)
    position = brain.activity.position(READER)
    reach = 2 * settings.window  # About half of all events are routine.
    if window.made_with == made_with and end - position <= reach:
        events = [event for batch, _ in brain.activity.after(position) for event in batch]
    else:
        window, events = _Window(), brain.activity.select(last=reach)
    routine = routine_pattern(settings.routine)
    by_id = {each.id: each for each in window.observations if each.kind != "message"}
    by_id |= {event.id: made for event in events if (made := observe(event, routine))}
    return _Window(made_with, sorted(by_id.values(), key=lambda each: each.at)[-settings.window :])


def _keep(brain: OpenBrain, window: _Window, searched: datetime | None) -> None:
    brain.local.write("observations", window)
    oldest = window.observations[0].id if window.observations else ""
    brain.local.write("insights", LastSearch(searched, oldest))


def _is_news(finding: Finding, known: Insight | None, exact: bool) -> bool:
    """Whether a finding differs enough from the stored insight to be written.

    Only another hit is worth a change to a tracked file. One more call that worked is not.
    """
    if known is None or known.state == "faded" or not known.examples:
        return True
    latest = datetime.fromtimestamp(finding.events[-1].at, UTC)
    lag = latest - known.examples[-1].ts
    if lag < timedelta(0):
        return False  # Another machine has seen more.
    if finding.confident != known.confident:
        return True
    hits, counted = finding.counts["hits"], known.counts.get("hits", 0)
    if exact or "weekdays" in finding.counts:
        return lag > timedelta(0) or hits != counted
    return lag > _LONGEST_LAG or hits >= 2 * counted


def _has_faded(brain: OpenBrain, insight: Insight) -> bool:
    """Whether an insight that the search no longer finds should be marked as faded.

    One that another machine found is left until it is stale, and one with a task until that ends.
    """
    if insight.state != "active" or insight.task or not insight.examples:
        return False
    is_from_the_log = "weekdays" in insight.counts and not insight.subject.startswith("`")
    return (
        is_from_the_log
        or bool(brain.activity.get(insight.examples[-1].event))
        or changes.is_stale(brain, insight)
    )


def _insight(brain: OpenBrain, finding: Finding) -> Insight:
    return Insight(
        id=finding.id,
        kind=finding.kind,
        text=finding.text,
        subject=finding.subject,
        counts=finding.counts,
        examples=tuple(_examples(brain, finding.events[-_EXAMPLES:])),
        confident=finding.confident,
        importance=round(finding.importance, 1),
    )


def _examples(brain: OpenBrain, observations: Sequence[Observation]) -> Iterator[Example]:
    for each in observations:
        event = brain.activity.get(each.id) or Event(each.id, datetime.fromtimestamp(each.at, UTC), each.kind)
        yield Example(event.id, event.ts, one_line(event.command or event.text or each.action, 120))


def _record(brain: OpenBrain, new: Sequence[Insight], gone: Sequence[Insight]) -> None:
    with brain.transaction() as tx:
        for insight in new:
            known = tx.create(INSIGHTS, insight, "notice", insight.text)
            if known.state != "settled":
                insight = replace(insight, kind=known.kind) if known.judged else insight
                names = ("state", "kind", "text", "counts", "examples", "confident", "importance")
                fields = {name: getattr(insight, name) for name in names}
                tx.change(INSIGHTS, insight.id, "recount", insight.text, set=fields, guard=["state"])
        for insight in gone:
            if brain.store.find(INSIGHTS, insight.id).state == "active":
                reason = f"no longer seen: {insight.text}"
                tx.change(INSIGHTS, insight.id, "fade", reason, set={"state": "faded"}, guard=["state"])


_SEARCHES = (
    hotspots.hot_spots,
    failures.recurring_errors,
    failures.hidden_failures,
    failures.retries,
    failures.breakages,
    delays.delays,
    sequences.correlations,
    sequences.routines,
    weekdays.weekly_failures,
)


def find(history: History, settled: Collection[str] = (), known: Collection[str] = ()) -> dict[str, Finding]:
    """The findings by id, most important first. A settled one is left out, and so are its other views."""

    def precedence(finding: Finding) -> tuple[bool, bool, bool, float]:
        """The sort key that decides which of two views of the same events is kept.

        A closed one wins, then one that can be acted on, then one that was reported before.
        """
        return finding.id in settled, finding.calls_for_work, finding.id in known, finding.importance

    kept: dict[str, Finding] = {}
    shown: list[tuple[str, set[str]]] = []
    found = [finding for search in _SEARCHES for finding in search(history)]
    for finding in sorted(found, key=precedence, reverse=True):
        sort, events = _SAME_SORT.get(finding.about, finding.about), {each.id for each in finding.events}
        is_repeat = finding.id in kept or any(sort == other and _repeats(events, ids) for other, ids in shown)
        if finding.id in settled or not is_repeat:
            kept[finding.id] = finding
            shown.append((sort, events))
    ranked = sorted(kept.values(), key=lambda each: (each.calls_for_work, each.importance), reverse=True)
    return {each.id: each for each in ranked if each.id not in settled}


def _repeats(events: set[str], shown: set[str]) -> bool:
    return len(events & shown) >= _SAME_EVENTS * len(events)
