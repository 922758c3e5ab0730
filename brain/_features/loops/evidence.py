"""Put a batch of events to the loops."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.loops import changes, phrases
from brain._features.loops.matcher import Background, Matcher
from brain._features.loops.model import LOOPS, Loop, LoopSettings, Match
from brain._features.loops.terms import REPORTS
from brain._senses.errors import BrainError
from brain._senses.text import quote
from brain._store.event import Event
from brain._text import embeddings

_RECENT_REPORTS = 300
_RECENT_MESSAGES = 50
_EMBEDDED = 300  # Characters of a report.


def read(brain: OpenBrain, events: Sequence[Event]) -> None:
    """Match events against the live loops and record the evidence. A reverted answer reopens its loop."""
    reverts = [event for event in events if event.kind == "commit" and phrases.mentions_revert(event.text)]
    if reverts:
        _reopen_reverted(brain, reverts)
    loops = brain.store.items(LOOPS)
    start = min((loop.opened_at for loop in loops), default=None)
    events = [event for event in events if start and event.ts >= start]
    if not events:
        return
    matcher, meanings = _matcher(brain, loops, events[-1]), _meanings(brain, loops, events)
    found = defaultdict(list)
    for event in events:
        for id, match in matcher.matches(event, meanings.get(event.id, {})).items():
            found[id].append(_unless_reverted(match, reverts))
    if found:
        _record(brain, found)


def close_by_task(brain: OpenBrain, task: str, title: str, result: str = "") -> list[Loop]:
    """Close the loops that a finished task answers, and return them.

    It compares by words alone, because the caller holds the lock.
    """
    event = Event(task, brain.now(), "task", text=f"{title}\n{result}", output=result, ok=True)
    with brain.transaction():
        found = _matcher(brain, brain.store.items(LOOPS), event).matches(event, {})
        return _record(brain, {id: [match] for id, match in found.items() if match.verdict == "answer"})


def _record(brain: OpenBrain, found: Mapping[str, Sequence[Match]]) -> list[Loop]:
    with brain.transaction():
        # A loop may have ended or merged while the lock was not held.
        current = ((changes.follow(brain, id), matches) for id, matches in found.items())
        return [changes.add_evidence(brain, loop, matches) for loop, matches in current if loop.is_live]


def _matcher(brain: OpenBrain, loops: Sequence[Loop], last: Event) -> Matcher:
    def recent() -> list[Event]:
        reports = brain.activity.select(until=last.ts, kinds=REPORTS, last=_RECENT_REPORTS)
        return reports + brain.activity.select(until=last.ts, kinds=["message"], last=_RECENT_MESSAGES)

    return Matcher(loops, Background(recent), brain.settings(LoopSettings))


def _meanings(
    brain: OpenBrain, loops: Sequence[Loop], events: Sequence[Event]
) -> dict[str, dict[str, float]]:
    """How close each commit and task is to each loop, where the thresholds fit the model."""
    reports = [event for event in events if event.kind in ("commit", "task")]
    embedder = embeddings.embedder(brain) if reports else None
    if embedder is None or embedder.model != brain.settings(LoopSettings).semantic_model:
        return {}
    try:
        questions = embedder.vectors([loop.question for loop in loops])
        closeness = embedder.encode([event.text[:_EMBEDDED] for event in reports]) @ questions.T
    except BrainError as error:
        embeddings.fall_back(error)
        return {}
    ids, rows = [loop.id for loop in loops], zip(reports, closeness.tolist(), strict=True)
    return {event.id: dict(zip(ids, row, strict=True)) for event, row in rows}


def _reopen_reverted(brain: OpenBrain, reverts: Sequence[Event]) -> None:
    for loop in changes.lately_ended(brain):
        answer = next((match for match in loop.matches if match.event == loop.resolved_by), None)
        if loop.state == "closed" and answer and (revert := _revert_of(answer, reverts)):
            reason = f"its answer was taken back by {quote(revert.text.splitlines()[0])}"
            changes.reopen(brain, loop.id, reason, once=f"revert:{revert.id}")


def _unless_reverted(match: Match, reverts: Sequence[Event]) -> Match:
    if match.verdict == "related" or not _revert_of(match, reverts):
        return match
    return replace(match, verdict="related", reason=f"{match.reason}; reverted since")


def _revert_of(match: Match, reverts: Sequence[Event]) -> Event | None:
    later = (event for event in reverts if event.ts >= match.ts and event.id != match.event)
    return next((event for event in later if phrases.reverts(event.text, match.event, match.quote)), None)
