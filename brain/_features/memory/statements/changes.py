"""What a person decides about statements and names."""

from collections.abc import Collection, Sequence
from datetime import datetime

from brain._core.brain import OpenBrain
from brain._features.memory.model import ALIASES, STATEMENTS, Alias, Statement
from brain._features.memory.statements import ledger, timeline
from brain._features.memory.statements.entities import key
from brain._senses.errors import InputError
from brain._senses.secrets.mask import mask
from brain._senses.text import one_line, quote
from brain._store.transaction import Transaction

_STAMP = ("invalid_at", "invalidated_by")


def retire(
    brain: OpenBrain, ids: Sequence[str], *, by: str | None = None, at: datetime | None = None
) -> list[Statement]:
    """End statements, all at one instant. `by` is the statement that takes over, if there is one."""
    if at and at.tzinfo is None:
        raise InputError("The time at which a statement ends needs a time zone.")
    with brain.transaction() as tx:
        ended_by = brain.store.find(STATEMENTS, by).id if by else "user"
        retired = []
        for old in _found(brain, ids):
            end = max(at or tx.now, old.valid_at)
            if old.holds(end):
                changes = {"invalid_at": end, "state": "retired", "invalidated_by": ended_by}
                old = tx.change(STATEMENTS, old.id, "retire", f"{quote(old.text)} has ended", set=changes)
            retired.append(old)
        return retired


def reject(brain: OpenBrain, ids: Sequence[str]) -> list[Statement]:
    """Mark statements as never true. What they had superseded holds again."""
    with brain.transaction() as tx:
        rejected = [
            tx.change(
                STATEMENTS, each.id, "reject", f"{quote(each.text)} is wrong", set={"state": "rejected"}
            )
            for each in _found(brain, ids)
        ]
        wrong = {each.id for each in rejected}
        for old in brain.store.everything(STATEMENTS):
            if old.is_superseded and old.invalidated_by in wrong:
                _reinstate(tx, old, "what replaced it was rejected")
        ledger.supersede_outdated(brain)
        return rejected


def restore(brain: OpenBrain, ids: Sequence[str], reason: str = "restored by hand") -> list[Statement]:
    """Lift a rejection or a retirement."""
    with brain.transaction() as tx:
        for each in _found(brain, ids):
            if each.forgotten:
                raise InputError(f"The episode of {each.id} was forgotten. Add the statement anew.")
            restored = _reinstate(tx, each, reason)
            for old in _found(brain, each.replaces):
                if old.state == "current":
                    ledger.supersede(tx, old, restored)
        ledger.supersede_outdated(brain)
        return _found(brain, ids)


def confirm(brain: OpenBrain, ids: Sequence[str]) -> list[Statement]:
    """Mark statements as confirmed by the user."""
    with brain.transaction() as tx:
        return [
            tx.change(STATEMENTS, each.id, "confirm", f"{quote(each.text)} is right", set={"confirmed": True})
            for each in _found(brain, ids)
        ]


def forget(brain: OpenBrain, episodes: Collection[str]) -> list[str]:
    """Retire what came from these episodes, and take its wording out of the files. Returns the ids."""
    with brain.transaction() as tx:
        lost = [
            each
            for each in brain.store.everything(STATEMENTS)
            if each.episode in episodes and not each.forgotten
        ]
        for each in lost:
            changes: dict[str, object] = {"forgotten": True, "text": ""}
            if each.state != "rejected":
                changes |= {"state": "retired", "invalid_at": each.invalid_at or max(tx.now, each.valid_at)}
            triple = ("subject", "predicate", "object")
            tx.change(STATEMENTS, each.id, "retire", "its episode was forgotten", set=changes, unset=triple)
        return [each.id for each in lost]


def alias(brain: OpenBrain, name: str, same_as: str) -> Alias:
    """Make a name stand for another, or for itself alone, and put the statements in order again."""
    name, same_as = one_line(mask(name)), one_line(mask(same_as))
    if not (name and same_as):
        raise InputError("A name cannot be empty.")
    how = "alone" if key(name) == key(same_as) else f"for {quote(same_as)}"
    reason = f"{quote(name)} stands {how}"
    with brain.transaction() as tx:
        tx.create(ALIASES, Alias(key(name), name, same_as), "alias", reason)
        named = tx.change(ALIASES, key(name), "alias", reason, set={"same_as": same_as, "state": "active"})
        _undo_mix_ups(brain, tx)
        ledger.supersede_outdated(brain)
        return named


def _undo_mix_ups(brain: OpenBrain, tx: Transaction) -> None:
    """Restore statements that the rule superseded across two subjects that turn out to differ."""
    known = {each.id: each for each in brain.store.everything(STATEMENTS)}
    entities = ledger.entities_of(brain, known.values())
    for old in known.values():
        new = known.get(old.invalidated_by or "")
        if new is None or not old.is_superseded or old.id in new.replaces:
            continue  # Not ended by the rule.
        if new.subject and not timeline.same_slot(old, new, entities):
            _reinstate(tx, old, "what replaced it is about something else")


def _reinstate(tx: Transaction, old: Statement, why: str) -> Statement:
    reason = f"{quote(old.text)} holds again: {why}"
    return tx.change(STATEMENTS, old.id, "restore", reason, set={"state": "current"}, unset=_STAMP)


def _found(brain: OpenBrain, ids: Sequence[str]) -> list[Statement]:
    return [brain.store.find(STATEMENTS, id) for id in ids]
