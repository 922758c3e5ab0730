"""Put a batch of events to the loops."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from brain._concepts.loops import changes, wording
from brain._concepts.loops.matching import Background, Matcher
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
    if reverts:
        _reopen_reverted(mind, reverts)
    loops = mind.store.items(LOOPS)
    start = min((loop.opened_at for loop in loops), default=None)
    events = [event for event in events if start and event.ts >= start]
    if not events:
        return
    matcher, meanings = _matcher(mind, loops, events[-1]), _meanings(mind, loops, events)
    found = defaultdict(list)
    for event in events:
        for id, match in matcher.matches(event, meanings.get(event.id, {})).items():
            found[id].append(_unless_reverted(match, reverts))
    if found:
        _record(mind, found)


def read_task(mind: Mind, task: str, text: str) -> list[Loop]:
    """By words alone, because the caller holds the lock."""
    event = Event(task, mind.now(), "task", text=text, ok=True)
    with mind.transaction():
        found = _matcher(mind, mind.store.items(LOOPS), event).matches(event, {})
        return _record(mind, {id: [match] for id, match in found.items() if match.verdict == "answer"})


def _record(mind: Mind, found: Mapping[str, Sequence[Match]]) -> list[Loop]:
    with mind.transaction():
        # A loop may have ended or merged while the lock was not held.
        current = ((changes.follow(mind, id), matches) for id, matches in found.items())
        return [changes.resonate(mind, loop, matches) for loop, matches in current if loop.is_live]


def _matcher(mind: Mind, loops: Sequence[Loop], last: Event) -> Matcher:
    def recent() -> list[Event]:
        reports = mind.activity.select(until=last.ts, kinds=REPORTS, last=_RECENT_REPORTS)
        return reports + mind.activity.select(until=last.ts, kinds=["message"], last=_RECENT_MESSAGES)

    return Matcher(loops, Background(recent), mind.settings(LoopSettings))


def _meanings(mind: Mind, loops: Sequence[Loop], events: Sequence[Event]) -> dict[str, dict[str, float]]:
    """How close each commit and task is to each loop, where the thresholds fit the model."""
    reports = [event for event in events if event.kind in ("commit", "task")]
    embedder = embeddings.embedder(mind) if reports else None
    if embedder is None or embedder.model != mind.settings(LoopSettings).semantic_model:
        return {}
    try:
        questions = embedder.vectors([loop.question for loop in loops])
        closeness = embedder.encode([event.text[:_EMBEDDED] for event in reports]) @ questions.T
    except BrainError as error:
        embeddings.fall_back(error)
        return {}
    ids, rows = [loop.id for loop in loops], zip(reports, closeness.tolist(), strict=True)
    return {event.id: dict(zip(ids, row, strict=True)) for event, row in rows}


def _reopen_reverted(mind: Mind, reverts: Sequence[Event]) -> None:
    for loop in changes.lately_ended(mind):
        answer = next((match for match in loop.matches if match.event == loop.resolved_by), None)
        if loop.state == "closed" and answer and (revert := _revert_of(answer, reverts)):
            reason = f"its answer was taken back by {quote(revert.text.splitlines()[0])}"
            changes.reopen(mind, loop.id, reason, once=f"revert:{revert.id}")


def _unless_reverted(match: Match, reverts: Sequence[Event]) -> Match:
    if match.verdict == "related" or not _revert_of(match, reverts):
        return match
    return replace(match, verdict="related", reason=f"{match.reason}; reverted since")


def _revert_of(match: Match, reverts: Sequence[Event]) -> Event | None:
    later = (event for event in reverts if event.ts >= match.ts and event.id != match.event)
    return next((event for event in later if wording.reverts(event.text, match.event, match.quote)), None)
