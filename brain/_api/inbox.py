"""`brain.inbox`."""

import builtins

from msgspec import Struct

from brain._api.namespace import Namespace
from brain._flows.offered import inbox
from brain._flows.tick import settle
from brain._senses.errors import InputError
from brain._store.mind import Mind
from brain._store.offer import Decision


class Entry(Struct, frozen=True):
    """Something that waits for the user's decision."""

    id: str
    kind: str
    title: str
    evidence: tuple[str, ...]
    editable: bool


class Inbox(Namespace):
    """Each action takes an id, or an entry as it was shown: that is refused if it has been reworded since."""

    def list(self) -> builtins.list[Entry]:
        """Every decision that is waiting."""
        return [_entry(decision) for decision in inbox.waiting(self._mind)]

    def get(self, id: str) -> Entry:
        """One decision that is waiting."""
        return _entry(inbox.find(self._mind, id))

    def approve(self, entry: Entry | str, text: str | None = None) -> Entry:
        """Say yes. With `text`, an editable entry is approved in those words."""
        mind = self._mind
        with mind.transaction():
            decision = _as_shown(mind, entry)
            if text is None:
                decision.approve(mind)
            elif decision.edit:
                decision.edit(mind, text)
            else:
                raise InputError(f"A {decision.kind} has no wording to edit. Approve or reject it.")
        settle(mind)
        return _entry(decision)

    def reject(self, entry: Entry | str) -> Entry:
        """Say no. It is not proposed again."""
        mind = self._mind
        with mind.transaction():
            decision = _as_shown(mind, entry)
            decision.reject(mind)
        settle(mind)
        return _entry(decision)


def _entry(decision: Decision) -> Entry:
    return Entry(decision.id, decision.kind, decision.title, decision.evidence, decision.edit is not None)


def _as_shown(mind: Mind, entry: Entry | str) -> Decision:
    if isinstance(entry, str):
        return inbox.find(mind, entry)
    decision = inbox.find(mind, entry.id)
    if decision.title != entry.title:
        raise InputError(f"{entry.id} was reworded after it was shown. Look at it again.")
    return decision
