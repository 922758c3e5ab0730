"""Guidelines: instructions that generalise statements, and that the user wrote or approved."""

from collections.abc import Iterator

from brain._concepts.guidelines.model import (
    CONTRADICTIONS,
    GUIDELINES,
    LONGEST_TEXT,
    RULES,
    Contradiction,
    Guideline,
    GuidelineSettings,
)
from brain._senses.text import one_line
from brain._store.mind import Mind
from brain._store.offer import Line, Offer, Section

__all__ = [
    "CONTRADICTIONS",
    "GUIDELINES",
    "LONGEST_TEXT",
    "RULES",
    "Contradiction",
    "Guideline",
    "GuidelineSettings",
    "in_state",
]


def in_state(mind: Mind, state: str) -> list[Guideline]:
    """The active guidelines, or the proposed ones, oldest first."""
    found = [each for each in mind.store.items(GUIDELINES) if each.state == state]
    return sorted(found, key=lambda each: each.created.timestamp() if each.created else 0)


def _brief(mind: Mind) -> Iterator[Line]:
    for guideline in in_state(mind, "active"):
        yield Line(Section.INSTRUCTIONS, one_line(guideline.text, LONGEST_TEXT), "guideline", guideline.id)


OFFER = Offer(settings=(GuidelineSettings,), collections=(GUIDELINES, CONTRADICTIONS), brief=_brief)
