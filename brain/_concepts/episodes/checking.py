"""Checking the episodes' text against the hashes in the log."""

from collections.abc import Iterator, Sequence

from brain._concepts.episodes import index
from brain._concepts.episodes.model import EPISODES, FOLDER, Episode
from brain._senses.text import count
from brain._store.mind import Mind

_CHUNK = 2_000
_NAMED = 3


def differences(mind: Mind) -> Iterator[str]:
    """These are warnings and not faults, since a person may edit or delete a line."""
    ids = [entry.id for entry in mind.store.items(EPISODES)]
    if not ids:
        return
    missing, edited = [], []
    with index.opened(mind) as db:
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
