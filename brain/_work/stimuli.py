"""What adds pressure to the pulse, read from the activity and the log."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from brain._core.brain import OpenBrain
from brain._features.loops import queries
from brain._features.memory.model import is_forgotten
from brain._features.pathways.model import BY_JOB, PATHWAYS
from brain._work.model import TASKS
from brain._work.pressure import Stimulus

Spans = list[tuple[datetime, datetime]]

_SPANS = "own-work"
_SPANS_KEPT = 200
_OUTSIDERS = ("user", "agent", BY_JOB)  # Every other actor is the brain itself.


def between(brain: OpenBrain, since: datetime, until: datetime) -> list[Stimulus]:
    """The stimuli of a period, in no order, less those that a run's own agent caused."""
    spans = [(start, end) for start, end in brain.local.read(_SPANS, Spans) if end >= since]
    effects = [
        *_commits(brain, since),
        *_outcomes(brain, since),
        *_board(brain, since),
        *_resonances(brain, since),
    ]
    found = [each for each in effects if not any(start <= each.at <= end for start, end in spans)]
    return [each for each in {*found, *_messages_and_failed_tasks(brain, since)} if since <= each.at <= until]


@contextmanager
def own_work(brain: OpenBrain, longest: timedelta) -> Iterator[None]:
    """Mark the block's time as a run's own work.

    What a run's agent commits and records must not wake the next run.
    """
    earlier, start = brain.local.read(_SPANS, Spans)[-_SPANS_KEPT:], brain.now()
    brain.local.write(_SPANS, [*earlier, (start, start + longest)])
    try:
        yield
    finally:
        brain.local.write(_SPANS, [*earlier, (start, brain.clock())])


def _messages_and_failed_tasks(brain: OpenBrain, since: datetime) -> Iterator[Stimulus]:
    """The user's messages and the failed tasks, which count even during a run."""
    for event in brain.activity.select(since=since, kinds=("message", "task")):
        if event.kind == "message" and event.speaker == "user":
            yield Stimulus(event.ts, "message", event.id, "" if is_forgotten(brain, event.id) else event.text)
        elif event.kind == "task" and event.ok is False and not _waits(brain, event.ref):
            yield Stimulus(event.ts, "failure", event.id, event.text)


def _commits(brain: OpenBrain, since: datetime) -> Iterator[Stimulus]:
    for event in brain.activity.select(since=since, kinds=("commit",)):
        yield Stimulus(event.ts, "commit", event.id, event.text)


def _outcomes(brain: OpenBrain, since: datetime) -> Iterator[Stimulus]:
    # By actor, since a tick can log thousands of outcomes of its own.
    logged = (m for by in _OUTSIDERS for m in brain.store.mutations(since=since, type="outcome", actor=by))
    for each in logged:
        if "failures" in (each.add or {}):
            pathway = brain.store.get(PATHWAYS, each.target)
            # An outcome that a lesson drew from an event is only a failed shell call again.
            if pathway and not (pathway.lesson and each.once):
                yield Stimulus(each.timestamp, "failure", each.id, f"{each.target} {each.reason}")


def _board(brain: OpenBrain, since: datetime) -> Iterator[Stimulus]:
    for each in brain.store.mutations(since=since, collection=TASKS.name):
        is_news = each.type not in ("fail", "hand-over", "wait", "release", "recorded")
        if each.actor in _OUTSIDERS and is_news and not _waits(brain, each.target):
            yield Stimulus(each.timestamp, "board", each.id, each.reason)


def _waits(brain: OpenBrain, id: str) -> bool:
    """Whether this is a task that waits, so that an agent woken for it could do nothing."""
    task = brain.store.get(TASKS, id)
    return task is not None and task.waits(brain.now())


def _resonances(brain: OpenBrain, since: datetime) -> Iterator[Stimulus]:
    """A stimulus for each event that was evidence for a loop.

    An event counts once, however many loops it stirs. A task has counted already.
    """
    stirred = {match.event: (loop, match) for loop, match in queries.resonances(brain, since)}
    for loop, match in stirred.values():
        if match.kind != "task":
            yield Stimulus(match.ts, "resonance", f"loop {match.event}", loop.question)
