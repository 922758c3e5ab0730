"""The guidelines' part of a tick, the briefing, the inbox and the status."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from brain._core import feed
from brain._core.brain import OpenBrain
from brain._core.plugin import Decision, Gauge, Line, Plugin, Section, Stage, Step
from brain._features.guidelines import checks
from brain._features.guidelines.model import (
    CONTRADICTIONS,
    GUIDELINES,
    LONGEST_TEXT,
    GuidelineSettings,
    drafts_here,
    in_state,
    is_prompt,
)
from brain._features.memory.model import EPISODES, STATEMENTS
from brain._senses.text import count, one_line
from brain._text.embeddings import uses_embeddings

if TYPE_CHECKING:
    from brain._core.question import Topic
    from brain._features.guidelines.suggestions import Suggester

_READER = "preferences"
_CHUNK = 2_000


def _brief(brain: OpenBrain) -> Iterator[Line]:
    for guideline in in_state(brain, "active"):
        text = one_line(guideline.text, LONGEST_TEXT)
        if (check := guideline.check) and not check.paused and (said := one_line(str(check), LONGEST_TEXT)):
            text += f" (Checked: {said}.)"
        yield Line(Section.INSTRUCTIONS, text, "guideline", guideline.id)


def note_prompts(brain: OpenBrain) -> None:
    """Record the preferences in the user's new prompts as statements."""
    for events in brain.activity.unread(_READER):
        prompts = list(filter(is_prompt, events))
        if prompts and brain.settings(GuidelineSettings).from_prompts:
            from brain._features.guidelines import preferences

            preferences.note_prompts(brain, prompts)


def note_episodes(brain: OpenBrain) -> None:
    """Record the preferences in new or changed episodes as statements."""
    with feed.unread(brain, EPISODES, "preferences-followed") as ids:
        if ids and brain.settings(GuidelineSettings).from_prompts:
            from brain._features.guidelines import preferences

            for start in range(0, len(ids), _CHUNK):
                preferences.note_episodes(brain, ids[start : start + _CHUNK])


def find_repeats(brain: OpenBrain) -> None:
    from brain._features.guidelines.repeats import step

    step.find_repeats(brain)


def draft_if_due(brain: OpenBrain) -> None:
    """Run a drafting pass if a statement, a guideline or a contradiction has changed."""
    with ExitStack() as stack:
        followed = (STATEMENTS, GUIDELINES, CONTRADICTIONS)
        changed = [
            stack.enter_context(feed.unread(brain, each, f"drafting-{each.name}")) for each in followed
        ]
        if any(changed) and drafts_here(brain):
            from brain._features.guidelines import drafts

            drafts.draft(brain)


def _inbox(brain: OpenBrain) -> Iterator[Decision]:
    from brain._features.guidelines import inbox

    @cache
    def suggester() -> "Suggester":
        from brain._features.guidelines.suggestions import Suggester

        return Suggester(brain)

    for decision in inbox.waiting(brain):
        yield replace(decision, complete=lambda each: suggester().with_check(each))


def _status(brain: OpenBrain) -> Iterator[Gauge]:
    if active := in_state(brain, "active"):
        checked = sum(bool(each.check and not each.check.paused) for each in active)
        refused = sum(checks.fired(brain, each) for each in active if each.check or each.fired)
        text = f"{len(active)} active"
        text += f"; {count(checked, 'check')} refused {count(refused, 'time')}" * bool(checked or refused)
        yield Gauge("guidelines", text, {"active": len(active), "checks": checked, "refused": refused})


def _topics() -> "Sequence[Topic]":
    from brain._features.guidelines import extraction, questions

    return (*questions.TOPICS, extraction.TOPIC)


PLUGIN = Plugin(
    settings=(GuidelineSettings,),
    collections=(GUIDELINES, CONTRADICTIONS),
    steps=(
        Step("checks", Stage.LEARN, checks.catch_up),
        Step("preferences", Stage.READ, note_prompts),
        Step("preferences", Stage.READ, note_episodes, slow=True),  # It needs the episodes' index.
        Step("repeats", Stage.REFLECT, find_repeats),  # First, so that drafting finds its statements taken.
        Step("guidelines", Stage.REFLECT, draft_if_due, slow=uses_embeddings),
    ),
    brief=_brief,
    inbox=_inbox,
    status=_status,
    write_derived=checks.publish,
    topics=_topics,
)
