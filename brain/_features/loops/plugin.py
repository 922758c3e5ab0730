"""The loops' part of a tick, the briefing, the inbox and status."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

from brain._core.brain import OpenBrain
from brain._core.plugin import Decision, Gauge, Line, Plugin, Section, Stage, Step
from brain._features.loops import changes, queries
from brain._features.loops.model import LOOPS, REFERENCE, Loop, LoopSettings
from brain._features.loops.queries import doubts
from brain._features.loops.scan import archive_quiet, scan
from brain._senses.text import one_line, quote
from brain._text.embeddings import uses_embeddings

if TYPE_CHECKING:
    from brain._core.question import Topic

_FIRST = 3  # The rank of an answer, above any score.


def brief(brain: OpenBrain) -> Iterator[Line]:
    """Briefing lines for the loops that were just answered, and for open ones with evidence."""
    for loop in _newly_closed(brain):
        if loop.answer:
            answer = _referred(loop) if loop.answer == REFERENCE else quote(loop.answer, 160)
            text = f"Answered: {quote(loop.question, 200)} by {answer}"
            yield Line(Section.LOOPS, text, "loop", loop.id, _FIRST)
    for loop in brain.store.items(LOOPS):
        if loop.matches:
            match = loop.matches[0]
            cited = _referred(loop) if match.quote == REFERENCE else queries.cited(match)
            relevant = "May be answered by" if loop.doubtful else "See"
            text = f"Open question {loop.id[:6]}: {quote(loop.question, 200)} {relevant} {cited}"
            yield Line(Section.LOOPS, text, "loop", loop.id, match.score + bool(loop.doubtful))


def shown(brain: OpenBrain, loop: Loop) -> Loop:
    """The loop for a reader on this machine, with the words of the prompts that it refers to."""
    if all(match.quote != REFERENCE for match in loop.matches):
        return loop
    from brain._features.loops.prompts import with_words

    return with_words(brain, loop)


def inbox(brain: OpenBrain) -> Iterator[Decision]:
    """A decision for each loop that may have been answered."""
    for loop, stored in doubts(brain):
        match = shown(brain, loop).doubtful or stored
        yield Decision(
            id=loop.id,
            kind="loop",
            title=f"Is this answered? {one_line(loop.question)}",
            evidence=(queries.cited(match), match.reason),
            approve=partial(changes.decide, id=loop.id, event=match.event, verdict="answer"),
            reject=partial(changes.decide, id=loop.id, event=match.event, verdict="related"),
            edit=partial(_close_in_own_words, loop.id, match.event),
        )


def status(brain: OpenBrain) -> Iterator[Gauge]:
    live, answered = brain.store.items(LOOPS), len(_newly_closed(brain))
    if live or answered:
        resonant = sum(bool(loop.matches) for loop in live)
        figures = {"open": len(live), "resonant": resonant, "answered": answered}
        yield Gauge("loops", f"{len(live)} open, {resonant} resonant, {answered} newly answered", figures)


def _newly_closed(brain: OpenBrain) -> list[Loop]:
    since = brain.now() - timedelta(days=brain.settings(LoopSettings).news_days)
    ended = brain.store.items(LOOPS, finished=True, since=since)
    return [loop for loop in ended if loop.state == "closed" and loop.ended_at and loop.ended_at >= since]


def _close_in_own_words(id: str, event: str, brain: OpenBrain, answer: str) -> Loop:
    return changes.close(brain, id, answer, by=event)


def _referred(loop: Loop) -> str:
    return f"a prompt (`brain loops show {loop.id[:6]}`)"


def _topics() -> "Sequence[Topic]":
    from brain._features.loops.questions import TOPICS

    return TOPICS


PLUGIN = Plugin(
    settings=(LoopSettings,),
    collections=(LOOPS,),
    steps=(
        Step("loops", Stage.READ, scan, slow=uses_embeddings, urgent=True),
        Step("quiet loops", Stage.LEARN, archive_quiet, slow=uses_embeddings),
    ),
    brief=brief,
    inbox=inbox,
    status=status,
    topics=_topics,
)
