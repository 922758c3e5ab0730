"""Reversing a batch with a new one."""

from typing import Any

from brain._app import changes, tick
from brain._app.changes import Change
from brain._core.brain import OpenBrain
from brain._features.memory.model import EPISODES
from brain._senses.errors import BrainError, InputError
from brain._store.collection import Collection
from brain._store.mutation import Fields, Mutation
from brain._store.replay import replay
from brain._store.transaction import Transaction

UNDO = "undo:"  # With the batch's id, the `once` of each mutation that undoes it.


def undo(brain: OpenBrain, id: str | None) -> list[Change]:
    """Log a batch that reverses another, and return its changes.

    `id` names a mutation or an item. Without it, the latest batch that is not yet undone is reversed.
    """
    collections = {each.name: each for each in brain.collections()}
    with brain.transaction() as tx:
        batch = _named(brain, id) if id else _latest(brain)
        mutations = brain.store.mutations(batch=batch)
        if any((m.collection, m.type) == (EPISODES.name, "forget") for m in mutations):
            raise BrainError(
                "Forgetting cannot be undone, for the text is gone.\n"
                "Take it in again from its source with `brain remember --revive`."
            )
        for name, target in dict.fromkeys((m.collection, m.target) for m in mutations):
            if name in collections:
                _reverse(tx, collections[name], brain.store.mutations(collection=name, target=target), batch)
        if not tx.mutations:
            raise BrainError("There is nothing left to undo in that batch: later changes replaced it.")
    tick.write_derived(brain)
    return changes.described(brain, tx.mutations)


def _named(brain: OpenBrain, id: str) -> str:
    """The batch of a mutation, or of an item's latest one."""
    names = [each.name for each in brain.collections()]
    if history := [m for name in names for m in brain.store.mutations(collection=name, target=id)]:
        if label := _not_undone(history):
            return label[-1].batch[0]
        raise BrainError(f"Every change to {id} is undone already.")
    batches = brain.store.index().batches(id)
    if len(batches) != 1:
        raise InputError(
            f"{id!r} names {'several mutations' if batches else 'no mutation'}. See `brain log`."
        )
    return batches[0]


def _latest(brain: OpenBrain) -> str:
    last = brain.store.index().last_seq()
    for after in (max(last - 1_000, 0), 0):
        if label := _not_undone(brain.store.mutations(after=after)):
            return label[-1].batch[0]
    raise BrainError("There is nothing to undo.")


def _not_undone(mutations: list[Mutation]) -> list[Mutation]:
    """The mutations that were not undone, and are not themselves an undo."""
    undone = {m.once.removeprefix(UNDO) for m in mutations if m.once and m.type == "undo"}
    return [m for m in mutations if m.type != "undo" and m.batch[0] not in undone]


def _reverse(tx: Transaction, collection: Collection[Any], history: list[Mutation], batch: str) -> None:
    mine = [m for m in history if m.batch[0] == batch]
    target = mine[0].target
    if any(m.once == UNDO + batch for m in history):
        raise BrainError("That batch is undone already.")
    now, without = replay(history), replay(m for m in history if m.batch[0] != batch)
    later = [m for m in _not_undone(history) if m.order > mine[-1].order]
    if dependent := next((m for m in later if without is None or _relies_on(m, mine)), None):
        raise BrainError(
            f"A later change to {target} depends on it: {dependent.type}, {dependent.reason}.\n"
            f"Undo that first: brain undo {dependent.id[:8]}"
        )
    if now is None:
        return
    if without is None:
        without = _uncreated(collection, now, mine)
    reason = "; ".join(f"undid {m.type}: {m.reason}" for m in mine[:3])
    tx.write(collection, target, "undo", reason, once=UNDO + batch, **_effect(collection, mine, now, without))


def _effect(collection: Collection[Any], mine: list[Mutation], now: Fields, without: Fields) -> Fields:
    """What takes the item from how it is now to how it would be without the batch."""
    fields = {"state"}
    for mutation in mine:
        # A rule's bookkeeping stays, or the next tick would make the same change again.
        fields |= mutation.written - collection.kept_keys if mutation.guard else mutation.written
    differing = {key for key in fields if now.get(key) != without.get(key)}
    counted = differing & {key for m in mine for key in m.add or ()}
    effect = {
        "add": {key: without.get(key, 0) - now[key] for key in sorted(counted)},
        "set": {key: without[key] for key in sorted(differing - counted) if key in without},
        "unset": sorted(differing - counted - without.keys()),
    }
    return {operation: values for operation, values in effect.items() if values}


def _relies_on(later: Mutation, mine: list[Mutation]) -> bool:
    """Whether a later change by a rule depends on these mutations.

    A rule relies on the fields that it names, and on the counts that it weighed.
    """
    return bool(later.guard) and any(m.add or m.written & set(later.guard or ()) for m in mine)


def _uncreated(collection: Collection[Any], item: Fields, mine: list[Mutation]) -> Fields:
    """An item's fields once its creation is undone: as it began, and archived. Nothing is deleted."""
    if "state" not in collection.keys:
        raise BrainError(f"Creating the {collection.noun} {item['id']} cannot be undone.")
    return next(m.create for m in mine if m.create is not None) | {"state": collection.dropped}
