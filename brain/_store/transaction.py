"""One batch of mutations, while it is being decided."""

import os
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any

import msgspec

from brain._senses.errors import BrainError, InputError
from brain._senses.secrets.mask import mask
from brain._store import approval
from brain._store.collection import Collection, Item, plain
from brain._store.index import Index, Key
from brain._store.mutation import FORMAT, Fields, Mutation, Push, seal
from brain._store.replay import apply, revised


class Transaction:
    """A batch of changes that are logged together at the end, or not at all.

    Each change shows at once in the store's reads.
    """

    def __init__(self, index: Index, now: datetime, actor: str, broken: Mapping[str, str]) -> None:
        self.now = now
        self.mutations: list[Mutation] = []
        self.files: dict[str, Collection[Any]] = {}  # The state files that may have to be rewritten.
        self.before_log: list[Callable[[], object]] = []  # Writes that the batch refers to. Not on a dry run.
        self.may_decide = actor in approval.RULES or approval.speaks_for_user(actor)
        self._index, self._actor, self._broken = index, actor, broken
        self._causes: set[tuple[Key, str]] = set()
        self._items: dict[Key, Fields] = {}

    def create(
        self, collection: Collection[Item], item: Item, type: str, reason: str, *, once: str | None = None
    ) -> Item:
        """Add an item unless its id is taken. Returns the item that now has that id."""
        fields = {key: value for key, value in plain(item).items() if value is not None}
        id = fields.pop("id")
        if self._index.item((collection.name, id)) is None:
            self.write(collection, id, type, reason, create=fields, once=once)
        return collection.decode(self._existing(collection, id))

    def change(
        self,
        collection: Collection[Item],
        id: str,
        type: str,
        reason: str,
        *,
        set: Mapping[str, Any] | None = None,
        unset: Iterable[str] = (),
        add: Mapping[str, float] | None = None,
        push: Mapping[str, Push] | None = None,
        guard: Iterable[str] = (),
        once: str | None = None,
    ) -> Item:
        """Change an item by its attribute names, and return it. What changes nothing is not logged.

        A rule names in `guard` the attributes that it relied on, so that replay skips the change where a
        person or another machine got there first. A change that an event caused gives the event as `once`.
        """
        current, keys = self._existing(collection, id), collection.keys
        effect = {
            "guard": {keys[name]: current.get(keys[name]) for name in guard},
            "set": collection.encode(set or {}),
            "unset": [keys[name] for name in unset if keys[name] in current],
            "add": collection.encode(add or {}),
            "push": {keys[name]: Push(plain(new.items), new.limit) for name, new in (push or {}).items()},
        }
        self.write(collection, id, type, reason, once=once, **{k: v for k, v in effect.items() if v})
        return collection.decode(self._existing(collection, id))

    def write(self, collection: Collection[Any], id: str, type: str, reason: str, **effect: Any) -> None:
        """Add a mutation whose effect is already in the log's own terms."""
        if problem := self._broken.get(collection.name):
            raise BrainError(problem)
        key = (collection.name, id)
        mutation = self._draft(key, type, reason, effect)
        if mutation.once and (
            (key, mutation.once) in self._causes or self._index.has_once(key, mutation.once)
        ):
            return
        before = self._index.item(key)
        after = apply(before, mutation)
        if after is None or after == before:
            return
        if not self.may_decide and collection.reserved and collection.reserved(type, before or {}, after):
            raise InputError(
                f"Only the user can make that change to a {collection.noun}, and not from inside `brain run`."
            )
        try:
            collection.decode(after)
        except msgspec.ValidationError as error:
            raise InputError(f"{collection.noun} {id}: {error}") from None
        self._causes.add((key, mutation.once or ""))
        self._items[key] = after
        self._index.put(key, after, self.now)
        self.files |= {
            collection.file_of(item): collection for item in (before, after) if item and collection.layout
        }
        self.mutations.append(mutation)

    def seal(self, file: str) -> bytes:
        """Number, chain and hash the batch for `file`, and enter it in the index. Returns its lines."""
        batch, seq, prev = os.urandom(6).hex(), self._index.last_seq(), self._index.last_id(file)
        sealed = []
        for part, draft in enumerate(self.mutations, 1):
            place = {"prev": prev, "seq": seq + part, "batch": (batch, part, len(self.mutations))}
            mutation, line = seal(msgspec.structs.replace(draft, **place))
            sealed.append((mutation, line))
            prev = mutation.id
        self.mutations = [mutation for mutation, _ in sealed]
        self._index.insert(file, sealed)
        self._revise_items()
        return b"".join(line + b"\n" for _, line in sealed)

    def _revise_items(self) -> None:
        for mutation in self.mutations:
            key = (mutation.collection, mutation.target)
            item = self._items[key]
            # An item can have mutations from before its creation, which a cherry-pick brought alone.
            created = "rev" not in item
            earlier = self._index.mutations(collection=key[0], target=key[1]) if created else ()
            for id in [m.id for m in earlier if m.seq < mutation.seq] + [mutation.id]:
                item["rev"] = revised(item.get("rev", ""), id)
        for key, item in self._items.items():
            self._index.put(key, item, self.now)

    def _draft(self, key: Key, type: str, reason: str, effect: Fields) -> Mutation:
        return Mutation(
            v=FORMAT,
            prev=None,
            seq=0,
            batch=("", 0, 0),
            timestamp=self.now,
            actor=self._actor,
            type=type,
            collection=key[0],
            target=key[1],
            reason=mask(reason),
            **effect,
        )

    def _existing(self, collection: Collection[Any], id: str) -> Fields:
        if (item := self._index.item((collection.name, id))) is None:
            raise InputError(f"There is no {collection.noun} {id}.")
        return item
