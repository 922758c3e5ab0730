"""Mutations as people read them."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec import Struct

from brain._senses.text import count, one_line
from brain._store.mind import Mind
from brain._store.mutation import Mutation
from brain._store.statefiles import HEADERS


class Change(Struct, frozen=True):
    """One mutation: what changed, and why."""

    id: str
    timestamp: datetime
    actor: str
    type: str
    kind: str  # The design's word for the item.
    target: str
    reason: str

    def __str__(self) -> str:
        return f"{self.type} {self.kind} {self.target}: {one_line(self.reason)}"


def described(mind: Mind, mutations: Iterable[Mutation]) -> list[Change]:
    nouns = {each.name: each.noun for each in (HEADERS, *mind.collections())}
    return [
        Change(m.id, m.timestamp, m.actor, m.type, nouns.get(m.collection, m.collection), m.target, m.reason)
        for m in mutations
    ]


def news(mind: Mind, mutations: Iterable[Mutation]) -> list[Change]:
    """The changes that are worth a line."""
    routine = {(each.name, type) for each in (HEADERS, *mind.collections()) for type in each.routine}
    # A pathway that nobody asked for comes with a lesson, which is the news.
    wanted = (m for m in mutations if m.type != "neurogenesis" or m.actor == "user" or m.create is None)
    return described(mind, (m for m in wanted if (m.collection, m.type) not in routine))


def tally(changes: Sequence[Change]) -> str:
    """Such as "2 lessons (learn, fix), 1 pathway (weaken)"."""
    parts = []
    for kind in dict.fromkeys(change.kind for change in changes):
        mine = [change for change in changes if change.kind == kind]
        types = ", ".join(dict.fromkeys(change.type for change in mine))
        parts.append(f"{count(len({change.target for change in mine}), kind)} ({types})")
    return ", ".join(parts)
