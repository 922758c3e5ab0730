"""Joins the two ways in: a note of the activity becomes an episode, and an episode is put to the loops.

An episode that came from an event has that event's id, which is how each counts once.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime, time, timedelta

from brain._core.brain import OpenBrain
from brain._features.loops import evidence
from brain._features.memory.episodes import index, storage
from brain._features.memory.model import EPISODES, NOTE_SOURCE, SUMMARY_SOURCE, Draft, Episode
from brain._store.event import Event

_CHUNK = 2_000


def keep_notes(brain: OpenBrain, notes: Iterable[Event]) -> None:
    """Keep notes as episodes, since the activity is pruned and stays on this machine."""
    drafts = (
        Draft(id=note.id, text=note.text, ts=note.ts, source=NOTE_SOURCE)
        for note in notes
        if brain.store.get(EPISODES, note.id) is None
    )
    if episodes := [storage.prepare(draft, brain.now()) for draft in drafts]:
        storage.keep_all(brain, episodes)


def put_to_loops(brain: OpenBrain, ids: Sequence[str]) -> None:
    """Match these episodes against the live loops, unless they were matched as events."""
    for start in range(0, len(ids), _CHUNK):
        read = index.read(brain, ids[start : start + _CHUNK]).values()
        new = (each for each in read if each.source != SUMMARY_SOURCE and not brain.activity.get(each.id))
        if events := sorted(map(_as_event, new), key=lambda event: event.ts):
            evidence.read(brain, events)


def _as_event(episode: Episode) -> Event:
    """An episode as the loops read it. `output` says what it is about: its sender, and a mail's subject."""
    subject = episode.text.partition("\n")[0] if "mail" in episode.labels else ""
    is_talk = episode.speaker in ("user", "agent") and bool(episode.session)
    return Event(
        id=episode.id,
        ts=_known_at(episode),
        kind="message" if is_talk else "episode",
        text=episode.body,
        speaker=episode.speaker,
        output="" if is_talk else f"{episode.speaker} {subject}",
    )


def _known_at(episode: Episode) -> datetime:
    """The latest time at which it can have been written.

    A daily note is dated at midnight, and a calendar's entry in the future.
    """
    is_whole_day = episode.ts.time() == time()
    return min(episode.ts + timedelta(days=is_whole_day), episode.recorded_at)
