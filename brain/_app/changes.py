"""Mutations as people read them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache, partial
from typing import TYPE_CHECKING

from msgspec import Struct

from brain._core.brain import OpenBrain
from brain._features.guidelines.model import CONTRADICTIONS, GUIDELINES
from brain._features.lessons.model import LESSONS
from brain._features.memory.model import STATEMENTS
from brain._senses import clock
from brain._senses.text import count, one_line
from brain._store.mutation import Mutation
from brain._store.statefiles import HEADERS

if TYPE_CHECKING:
    from brain._store.event import Event

# The reasons in these quote statements, never by fewer characters than this.
_QUOTING, _QUOTED = (STATEMENTS.name, GUIDELINES.name, CONTRADICTIONS.name), 55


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


def described(brain: OpenBrain, mutations: Iterable[Mutation]) -> list[Change]:
    """These mutations as changes, each with the noun for its item."""
    nouns = {each.name: each.noun for each in (HEADERS, *brain.collections())}
    forgotten = cache(partial(_forgotten_wordings, brain))

    def reason(m: Mutation) -> str:
        is_hidden = m.collection in _QUOTING and any(each in _plain(m.reason) for each in forgotten())
        return "(wording forgotten)" if is_hidden else m.reason

    return [
        Change(m.id, m.timestamp, m.actor, m.type, nouns.get(m.collection, m.collection), m.target, reason(m))
        for m in mutations
    ]


def dated(brain: OpenBrain, mutations: Iterable[Mutation]) -> Iterator[tuple[datetime, Mutation]]:
    """Each mutation with the time of what caused it, which an import logs much later.

    Without its event, the last such time in its batch stands in: a batch is learned in order of time.
    """
    latest: dict[tuple[str, str], datetime] = {}
    now = brain.now()
    for mutation in mutations:
        batch, values = (mutation.batch[0], mutation.collection), mutation.set or mutation.create or {}
        if event := cause(brain, mutation):
            latest[batch] = event.ts
        elif mutation.collection == LESSONS.name and (
            given := values.get("last_failed") or values.get("created")
        ):
            latest[batch] = clock.parse(given, "A lesson's time")
        when = latest.get(batch, mutation.timestamp)
        yield min(when if when.year > 2000 else mutation.timestamp, now), mutation  # A zero time is no time.


def cause(brain: OpenBrain, mutation: Mutation) -> "Event | None":
    """The event that a mutation counts once for, if it is still kept. A word may come before its id."""
    once = mutation.once
    return (brain.activity.get(once) or brain.activity.get(once.partition(" ")[2])) if once else None


def _forgotten_wordings(brain: OpenBrain) -> set[str]:
    """How each forgotten statement began, and each draft that was withdrawn with one."""
    lost = {each.id for each in brain.store.items(STATEMENTS, finished=True) if each.forgotten}
    items = [(STATEMENTS.name, id) for id in lost]
    for each in brain.store.items(GUIDELINES, finished=True) if lost else ():
        if each.state == "withdrawn" and lost.intersection(each.statements):
            items.append((GUIDELINES.name, each.id))
    history = (m for name, id in items for m in brain.store.mutations(collection=name, target=id))
    return {_plain(text)[:_QUOTED] for m in history if (text := (m.create or m.set or {}).get("text"))}


def _plain(text: str) -> str:
    return " ".join(text.replace('"', "'").split())


def notable_changes(brain: OpenBrain, mutations: Iterable[Mutation]) -> list[Change]:
    """The changes that are worth showing: those that are not routine."""
    routine = {(each.name, type) for each in (HEADERS, *brain.collections()) for type in each.routine}
    # A pathway that nobody asked for comes with a lesson, which is the news.
    wanted = (m for m in mutations if m.type != "neurogenesis" or m.actor == "user" or m.create is None)
    return described(brain, (m for m in wanted if (m.collection, m.type) not in routine))


def tally(changes: Sequence[Change]) -> str:
    """Count changes by kind, as in `2 lessons (learn, fix), 1 pathway (weaken)`."""
    parts = []
    for kind in dict.fromkeys(change.kind for change in changes):
        mine = [change for change in changes if change.kind == kind]
        types = ", ".join(dict.fromkeys(change.type for change in mine))
        parts.append(f"{count(len({change.target for change in mine}), kind)} ({types})")
    return ", ".join(parts)
