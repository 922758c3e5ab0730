"""`brain.inbox`."""

import builtins

from msgspec import Struct

from brain._api.namespace import Namespace
from brain._app import inbox
from brain._app.tick import write_derived
from brain._core.brain import OpenBrain
from brain._core.plugin import Decision
from brain._senses.errors import InputError


class Entry(Struct, frozen=True):
    """Something that waits for the user's decision."""

    id: str
    kind: str
    title: str
    evidence: tuple[str, ...]
    editable: bool


class Inbox(Namespace):
    """The decisions that wait for the user.

    Each action takes an id, or an entry as it was shown: that is refused if it has been reworded since.
    """

    def list(self) -> builtins.list[Entry]:
        """Every decision that is waiting."""
        return [_entry(decision) for decision in inbox.waiting(self._brain)]

    def get(self, id: str) -> Entry:
        """One decision that is waiting."""
        return _entry(inbox.find(self._brain, id))

    def approve(self, entry: Entry | str, text: str | None = None) -> Entry:
        """Say yes. With `text`, an editable entry is approved in those words."""
        brain = self._brain
        with brain.transaction():
            decision = _as_shown(brain, entry)
            if text is None:
                decision.approve(brain)
            elif decision.edit:
                decision.edit(brain, text)
            else:
                raise InputError(f"A {decision.kind} has no wording to edit. Approve or reject it.")
        write_derived(brain)
        return _entry(decision)

    def reject(self, entry: Entry | str) -> Entry:
        """Say no. It is not proposed again."""
        brain = self._brain
        with brain.transaction():
            decision = _as_shown(brain, entry)
            decision.reject(brain)
        write_derived(brain)
        return _entry(decision)


def _entry(decision: Decision) -> Entry:
    return Entry(decision.id, decision.kind, decision.title, decision.evidence, decision.edit is not None)


def _as_shown(brain: OpenBrain, entry: Entry | str) -> Decision:
    if isinstance(entry, str):
        return inbox.find(brain, entry)
    decision = inbox.find(brain, entry.id)
    if decision.title != entry.title:
        raise InputError(f"{entry.id} was reworded after it was shown. Look at it again.")
    return decision
