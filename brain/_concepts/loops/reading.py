"""Put a batch of events to the loops."""

from collections.abc import Sequence

from msgspec.structs import replace

from brain._concepts.loops import changes, matching, wording
from brain._concepts.loops.matching import Background, Meanings
from brain._concepts.loops.model import LOOPS, Loop, LoopSettings, Match
from brain._concepts.loops.passages import REPORTS
from brain._likeness import embeddings
from brain._senses.errors import BrainError
from brain._senses.text import quote
from brain._store.activity import Event
from brain._store.mind import Mind

_RECENT_REPORTS = 300
_RECENT_MESSAGES = 50
_EMBEDDED = 300  # Characters of a report.


def read(mind: Mind, events: Sequence[Event]) -> None:
    reverts = [event for event in events if event.kind == "commit" and wording.mentions_revert(event.text)]
    _reopen_reverted(mind, reverts)
    loops = mind.store.items(LOOPS)
    start = min((loop.opened_at for loop in loops), default=None)
    events = [event for event in events if start and event.ts >= start]
    if not events:
        return
    settings = mind.settings(LoopSettings)
    meanings = _meanings(mind, loops, events, settings.semantic_model)
    found = matching.find(loops, events, _background(mind, events[-1]), settings, meanings)
    if not found:
        return
    with mind.transaction():
        for id, matches in found.items():
            # It may have changed while the lock was not held.
            if (loop := changes.follow(mind, id)).is_live:
                allowed = (match for match in matches if match.event not in loop.ruled_out)
                changes.resonate(mind, loop, [_unless_reverted(match, reverts) for match in allowed])


def read_task(mind: Mind, task: str, text: str) -> list[Loop]:
    """By words alone, because the caller holds the lock."""
    event = Event(task, mind.now(), "task", text=text, ok=True)
    with mind.transaction():
        loops = {loop.id: loop for loop in mind.store.items(LOOPS)}
        found = matching.find(
            [*loops.values()], [event], _background(mind, event), mind.settings(LoopSettings), {}
        )
        return [
            changes.resonate(mind, loops[id], [match])
            for id, (match,) in found.items()
            if match.verdict == "answer"
        ]


def _background(mind: Mind, last: Event) -> Background:
    reports = mind.activity.select(until=last.ts, kinds=REPORTS, last=_RECENT_REPORTS)
    return Background(reports + mind.activity.select(until=last.ts, kinds=["message"], last=_RECENT_MESSAGES))


def _meanings(mind: Mind, loops: Sequence[Loop], events: Sequence[Event], calibrated: str) -> Meanings:
    reports = [event for event in events if event.kind in ("commit", "task")]
    embedder = embeddings.embedder(mind) if reports else None
    if embedder is None or embedder.model != calibrated:
        return {}
    try:
        questions = embedder.vectors([loop.question for loop in loops])
        closeness = questions @ embedder.encode([event.text[:_EMBEDDED] for event in reports]).T
    except BrainError as error:
        embeddings.fall_back(error)
        return {}
    return {
        (loop.id, event.id): float(value)
        for loop, row in zip(loops, closeness, strict=True)
        for event, value in zip(reports, row, strict=True)
    }


def _reopen_reverted(mind: Mind, reverts: Sequence[Event]) -> None:
    since = mind.now() - changes.life(mind)
    for loop in mind.store.items(LOOPS, finished=True, since=since) if reverts else ():
        for match in loop.matches:
            if (
                loop.state == "closed"
                and match.event == loop.resolved_by
                and (revert := _revert_of(match, reverts))
            ):
                reason = f"its answer was taken back by {quote(revert.text.splitlines()[0])}"
                changes.reopen(mind, loop.id, reason, once=f"revert:{revert.id}")


def _unless_reverted(match: Match, reverts: Sequence[Event]) -> Match:
    if match.verdict == "related" or not _revert_of(match, reverts):
        return match
    return replace(match, verdict="related", reason=f"{match.reason}; reverted since")


def _revert_of(match: Match, reverts: Sequence[Event]) -> Event | None:
    later = (event for event in reverts if event.ts >= match.ts and event.id != match.event)
    return next((event for event in later if wording.reverts(event.text, match.event, match.quote)), None)
