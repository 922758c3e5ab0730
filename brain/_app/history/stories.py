"""Reading the log: by item, over a period, and in summary."""

from collections import Counter
from datetime import datetime

from msgspec import Struct

from brain._app import changes
from brain._app.changes import Change
from brain._core.brain import OpenBrain
from brain._features.memory.model import STATEMENTS
from brain._features.pathways import links
from brain._features.pathways.model import PATHWAYS
from brain._senses.errors import InputError
from brain._store import brainmd
from brain._store.event import Event
from brain._store.mutation import Fields, Mutation
from brain._store.replay import steps
from brain._store.statefiles import HEADERS


class Turn(Struct, frozen=True):
    """One change in a story, with the events behind it that are still kept."""

    change: Change
    evidence: list[Event]
    applied: bool  # False if a person or another machine had got there first.
    happened: datetime  # When its cause happened. An import logs it much later.


class Story(Struct, frozen=True):
    """An item's changes, oldest first, and its state today."""

    kind: str
    id: str
    turns: list[Turn]
    today: Fields
    links: list[str] = []  # Of a pathway: what goes with it, and each link's weight.


class Summary(Struct, frozen=True):
    """A period's changes: new items, items that were archived, other news, and counts of the routine."""

    learned: list[Change]
    changed: list[Change]
    forgotten: list[Change]
    routine: dict[str, int]


def entries(brain: OpenBrain, id: str | None, since: datetime | None, type: str | None) -> list[Mutation]:
    """The log's mutations: all, those of one item, or the batch of one mutation.

    Those from brainmd come first, since they are from before the brain was adopted.
    """
    old = list(brainmd.mutations(brain.root, PATHWAYS.name))
    if id is None:
        found = old + brain.store.mutations(since=since, type=type)
    elif keys := _items(brain, id):
        found = [m for m in old if (m.collection, m.target) in keys]
        found += [m for name, target in keys for m in brain.store.mutations(collection=name, target=target)]
    else:
        found = [m for m in old if m.target == id]
        found += [m for batch in brain.store.index().batches(id) for m in brain.store.mutations(batch=batch)]
        if not found:
            raise InputError(f"No item or mutation has the id {id!r}.")
    return [m for m in found if (not since or m.timestamp >= since) and (not type or m.type == type)]


def story(brain: OpenBrain, id: str) -> Story:
    """The history of the item with this id or prefix, with the evidence for each change."""
    if not (keys := _items(brain, id)):
        raise InputError(f"No item has the id {id!r}. `brain log` shows the ids.")
    name, target = keys[0]
    mutations = [m for m in entries(brain, target, None, None) if m.collection == name]
    turns = []
    item: Fields | None = None
    told = zip(
        steps(mutations), changes.described(brain, mutations), changes.dated(brain, mutations), strict=True
    )
    for (mutation, after), change, (when, _) in told:
        applied = after != item or not mutation.id
        turns.append(Turn(change, _evidence(brain, mutation), applied, happened=when))
        item = after
    return Story(turns[-1].change.kind, target, turns, item or {}, links.of(brain, target))


def summary(brain: OpenBrain, mutations: list[Mutation]) -> Summary:
    """Sort mutations into what was learned, changed and forgotten, and count the routine ones."""
    finished = {each.name: each.finished for each in brain.collections()}
    news = {change.id: change for change in changes.notable_changes(brain, mutations)}
    result = Summary([], [], [], dict(Counter(m.type for m in mutations if m.id not in news)))
    for mutation in mutations:
        if not mutation.id or mutation.id not in news:  # brainmd's entries have no id.
            continue
        if (mutation.set or {}).get("state") in finished.get(mutation.collection, ()):
            result.forgotten.append(news[mutation.id])
        elif mutation.create is None:
            result.changed.append(news[mutation.id])
        else:
            result.learned.append(news[mutation.id])
    return result


def _items(brain: OpenBrain, id: str) -> list[tuple[str, str]]:
    """The items of this id, or the one whose id starts so."""
    index = brain.store.index()
    keys = [key for each in (*brain.collections(), HEADERS) for key in index.ids(id, each.name)]
    if exact := [key for key in keys if key[1] == id]:
        return exact
    if len(targets := sorted({target for _, target in keys})) > 1:
        raise InputError(f"{id!r} could mean {' or '.join(targets[:4])}. Give more of the id.")
    return keys


def _evidence(brain: OpenBrain, mutation: Mutation) -> list[Event]:
    """The events that a mutation names, wherever it names them."""
    pushed = [push.items for push in (mutation.push or {}).values()]
    ids = dict.fromkeys(_strings([mutation.once, mutation.create, mutation.set, pushed]))
    found = (
        brain.activity.get(id) or _said(brain, id) for id in ids if len(id) <= 200 and id != mutation.target
    )
    return [event for event in found if event]


def _said(brain: OpenBrain, id: str) -> Event | None:
    """A statement, as the message that it came from."""
    statement = brain.store.get(STATEMENTS, id)
    return Event(id, statement.valid_at, "message", text=statement.text) if statement else None


def _strings(value: object) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for each in value for text in _strings(each)]
    return [value] if isinstance(value, str) else []
