"""The tick step. It finds out cheaply whether there is anything new, and only then loads the finder."""

from brain._core import feed
from brain._core.brain import OpenBrain
from brain._features.guidelines.instructions import instructions
from brain._features.guidelines.model import (
    CONTRADICTIONS,
    GUIDELINES,
    GuidelineSettings,
    drafts_here,
    is_prompt,
)
from brain._features.guidelines.repeats.model import FINDINGS, Findings
from brain._features.memory.model import STATEMENTS
from brain._senses.events import digest
from brain._store.event import Event

_READER = "repeats"


def find_repeats(brain: OpenBrain) -> None:
    """Remember the user's new messages, and bring the proposals for what they repeat up to date."""
    prompts: list[Event] = []
    end = start = brain.activity.position(_READER)
    for events, position in brain.activity.after(start):
        prompts += filter(is_prompt, events)
        end = position
    if brain.settings(GuidelineSettings).from_prompts and (prompts or _is_stale(brain)):
        from brain._features.guidelines.repeats import proposing

        proposing.learn(brain, prompts)
    if end > start:
        brain.activity.advance(_READER, end)


def _is_stale(brain: OpenBrain) -> bool:
    """Whether a decision or an instruction that bears on the findings has changed since they were made."""
    last = brain.local.read(FINDINGS, Findings)
    if not last.found:
        return False
    changed = (feed.since(brain, each, last.bookmark)[0] for each in (GUIDELINES, STATEMENTS, CONTRADICTIONS))
    return any(changed) or last.basis != digest(instructions(brain), drafts_here(brain))
