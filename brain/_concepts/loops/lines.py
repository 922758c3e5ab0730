"""What loops tell the others: the briefing, the inbox, status, reflections and the pulse."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Literal

from msgspec import Struct

from brain._concepts.loops import changes
from brain._concepts.loops.model import LOOPS, REFERENCE, Loop, LoopSettings, Match
from brain._senses.text import one_line, quote
from brain._store.mind import Mind
from brain._store.offer import Decision, Gauge, Line, Section

_FIRST = 3  # The rank of an answer, above any score.


class Impact(Struct, frozen=True):
    """What should happen to a loop, given a batch of events."""

    loop: str
    question: str
    action: Literal["close", "decide", "keep"]
    reason: str


def brief(mind: Mind) -> Iterator[Line]:
    for loop in _newly_closed(mind):
        if loop.answer:
            answer = _referred(loop) if loop.answer == REFERENCE else quote(loop.answer, 160)
            text = f"Answered: {quote(loop.question, 200)} by {answer}"
            yield Line(Section.LOOPS, text, "loop", loop.id, _FIRST)
    for loop in mind.store.items(LOOPS):
        if loop.matches:
            match = loop.matches[0]
            cited = _referred(loop) if match.quote == REFERENCE else _cited(match)
            bearing = "May be answered by" if loop.doubtful else "See"
            text = f"Open question {loop.id[:6]}: {quote(loop.question, 200)} {bearing} {cited}"
            yield Line(Section.LOOPS, text, "loop", loop.id, match.score + bool(loop.doubtful))


def shown(mind: Mind, loop: Loop) -> Loop:
    """The loop for a reader on this machine, with the words of the prompts that it refers to."""
    if all(match.quote != REFERENCE for match in loop.matches):
        return loop
    from brain._concepts.loops.prompts import with_words

    return with_words(mind, loop)


def doubts(mind: Mind) -> list[tuple[Loop, Match]]:
    """Each loop that may have been answered, with the evidence to put to a judge or the user."""
    return [(loop, loop.doubtful) for loop in mind.store.items(LOOPS) if loop.doubtful]


def inbox(mind: Mind) -> Iterator[Decision]:
    for loop, stored in doubts(mind):
        match = shown(mind, loop).doubtful or stored
        yield Decision(
            id=loop.id,
            kind="loop",
            title=f"Is this answered? {one_line(loop.question)}",
            evidence=(_cited(match), match.reason),
            approve=partial(changes.decide, id=loop.id, event=match.event, verdict="answer"),
            reject=partial(changes.decide, id=loop.id, event=match.event, verdict="related"),
            edit=partial(_close_in_own_words, loop.id, match.event),
        )


def status(mind: Mind) -> Iterator[Gauge]:
    live, answered = mind.store.items(LOOPS), len(_newly_closed(mind))
    if live or answered:
        resonant = sum(bool(loop.matches) for loop in live)
        figures = {"open": len(live), "resonant": resonant, "answered": answered}
        yield Gauge("loops", f"{len(live)} open, {resonant} resonant, {answered} newly answered", figures)


def impact(mind: Mind, events: Collection[str]) -> list[Impact]:
    """What should happen to each loop that these events, by id, are evidence for. Ask after the scan."""
    found = []
    for loop in [*changes.lately_ended(mind), *mind.store.items(LOOPS)]:
        match = next((match for match in loop.matches if match.event in events), None)
        if match is None:
            continue
        if loop.state == "closed" and match.event == loop.resolved_by:
            found.append(Impact(loop.id, loop.question, "close", f"answered by {_cited(match)}"))
        elif loop.is_live and match.verdict == "doubtful":
            found.append(Impact(loop.id, loop.question, "decide", f"may be answered by {_cited(match)}"))
        elif loop.is_live:
            found.append(Impact(loop.id, loop.question, "keep", f"touched on by {_cited(match)}"))
    return found


def resonances(mind: Mind, since: datetime) -> list[tuple[Loop, Match]]:
    """The evidence from `since` on, oldest first, whether or not it closed its loop."""
    loops = [*mind.store.items(LOOPS), *mind.store.items(LOOPS, finished=True, since=since)]
    found = [(loop, m) for loop in loops if loop.state != "merged" for m in loop.matches if m.ts >= since]
    return sorted(found, key=lambda pair: pair[1].ts)


def _newly_closed(mind: Mind) -> list[Loop]:
    since = mind.now() - timedelta(days=mind.settings(LoopSettings).news_days)
    ended = mind.store.items(LOOPS, finished=True, since=since)
    return [loop for loop in ended if loop.state == "closed" and loop.ended_at and loop.ended_at >= since]


def _close_in_own_words(id: str, event: str, mind: Mind, answer: str) -> Loop:
    return changes.close(mind, id, answer, by=event)


def _referred(loop: Loop) -> str:
    return f"a prompt (`brain loops show {loop.id[:6]}`)"


def _cited(match: Match) -> str:
    said = "a prompt" if match.quote == REFERENCE else f"{match.kind} {quote(match.quote)}"
    return f"{said} ({match.ts:%d %b})"
