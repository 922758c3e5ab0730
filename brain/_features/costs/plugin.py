"""The tick step that keeps the costs current."""

from brain._core import feed
from brain._core.brain import OpenBrain
from brain._core.plugin import Plugin, Stage, Step
from brain._features.guidelines.model import GUIDELINES
from brain._features.lessons.model import LESSONS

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


PLUGIN = Plugin(steps=(Step("costs", Stage.REFLECT, update),))
