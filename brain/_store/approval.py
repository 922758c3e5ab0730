"""Who speaks as the user, and which words are the user's own."""

import os
from typing import Any

from brain._senses.errors import InputError
from brain._store.collection import Collection
from brain._store.index import Index
from brain._store.mutation import Fields

RULES = ("tick", "hook")  # The actors that only ever apply the brain's own rules.
_BY_HAND = ("adopt", "edit")


def speaks_for_user(actor: str) -> bool:
    """Whether this is the user, and not an MCP client, a judge, or an agent under `brain run`."""
    return actor == "user" and not (os.environ.get("BRAIN_RUN") or os.environ.get("BRAIN_CHILD"))


def require_user(actor: str, act: str) -> None:
    """Raise unless this is the user. `act` is what only they can do, such as `accept a task`."""
    if not speaks_for_user(actor):
        raise InputError(f"Only the user can {act}, and not from inside `brain run`.")


def written_by_hand(index: Index, collection: Collection[Any], id: str) -> Fields:
    """The latest value that each field was given in the user's own file, with `id` if the item began there.

    For collections in which no command logs an `edit`.
    """
    found = (
        m for type in _BY_HAND for m in index.mutations(collection=collection.name, target=id, type=type)
    )
    fields: Fields = {}
    for mutation in sorted(found, key=lambda each: each.order):
        fields |= (mutation.create | {"id": id} if mutation.create else {}) | (mutation.set or {})
    return fields
