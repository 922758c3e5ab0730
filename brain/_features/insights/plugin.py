"""The insights' part of a tick, the briefing, the status and pruning."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

from brain._core.brain import OpenBrain
from brain._core.plugin import Gauge, Line, Plugin, Section, Stage, Step
from brain._features.insights.model import INSIGHTS, READER, InsightSettings, LastSearch

if TYPE_CHECKING:
    from brain._core.question import Topic


def is_due(brain: OpenBrain) -> bool:
    """Whether there are new events, and the last search is long enough ago."""
    if not brain.activity.has_unread(READER):
        return False
    last, rest = brain.local.read("insights", LastSearch).at, brain.settings(InsightSettings).every_minutes
    return last is None or not last <= brain.now() < last + timedelta(minutes=rest)


def prune(brain: OpenBrain) -> None:
    """Drop the cached observations of events that were pruned, since they quote those events."""
    oldest = brain.local.read("insights", LastSearch).oldest
    if oldest and brain.activity.get(oldest) is None:
        from brain._features.insights.search import forget_pruned

        forget_pruned(brain)


def _search_if_due(brain: OpenBrain) -> None:
    if is_due(brain):
        from brain._features.insights.search import search

        search(brain, exact=False)


def brief(brain: OpenBrain) -> Iterator[Line]:
    """The weekly patterns, which an agent can plan around."""
    for each in brain.store.items(INSIGHTS):
        if "weekdays" in each.counts:
            yield Line(Section.SCARS, f"{each.text}. Plan around that.", "insight", each.id)


def status(brain: OpenBrain) -> Iterator[Gauge]:
    if insights := brain.store.items(INSIGHTS):
        active, calling = len(insights), sum(each.calls_for_work for each in insights)
        figures = {"active": active, "calling_for_work": calling}
        yield Gauge("insights", f"{active} active, {calling} calling for work", figures)


def _topics() -> "Sequence[Topic]":
    from brain._features.insights.questions import TOPICS

    return TOPICS


PLUGIN = Plugin(
    settings=(InsightSettings,),
    collections=(INSIGHTS,),
    steps=(Step("insights", Stage.LEARN, _search_if_due),),
    brief=brief,
    status=status,
    prune=prune,
    topics=_topics,
)
