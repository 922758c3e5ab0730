"""What reflections, the pulse and the inbox ask of the loops' evidence."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._features.loops import changes
from brain._features.loops.model import LOOPS, REFERENCE, Loop, Match
from brain._senses.text import quote


class Impact(Struct, frozen=True):
    """What should happen to a loop, given a batch of events."""

    loop: str
    question: str
    action: Literal["close", "decide", "keep"]
    reason: str


def doubts(brain: OpenBrain) -> list[tuple[Loop, Match]]:
    """Each loop that may have been answered, with the evidence to put to a judge or the user."""
    return [(loop, loop.doubtful) for loop in brain.store.items(LOOPS) if loop.doubtful]


def impact(brain: OpenBrain, events: Collection[str]) -> list[Impact]:
    """What should happen to each loop that these events, by id, are evidence for. Ask after the scan."""
    found = []
    for loop in [*changes.lately_ended(brain), *brain.store.items(LOOPS)]:
        match = next((match for match in loop.matches if match.event in events), None)
        if match is None:
            continue
        if loop.state == "closed" and match.event == loop.resolved_by:
            found.append(Impact(loop.id, loop.question, "close", f"answered by {cited(match)}"))
        elif loop.is_live and match.verdict == "doubtful":
            found.append(Impact(loop.id, loop.question, "decide", f"may be answered by {cited(match)}"))
        elif loop.is_live:
            found.append(Impact(loop.id, loop.question, "keep", f"touched on by {cited(match)}"))
    return found


def resonances(brain: OpenBrain, since: datetime) -> list[tuple[Loop, Match]]:
    """The evidence from `since` on, oldest first, whether or not it closed its loop."""
    loops = [*brain.store.items(LOOPS), *brain.store.items(LOOPS, finished=True, since=since)]
    found = [(loop, m) for loop in loops if loop.state != "merged" for m in loop.matches if m.ts >= since]
    return sorted(found, key=lambda pair: pair[1].ts)


def cited(match: Match) -> str:
    said = "a prompt" if match.quote == REFERENCE else f"{match.kind} {quote(match.quote)}"
    return f"{said} ({match.ts:%d %b})"
