"""What adds pressure to the pulse, read from the activity and the log."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from brain._concepts import loops
from brain._concepts.board import TASKS
from brain._concepts.episodes import is_forgotten
from brain._concepts.pathways import BY_JOB, PATHWAYS
from brain._concepts.pulse.rules import Stimulus
from brain._store.mind import Mind

Spans = list[tuple[datetime, datetime]]

_SPANS = "own-work"
_SPANS_KEPT = 200
_OUTSIDERS = ("user", "agent", BY_JOB)  # Every other actor is the brain itself.


def between(mind: Mind, since: datetime, until: datetime) -> list[Stimulus]:
    spans = [(start, end) for start, end in mind.local.read(_SPANS, Spans) if end >= since]
    effects = [
        *_commits(mind, since),
        *_outcomes(mind, since),
        *_board(mind, since),
        *_resonances(mind, since),
    ]
    found = [each for each in effects if not any(start <= each.at <= end for start, end in spans)]
    return [each for each in {*found, *_calls(mind, since)} if since <= each.at <= until]


@contextmanager
def own_work(mind: Mind, longest: timedelta) -> Iterator[None]:
    """What a run's agent commits and records must not wake the next run."""
    earlier, start = mind.local.read(_SPANS, Spans)[-_SPANS_KEPT:], mind.now()
    mind.local.write(_SPANS, [*earlier, (start, start + longest)])
    try:
        yield
    finally:
        mind.local.write(_SPANS, [*earlier, (start, mind.clock())])


def _calls(mind: Mind, since: datetime) -> Iterator[Stimulus]:
    """These count even during a run."""
    for event in mind.activity.select(since=since, kinds=("message", "task")):
        if event.kind == "message" and event.speaker == "user":
            yield Stimulus(event.ts, "message", event.id, "" if is_forgotten(mind, event.id) else event.text)
        elif event.kind == "task" and event.ok is False:
            yield Stimulus(event.ts, "failure", event.id, event.text)


def _commits(mind: Mind, since: datetime) -> Iterator[Stimulus]:
    for event in mind.activity.select(since=since, kinds=("commit",)):
        yield Stimulus(event.ts, "commit", event.id, event.text)


def _outcomes(mind: Mind, since: datetime) -> Iterator[Stimulus]:
    for each in mind.store.mutations(since=since, type="outcome"):
        if "failures" in (each.add or {}) and each.actor in _OUTSIDERS:
            pathway = mind.store.get(PATHWAYS, each.target)
            # An outcome that a lesson drew from an event is only a failed shell call again.
            if pathway and not (pathway.lesson and each.once):
                yield Stimulus(each.timestamp, "failure", each.id, f"{each.target} {each.reason}")


def _board(mind: Mind, since: datetime) -> Iterator[Stimulus]:
    for each in mind.store.mutations(since=since, collection=TASKS.name):
        if each.actor in _OUTSIDERS and each.type not in ("fail", "release", "recorded"):
            yield Stimulus(each.timestamp, "board", each.id, each.reason)


def _resonances(mind: Mind, since: datetime) -> Iterator[Stimulus]:
    """An event counts once, however many loops it stirs. A task has counted already."""
    stirred = {match.event: (loop, match) for loop, match in loops.resonances(mind, since)}
    for loop, match in stirred.values():
        if match.kind != "task":
            yield Stimulus(match.ts, "resonance", f"loop {match.event}", loop.question)
