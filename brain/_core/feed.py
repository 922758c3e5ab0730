"""Following what changes in a collection, whether by a command, a hand edit or a pull."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec import Struct, json

from brain._core.brain import OpenBrain
from brain._store.collection import Collection, Item


class Bookmark(Struct, frozen=True):
    """How far a reader has followed the store's index."""

    generation: str = ""
    position: int = 0


def since(brain: OpenBrain, collection: Collection[Any], bookmark: Bookmark) -> tuple[list[str], Bookmark]:
    """The ids of the items that changed after a bookmark, and the bookmark to use next time."""
    db = brain.store.index().db
    end = Bookmark(*db.execute("SELECT id, (SELECT ifnull(max(n), 0) FROM items) FROM generation").fetchone())
    start = bookmark.position if bookmark.generation == end.generation else 0
    query = "SELECT id FROM items WHERE n > ? AND +collection = ? ORDER BY n"
    ids = [id for (id,) in db.execute(query, (start, collection.name))]
    # An open transaction may yet be rolled back, and its positions be given out again.
    return ids, bookmark if db.in_transaction else end


def items(brain: OpenBrain, collection: Collection[Item], ids: Sequence[str]) -> list[Item]:
    """The items with these ids, in no order."""
    query = "SELECT data FROM items WHERE collection = ? AND id IN (SELECT value FROM json_each(?))"
    rows = brain.store.index().db.execute(query, (collection.name, json.encode(ids).decode()))
    return collection.decode_all(b"[%s]" % b",".join(data for (data,) in rows))


@contextmanager
def unread(brain: OpenBrain, collection: Collection[Any], reader: str) -> Iterator[list[str]]:
    """The ids that changed since `reader` last finished this block; all of them if `local/` is new."""
    before = brain.local.read(reader, Bookmark)
    ids, after = since(brain, collection, before)
    yield ids
    if after != before:
        brain.local.write(reader, after)
