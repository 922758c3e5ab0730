"""Forgetting episodes, and owning up to what cannot be taken back."""

from collections.abc import Sequence

from msgspec import Struct

from brain._concepts import episodes
from brain._concepts.episodes import EPISODES, index, keeping
from brain._concepts.statements import changes
from brain._senses.text import count
from brain._store import database
from brain._store.mind import Mind


class Forgotten(Struct, frozen=True):
    episodes: list[str]
    statements: list[str]  # Those that came from them, now retired.
    remains: list[str]  # Where traces are left, in plain words.


def forget(mind: Mind, prefixes: Sequence[str]) -> Forgotten:
    ids = list(dict.fromkeys(mind.store.find(EPISODES, prefix).id for prefix in prefixes))
    with index.opened(mind) as db:
        versions = {id: index.versions(db, id) for id in ids}
    with mind.transaction():
        for id in ids:
            keeping.mark_forgotten(mind, id, versions[id])
        retired = changes.forget(mind, ids)
    episodes.settle(mind)
    if retired and not mind.dry and (cache := mind.database("vectors")):
        database.discard(cache)  # It may hold embeddings of their wording.
    return Forgotten(ids, retired, _remains(mind, ids, retired))


def _remains(mind: Mind, ids: Sequence[str], retired: Sequence[str]) -> list[str]:
    wording = f", and the wording of {count(len(retired), 'retired statement')}" if retired else ""
    remains = [
        f"The log keeps each id and hash{wording}. It is never rewritten.",
        "Git keeps the text in every commit that held it, here and in any clone or remote, until you rewrite "
        "that history. Other clones drop it from their files at their next sync.",
    ]
    if any(mind.activity.get(id) for id in ids):
        remains.append("The raw activity in local/ keeps the message until it is pruned.")
    return [*remains, "The source that it was read from is untouched."]
