"""Episodes: source text, kept whole."""

from collections.abc import Sequence

from brain._concepts.episodes.model import EPISODES, FOLDER, TYPED, Draft, Episode, RecallSettings
from brain._store.mind import Mind
from brain._store.offer import Offer

__all__ = [
    "EPISODES",
    "TYPED",
    "Draft",
    "Episode",
    "RecallSettings",
    "is_forgotten",
    "keep",
    "read",
    "settle",
]


def keep(mind: Mind, draft: Draft) -> str:
    """Store one episode, within the caller's transaction if there is one. Returns its id."""
    from brain._concepts.episodes import keeping

    return keeping.keep_all(mind, [keeping.prepare(draft, mind.now())])[0].id


def read(mind: Mind, ids: Sequence[str]) -> dict[str, Episode]:
    """These episodes by id, less any that were forgotten or whose transaction is still open."""
    from brain._concepts.episodes import index

    with index.opened(mind) as db:
        return index.current(db, ids)


def is_forgotten(mind: Mind, id: str) -> bool:
    entry = mind.store.get(EPISODES, id)
    return entry is not None and entry.state == "forgotten"


def settle(mind: Mind) -> None:
    """Take what was forgotten, here or on another clone, out of the files and the index."""
    if (mind.root / FOLDER).exists():
        from brain._concepts.episodes import months

        if months.scrub(mind):
            read(mind, [])  # Opening the index makes it catch up.


OFFER = Offer(settings=(RecallSettings,), collections=(EPISODES,), settle=settle)
