"""A search: bring the observations up to date, find what they show, and record it."""

from collections.abc import Iterator, Sequence, Set
from datetime import UTC, datetime, timedelta
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from brain._concepts.insights import changes, findings
from brain._concepts.insights.history import Finding, History
from brain._concepts.insights.model import INSIGHTS, Example, Insight, InsightSettings
from brain._concepts.insights.observations import Observation, observe, routine_pattern
from brain._concepts.insights.schedule import READER, LastSearch
from brain._senses.text import one_line
from brain._store.activity import Event
from brain._store.mind import Mind

_EXAMPLES = 3
_LONGEST_LAG = timedelta(days=7)


class _Window(Struct):
    """The latest observations, kept because making them costs far more than searching them."""

    made_with: tuple[int, tuple[str, ...]] | None = None
    observations: list[Observation] = []


def search(mind: Mind, explained: Set[str], *, exact: bool) -> None:
    """`explained` holds the ids of failures whose cause is known, and whose error is therefore no news.

    Unless `exact`, counts may lag, so that a known trouble does not change the files at every tick.
    """
    settings, end = mind.settings(InsightSettings), mind.activity.end()
    window = _caught_up(mind, settings, end)
    known = {each.id: each for each in mind.store.everything(INSIGHTS)}
    settled = {id for id, insight in known.items() if insight.state == "settled"}
    found = findings.find(History(window.observations, settings, explained), settled, known)
    new = [
        _insight(mind, each)
        for each in islice(found.values(), settings.most)
        if _is_news(each, known.get(each.id), exact)
    ]
    gone = [each for each in known.values() if each.id not in found and _has_faded(mind, each)]
    if new or gone:
        _record(mind, new, gone)
    _keep(mind, window, mind.now())
    mind.activity.advance(READER, end)


def forget_pruned(mind: Mind) -> None:
    window = mind.local.read("observations", _Window)
    window.observations = [each for each in window.observations if mind.activity.get(each.id)]
    _keep(mind, window, mind.local.read("insights", LastSearch).at)


def _caught_up(mind: Mind, settings: InsightSettings, end: int) -> _Window:
    window, made_with = mind.local.read("observations", _Window), (settings.window, settings.routine)
    position = mind.activity.position(READER)
    reach = 2 * settings.window  # About half of all events are routine.
    if window.made_with == made_with and end - position <= reach:
        events = [event for batch, _ in mind.activity.after(position) for event in batch]
    else:
        window, events = _Window(), mind.activity.select(last=reach)
    routine = routine_pattern(settings.routine)
    by_id = {each.id: each for each in window.observations if each.kind != "message"}
    by_id |= {event.id: made for event in events if (made := observe(event, routine))}
    return _Window(made_with, sorted(by_id.values(), key=lambda each: each.at)[-settings.window :])


def _keep(mind: Mind, window: _Window, searched: datetime | None) -> None:
    mind.local.write("observations", window)
    oldest = window.observations[0].id if window.observations else ""
    mind.local.write("insights", LastSearch(searched, oldest))


def _is_news(finding: Finding, known: Insight | None, exact: bool) -> bool:
    """Only another hit is worth a change to a tracked file. One more call that worked is not."""
    if known is None or known.state == "faded" or not known.examples:
        return True
    latest = datetime.fromtimestamp(finding.events[-1].at, UTC)
    lag = latest - known.examples[-1].ts
    if lag < timedelta(0):
        return False  # Another machine has seen more.
    if finding.confident != known.confident:
        return True
    hits, counted = finding.counts["hits"], known.counts.get("hits", 0)
    if exact:
        return lag > timedelta(0) or hits != counted
    return lag > _LONGEST_LAG or hits >= 2 * counted


def _has_faded(mind: Mind, insight: Insight) -> bool:
    """One that another machine found is left until it is stale, and one with a task until that ends."""
    if insight.state != "active" or insight.task or not insight.examples:
        return False
    return bool(mind.activity.get(insight.examples[-1].event)) or changes.is_stale(mind, insight)


def _insight(mind: Mind, finding: Finding) -> Insight:
    return Insight(
        id=finding.id,
        kind=finding.kind,
        text=finding.text,
        subject=finding.subject,
        counts=finding.counts,
        examples=tuple(_examples(mind, finding.events[-_EXAMPLES:])),
        confident=finding.confident,
        importance=round(finding.importance, 1),
    )


def _examples(mind: Mind, observations: Sequence[Observation]) -> Iterator[Example]:
    for each in observations:
        event = mind.activity.get(each.id) or Event(each.id, datetime.fromtimestamp(each.at, UTC), each.kind)
        yield Example(event.id, event.ts, one_line(event.command or event.text or each.action, 120))


def _record(mind: Mind, new: Sequence[Insight], gone: Sequence[Insight]) -> None:
    with mind.transaction() as tx:
        for insight in new:
            known = tx.create(INSIGHTS, insight, "notice", insight.text)
            if known.state != "settled":
                insight = replace(insight, kind=known.kind) if known.judged else insight
                names = ("state", "kind", "text", "counts", "examples", "confident", "importance")
                fields = {name: getattr(insight, name) for name in names}
                tx.change(INSIGHTS, insight.id, "recount", insight.text, set=fields, guard=["state"])
        for insight in gone:
            if mind.store.find(INSIGHTS, insight.id).state == "active":
                reason = f"no longer seen: {insight.text}"
                tx.change(INSIGHTS, insight.id, "fade", reason, set={"state": "faded"}, guard=["state"])
