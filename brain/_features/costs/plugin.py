"""Costs in a tick and in the status: what the mistakes took, and what our own briefings take."""

from collections.abc import Iterator

from msgspec.structs import asdict

from brain._core import feed
from brain._core.brain import OpenBrain
from brain._core.plugin import Gauge, Plugin, Stage, Step
from brain._features.costs.model import added, by_cost
from brain._features.guidelines.model import GUIDELINES
from brain._features.lessons.model import LESSONS
from brain._senses.hook import deliveries
from brain._senses.text import CHARACTERS_A_TOKEN, count

_READER = "costs"


def update(brain: OpenBrain) -> None:
    """Measure again if an event has come, or a lesson or a guideline has changed."""
    with (
        feed.unread(brain, LESSONS, "costs-lessons") as lessons,
        feed.unread(brain, GUIDELINES, "costs-guidelines") as guidelines,
    ):
        start, end = brain.activity.position(_READER), brain.activity.end()
        if lessons or guidelines or end > start:
            from brain._features.costs import ledger

            ledger.update(brain, brain.activity.earliest_after(start))
            brain.activity.advance(_READER, end)


def status(brain: OpenBrain) -> Iterator[Gauge]:
    lessons = by_cost(brain)
    cost, failures = added([cost for _, cost in lessons]), sum(each.failures for each, _ in lessons)
    if failures:
        text = f"{count(failures, 'failure')} cost {cost}"
        text += "; the host gave no tokens" * (cost.tokens is None and bool(cost.seconds))
        yield Gauge("mistakes", text, {"failures": failures, **asdict(cost)})
    if brain.store.until:
        return
    sizes = deliveries.briefings(str(brain.root))
    tokens = sum(sizes) // CHARACTERS_A_TOKEN
    marked = any((brain.root / deliveries.FOLDER).glob("*"))
    told = bool(sizes) or marked or any(each.chances_since or each.prevented for each, _ in lessons)
    figures = {"given": len(sizes), "tokens": tokens, "told": told}
    if sizes:
        latest = sizes[-1] // CHARACTERS_A_TOKEN
        yield Gauge(
            "briefings", f"{len(sizes):,} given cost about {tokens:,} tokens, the last {latest:,}", figures
        )
    elif failures and not told:
        yield Gauge("briefings", "none given: the agent was never told, so nothing was saved yet", figures)


PLUGIN = Plugin(steps=(Step("costs", Stage.REFLECT, update),), status=status)
