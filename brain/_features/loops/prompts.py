"""Prompts as evidence. A loop refers to one by its event, and only this machine can show its words."""

from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.loops.model import REFERENCE, Loop, Match
from brain._features.loops.subjects import subject
from brain._features.loops.terms import passages
from brain._senses.text import one_line


def with_words(brain: OpenBrain, loop: Loop) -> Loop:
    """The loop for showing, never for storing: with a sentence of each prompt that the activity holds."""
    matches = tuple(_quoted(brain, loop, each) if each.quote == REFERENCE else each for each in loop.matches)
    answers = (each.quote for each in matches if each.event == loop.resolved_by and loop.answer == REFERENCE)
    return replace(loop, matches=matches, answer=next(answers, loop.answer))


def _quoted(brain: OpenBrain, loop: Loop, match: Match) -> Match:
    event, asked = brain.activity.get(match.event), subject(loop)
    episode = brain.store.index().item(("episodes", match.event)) or {}  # A kept prompt has its event's id.
    sentences = passages(event) if event and episode.get("state") != "forgotten" else []
    best = max(sentences, key=lambda each: len(each.head & asked), default=None)
    return replace(match, quote=one_line(best.headline, 160)) if best else match
