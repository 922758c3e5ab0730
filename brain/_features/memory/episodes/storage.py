"""Stores episodes, forgets them, and checks their text against the log."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from brain._core.brain import OpenBrain
from brain._features.loops.changes import forget_quotes
from brain._features.memory.episodes import index, months
from brain._features.memory.episodes.index import read
from brain._features.memory.model import (
    EPISODES,
    FIELD_LIMIT,
    FOLDER,
    SUMMARY_SOURCE,
    TEXT_LIMIT,
    Draft,
    Entry,
    Episode,
    summary_id,
)
from brain._senses.errors import InputError, warn
from brain._senses.events import digest
from brain._senses.secrets.mask import mask
from brain._senses.text import count, one_line, visible
from brain._store.staging import MARK
from brain._store.transaction import Transaction

_CHUNK = 2_000
_NAMED = 3


Outcome = Literal["added", "changed", "unchanged", "forgotten"]


class Kept(Struct, frozen=True):
    """An episode's id, and what storing it did."""

    id: str
    outcome: Outcome


def prepare(draft: Draft, now: datetime) -> Episode:
    """The episode as it would be stored: checked and masked, with an id, a time and a hash."""
    if len(draft.text) > TEXT_LIMIT:
        raise InputError(f"the text has {len(draft.text):,} characters, and an episode holds {TEXT_LIMIT:,}")
    if not (text := mask(visible(draft.text)).strip()):
        raise InputError("an episode needs some text")
    ts = draft.ts and draft.ts.astimezone(UTC)
    session, speaker = field(draft.session), field(draft.speaker)
    episode = Episode(
        id=field(draft.id) or digest(text, ts, session, speaker),
        ts=ts or draft.saved_at or now,
        session=session,
        speaker=speaker,
        agent=field(draft.agent),
        source=field(draft.source),
        labels=_labels(draft.labels + draft.given_labels),
        given_labels=_labels(draft.given_labels),
        text=text,
        recorded_at=now,
        hash="",
    )
    return replace(episode, hash=episode.digest(dated=ts is not None))


def keep_reimported(
    brain: OpenBrain, incoming: Sequence[Episode], refused: Collection[str], *, revive: bool
) -> list[Kept]:
    """Store episodes from a source that may have been read before.

    Text that the files lack is put back, and the labels that the user gave are kept.
    """
    known = [entry for episode in incoming if (entry := brain.store.get(EPISODES, episode.id))]
    stored = read(brain, [entry.id for entry in known]) if known else {}
    missing = {entry.id for entry in known if entry.id not in stored and (revive or entry.state == "kept")}
    episodes = [_as_stored(episode, stored.get(episode.id)) for episode in incoming]
    return keep_all(brain, episodes, refused=() if revive else refused, revive=missing)


def keep_all(
    brain: OpenBrain,
    episodes: Sequence[Episode],
    *,
    refused: Collection[str] = (),
    revive: Collection[str] = (),
) -> list[Kept]:
    """Store what is new or changed. `refused` holds text hashes, and `revive` the ids to store regardless."""
    kept, fresh = [], []
    with brain.transaction() as tx:
        for episode in episodes:
            entry = brain.store.get(EPISODES, episode.id)
            outcome = "added" if episode.id in revive else _outcome(brain, episode, entry, refused)
            if outcome in ("added", "changed"):
                _log(tx, episode, entry, outcome)
                fresh.append(episode)
            kept.append(Kept(episode.id, outcome))
        tx.before_log.append(lambda: months.append(brain.root, fresh))
    return kept


def supersede(brain: OpenBrain, episode: Episode, reason: str) -> None:
    """Make this the version that counts, even if the episode has had it before."""
    with brain.transaction() as tx:
        tx.change(EPISODES, episode.id, "remember", reason, set={"hash": episode.hash})
        tx.before_log.append(lambda: months.append(brain.root, [episode]))


def forgotten_texts(brain: OpenBrain) -> set[str]:
    """The hashes of every text that was forgotten."""
    return {text for entry in brain.store.items(EPISODES, finished=True) for text in entry.texts}


def mark_forgotten(brain: OpenBrain, id: str, versions: Sequence[Episode]) -> None:
    """Log that an episode is forgotten. `scrub` then removes its text, on every clone."""
    texts = sorted({digest(version.text) for version in versions})
    with brain.transaction() as tx:
        changes = {"state": "forgotten"} | ({"texts": texts} if texts else {})
        tx.change(EPISODES, id, "forget", "its text was removed", set=changes)
        forget_quotes(brain, [id])
        # The summary of a session may quote any of its parts.
        for session in {each.session for each in versions if each.source != SUMMARY_SOURCE}:
            if brain.store.get(EPISODES, summary := summary_id(brain, session)):
                mark_forgotten(brain, summary, ())


def _as_stored(episode: Episode, before: Episode | None) -> Episode:
    """A source that is read again must not bring back what was redacted from its episode."""
    if before and MARK in before.text and MARK not in episode.text:
        if _fills_the_gaps(episode.text, before.text):
            return before
        warn(f"The source of {episode.id} has changed. If it still holds the redacted text, redact again.")
    return _with_given_labels(episode, before)


def _fills_the_gaps(text: str, redacted: str) -> bool:
    first, *middle, last = redacted.split(MARK)
    at = len(first)
    for part in middle:
        if (at := text.find(part, at)) < 0:
            return False
        at += len(part)
    # A gap at the very end would take in whatever was added to the source, so it ends with its line.
    return text.startswith(first) and text.endswith(last, at) and bool(last or "\n" not in text[at:])


def _with_given_labels(episode: Episode, before: Episode | None) -> Episode:
    if before is None or not before.given_labels or episode.given_labels:
        return episode
    labels = _labels(episode.labels + before.given_labels)
    labelled = replace(episode, labels=labels, given_labels=before.given_labels)
    return replace(labelled, hash=labelled.digest(dated=episode.hash == episode.digest(dated=True)))


def _outcome(brain: OpenBrain, episode: Episode, entry: Entry | None, refused: Collection[str]) -> Outcome:
    if entry and entry.state == "kept":
        return "unchanged" if entry.hash == episode.hash or _is_stale(brain, episode) else "changed"
    # A renamed note is the same note, but a conversation may well say the same thing twice.
    renamed = refused and not episode.session and digest(episode.text) in refused
    return "forgotten" if renamed or (entry and entry.state == "forgotten") else "added"


def _is_stale(brain: OpenBrain, episode: Episode) -> bool:
    """Whether this is an earlier version of the episode, as from an old export.

    A note never is: it is its own latest state, even when edited back.
    """
    history = () if episode.is_note else brain.store.mutations(collection=EPISODES.name, target=episode.id)
    return any((each.create or each.set or {}).get("hash") == episode.hash for each in history)


def _log(tx: Transaction, episode: Episode, entry: Entry | None, outcome: Outcome) -> None:
    if entry is None:
        tx.write(EPISODES, episode.id, "remember", "a new episode", create={"hash": episode.hash})
    elif outcome == "changed":
        # It leaves `state` alone, so that it cannot undo a forgetting on another clone.
        tx.change(EPISODES, episode.id, "remember", "its source changed", set={"hash": episode.hash})
    else:
        changes = {"hash": episode.hash, "state": "kept"}
        tx.change(EPISODES, episode.id, "revive", "taken in again", set=changes, unset=["texts"])


def _labels(labels: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(field, labels))))


def field(value: str) -> str:
    """A short field as it is stored: masked, on one line and cut to its limit."""
    return value and one_line(mask(value[: 4 * FIELD_LIMIT]), FIELD_LIMIT)


def keep(brain: OpenBrain, draft: Draft) -> str:
    """Store one episode, within the caller's transaction if there is one. Returns its id."""
    return keep_all(brain, [prepare(draft, brain.now())])[0].id


def remove_forgotten(brain: OpenBrain) -> None:
    """Remove the episodes that were forgotten, here or on another clone, from the files and the index."""
    if (brain.root / FOLDER).exists() and months.scrub(brain):
        read(brain, [])  # Opening the index makes it catch up.


def differences(brain: OpenBrain) -> Iterator[str]:
    """Warnings for episodes whose text is missing or differs from its hash.

    They are not faults, since a person may edit or delete a line.
    """
    ids = [entry.id for entry in brain.store.items(EPISODES)]
    if not ids:
        return
    missing, edited = [], []
    with index.opened(brain) as db:
        for start in range(0, len(ids), _CHUNK):
            chunk = ids[start : start + _CHUNK]
            stored = index.current(db, chunk)
            missing += [id for id in chunk if id not in stored]
            edited += [id for id, episode in stored.items() if not _matches_its_hash(episode)]
    if missing:
        yield (
            f"{FOLDER} lacks the text of {_named(missing)}. "
            "Restore the file from git, remember the source again, or use `brain forget`."
        )
    if edited:
        yield (
            f"{FOLDER} differs from the log's hash for {_named(edited)}. "
            "If the edit was not meant, restore the file from git."
        )


def _matches_its_hash(episode: Episode) -> bool:
    return episode.hash in (episode.digest(dated=True), episode.digest(dated=False))


def _named(ids: Sequence[str]) -> str:
    more = ", …" if len(ids) > _NAMED else ""
    return f"{count(len(ids), 'episode')} ({', '.join(ids[:_NAMED])}{more})"
